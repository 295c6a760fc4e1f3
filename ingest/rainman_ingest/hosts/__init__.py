"""All that is particular to one coding agent: a package each, named in `NAMES`.

A package holds a `HOST`, and its `transcripts` module a `TRANSCRIPTS`. Every hook imports this
module and its host's, and each module costs it time, so the classes are here and import little.
"""

from __future__ import annotations

import json
import os
from abc import ABC, abstractmethod

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal

    from rainman_core.memory import Memory
    from rainman_core.project.project import Project

    Kind = Literal[
        "session_start",
        "prompt",
        "before_tool",
        "tool_use",
        "subagent_start",
        "pre_compact",
        "post_compact",
        "stop",
        "subagent_stop",
        "session_end",
    ]

DEFAULT = "claude_code"
TITLES = {
    DEFAULT: "Claude Code",
    "codex": "Codex",
    "copilot": "Copilot CLI",
    "gemini": "Gemini CLI",
}
NAMES = tuple(TITLES)
UNKNOWN = "unknown"
_SIGNATURE = "host"  # in a memory's metadata
# Other agents mark their shells with these.
_AGENT_VARIABLES = ("AI_AGENT", "CLINE_ACTIVE", "COPILOT_AGENT", "CURSOR_AGENT", "OPENCODE")


class HookEvent:
    """What a hook was told. Nothing in it is redacted yet."""

    session_id = ""
    agent_id = ""  # of a subagent
    cwd = ""
    transcript = ""  # the session's, which may not exist yet
    agent_transcript = ""  # the subagent's
    installation = ""  # differs between two copies of Rainman that are both told of the event
    visiting_from = ""  # the session's own project, if this is told to a repository inside it
    is_scripted = False  # a program runs this session, and no person reads along
    shows_notices = False  # a message in the reply would reach the user, and not the model
    has_commands = False  # the user can type /rainman:NAME
    reaches_model = True  # context in the reply would
    is_awaited = False  # the host waits even for a hook that only learns
    legacy = False  # it came under the name of one of rainman-memory's hooks
    start: Literal["fresh", "resume", "compact"] = "fresh"  # of a session_start
    prompt = ""  # what was typed; empty if a timer, the host or another agent sent it
    shell = ""  # of a before_tool or a tool_use with a command: "Bash" or "PowerShell"
    command = ""
    output = ""
    failed = False
    interrupted = False
    path = ""  # the file that a tool_use read or changed
    written = ""  # the text that it put there
    first_line = 0  # that it read, counted from 0
    line_count = 0
    edited: tuple[str, ...] = ()  # the files that a before_tool is about to change
    instructions = ""  # the user's own, for a compaction
    summary = ""  # of a post_compact

    def __init__(
        self, host: str, kind: Kind, name: str, payload: dict[str, Any], **fields: object
    ) -> None:
        self.host = host
        self.kind = kind
        self.name = name  # the host's word for the event, for its reply and for logs
        self.payload = payload  # only the host looks inside
        vars(self).update(fields)

    @property
    def own_transcript(self) -> str:
        return self.agent_transcript if self.agent_id else self.transcript


