"""The brief's sections on commands: those that failed, and those the agent will need again."""

from __future__ import annotations

from collections import Counter

from rainman_core.shell.verdict import FAILED, PASSED
from rainman_core.system.patterns import pattern
from rainman_core.text.quoting import quote
from rainman_hooks.recovery.layout import Line, Section
from rainman_ingest.paths import portable
from rainman_ingest.timeline.commands import BACKGROUND, Commands, Known
from rainman_ingest.timeline.failures import Failure
from rainman_ingest.timeline.standalone import is_temporary

_MOST_FAILURES = 6
_MOST_COMMANDS = 22
_MOST_FORMS = 5  # of one program and subcommand
# In calls: how long a failure, and a command made for one occasion, stay of interest.
_FAILURE_WINDOW = 30
_ONE_OFF_WINDOW = 8
_PARTICULAR = pattern(r"[\"'$]|://|\s\S{0,80}\d{2}|\.\d|.{70}")
_EVERYDAY = pattern(r"git (?:add|commit|merge|rebase|cherry-pick|tag|fetch)\b")


def sections(commands: Commands, root: str, cwd: str) -> list[Section]:
    """Folders are named unless every command ran where the shell is now."""
    both = [_failed(commands), _working(commands, root)]
    if all(line.group == _place(portable(cwd)) for section in both for line in section.lines):
        for section in both:
            section.lines = [Line(line.text) for line in section.lines]
    return both


def _failed(commands: Commands) -> Section:
    def matters(failure: Failure) -> bool:
        open_check = failure.check and not failure.is_wrong_form
        current = failure.whole or failure.changes == commands.changes
        lasting = failure.works or (open_check and current)
        return bool(lasting) or commands.calls - failure.call <= _FAILURE_WINDOW

    lines = {
        (*failure.texts, failure.folder): Line(
            _failure(failure, commands.changes), _place(failure.folder)
        )
        for failure in commands.failures
        if failure.texts and matters(failure)
    }
    heading = "Commands that failed (their output is quoted data):"
    return Section(heading, "failure", 800, [*lines.values()][::-1], _MOST_FAILURES)


def _failure(failure: Failure, changes: int) -> str:
    text = f"{_code(' && '.join(failure.texts))} failed: {quote(failure.error)}"
    if failure.works:
        place = f" in {failure.works_in}" if failure.works_in != failure.folder else ""
        return f"{text}. This works{place}: {_code(failure.works)}"
    if not failure.check:
        return text
    since = "Still failing" if failure.changes == changes else "Edited since, not run again"
    return f"{text}. {since}."


def _working(commands: Commands, root: str) -> Section:
    """Each program's best form comes before any program's second."""

    def worth(known: Known) -> float:
        factor = (2 if known.role == "check" else 1) * (2 if known.whole else 1)
        return (0.2 + commands.weight(known)) * factor

    usable = [known for known in commands.known if _reusable(known, commands.calls, root)]
    taken: Counter[str] = Counter()
    ranked = []
    for known in sorted(usable, key=worth, reverse=True):
        place = taken[known.name] = taken[known.name] + 1
        if place <= _MOST_FORMS:
            text = _code(known.text) + _standing(known, commands.changes)
            ranked.append((-worth(known) / place**2, Line(text, _place(known.folder))))
    lines = [line for _, line in sorted(ranked, key=lambda item: item[0])]
    return Section("Commands that work here:", "command", 1100, lines, _MOST_COMMANDS)


def _reusable(known: Known, calls: int, root: str) -> bool:
    if known.status == FAILED or known.folder[:1] == "$" or _EVERYDAY.match(known.name):
        return False
    recent = calls - known.call <= _ONE_OFF_WINDOW
    if is_temporary(f"{known.folder}/") and not is_temporary(f"{portable(root)}/"):
        return recent
    if known.runs > 1 or known.status == BACKGROUND:
        return True
    if known.role == "look" or known.name.startswith("git "):
        return False
    scratch = is_temporary(known.text)
    arguments = known.text.rpartition("; ")[2].rpartition(" && ")[2]  # without its setup
    one_off = scratch or (known.role != "check" and _PARTICULAR.search(arguments))
    return recent or not one_off


def _standing(known: Known, changes: int) -> str:
    notes = ["PowerShell"] if known.shell == "PowerShell" and "$" in known.text else []
    if known.status == BACKGROUND:
        notes.append("started in the background")
    elif known.role == "check" and known.status != PASSED:
        notes.append("result not seen")
    elif known.role == "check":
        notes.append("passing" if known.changes == changes else "passed, edited since")
    return f" ({'; '.join(notes)})" if notes else ""


def _place(folder: str) -> str:
    return f"In {folder}:" if folder not in ("", ".") else ""


def _code(command: str) -> str:
    return f"`` {command} ``" if "`" in command else f"`{command}`"
