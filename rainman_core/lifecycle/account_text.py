"""The account in words, each part short enough that the whole fits on a screen."""

from __future__ import annotations

from typing import NamedTuple

from rainman_core.lifecycle.account import Account, Week, times_met
from rainman_core.memory import Memory
from rainman_core.model.conversation import point
from rainman_core.model.rules import folder_of
from rainman_core.project.activity import REASONS
from rainman_core.project.describe import counted, one_line

_MOST_RULES = 8
_MOST_OTHERS = 3
_WIDTH = 94  # a hook cannot see the terminal: this fits 100 columns, with the host's indent


class Commands(NamedTuple):
    """What the reader can type, where they are."""

    review: str
    drop: str


SHELL = Commands("`rainman review`", "`rainman archive ID`")
SLASH = Commands("/rainman:review", "/rainman:wrong ID")


def account_lines(account: Account, commands: Commands = SHELL, width: int = _WIDTH) -> list[str]:
    week = account.week
    recalled = [
        _row(memory, width, pushed(week, memory), *{memory.state} - {"active"})
        for memory in account.recalled
    ]
    parts = [
        _rules(account, "Rules in force", commands, width, _MOST_RULES) or ["Rules in force: none"],
        _waiting(account, commands, width),
        ["Last 7 days:", *(f"  {line}" for line in week_lines(week)), *recalled[:_MOST_OTHERS]],
        *_habits(account, width, _MOST_OTHERS),
        _part("Newest other lessons", [_row(m, width) for m in account.lessons[:_MOST_OTHERS]]),
    ]
    return [line for part in parts if part for line in ("", *part)]


def findings_lines(account: Account, width: int = _WIDTH) -> list[str]:
    """What past sessions taught. Every rule is listed, since each now binds the agent."""
    parts = [
        *_habits(account, width, _MOST_OTHERS + 1),
        _rules(account, "What you have said should last", SHELL, width, len(account.rules)),
        _waiting(account, SHELL, width),
    ]
    lines = [line for part in parts if part for line in ("", *part)]
    return lines or ["", "No rule, and no command or mistake that came up in two sessions, yet."]


def week_lines(week: Week) -> list[str]:
    if not week.sessions:
        return ["No session ran with Rainman's hooks."]
    reasons = ", ".join(f"{count} {REASONS.get(why, why)}" for why, count in week.pushes.items())
    pushes = counted(sum(week.pushes.values()), "push", "pushes")
    lines = [
        f"{pushes} in {counted(week.sessions, 'session')}" + (reasons and f": {reasons}") + "."
    ]
    followed = [
        (week.helped, "The agent followed a pushed fix and the error went away"),
        (week.failed, "The agent followed a pushed fix and the error stayed"),
        (week.stopped, "A guard stopped a call"),
        (week.asked, "The agent tried a stopped call again, and you were asked"),
        (week.wrong, "You called a memory wrong"),
    ]
    lines += [f"{what}: {_times(count)}." for count, what in followed if count]
    if week.pushes and not lines[1:]:
        lines.append("Nothing was seen to follow: Rainman sees only tried fixes and stopped calls.")
    cost = f"Cost: about {counted(week.tokens, 'token')} ({counted(week.characters, 'character')})."
    return [*lines, cost]


def pushed(week: Week, memory: Memory) -> str:
    return f"pushed {_times(week.recalled[memory.id])}"


def notes_on(account: Account, memory: Memory) -> list[str]:
    guard, count = account.guards.get(memory.id), times_met(memory)
    notes = [
        f"{count} sessions" if count > 1 else "",
        folder_of(memory) and f"in {folder_of(memory)}/",
        "all projects" if memory.layer == "global" else "",
        "guard on" if guard and guard.is_on else "guard proposed" if guard else "",
        "left to an instruction file or another rule" if memory.id in account.withheld else "",
    ]
    return list(filter(None, notes))


def _rules(account: Account, title: str, commands: Commands, width: int, most: int) -> list[str]:
    rows = [_row(rule, width, *notes_on(account, rule)) for rule in account.rules]
    return _part(f"{title} ({len(rows)}; {commands.drop} ends one)", rows, most)


def _waiting(account: Account, commands: Commands, width: int) -> list[str]:
    rows = [_row(item.memory, width, *notes_on(account, item.memory)) for item in account.waiting]
    return _part(f"Awaiting review ({len(rows)}; answer with {commands.review})", rows)


def _habits(account: Account, width: int, most: int) -> list[list[str]]:
    found = {"Commands that work": account.commands, "Mistakes that recur": account.mistakes}
    return [
        _part(title, [_row(memory, width, *notes_on(account, memory)) for memory in memories], most)
        for title, memories in found.items()
    ]


def _part(title: str, rows: list[str], most: int = _MOST_OTHERS) -> list[str]:
    more = [f"  and {len(rows) - most} more"] if rows[most + 1 :] else rows[most:]
    return [f"{title}:", *rows[:most], *more] if rows else []


def _row(memory: Memory, width: int, *notes: str) -> str:
    start, end = f"  {memory.id}  ", f" ({', '.join(notes)})" if notes else ""
    return (
        start + one_line(point(memory) or memory.content, max(width - len(start + end), 40)) + end
    )


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count:,} times"
