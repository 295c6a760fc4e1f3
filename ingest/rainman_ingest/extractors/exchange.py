"""The base of the extractors that read the conversation: what was asked, and what came of it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from rainman_core.engine import Engine
from rainman_core.language.choices import is_housekeeping
from rainman_core.language.constraints import is_constraint
from rainman_core.language.markdown import unmarked
from rainman_core.language.prompts import own_words, user_sentences
from rainman_core.language.reactions import is_short_answer
from rainman_core.language.replies import proposal
from rainman_core.language.sentences import shorten
from rainman_core.language.words import topic_words
from rainman_core.memory import Memory, derive_id
from rainman_core.system.errors import RainmanError
from rainman_core.system.patterns import pattern
from rainman_ingest import events
from rainman_ingest.extractors.base import Extractor, Finding, Session
from rainman_ingest.hosts.claude_code.machine_text import without_added_text

_REQUEST_LENGTH = 600
_PROPOSAL_LENGTH = 500
_SUBJECT_LENGTH = 200
_SUBJECT_WORDS = 5
_SUBJECT_SENTENCES = 6
_WORDS_TO_STAND_ALONE = 22
_MOST_FILES = 20
_MEMORY_ID = pattern(r"\b[0-9a-f]{8,12}\b")


@dataclass
class Exchange:
    request: str = ""  # the user's own words, with those typed in mid-turn
    answers: str = ""  # the proposal that a short request answers
    subject: str = ""  # the latest request that makes sense alone: this one, or an earlier one
    subject_age: int = 0  # in prompts
    proposal: str = ""  # what the latest reply ended on
    files: list[str] = field(default_factory=list)
    calls: int = 0
    replies: int = 0
    used_rainman: bool = False
    private: bool = False

    @property
    def recent_subject(self) -> str:
        """An older subject still helps to find an episode, but may mislabel a lesson."""
        return self.subject if self.subject_age <= 1 else ""


class ExchangeExtractor(Extractor):
    """Subclasses implement `see`. A subagent's findings reach them through its parent."""

    def __init__(self, session: Session, state: dict[str, Any]) -> None:
        super().__init__(session, state)
        self.engine = session.engine
        self.exchange = Exchange(**state.get("exchange", {}))
        state["exchange"] = vars(self.exchange)

    def see(self, event: events.Event) -> Iterable[Finding]:
        raise NotImplementedError

    def feed(self, event: events.Event) -> Iterable[Finding]:
        if self.session.agent_id:
            return
        self._follow(event)
        yield from self.see(event)
        if isinstance(event, events.TurnEnd):
            self.exchange.replies += 1
            ending = unmarked(proposal(self.reply(event)))
            self.exchange.proposal = shorten(ending, _PROPOSAL_LENGTH)

    def clean(self, text: str) -> str:
        """Prose without our own output: our wrapper, and lines that cite a memory by its id."""
        text = without_added_text(text)
        ours = {word for word in set(_MEMORY_ID.findall(text)) if _is_memory(self.engine, word)}
        if not ours:
            return text
        lines = text.splitlines()
        return "\n".join(line for line in lines if ours.isdisjoint(_MEMORY_ID.findall(line)))

    def reply(self, event: events.TurnEnd) -> str:
        """The closing reply, or "" if it is private or only passes on what we recalled."""
        exchange = self.exchange
        if exchange.private or (exchange.used_rainman and not exchange.calls):
            return ""
        return self.clean(event.reply)

    def about(self, text: str) -> str:
        """A lesson's text, with its request if it is too brief to stand alone."""
        subject = self.exchange.recent_subject
        if len(topic_words(text)) >= _WORDS_TO_STAND_ALONE or subject[:40] in text:
            return text
        return f"{text}\nAbout: {subject}"

    def files_named(self, text: str) -> list[str]:
        return [path for path in self.exchange.files if path.rpartition("/")[2] in text]

    def memory(self, event: events.Event, content: str, part: object = "", **fields: Any) -> Memory:
        keys = [*fields.pop("keys", ()), *([f"branch:{event.branch}"] if event.branch else [])]
        memory_id = derive_id(event.uuid, self.name, str(part))
        return Memory(content, id=memory_id, keys=keys, timestamp=event.time, **fields)

    def _follow(self, event: events.Event) -> None:
        exchange = self.exchange
        if isinstance(event, events.Prompt):
            self._follow_prompt(event)
        elif isinstance(event, events.OwnTool):
            exchange.used_rainman = True
        elif isinstance(event, events.TurnEnd):
            exchange.private |= event.private
        elif isinstance(event, events.Plan) and not exchange.request:
            title = self.clean(event.text).strip().partition("\n")[0].lstrip("# ")
            exchange.request = exchange.subject = shorten(title, _SUBJECT_LENGTH)
        elif isinstance(event, events.ToolCall) and event.tool != "ToolSearch":
            exchange.calls += 1
        if isinstance(event, events.FileEdit):
            path = self.session.relative(event.path)
            if path and path not in exchange.files and len(exchange.files) < _MOST_FILES:
                exchange.files.append(path)

    def _follow_prompt(self, event: events.Prompt) -> None:
        exchange = self.exchange
        text = "" if event.private else self.clean(event.text)
        words = f"{event.command} {own_words(text).strip() or text}".strip()
        if event.mid_turn:
            exchange.request = shorten(f"{exchange.request} / {words}", _REQUEST_LENGTH)
            exchange.private |= event.private
            return
        # "Have a subagent review the last commit" has many words, and still names no subject.
        needed = _SUBJECT_WORDS * (2 if is_housekeeping(words) else 1)
        stands_alone = len(topic_words(words[:_REQUEST_LENGTH])) >= needed
        fresh = Exchange(
            request=shorten(words, _REQUEST_LENGTH),
            answers=exchange.proposal if not stands_alone or is_short_answer(text) else "",
            subject=_subject(text, exchange.subject, stands_alone),
            subject_age=0 if stands_alone or not exchange.subject else exchange.subject_age + 1,
            private=event.private,
        )
        vars(exchange).update(vars(fresh))


def opens_exchange(event: events.Event) -> bool:
    return isinstance(event, events.Prompt) and not event.mid_turn


def _subject(prompt: str, earlier: str, stands_alone: bool) -> str:
    """Lessons quote this, and must not bring an old "don't commit yet" back with them."""
    if earlier and not stands_alone:
        return earlier
    sentences = user_sentences(prompt)[:_SUBJECT_SENTENCES]
    return (
        shorten(" ".join(s for s in sentences if not is_constraint(s)), _SUBJECT_LENGTH) or earlier
    )


def _is_memory(engine: Engine, word: str) -> bool:
    try:
        engine.get(word)
    except RainmanError:
        return False
    return True


def archive(memory: Memory) -> None:
    memory.state = "archived"


def supersede(memory: Memory) -> None:
    memory.state = "superseded"
