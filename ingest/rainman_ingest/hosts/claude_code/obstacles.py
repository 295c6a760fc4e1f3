"""Calls that Claude Code turns down for a reason that will hold in the next session too.

A refusal that itself says what to do, such as that of a long `sleep`, needs no lesson.
"""

from __future__ import annotations

from typing import Any

from rainman_core.language.sentences import shorten
from rainman_core.system.patterns import pattern
from rainman_core.system.untyped import as_text
from rainman_core.text.quoting import OPEN
from rainman_ingest.events import Action

_HOOK = pattern(r"PreToolUse:\S{1,80} hook error: \[[^\n]{0,300}?\]: ")
_DENIED = pattern(r"Permission to use \w{1,20} with command ")
_SKILL = pattern(r"[\w:.-]{1,60}")
_PLAIN_START = pattern(r"(?!cd )[a-z][\w.-]{0,30} -{0,2}[a-z][\w-]{0,30}(?= |$)")
_SEARCHES = ("Grep", "Glob")
_NO_RIPGREP = pattern(r"ENOENT: .{0,60}spawn '[^']{0,200}rg'|spawn \S{0,200}rg ENOENT")
_LONGEST_REASON = 200


def attempt(tool: str, action: Action, arguments: dict[str, Any]) -> str:
    """What the host may forbid of a call, in the same words whether or not it did."""
    if tool == "Skill":
        skill = as_text(arguments.get("skill"))
        return f"skill {skill}" if _SKILL.fullmatch(skill) else ""
    if tool in _SEARCHES:
        return f"tool {tool}"
    found = _PLAIN_START.match(as_text(arguments.get("command"))) if action == "run" else None
    return found[0] if found else ""


def obstacle(tool: str, tried: str, error: str) -> str:
    """What to tell a later session. Only the host's own errors begin in these words."""
    error = error.removeprefix("<tool_use_error>")
    if error.startswith("Unknown skill: ") and tried:
        return f"There is no `{tried.partition(' ')[2]}` skill here. Do it without the Skill tool."
    if tool in _SEARCHES and _NO_RIPGREP.match(error):
        return f"The `{tool}` tool cannot start ripgrep here. Search in the shell instead."
    if _DENIED.match(error) and tried:
        return f"The user's settings deny `{tried}`, so do not try it."
    if (found := _HOOK.match(error)) and OPEN.strip() not in error:
        reason = shorten(" ".join(error[found.end() :].split()), _LONGEST_REASON)
        return "" if reason == "No stderr output" else f"A hook stops {tool} with: {reason}"
    return ""
