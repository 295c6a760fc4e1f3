"""Episodes: every exchange of substance, quoted, so that no conclusion is lost."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise

from rainman_core.language.diagnoses import diagnosis
from rainman_core.language.markdown import Block, blocks
from rainman_core.language.reactions import says_still_broken
from rainman_core.language.replies import findings
from rainman_core.language.retreats import retracts_diagnosis
from rainman_core.language.sentences import is_question, shorten
from rainman_core.language.words import topic_words
from rainman_core.memory import Memory
from rainman_ingest import events
from rainman_ingest.extractors.base import Finding, Revision
from rainman_ingest.extractors.exchange import ExchangeExtractor, opens_exchange
from rainman_ingest.extractors.passages import Passage, join
from rainman_ingest.timeline.verdicts import verdict_of

_REMINDER_LENGTH = 160
_TITLE_LENGTH = 200
_MOST_ERRORS = 3
_NOTES_LENGTH = 6_000
_MOST_REPORT_PASSAGES = 10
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
            self.state.notes, self.state.errors = [], []
        elif isinstance(event, events.AgentText):
            self.state.said = findings(self.clean(event.text))[:_NOTES_LENGTH]
        elif isinstance(event, events.TurnEnd):
            yield from self._close(event)
        elif isinstance(event, events.ToolCall | events.Refusal):
            self._keep_note()
            yield from self._after_call(event)

    def _begin(self, event: events.Prompt) -> Iterator[Finding]:
        earlier = self.state.passages
        self.state = State(earlier=earlier)
        if not event.private and says_still_broken(event.text):
            later = f"the user then said: “{shorten(self.exchange.request, _REMINDER_LENGTH)}”"
            yield from (Revision(passage, partial(doubt, later)) for passage in earlier)

    def _after_call(self, event: events.Event) -> Iterator[Finding]:
        if isinstance(event, events.ShellRun):
            self._keep_error(event)
        elif isinstance(event, events.Subagent) and not event.is_error:
            task = shorten(event.description, _REMINDER_LENGTH)
            yield from self._report(event, f"A subagent's findings ({task})", event.output)
        elif isinstance(event, events.Plan):
            yield from self._report(event, "The plan that was approved", event.text)
        elif isinstance(event, events.Answers):
            answers = (f"{choice.question} The user: {choice.answer}" for choice in event.choices)
            self.state.said = "\n".join(answers)
            self._keep_note()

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
        if retracts_diagnosis(reply):
            yield from self._withdraw_theories()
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

    def _withdraw_theories(self) -> Iterator[Finding]:
        earlier, self.state.earlier = self.state.earlier, []
        for passage in map(self.engine.find, earlier):
            if passage and not passage.provisional and diagnosis(passage.content):
                yield Revision(passage.id, partial(doubt, "the next reply gave another cause"))

    def _has_substance(self, reply: str) -> bool:
        exchange = self.exchange
        answers = is_question(exchange.request) and exchange.replies == 1
        words = len(topic_words(reply))
        if exchange.files and reply:
            return words + len(topic_words(exchange.request)) >= _WORDS_WITH_CAUSE
        return words >= (_WORDS_WITH_CAUSE if answers or diagnosis(reply) else _WORDS_ALONE)

    def _report(self, event: events.Event, label: str, text: str) -> list[Memory]:
        # Reports quote source files at length, and a file's contents are never stored.
        kept = [
            block
            for block in blocks(self.clean(text))
            if len(block.text) <= _LONGEST_SNIPPET or not block.text.lstrip().startswith("```")
        ]
        if len(topic_words(" ".join(block.text for block in kept))) < _WORDS_WITH_CAUSE * 2:
            return []
        parts = join(kept)
        if len(parts) > _MOST_REPORT_PASSAGES:  # the conclusion comes first or last
            half = _MOST_REPORT_PASSAGES // 2
            parts = parts[:half] + parts[-half:]
        return self._episodes(event, parts, [], f"{label}:\n")

    def _episodes(
        self, event: events.Event, parts: list[Passage], files: list[str], label: str = ""
    ) -> list[Memory]:
        episodes = []
        for number, (headings, text) in enumerate(parts):
            opening = self._opening(whole=not number and not label and self.exchange.replies == 1)
            title = " › ".join(
                [shorten(self.clean(self.exchange.subject), 80), *dict.fromkeys(headings)]
            )
            episodes.append(
                self.memory(
                    event,
                    f"{opening}\n\n{label}{text}".strip(),
                    number,
                    kind="episode",
                    form="exchange",
                    importance=_SECOND_HAND if label else 0.0,
                    title=shorten(title.strip(" ›"), _TITLE_LENGTH),
                    file_refs=self.files_named(text) if number and files else files,
                )
            )
        for first, second in pairwise(episodes):
            first.links[second.id] = second.links[first.id] = "related"
        return episodes

    def _opening(self, whole: bool) -> str:
        """Enough of the request for a passage to make sense alone."""
        exchange = self.exchange
        request = exchange.request if whole else shorten(exchange.request, _REMINDER_LENGTH)
        lines = [f"Asked: {request}"] if request else []
        if exchange.answers and whole:
            lines.append(f"In answer to: {exchange.answers}")
        if exchange.subject[:40] not in exchange.request:
            lines.append(f"After: {shorten(exchange.subject, _REMINDER_LENGTH)}")
        return self.clean("\n".join(lines))


def doubt(later: str, episode: Memory) -> None:
    episode.provisional = True
    episode.content = f"[An earlier attempt or theory; {later}]\n{episode.content}"
