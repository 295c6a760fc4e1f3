"""What sort of trouble an error message tells of, whichever tool wrote it."""

from __future__ import annotations

import re

from rainman_core.shell.fingerprint import fingerprint, normalize
from rainman_core.shell.quirks import quirk_advice
from rainman_core.system.patterns import pattern

_MISSING_PROGRAM = pattern(
    r"command not found: (\S+)|(?<![^\s:])([^\s:]+): (?:command )?not found$"
    r"|'([^']+)' is not recognized"
)
_WRONG_USAGE = pattern(
    r"(?i)\b(?:unknown|unrecogni[sz]ed|invalid|unexpected|illegal|unsupported|no such|bad)"
    r" (?:\w+ )?(?:option|flag|argument|switch|choice|task|script|target|field|\w{0,3}command)"
    r"|missing script|script not found|no rule to make|not find (?:command|task)"
    r"|flag provided but not defined|is not an? \w+ command|invalid value .{1,80} for '-"
    r"|command \S+ not found|don't know how to build task|did not match any packages"
    r"|task '[^']{1,80}' not found in"
)
_FAILED_CD = pattern(r"(?i)\b(?:cd|set-location|pushd):")
_NO_PROJECT = pattern(
    r"(?i)(?:cannot find|does not contain) main module|go\.mod file not found"
    r"|no package\.json (?:\(or [^)]{1,60}\) was )?found|no (?:pom|makefile)\b|msb10(?:03|11)"
    r"|could not (?:find `cargo\.toml`|read package\.json)"
)
_NO_SCRIPT = pattern(r"(?i)missing script|no rule to make")
_WRONG_PLACE = pattern(
    r"(?i)file or directory not found|no such file or directory|not a git repository|pathspec"
    r"|ambiguous argument|can't (?:open|read) |no (?:test files|tests|configuration files?)\b"
    r"|enoent"
)
_NOT_INSTALLED = pattern(
    r"(?i)no module named|is it installed|not installed|externally-managed|permission denied"
)
# What any compiler or linter says of code that is simply not finished.
_UNFINISHED_CODE = pattern(
    r"(?i)\b(?:syntax ?error|invalid.syntax|indentationerror|nameerror|unexpected token|undeclared"
    r"|is not defined|undefined(?::| name| function| variable)|unused|(?:and|but) not used"
    r"|cannot find (?:name|symbol|value|type|function)|does not exist in the current context"
    r"|nounused|cannot use|typecheck|never (?:used|read)"
    r"|expected ['‘`][;,)}\]]|(?:not enough|too many) arguments)"
)
_STYLE = pattern(
    r"(?i)\b(?:line (?:too long|length|is \d+ char)|(?:not|un)[ -]?(?:sorted|formatted)"
    r"|would reformat|formatter would|code style issues|should be sorted|not properly formatted)"
)
# The codes of tsc, dotnet and rustc, and mypy's.
_TYPE_ERROR = pattern(r"^\[?(?:TS|CS|E0)\d{3,5}\b| \[[a-z][a-z-]{2,40}\]$")
_EVERYDAY_GIT = pattern(
    r"(?i)^conflict \(|merge conflict|has no upstream branch|nothing (?:added )?to commit"
    r"|branch named .{1,200} already exists|(?:local|unstaged) changes"
    r"|\((?:fetch first|non-fast-forward|stale info)\)"
)
_WRONG_NAME = pattern(r"(?i)could not resolve to an? |not[ _]found|http 4(?:04|22)|invalid request")
_NAMED = pattern(r"""['"`‘“]([^\s'"`’”]{1,120})['"`’”]|(?<![\w-])(--?[A-Za-z][\w-]{0,60})""")
# MD013, B905, (errcheck), [no-console], react-hooks/exhaustive-deps
_LINT_RULE = pattern(
    r"^\[?([A-Z]{1,5}\d{3,5})\b|[(\[]([a-z][a-z_:-]{3,60})[)\]]$"
    r"|(?:^| )(@?[a-z][\w-]{1,40}(?:/[\w-]{1,60}){1,2})$"
)


def missing_program(message: str) -> str:
    found = _MISSING_PROGRAM.search(message)
    return found[found.lastindex or 0] if found else ""


def is_wrong_usage(message: str) -> bool:
    """An unknown option, subcommand or script."""
    return _WRONG_USAGE.search(message) is not None


def is_wrong_place(message: str) -> bool:
    return any(sign.search(message) for sign in (_FAILED_CD, _NO_PROJECT, _WRONG_PLACE))


def lacks_project(message: str) -> bool:
    """The tool found nothing to work on, which an option or a path can make up for."""
    return any(sign.search(message) for sign in (_NO_PROJECT, _NO_SCRIPT))


def is_failed_cd(message: str) -> bool:
    return _FAILED_CD.search(message) is not None


def is_wrong_form(message: str) -> bool:
    """The command was typed wrongly, or in the wrong place: the code has nothing to do with it."""
    return bool(
        missing_program(message)
        or is_wrong_usage(message)
        or is_wrong_place(message)
        or quirk_advice(message)
        or _NOT_INSTALLED.search(message)
    )


def is_unfinished_code(message: str) -> bool:
    return _UNFINISHED_CODE.search(message) is not None


def is_style(message: str) -> bool:
    return _STYLE.search(message) is not None


def is_snapshot(message: str) -> bool:
    """Whether to accept a new one depends on the change, so having done so is no advice."""
    return "snapshot" in message.lower() and "assert" in message.lower()


def is_type_error(message: str) -> bool:
    return _TYPE_ERROR.search(message) is not None


def names_a_rule(message: str) -> bool:
    return _LINT_RULE.search(message) is not None


def is_routine(message: str, program: str) -> bool:
    """Git's daily nagging, or a guess at a name on GitHub."""
    sign = {"git": _EVERYDAY_GIT, "gh": _WRONG_NAME}.get(program)
    return bool(sign and sign.search(message))


def named_words(message: str) -> list[str]:
    """The words of a command that its error may point at: options, and what is quoted or last."""
    named = [quoted or option for quoted, option in _NAMED.findall(message)]
    last = message.rpartition(": ")[2]
    return [*named, last] if last and " " not in last else named


def rule_key(message: str) -> str:
    """Equal for two breaches of one lint rule, in any file."""
    found = _LINT_RULE.search(message)
    if found:
        return fingerprint(found[found.lastindex or 0])
    return fingerprint(
        re.sub(r"\d+", "", normalize(re.sub(r'`[^`]{1,200}`|"[^"]{1,200}"', "", message)))
    )


def mistake_key(message: str) -> str:
    """Equal for two occurrences of one mistake in how a command is typed."""
    missing = missing_program(message)
    return fingerprint(quirk_advice(message) or (missing and f"{missing} not found") or message)
