"""What happened in a session, free of any one host's tool names and record shapes.

A reader's events are raw. Extractors get them redacted.
Paths are as the agent wrote them, so usually absolute and perhaps in Windows form.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from rainman_core.language import prompts

# What a tool call does. A "meta" call concerns only the host, such as loading a tool's schema.
Action = Literal["run", "edit", "read", "plan", "meta", "other"]
Span = tuple[float, float]  # from one time, up to another


def is_within(time: float, spans: Iterable[Span]) -> bool:
    return any(start <= time < end for start, end in spans)


@dataclass(frozen=True, kw_only=True)
class Event:
    uuid: str = ""  # unique, and the same in a replay or a fork: derive memory ids from it
    time: float = 0.0
    cwd: str = ""  # for a tool call, the folder that it started in
    branch: str = ""


@dataclass(frozen=True, kw_only=True)
class Prompt(Event):
    """Something the person sent. Never a summary, a notification or a command's output."""

    text: str  # all of it, pasted logs included; for a slash command, only its arguments
    mid_turn: bool = False  # typed while the agent worked: it opens no new exchange
    command: str = ""  # the slash command, such as "/review"
    private: bool = False  # a <private> part was taken out
    scripted: bool = False  # a program sent it: it binds this run, and speaks for no person

    @property
    def own_words(self) -> str:
        """The text without what was pasted or quoted."""
        return prompts.own_words(self.text)


@dataclass(frozen=True, kw_only=True)
class Assignment(Event):
    """What a subagent was told by its parent. These are not the user's words."""

    text: str


@dataclass(frozen=True, kw_only=True)
class AgentText(Event):
    text: str


@dataclass(frozen=True, kw_only=True)
class TurnEnd(Event):
    """The agent stopped. One exchange has several when background work wakes the agent again."""

    reply: str = ""  # the closing reply: all that the agent said after its last tool call
    interrupted: bool = False
    private: bool = False  # the exchange held <private> text, and must yield no episode


@dataclass(frozen=True, kw_only=True)
class Interrupt(Event):
    """The user pressed Esc."""


@dataclass(frozen=True, kw_only=True)
class Rewind(Event):
    """The user went back: all from `since` up to this event is gone. Extractors never get one."""

    since: float


@dataclass(frozen=True, kw_only=True)
class Compaction(Event):
    trigger: str = ""  # "auto" or "manual"


@dataclass(frozen=True, kw_only=True)
class Refusal(Event):
    """The user rejected a tool call, which then did not run."""

    tool: str  # the host's name for it, only to be shown
    action: Action = "other"
    shell: str = ""  # of a "run": see ShellRun
    target: str = ""  # the command, the path or the plan
    reason: str = ""  # in the user's words; often empty, with the reason in the next Prompt


@dataclass(frozen=True, kw_only=True)
class ToolCall(Event):
    """A call joined with its result. Tools with no class of their own arrive as this one."""

    tool: str = ""  # the host's name for it, only to be shown
    action: Action = "other"
    path: str = ""  # the file or folder that it names, if any
    output: str = ""  # of a very long one, the start and the end
    is_error: bool = False
    external: bool = False  # its output comes from the web or from another service
    urging: str = ""  # the passages of its whole output that may ask the agent to keep something
    attempt: str = ""  # what of it the host could forbid, such as "git push"
    obstacle: str = ""  # advice, if the host turned it down for a reason that will last


@dataclass(frozen=True, kw_only=True)
class ShellRun(ToolCall):
    """A Bash or PowerShell command. A pipe can hide a failure from `is_error`."""

    command: str
    shell: str = "Bash"  # the syntax of the command: "Bash" or "PowerShell"
    background: bool = False  # the agent started it without waiting for it
    exit_code: int | None = None  # None where the host did not say
    # Timed out, stopped or sent to the background: no success. A background command comes again,
    # finished, if the session reports how it ended.
    unfinished: bool = False
    late: bool = False  # this is that second coming
    unsandboxed: bool = False  # the agent had it run outside the host's sandbox
    hidden_failure: bool = False  # the host itself saw a failure behind a pipe


@dataclass(frozen=True, kw_only=True)
class FileEdit(ToolCall):
    """A change that was made. A failed edit is a plain ToolCall.

    Its path and texts are empty for a sensitive file, or in a private exchange.
    """

    old: str = ""
    new: str = ""
    created: bool = False
    plan_draft: bool = False  # the file is where the host keeps a plan, and no part of the project
    memory_note: str = ""  # what a note in the host's own memory is about: user, work or unknown


@dataclass(frozen=True, kw_only=True)
class FileRead(ToolCall):
    """Its output is withheld."""


@dataclass(frozen=True, kw_only=True)
class Subagent(ToolCall):
    """Delegated work, with its findings in `output`. In the background it comes twice."""

    description: str = ""
    agent_id: str = ""
    finished: bool = True
    read_only: bool = False  # this kind of subagent cannot change files


@dataclass(frozen=True)
class Choice:
    question: str
    answer: str
    detail: str = ""  # how the agent described the chosen option
    declined: tuple[str, ...] = ()  # the labels of the other options
    typed: bool = False  # the user wrote this answer, and picked no option


@dataclass(frozen=True, kw_only=True)
class Answers(ToolCall):
    """The user's answers to questions that the host showed as a form."""

    choices: tuple[Choice, ...]


@dataclass(frozen=True, kw_only=True)
class Plan(ToolCall):
    """A plan that the user approved. A rejected one is a Refusal."""

    text: str


@dataclass(frozen=True)
class Task:
    id: str
    subject: str = ""  # empty in an update that left it alone, as is `status`
    status: str = ""  # pending, in_progress, completed or deleted


@dataclass(frozen=True, kw_only=True)
class TaskChange(ToolCall):
    tasks: tuple[Task, ...]
    whole_list: bool = False  # these replace all earlier tasks


@dataclass(frozen=True, kw_only=True)
class OwnTool(ToolCall):
    """A call to Rainman, over MCP or in the shell. Its output is withheld."""

    operation: str  # "recall", "remember", ...
