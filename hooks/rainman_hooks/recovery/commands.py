"""The brief's sections on commands: those that failed, and those that the agent will need again."""

from __future__ import annotations

from collections import Counter

from rainman_hooks.recovery.layout import Line, Section
from rainman_ingest.transcripts.digest.commands import Commands, Failure, Known

_MOST_FAILURES = 6
_MOST_COMMANDS = 20
_FORGETTABLE_AFTER = 30  # shell calls, for a failure that is no check and was never put right
_ONE_OFF_WINDOW = 12
_FORMS_PER_NAME = 4


def failed(commands: Commands) -> Section:
    def matters(failure: Failure) -> bool:
        recent = commands.calls - failure["call"] <= _FORGETTABLE_AFTER
        return recent or failure["check"] or bool(failure["works"])

    failures = [failure for failure in reversed(commands.failures) if matters(failure)]
    lines = [
        Line(_failure(failure, commands.changes), _place(failure["folder"]))
        for failure in failures[:_MOST_FAILURES]
    ]
    return Section("Commands that failed:", "failure", 800, lines)


def _failure(failure: Failure, changes: int) -> str:
    text = _code(" && ".join(failure["texts"]))
    error = f'failed: "{failure["error"]}"'
    if failure["works"]:
        elsewhere = failure["works_in"] != failure["folder"]
        place = f" in {failure['works_in']}" if elsewhere else ""
        return f"{text} {error}. This works{place}: {_code(failure['works'])}"
    if not failure["check"]:
        return f"{text} {error}"
    since = "Still failing" if failure["changes"] == changes else "Edited since, not run again"
    return f"{text} {error}. {since}."


def working(commands: Commands) -> Section:
    def score(known: Known) -> float:
        return commands.weight(known) * (2 if known["role"] == "check" else 1)

    runs: Counter[str] = Counter()
    for known in commands.known:
        runs[known["what"]] += known["runs"]
    names: Counter[str] = Counter()
    seen: set[tuple[str, str]] = set()
    lines = []
    for known in sorted(commands.known, key=score, reverse=True):
        place = known["what"], known["folder"]
        if known["status"] == "failed" or place in seen or not _reusable(known, runs, commands):
            continue
        seen.add(place)
        names[known["name"]] += 1
        if names[known["name"]] <= _FORMS_PER_NAME:
            text = _code(known["text"]) + _standing(known, commands.changes)
            lines.append(Line(text, _place(known["folder"])))
    return Section("Commands that work here:", "command", 1100, lines[:_MOST_COMMANDS])


def _reusable(known: Known, runs: Counter[str], commands: Commands) -> bool:
    if known["name"].startswith("git "):
        return False
    if known["role"] == "check" or runs[known["what"]] > 1:
        return True
    return known["role"] != "look" and commands.calls - known["call"] <= _ONE_OFF_WINDOW


def _standing(known: Known, changes: int) -> str:
    shell = " (PowerShell)" if known["shell"] == "PowerShell" and "$" in known["text"] else ""
    if known["role"] != "check":
        return shell
    if known["status"] != "passed":
        return f"{shell} result not seen"
    return shell + (" passing" if known["changes"] == changes else " passed; edited since")


def _place(folder: str) -> str:
    return f"In {folder}:" if folder not in ("", ".") else ""


def _code(command: str) -> str:
    return f"`` {command} ``" if "`" in command else f"`{command}`"
