"""How a host's sessions are found and read. Hooks that the agent waits for rarely need this."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from importlib import import_module
from typing import Any, BinaryIO, Protocol

from rainman_core.project.project import Project
from rainman_core.system.patterns import pattern
from rainman_ingest.events import Event
from rainman_ingest.hosts import HookEvent
from rainman_ingest.hosts.lines import bounded

MOST_PENDING = 100
_OWN_COMMAND = pattern(
    r"(?:^|[;&|(]|\buvx? (?:run )?|\bpython3? -m )[ \t]{0,9}(?:[^\s;&|(]{0,200}/)?"
    r"rainman(?:\.exe)?[\"']? +([a-z]+)",
    re.MULTILINE,
)


@dataclass
class Cursor:
    """Where reading stopped. A host adds fields of its own, which are saved and hold no text."""

    offset: int = 0


@dataclass(frozen=True)
class Opening:
    host: str
    session_id: str
    time: str  # ISO 8601, or ""


@dataclass
class PastSessions:
    transcripts: list[str] = field(default_factory=list)
    note_folders: list[str] = field(default_factory=list)  # those that hold the host's own memory


class Reader(Protocol):
    def batches(self) -> Iterator[list[Event]]:
        """The events of each line from the cursor on. It can be saved between any two batches."""

    def end_turn(self) -> Iterator[Event]:
        """Close the open turn, if any, of a session that is over."""

    def prompt_lines(self, start: int, end: int, deadline: float) -> list[int]:
        """The offsets of lines that may hold the user's words: the latest, if time runs out."""

    def events_at(self, offset: int) -> list[Event]:
        """The events of one line, read alone. The cursor stays."""

    def skip_to(self, offset: int) -> None: ...


class Transcripts(ABC):
    cursor_type: type[Cursor]

    @abstractmethod
    def reader(self, file: BinaryIO, cursor: Any, subagent: bool = False) -> Reader:
        """`cursor` is a `cursor_type`, which moves on as the reader does."""

    def is_understood(self, path: str) -> bool:
        """False if it has lines and no events, which after a whole turn means a new format."""
        with open(path, "rb") as file:
            cursor = self.cursor_type()
            return any(self.reader(file, cursor).batches()) or not cursor.offset

    @abstractmethod
    def hook_events(self, hook: HookEvent, time: float, branch: str) -> list[Event]:
        """The events that a hook's payload tells of, for a session that writes no transcript."""

    @abstractmethod
    def find(self, project: Project) -> PastSessions:
        """What the host holds for this project on this machine, its worktrees included."""

    @abstractmethod
    def has_past_sessions(self, project: Project, current_session: str) -> bool:
        """A quick look, which may miss some."""

    @abstractmethod
    def opening(self, path: str) -> Opening | None:
        """None if the file holds no conversation of this host's."""

    @abstractmethod
    def identify(self, path: str) -> tuple[str, str]:
        """The session and the subagent, if any, as far as the path tells."""

    @abstractmethod
    def subagent_transcripts(self, path: str) -> Iterable[str]: ...

    @abstractmethod
    def agent_sent(self, path: str, prompt: str) -> bool:
        """Whether the agent arranged this prompt for itself, as by setting a timer."""


def transcripts_of(host: str) -> Transcripts:
    transcripts: Transcripts = import_module(f"{__package__}.{host}.transcripts").TRANSCRIPTS
    return transcripts


def own_operation(command: str) -> str:
    """The subcommand, if a shell command runs Rainman."""
    found = _OWN_COMMAND.search(bounded(command)) if "rainman" in command else None
    return found[1] if found else ""


def remember(pending: dict[str, Any], key: str, value: object) -> None:
    pending[key] = value
    if len(pending) > MOST_PENDING:
        del pending[next(iter(pending))]


def epoch(stamp: str) -> float:
    try:
        return datetime.fromisoformat(stamp.replace("Z", "+00:00")).timestamp()
    except (ValueError, OverflowError, OSError):
        return 0.0