class Host(ABC):
    instruction_names: tuple[str, ...] = ()  # of those in a project, if not Claude Code's
    # A host that has no event after a compaction names what its transcript gets then.
    compaction_marks: tuple[bytes, ...] = ()

    @abstractmethod
    def parse(self, payload: dict[str, Any], legacy_name: str = "") -> HookEvent | None:
        """None if the payload is of no interest.

        `legacy_name` is the rainman-memory hook that was started, whose callers may name no event.
        """

    def render(self, hook: HookEvent, context: str = "", notice: str = "") -> str:
        """What to print so that the model gets `context`, and the user `notice`."""
        output = {"hookEventName": hook.name, "additionalContext": context}
        reply = with_notice({"hookSpecificOutput": output} if context else {}, notice)
        return json.dumps(reply) if reply else ""

    def can_ask(self, hook: HookEvent) -> bool:
        """Whether a before_tool's call can be put to the user."""
        return True

    def render_stop(self, hook: HookEvent, reason: str, *, ask: bool, notice: str = "") -> str:
        """What to print so that a before_tool's call is refused, or with `ask` put to the user.

        Empty for a host that cannot stop a call. `notice` is for the user, if the host shows one.
        """
        return ""

    @abstractmethod
    def has_gone_on(self, transcript: str, size: int) -> bool:
        """Whether a transcript holds more than a compaction's summary after `size` bytes."""

    @abstractmethod
    def is_agent_shell(self) -> bool:
        """Whether this host's agent started this process."""

    @abstractmethod
    def session_id(self) -> str:
        """The session that started this process, or ""."""

    @abstractmethod
    def project_folder(self) -> str:
        """The folder that the host was opened in, or ""."""

    def client_folder(self, request_meta: dict[str, Any]) -> str:
        """The folder of the session that an MCP request comes from, or "" if it is another's."""
        return self.project_folder()

    @abstractmethod
    def instruction_files(self, project: Project) -> list[str]:
        """What the agent starts with from outside the project, the user's own file first."""


def with_notice(reply: dict[str, Any], notice: str) -> dict[str, Any]:
    return reply | {"systemMessage": notice} if notice else reply


def named(name: str) -> Host:
    host: Host = __import__(f"{__name__}.{name}", fromlist=["HOST"]).HOST
    return host


def sender(payload: dict[str, Any]) -> str:
    """The host that sent a payload, or UNKNOWN. Several imitate Claude Code.

    This is here so that a hook imports one host alone. The payload counts for more than the
    environment, which one agent inherits from another that started it.
    """
    transcript, session = payload.get("transcript_path"), payload.get("session_id")
    folder, file = os.path.split(transcript if isinstance(transcript, str) else "")
    if session and session == os.environ.get("CLAUDE_CODE_SESSION_ID"):
        return DEFAULT
    if "cursor_version" in payload or "workspace_roots" in payload:
        return UNKNOWN
    if "timestamp" not in payload:
        is_ephemeral = transcript is None and "transcript_path" in payload and "model" in payload
        return "codex" if file.startswith("rollout-") or is_ephemeral else DEFAULT
    is_geminis = session and session == os.environ.get("GEMINI_SESSION_ID")
    if is_geminis or (os.path.basename(folder) == "chats" and file.startswith("session-")):
        return "gemini"
    return "copilot" if os.environ.get("COPILOT_CLI") and file in ("", "events.jsonl") else UNKNOWN


def parse_hook(payload: dict[str, Any], legacy_name: str = "") -> HookEvent | None:
    host = DEFAULT if legacy_name else sender(payload)
    return None if host == UNKNOWN else named(host).parse(payload, legacy_name)


def is_stranger(payload: dict[str, Any]) -> bool:
    """Whether a payload that gave no event is in a form that Rainman does not know."""
    return bool(payload) and ("hook_event_name" not in payload or sender(payload) == UNKNOWN)


def shell_owner() -> str:
    """The host whose agent started this process: one of NAMES, UNKNOWN, or "" for a person."""
    known = next((name for name in NAMES if named(name).is_agent_shell()), "")
    return known or (UNKNOWN if any(map(os.environ.get, _AGENT_VARIABLES)) else "")


def own_session() -> str:
    return next(filter(None, (named(name).session_id() for name in NAMES)), "")


def client_folder(request_meta: dict[str, Any]) -> str:
    return next(filter(None, (named(name).client_folder(request_meta) for name in NAMES)), "")


def client_host(client_name: str) -> str:
    """Which of NAMES an MCP client is, from what it calls itself; or ""."""
    words = client_name.lower().replace("-", "_")
    return next((name for name in NAMES if words.startswith(name)), "")


def sign(memory: Memory, host: str) -> None:
    """Note which agent a memory came from."""
    if host in TITLES:
        memory.metadata.setdefault(_SIGNATURE, host)


def agent_of(memory: Memory) -> str:
    """As people call it; empty if that is not known."""
    return TITLES.get(str(memory.metadata.get(_SIGNATURE)), "")
