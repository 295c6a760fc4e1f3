"""All that is particular to one coding agent: a package each, named in `NAMES`.

A package holds a `HOST`, and its `transcripts` module a `TRANSCRIPTS`. Every hook imports this
module and its host's, and each module costs it time, so the classes are here and import little.
"""

from __future__ import annotations

from abc import ABC, abstractmethod

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal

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
NAMES = (DEFAULT,)  # asked in this order: a host that imitates another comes before it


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
    @abstractmethod
    def parse(self, payload: dict[str, Any], legacy_name: str = "") -> HookEvent | None:
        """None if the payload is another host's, or of no interest.

        `legacy_name` is the rainman-memory hook that was started, whose callers may name no event.
        """

    @abstractmethod
    def render(self, hook: HookEvent, context: str = "", notice: str = "") -> str:
        """What to print so that the model gets `context`, and the user `notice`."""

    def render_stop(self, hook: HookEvent, reason: str, *, ask: bool) -> str:
        """What to print so that a before_tool's call is refused, or with `ask` put to the user.

        Empty for a host that cannot stop a call.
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

    @abstractmethod
    def instruction_files(self, project: Project) -> list[str]:
        """What the agent starts with from outside the project, the user's own file first."""


def named(name: str) -> Host:
    host: Host = __import__(f"{__name__}.{name}", fromlist=["HOST"]).HOST
    return host


def parse_hook(payload: dict[str, Any], legacy_name: str = "") -> HookEvent | None:
    return next(filter(None, (named(name).parse(payload, legacy_name) for name in NAMES)), None)


def is_agent_shell() -> bool:
    return any(named(name).is_agent_shell() for name in NAMES)


def own_session() -> str:
    return next(filter(None, (named(name).session_id() for name in NAMES)), "")


def project_folder() -> str:
    return next(filter(None, (named(name).project_folder() for name in NAMES)), "")
