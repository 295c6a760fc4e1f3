"""What may be seen of each event: nothing paused, private, forgotten or from a sensitive file."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from rainman_core.redaction import has_private
from rainman_core.redaction.fingerprints import Fingerprints, fingerprint
from rainman_core.system.patterns import pattern
from rainman_ingest import events
from rainman_ingest.events import Event

if TYPE_CHECKING:
    from rainman_core.project.traces import ForgottenTexts
    from rainman_core.redaction import Redactor

_OPEN_END = 1e18
_MOST_PRIVATE = 50
_MOST_SECRETS = 100
_ECHO_SECONDS = 600  # the agent is apt to repeat what it has just been told to forget
_LABELS = frozenset({"uuid", "cwd", "branch", "tool", "action", "shell", "agent_id"})
_PRIVATE_SPAN = pattern(r"<private(?:\s[^<>]{0,200})?>(.*?)(?:</private>|\Z)", re.I | re.DOTALL)
_PLACE = ("uuid", "time", "cwd", "branch")
_WRITES = pattern(
    r"(?i)(?<![\d>])>>? ?[^\s&>/]|\btee\b|\bsed -i|\b(?:add|set)-content\b|\bout-file\b"
)
_NOT_A_WORD = pattern(r"\d|\w[@/_.:-]\w")


@dataclass
class Secrecy:
    """Where a session was private. It holds times, offsets and hashes, never the text."""

    hidden: bool = False  # the exchange in progress is private, or was partly paused
    spans: list[list[float]] = field(default_factory=list)  # when exchanges were private
    offsets: list[int] = field(default_factory=list)  # the lines that hold private prompts
    secrets: list[str] = field(default_factory=list)  # fingerprints of the latest that were seen


class Screen:
    """Text comes out redacted, because extractors cut it up and a secret can span the cut."""

    def __init__(
        self,
        redactor: Redactor,
        secrecy: Secrecy,
        unseen: Iterable[Iterable[float]],
        forgotten: ForgottenTexts,
        inherited_secrets: Iterable[str] = (),
    ) -> None:
        self._redactor = redactor
        self._secrecy = secrecy
        self._unseen = [tuple(span) for span in unseen]
        self._private_texts: set[str] = set()
        self._forgotten = forgotten
        self._traces = forgotten.after(_OPEN_END)
        self._inherited = list(inherited_secrets)
        self._secrets = Fingerprints(self._inherited + secrecy.secrets)

    def admit(self, event: Event, offset: int = 0) -> Event | None:
        if isinstance(event, events.Prompt):
            event = self._enter(event, offset)
        elif has_private(typed := typed_in(event)):
            self._begin_private(typed, event.time, offset)
        if any(start <= event.time < end for start, end in self._unseen):
            self._secrecy.hidden = True
            return None
        if self._secrecy.hidden and not isinstance(event, events.Prompt | events.Refusal):
            return self._bare(event)
        if isinstance(event, events.ToolCall) and self._is_sensitive(event):
            self._redacted(event.output)  # the agent may go on to use what it has read
            return _nameless_edit(event)
        is_reply = isinstance(event, events.AgentText | events.TurnEnd)
        self._traces = self._forgotten.after(event.time - _ECHO_SECONDS * is_reply)
        known = self._secrets
        clean: Event = self._clean(_trimmed(event) if isinstance(event, events.ToolCall) else event)
        # Its output may have told what its command held.
        return clean if known is self._secrets else self._clean(clean)

    def hide(self, prompt: str) -> None:
        """The agent may repeat private text later on, whole or as a name or a number."""
        for span in _PRIVATE_SPAN.findall(prompt):
            words = (word.strip(".,;:!?\"'`()") for word in span.split()[:200])
            self._private_texts.update(w for w in words if len(w) > 4 and _NOT_A_WORD.search(w))
            if len(whole := span.strip().rstrip(".")) > 3:
                self._private_texts.add(whole)

    def _enter(self, prompt: events.Prompt, offset: int) -> events.Prompt:
        secrecy, private = self._secrecy, prompt.private or has_private(prompt.text)
        if not prompt.mid_turn:
            secrecy.hidden = False
            if secrecy.spans and secrecy.spans[-1][1] == _OPEN_END:
                secrecy.spans[-1][1] = prompt.time
        if private:
            self._begin_private(prompt.text, prompt.time, offset)
        return replace(prompt, private=secrecy.hidden)

    def _begin_private(self, text: str, time: float, offset: int) -> None:
        secrecy = self._secrecy
        self.hide(text)
        secrecy.offsets = [*secrecy.offsets[-_MOST_PRIVATE:], offset]
        if not secrecy.spans or secrecy.spans[-1][1] != _OPEN_END:
            secrecy.spans.append([time, _OPEN_END])
        secrecy.hidden = True

    def _bare(self, event: Event) -> Event | None:
        """Any of the agent's words could repeat what is private, so only the outline is left."""
        if isinstance(event, events.TurnEnd):
            return replace(event, reply="", private=True)
        if isinstance(event, events.Interrupt | events.Compaction):
            return event
        return _nameless_edit(event)

    def _is_sensitive(self, call: events.ToolCall) -> bool:
        if isinstance(call, events.ShellRun):
            return self._redactor.prints_sensitive_file(call.command)
        names_a_file = bool(call.path) and call.action != "plan"
        return names_a_file and self._redactor.is_sensitive_path(call.path)

    def _redacted(self, text: str) -> str:
        """A value that was a secret anywhere in the session is one here too."""
        found: list[str] = []
        text = self._redactor.text(text, found)
        if new := [fingerprint(each) for each in set(found) if not self._secrets.has(each)]:
            self._secrecy.secrets = (self._secrecy.secrets + new)[-_MOST_SECRETS:]
            self._secrets = Fingerprints(self._inherited + self._secrecy.secrets)
        return self._secrets.mask(text)

    def _clean(self, value: Any) -> Any:
        if isinstance(value, str):
            text = self._redacted(value.replace("\r\n", "\n").replace("\r", "\n"))
            for private in sorted(self._private_texts, key=len, reverse=True):
                if private.lower() in text.lower():
                    text = re.sub(re.escape(private), "[private]", text, flags=re.IGNORECASE)
            return self._traces.blank(text)
        if isinstance(value, tuple):
            return tuple(map(self._clean, value))
        if isinstance(value, Event | events.Choice | events.Task):
            texts = {name: each for name, each in vars(value).items() if name not in _LABELS}
            return replace(
                value, **{name: self._clean(each) for name, each in texts.items() if each}
            )
        return value


def typed_in(event: Event) -> str:
    """What the user may have written of an event."""
    if isinstance(event, events.Answers):
        return "\n".join(choice.answer for choice in event.choices)
    if isinstance(event, events.Refusal):
        return event.reason
    return event.text if isinstance(event, events.Prompt | events.Plan) else ""


def _trimmed(call: events.ToolCall) -> events.ToolCall:
    """Without what no one reads, so that it need not be redacted."""
    telling = call.is_error or isinstance(call, events.ShellRun | events.Subagent)
    return replace(call, output=call.output if telling else "")


def _nameless_edit(event: Event) -> Event | None:
    """That something changed still matters: a check that passes next was not flaky."""
    if isinstance(event, events.ShellRun) and _WRITES.search(event.command):
        return events.FileEdit(**{name: getattr(event, name) for name in _PLACE}, action="edit")
    if not isinstance(event, events.FileEdit):
        return None
    return replace(event, path="", old="", new="", output="", urging="", plan_draft=False)
