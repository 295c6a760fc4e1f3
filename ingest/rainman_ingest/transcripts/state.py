"""What is kept of a session between readings: one JSON file per session and per subagent."""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, BinaryIO

from rainman_core.forget.quotations import blank_texts
from rainman_core.project import state_files
from rainman_core.project.activity import safe_name
from rainman_core.redaction.fingerprints import Fingerprints
from rainman_core.system import files
from rainman_core.system.untyped import as_dict
from rainman_ingest import hosts, serialization
from rainman_ingest.events import Span
from rainman_ingest.hosts.transcripts import Cursor, transcripts_of
from rainman_ingest.timeline.timeline import Timeline
from rainman_ingest.transcripts.screen import Secrecy
from rainman_ingest.transcripts.unlearning import Change

if TYPE_CHECKING:
    from rainman_core.engine import Engine

VERSION = 2
_SAMPLE = 4096


@dataclass
class SessionState:
    session_id: str
    agent_id: str = ""
    host: str = hosts.DEFAULT
    transcript: str = ""
    checksum: int = 0  # of what was read, to notice another file at the same path
    size: int = 0  # of the transcript when it was last read to its end
    ended: bool = False
    root: str = ""
    visiting_from: str = ""  # the project around this one, if the session is that one's
    last: list[Any] = field(default_factory=list)  # the latest event: uuid, time, cwd, branch
    cursor: Cursor = field(default_factory=Cursor)
    secrecy: Secrecy = field(default_factory=Secrecy)
    timeline: Timeline = field(default_factory=Timeline)
    extractors: dict[str, dict[str, Any]] = field(default_factory=dict)
    scripted: bool = False  # a program sent the latest prompt
    rewound: list[Span] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)  # the latest, for a rewind to take back
    held: list[dict[str, Any]] = field(default_factory=list)  # see `learn_from_hook`

    def without_secrets(self, dumped: Any) -> Any:
        """A value may have been kept before the session showed it to be a secret."""
        secrets = Fingerprints(self.secrecy.secrets)
        return blank_texts(dumped, secrets.mask) if secrets else dumped

    def fits(self, file: BinaryIO) -> bool:
        """Whether the cursor is a place in this file, which may have shrunk or been replaced."""
        return self.checksum == checksum(file, self.cursor.offset)


def checksum(file: BinaryIO, offset: int) -> int:
    size = min(offset, _SAMPLE)
    position = file.tell()
    file.seek(0)
    head = file.read(size)
    file.seek(offset - size)
    tail = file.read(size)
    file.seek(position)
    return zlib.crc32(head + tail)


def state_path(engine: Engine, session_id: str, agent_id: str = "") -> str:
    name = safe_name(session_id) + (f".{safe_name(agent_id)}" if agent_id else "")
    return os.path.join(_folder(engine), f"{name}.json")


def load_state(engine: Engine, session_id: str, agent_id: str = "") -> SessionState:
    return _load(state_path(engine, session_id, agent_id)) or SessionState(session_id, agent_id)


def save_state(engine: Engine, state: SessionState) -> None:
    saved = serialization.dump(state)
    for part in ("timeline", "extractors", "held"):
        saved[part] = state.without_secrets(engine.redactor.value(saved[part]))
    path = state_path(engine, state.session_id, state.agent_id)
    files.write_json(path, {"version": VERSION} | saved)


def saved_sessions(engine: Engine) -> Iterator[SessionState]:
    """The sessions that have been read, subagents aside."""
    for path in files.list_folder(_folder(engine)):
        if os.path.basename(path).partition(".")[2] == "json" and (state := _load(path)):
            yield state


def _folder(engine: Engine) -> str:
    return state_files.path(engine.env, state_files.SESSIONS)


def _load(path: str) -> SessionState | None:
    """None if it is missing, damaged or of another version: the transcript can be read again."""
    saved = files.read_json(path)
    if not isinstance(saved, dict) or saved.get("version") not in (1, VERSION):
        return None
    if saved["version"] == 1:  # each extractor kept its own copy of the exchange
        episodes = as_dict(as_dict(saved.get("extractors")).get("episodes"))
        saved["timeline"] = as_dict(saved.get("digest")) | {"exchange": episodes.get("exchange")}
    try:
        state = serialization.load(SessionState, saved)
        if state.host not in hosts.NAMES:
            return None
        state.cursor = serialization.load(
            transcripts_of(state.host).cursor_type, saved.get("cursor")
        )
        return state
    except TypeError:
        return None
