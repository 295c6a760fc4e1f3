"""Before a tool call: stop one that breaks a guard. Nothing here ever grants a permission."""

from __future__ import annotations

import os

from rainman_core.lifecycle import guards
from rainman_core.model.rules import folder_of, holds_in_session
from rainman_core.project.project import Project
from rainman_core.shell.checks import Check, edit_actions, shell_actions
from rainman_core.system.memo import memoized

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.lifecycle.guards import Guard
    from rainman_core.shell.checks import Action
    from rainman_hooks.call import Call

_INSISTING_SECONDS = 600  # a later attempt is a new slip
_QUOTED_CHARS = 400
_MOST_PLACES = 1_000


def handle(call: Call) -> None:
    session = call.hook.session_id
    current = [g for g in guards.active(call.engine) if holds_in_session(g.rule, session)]
    actions = {reach: _actions(call, reach) for reach in {g.is_global for g in current}}
    broken = [guard for guard in current if _is_broken(guard, actions[guard.is_global])]
    if broken:
        ids = [guard.rule.id for guard in broken]
        can_ask = call.host.can_ask(call.hook)
        insists = can_ask and _lately_stopped(call).issuperset(ids)
        call.stop(_reason(broken, insists, can_ask), broken, ask=insists)


def _is_broken(guard: Guard, actions: list[Action]) -> bool:
    check, folder = Check(guard.check), folder_of(guard.rule)
    return any(check.is_broken_by(action, folder) for action in actions)


def _actions(call: Call, everywhere: bool) -> list[Action]:
    hook, own = call.hook, call.engine.project

    def locate(path: str) -> tuple[str, str] | None:
        if os.name == "nt":
            from rainman_ingest.paths import portable

            path = portable(path)
        full = os.path.realpath(os.path.join(hook.cwd or own.start, os.path.expanduser(path)))
        project = Project(full)
        if project.common_dir and (everywhere or project.common_dir == own.common_dir):
            return project.relative(full) or "", project.branch()  # perhaps another worktree
        inside = "" if full == own.root else own.relative(full)
        if inside is not None:
            return inside, project.branch()
        return (full.replace(os.sep, "/"), "") if everywhere else None

    if hook.shell:
        is_powershell = hook.shell == "PowerShell"
        return list(shell_actions(hook.command, is_powershell, memoized(locate, _MOST_PLACES)))
    return edit_actions(list(hook.edited), locate)


def _lately_stopped(call: Call) -> set[str]:
    since = call.engine.now() - _INSISTING_SECONDS
    return {
        memory_id
        for entry in call.log.entries()
        if entry.get("event") == "guard" and entry.get("agent", "") == call.agent
        for memory_id in (entry["ids"] if entry["at"] > since else ())
    }


def _reason(broken: list[Guard], insists: bool, can_ask: bool) -> str:
    """The first is for the agent, and the second for the user."""
    from rainman_core.project.describe import one_line
    from rainman_core.text.quoting import disarm, quote, wrap

    rules = " ".join(
        f"{quote(one_line(guard.rule.content, _QUOTED_CHARS))} (guard: {guard.check})"
        for guard in broken
    )
    if insists:
        return disarm(f"Rainman stopped this once, and the agent is trying again: {rules}")
    way_out = (
        "say why and make it again: the user will then be asked."
        if can_ask
        else "say why and stop: only the user can turn the guard off."
    )
    text = wrap(
        f"This call was not run, because it breaks a rule that the user has turned on: {rules}\n"
        "Keep to the rule, and don't get the same effect another way. If the call is really needed,"
        f" {way_out}"
    )
    return text.replace("\n", " ", 1)  # Claude Code shows the user only the first line
