"""The check that a rule's own words plainly give: a command, flag or path right after a ban."""

from __future__ import annotations

from rainman_core.shell import programs
from rainman_core.shell.checks import Check, shell_actions
from rainman_core.system.errors import InvalidInput
from rainman_core.system.patterns import pattern

_LONGEST_RULE = 600
_CHANGE = r"(?:hand-?)?edit(?:ing)?|touch(?:ing)?|modify(?:ing)?|chang(?:e|ing)|write (?:in)?to"
_BAN = pattern(
    r"(?i)(?:\b(?:never|don['’]?t|do not|must not|mustn['’]t|avoid|stop|no|instead of)|, not)"
    r" (?:ever |manually |directly )?"
    rf"(?:(?P<change>{_CHANGE})|(?P<run>run(?:ning)?)|us(?:e|ing)|pass(?:ing)?|do"
    r"|(?P<git>commit|push|merge) (?:with|using))? ?"
    r"(?:(?:the|any|a|anything|files?|code|in|inside|under) ){0,4}"
    r"(?:[`\"“'](?P<quoted>[^`\"”'\n]{2,100})[`\"”']"
    r"|(?P<bare>--[a-z][\w-]{1,40}|git [a-z-]{2,20}(?: --?[a-z][\w-]{0,30}){0,3}"
    r"|[\w.*/-]{0,99}[\w*/]))"
)
_CLAUSE = pattern(r"(?:[^.;,(\n—]|\.\w){0,200}")
_BRANCH = pattern(
    r"(?i)\b(?:on|to|against) (?:the )?(?:`([\w./*-]{1,60})`|(main|master|develop|trunk)\b)"
)
# A ban that holds only sometimes would stop calls that the rule allows.
_CONDITION = pattern(
    r"(?i)\b(?:if|when(?:ever)?|unless|until|before|after|while|except|for|with"
    r"|in(?! (?:this|the) (?:repo|project))"
    r"|without(?! (?:ask|my|me|permission|approval|explicit)))\b"
)
_QUOTED = pattern(r"`([^`\n]{2,100})`")
_PROGRAMS = programs.HAS_SUBCOMMANDS | programs.CHANGES | programs.names("sudo npx sed curl ssh")


def check_in(rule: str) -> str:
    """`git push --force on branch main` for "Never `git push --force` to main."; usually ""."""
    rule = rule if len(rule) <= _LONGEST_RULE else ""
    for ban in _BAN.finditer(rule):
        clause = _CLAUSE.match(rule, ban.end())
        rest = clause[0] if clause else ""
        text = _banned(ban["quoted"] or ban["bare"], ban.groupdict())
        if not text or _CONDITION.search(rest):
            continue
        if branch := _BRANCH.search(rest):
            text += f" on branch {branch[1] or branch[2]}"
        try:
            check = Check(text)
        except InvalidInput:
            continue
        # "Never run `pytest`, use `uv run pytest`": the check would stop what is asked for.
        others = {*_QUOTED.findall(rule)} - {ban["quoted"]}
        actions = (a for other in others for a in shell_actions(other, False, lambda p: (p, "")))
        if not any(map(check.is_broken_by, actions)):
            return check.text
    return ""


def _banned(thing: str, ban: dict[str, str]) -> str:
    if ban["change"]:
        name, dot, suffix = thing.rpartition(".")
        is_path = "/" in thing or (dot and suffix.isalnum() and suffix.islower() and name != "e")
        return f"edit {thing}" if is_path and " " not in thing and thing != "and/or" else ""
    if thing.startswith("--"):
        return f"git {ban['git'].lower()} {thing}" if ban["git"] else thing
    if ban["git"] or not (ban["quoted"] or thing.startswith("git ")):
        return ""
    return thing if ban["run"] or thing.partition(" ")[0] in _PROGRAMS else ""
