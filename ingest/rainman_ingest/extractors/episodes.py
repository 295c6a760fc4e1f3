"""Episodes: every exchange of substance, quoted, so that no conclusion is lost."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise

from rainman_core.language.markdown import Block, blocks
from rainman_core.language.reactions import says_still_broken
from rainman_core.language.replies import findings, names_a_cause
from rainman_core.language.sentences import is_question, shorten
from rainman_core.language.words import topic_words
from rainman_core.memory import Memory
from rainman_core.model.conversation import subject_key
from rainman_core.search.passages import FINDINGS, PLAN
from rainman_ingest import events
from rainman_ingest.extractors.base import Finding, Revision
from rainman_ingest.extractors.exchange import ExchangeExtractor, opens_exchange
from rainman_ingest.extractors.passages import Passage, ends, join
from rainman_ingest.timeline import steering, subjects
from rainman_ingest.timeline.requests import NO_SUBJECT, Request
from rainman_ingest.timeline.verdicts import verdict_of

_REMINDER_LENGTH = 160
_REQUEST_LENGTH = 600
_TITLE_LENGTH = 200
_MOST_ERRORS = 3
_NOTES_LENGTH = 6_000
_LONGEST_SNIPPET = 400
_SECOND_HAND = 0.1  # a plan or a report comes before the agent's own conclusion, and ranks below it
# Distinct subject words that make a reply worth keeping: alone, or as an answer or a change.
_WORDS_ALONE = 16
_WORDS_WITH_CAUSE = 4


@dataclass
class State:
    said: str = ""  # the agent's latest words, until they prove to be a note or the reply
    notes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    passages: list[str] = field(default_factory=list)  # the ids of this exchange's
    earlier: list[str] = field(default_factory=list)  # and of the one before


class Episodes(ExchangeExtractor[State]):
    name = "episodes"

    def see(self, event: events.Event) -> Iterator[Finding]:
        if isinstance(event, events.Prompt) and opens_exchange(event):
            yield from self._begin(event)
        elif self.exchange.private:
            self.state = State()
        elif isinstance(event, events.AgentText):
            said = f"{self.state.said} {findings(self.clean(event.text))}"
            self.state.said = said.strip()[:_NOTES_LENGTH]
        elif isinstance(event, events.TurnEnd):
            yield from self._close(event)
        elif isinstance(event, events.ToolCall | events.Refusal):
            self._keep_note()
            yield from self._after_call(event)

    def _begin(self, event: events.Prompt) -> Iterator[Finding]:
        self.state = State(earlier=self.state.passages)
        if not event.private and says_still_broken(event.text):
            yield from self._overrule(self.clean(event.text))

    def _overrule(self, words: str) -> Iterator[Finding]:
        earlier, self.state.earlier = self.state.earlier, []
        later = f"the user then said: “{shorten(words, _REMINDER_LENGTH)}”"
        yield from (Revision(passage, partial(doubt, later)) for passage in earlier)

    def _after_call(self, event: events.Event) -> Iterator[Finding]:
        if isinstance(event, events.ShellRun):
            self._keep_error(event)
        elif isinstance(event, events.Subagent) and not event.is_error:
            task = shorten(event.description, _REMINDER_LENGTH)
            yield from self._report(event, f"{FINDINGS} ({task})", event.output)
        elif isinstance(event, events.Plan):
            yield from self._report(event, PLAN, event.text)

    def _keep_note(self) -> None:
        """What the agent said before a call is a note, not the reply. The latest are kept."""
        notes = self.state.notes
        if self.state.said:
            notes.append(self.state.said)
        self.state.said = ""
        while len(notes) > 1 and sum(map(len, notes)) > _NOTES_LENGTH:
            del notes[0]

    def _keep_error(self, run: events.ShellRun) -> None:
        errors, verdict = self.state.errors, verdict_of(run)
        of_a_check = verdict.errors and verdict.run and verdict.run.role == "check"
        if of_a_check and len(errors) < _MOST_ERRORS:
            errors += {shorten(verdict.errors[0].text, _TITLE_LENGTH)} - set(errors)

    def _close(self, event: events.TurnEnd) -> Iterator[Finding]:
        reply = self.reply(event)
        notes, errors = self.state.notes, self.state.errors
        self.state = State(earlier=self.state.earlier)
        subject = self._subject()
        for correction in steering.corrections(subject):
            if correction.exchange == self.conversation.exchange and not correction.mid_turn:
                follows_on = any(r.exchange == correction.exchange - 1 for r in subject)
                yield from self._overrule(self.clean(correction.words)) if follows_on else ()
        parts = []
        if self._has_substance(reply) or len(topic_words(" ".join(notes))) >= _WORDS_ALONE:
            parts = join([*blocks(reply), *(Block("Noted on the way", note) for note in notes)])
        if errors and parts:
            parts[0] = parts[0]._replace(
                text="\n".join([f"{parts[0].text}\n\nErrors met:", *errors])
            )
        episodes = self._episodes(event, parts, self.exchange.files)
        self.state.passages = [episode.id for episode in episodes]
        yield from episodes

    def _subject(self) -> list[Request]:
        """The requests on this exchange's subject, if it has one."""
        subject = next((r.subject for r in self.conversation.current), NO_SUBJECT)
        said = subjects.members(self.conversation.requests, subject)
        return [r for r in said if not (r.private or r.scripted) and subject != NO_SUBJECT]

    def _subject_keys(self) -> list[str]:
        return [subject_key(request.id) for request in self._subject()[:1] if request.id]

    def _request(self) -> str:
        said = (r.text for r in self.conversation.current if r.via in ("prompt", "plan"))
        return shorten(" / ".join(map(self.clean, said)), _REQUEST_LENGTH)

    def _has_substance(self, reply: str) -> bool:
        exchange = self.exchange
        answers = is_question(self._request()) and exchange.replies == 1
        words = len(topic_words(reply))
        if exchange.files and reply:
            return words + len(topic_words(self._request())) >= _WORDS_WITH_CAUSE
        return words >= (_WORDS_WITH_CAUSE if answers or names_a_cause(reply) else _WORDS_ALONE)

    def _report(self, event: events.Event, label: str, text: str) -> list[Memory]:
        # Reports quote source files at length, and a file's contents are never stored.
        kept = [
            block
            for block in blocks(self.clean(text))
            if len(block.text) <= _LONGEST_SNIPPET or not block.text.lstrip().startswith("```")
        ]
        if len(topic_words(" ".join(block.text for block in kept))) < _WORDS_WITH_CAUSE * 2:
            return []
        return self._episodes(event, ends(join(kept)), [], f"{label}:\n")

    def _episodes(
        self, event: events.Event, parts: list[Passage], files: list[str], label: str = ""
    ) -> list[Memory]:
        episodes, subject = [], self._subject()
        about = self.clean(subject[0].words) if subject else ""
        for number, (headings, text) in enumerate(parts):
            opening = self._opening(whole=not number and not label and self.exchange.replies == 1)
            title = " › ".join([shorten(about, 80), *dict.fromkeys(headings)])
            episodes.append(
                self.memory(
                    event,
                    f"{opening}\n\n{label}{text}".strip(),
                    number,
                    kind="episode",
                    form="exchange",
                    importance=_SECOND_HAND if label else 0.0,
                    title=shorten(title.strip(" ›"), _TITLE_LENGTH),
                    keys=self._subject_keys(),
                    file_refs=[f for f in files if not number or f.rpartition("/")[2] in text],
                )
            )
        for first, second in pairwise(episodes):
            first.links[second.id] = second.links[first.id] = "related"
        return episodes

    def _opening(self, whole: bool) -> str:
        """Enough of the request for a passage to make sense alone."""
        current, subject = self.conversation.current, self._subject()
        request = self._request() if whole else shorten(self._request(), _REMINDER_LENGTH)
        lines = [f"Asked: {request}"] if request else []
        if whole and current and current[0].answers:
            lines.append(f"In answer to: {current[0].answers}")
        if subject and subject[0] not in current:
            lines.append(f"After: {shorten(subject[0].words, _REMINDER_LENGTH)}")
        return self.clean("\n".join(lines))


def doubt(later: str, episode: Memory) -> None:
    episode.provisional = True
    episode.content = f"[An earlier attempt or theory; {later}]\n{episode.content}"
