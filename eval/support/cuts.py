"""Points in a real session at which the agent could lose its context, and what it needed next."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rainman_core.shell import programs
from rainman_core.shell.runs import Run, parse
from rainman_ingest import events, paths
from rainman_ingest.hosts.claude_code.reader import Cursor, Reader

EVERY = 40
HORIZON = 20

_VARIABLE = re.compile(r"(?:^|\s)(?:\$env:)?([A-Z][A-Z0-9_]*) ?=")


@dataclass(frozen=True)
class Command:
    key: str  # program, subcommand and targets
    folder: str
    variables: frozenset[str]
    everyday: bool  # git, a look at a file or a change to one: no agent needs reminding of these

    def serves(self, needed: "Command", anywhere: bool = False) -> bool:
        placed = anywhere or self.folder == needed.folder
        return self.key == needed.key and placed and self.variables >= needed.variables


@dataclass(frozen=True)
class Cut:
    offset: int
    before: list[events.Event]
    after: list[events.ToolCall]
    summary: str | None  # at a real compaction

    @property
    def cwd(self) -> str:
        """Where the agent's next call starts."""
        return (self.after[0] if self.after else self.before[-1]).cwd

    def needed(self) -> list[Command]:
        """The commands of the next calls that had been run before, in the same folder."""
        earlier = {(c.key, c.folder) for event in self.before for c in commands_of(event)}
        again = {
            (command.key, command.folder): command
            for call in reversed(self.after)
            for command in commands_of(call)
        }
        return [command for place, command in again.items() if place in earlier]


def commands_of(event: events.Event) -> list[Command]:
    if not isinstance(event, events.ShellRun):
        return []
    return commands_in(event.command, event.cwd, event.shell)


def commands_in(line: str, cwd: str, shell: str = "Bash") -> list[Command]:
    return [
        Command(
            run.key,
            paths.resolve(cwd, run.folder),
            frozenset(_VARIABLE.findall(" ".join(run.launch))),
            _is_everyday(run),
        )
        for run in parse(line, shell)
        if not run.piped_into and run.role != "scratch" and run.program not in ("echo", "export")
    ]


def _is_everyday(run: Run) -> bool:
    plain = programs.LOOKS | programs.CHANGES | programs.SETS_UP | {"git"}
    return run.program in plain or run.program.startswith(("get-", "$")) or " " in run.program


def cuts(transcript: Path) -> Iterator[Cut]:
    """At each real compaction, and after every fortieth tool call."""
    seen: list[events.Event] = []
    places: list[tuple[int, int, bool]] = []
    calls = 0
    with transcript.open("rb") as file:
        cursor = Cursor()
        start = 0
        for batch in Reader(file, cursor).batches():
            for event in batch:
                seen.append(event)
                if isinstance(event, events.Compaction) and calls:
                    places.append((start, len(seen), True))
                elif isinstance(event, events.ToolCall) and (calls := calls + 1) % EVERY == 0:
                    places.append((cursor.offset, len(seen), False))
            start = cursor.offset
    for offset, count, real in places:
        after = [event for event in seen[count:] if isinstance(event, events.ToolCall)]
        summary = _summary(transcript, offset) if real else None
        yield Cut(offset, seen[:count], after[:HORIZON], summary)


def _summary(transcript: Path, offset: int) -> str:
    with transcript.open("rb") as file:
        file.seek(offset)
        records = (json.loads(line) for line in file if b"isCompactSummary" in line)
        found = (r["message"]["content"] for r in records if r.get("isCompactSummary"))
        return str(next(found, ""))
