"""What an extractor is: a small class that watches events and says what to keep.

    @dataclass
    class State:
        count: int = 0

    class Greetings(Extractor[State]):
        name = "greetings"

        def feed(self, event: Event) -> Iterator[Finding]:
            if isinstance(event, Prompt) and event.own_words == "hello":
                self.state.count += 1
                yield Memory("The user said hello.", id=derive_id(event.uuid, self.name))

Findings are applied in order before the next event, so the engine already holds them by then.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar, get_args

from rainman_core.memory import Memory
from rainman_ingest import serialization
from rainman_ingest.events import Event
from rainman_ingest.paths import is_absolute, relative_to
from rainman_ingest.timeline.timeline import Timeline

if TYPE_CHECKING:
    from rainman_core.engine import Engine

S = TypeVar("S")


@dataclass(frozen=True)
class Revision:
    """A change to an earlier memory, from any session. Skipped if that memory is gone.

    An event revises a memory once, and never after a later event has: replays change nothing.
    """

    id: str
    change: Callable[[Memory], None]


@dataclass(frozen=True)
class Notice:
    """One line for the user, shown only if this event created or revised the memory `about`."""

    text: str
    about: str


# A Memory needs an id derived from the event. Left empty, its origin, timestamp and source are
# filled in from the event, and it gains the key "session:<id>".
Finding = Memory | Revision | Notice


@dataclass(frozen=True)
class Session:
    engine: Engine
    id: str
    timeline: Timeline  # up to and including the event that is being fed
    agent_id: str = ""  # set in a subagent's transcript
    root: str = ""  # the checkout as this session's paths spell it, perhaps on another machine
    source: str = "session"  # what the memories will name as theirs

    def relative(self, path: str) -> str | None:
        """A path from an event as memories name it, or None if it is outside the repository."""
        foreign = is_absolute(path) and not os.path.isabs(path)
        if not path or foreign:
            return relative_to(self.root, path)
        return relative_to(self.root, path) or self.engine.project.relative(path)

    def folder(self, path: str) -> str | None:
        """As `relative`, for a folder. The root is ""."""
        inside = self.relative(f"{path}/x") if is_absolute(path) else None
        return None if inside is None else inside[:-1].rstrip("/")


@dataclass
class Stateless:
    """For an extractor that needs only the timeline."""


class Extractor(Generic[S]):
    """One is made for each reading of a transcript, with the state that the last one left."""

    name: ClassVar[str]
    needs_a_person: ClassVar[bool] = False  # it sees nothing of an exchange that a script opened
    _state_type: ClassVar[Any]

    def __init_subclass__(cls) -> None:
        for base in vars(cls).get("__orig_bases__", ()):
            (cls._state_type,) = get_args(base)

    def __init__(self, session: Session, saved: dict[str, Any]) -> None:
        self.session = session
        # Keep it small, with a default for each field: it is redacted and saved at each reading.
        self.state: S = serialization.load(self._state_type, saved)

    def feed(self, event: Event) -> Iterable[Finding]:
        raise NotImplementedError

    def finish(self, last: Event) -> Iterable[Finding]:
        """The session is over, though it may be resumed and finish again."""
        return ()
