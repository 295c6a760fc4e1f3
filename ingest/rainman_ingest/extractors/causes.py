"""Root causes. Within one investigation the latest diagnosis leads."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from rainman_core.language import reactions
from rainman_core.language.diagnoses import Diagnosis, claims_proof, diagnosis, inquiry, is_slip
from rainman_core.language.retreats import says_reverted
from rainman_core.language.sentences import shorten
from rainman_core.language.words import overlap, topic_words
from rainman_core.memory import Memory, derive_id
from rainman_core.model.filters import Filter
from rainman_core.shell.errors import pasted_errors
from rainman_ingest import events
from rainman_ingest.extractors.base import Finding, Revision
from rainman_ingest.extractors.episodes import Episodes
from rainman_ingest.extractors.exchange import ExchangeExtractor, archive, opens_exchange
from rainman_ingest.timeline.verdicts import verdict_of

_PROBLEM_LENGTH = 260
_SAME_THEORY = 0.6
_QUOTED = 0.75
_SAME_PROBLEM = 0.5
_WORDS_OF_A_NEW_MATTER = 6
_LABEL = "Cause: "
_EARLIER = "Earlier theory, since replaced"
_DOUBTED = "Earlier theory, which did not hold"


class Causes(ExchangeExtractor[dict[str, Any]]):
    """The state is one investigation: its `problem`, and the `cause` (an id) that leads."""

    name = "causes"

    def see(self, event: events.Event) -> Iterator[Finding]:
        if isinstance(event, events.Prompt) and opens_exchange(event):
            yield from self._prompt(event)
        elif self.exchange.private:
            return
        elif isinstance(event, events.AgentText) and self.state.get("problem"):
            found = diagnosis(self.clean(event.text))
            if found and (found.announced or not self.state.get("theory", [0, False])[1]):
                self.state["theory"] = list(found)
        elif isinstance(event, events.FileEdit):
            self.state.update(checked=False, treated=True)
        elif isinstance(event, events.ShellRun) and self.exchange.files:
            verdict = verdict_of(event)
            if verdict.run and verdict.run.task == "test":
                self.state["checked"] = verdict.status == "passed" and not verdict.run.bypass
        elif isinstance(event, events.TurnEnd):
            yield from self._close(event)

    def _prompt(self, event: events.Prompt) -> Iterator[Finding]:
        state, text = self.state, "" if event.private else self.clean(event.text)
        state.pop("theory", None)
        state["checked"] = False
        cause, problem = state.get("cause"), self._problem(text)
        # Only the very next prompt is a verdict on the diagnosis, or on the fix that followed it.
        at_issue = state.pop("at_issue", False)
        if at_issue and (reactions.says_still_broken(text) or reactions.disputes(text)):
            state["treated"] = False
            if cause:
                yield Revision(cause, _doubt)
        elif at_issue and cause and reactions.says_it_works(text) and not problem:
            yield Revision(cause, _confirm)
            state.update(problem="", cause="")
        elif problem:
            same = overlap(topic_words(problem), topic_words(state.get("problem", "")))
            if same < _SAME_PROBLEM or state.get("treated"):
                state.update(problem=problem, cause="", treated=False)
        elif state.get("treated") or not (at_issue and self._goes_on(text)):
            state.update(problem="", cause="", treated=False)

    def _goes_on(self, prompt: str) -> bool:
        """A brief prompt in the middle of an investigation is a part of it."""
        return len(topic_words(prompt)) < _WORDS_OF_A_NEW_MATTER or reactions.is_short_answer(
            prompt
        )

    def _problem(self, prompt: str) -> str:
        """What the user says is wrong, with the error that they pasted."""
        errors = [error.text for error in pasted_errors(prompt)[:1]]
        said = shorten(reactions.complaint(prompt) or inquiry(prompt), _PROBLEM_LENGTH)
        unsaid = [shorten(error, _PROBLEM_LENGTH) for error in errors if error[:60] not in said]
        return " ".join([said, *unsaid]).strip()

    def _close(self, event: events.TurnEnd) -> Iterator[Finding]:
        state, reply = self.state, self.reply(event)
        on_the_way = Diagnosis(*state.pop("theory")) if state.get("theory") else None
        found = diagnosis(reply)
        if found and not found.announced and on_the_way and on_the_way.announced:
            found = on_the_way
        elif not found and on_the_way and not on_the_way.hedged and not event.interrupted:
            found = on_the_way if self.exchange.files or on_the_way.announced else None
        state["at_issue"] = bool(state.get("problem"))
        leading = self.engine.find(state["cause"]) if state.get("cause") else None
        if found and (is_slip(found.text) or says_reverted(reply)):
            found = None  # why a change was taken back is kept with that dead end
        if not found or not (found.announced or state.get("problem")):
            if leading and state["at_issue"] and _stands(leading):
                yield from self._follow_up(leading)
            return
        state["at_issue"] = True
        proven = not found.hedged and (state.get("checked") or claims_proof(reply))
        yield from self._record(event, found, bool(proven), leading)

    def _follow_up(self, cause: Memory) -> Iterator[Finding]:
        """The fix came an exchange after the diagnosis."""
        if self._is_on_a_card(cause.content.partition(_LABEL)[2]):
            yield Revision(cause.id, archive)
        elif self.state.get("checked"):
            yield Revision(cause.id, _confirm)

    def _record(
        self, event: events.TurnEnd, found: Diagnosis, proven: bool, leading: Memory | None
    ) -> Iterator[Finding]:
        if leading and _stands(leading):
            earlier = topic_words(leading.content.partition(_LABEL)[2])
            if overlap(topic_words(found.text), earlier) >= _SAME_THEORY:
                yield from [Revision(leading.id, _confirm)] if proven else []
                return
        exchange = self.exchange
        problem = self.state.get("problem") or exchange.recent_subject
        self.state["problem"] = shorten(problem, _PROBLEM_LENGTH * 2)
        opening = f"Problem: {self.state['problem']}\n" if problem else ""
        cause = self.memory(
            event,
            f"{opening}{_LABEL}{found.text}",
            category="failure",
            form="cause",
            provisional=not proven,
            file_refs=exchange.files[:5],
            links={leading.id: "supersedes"} if leading else {},
        )
        # In a replay, what was not stored the first time was on a card, which may have moved on.
        replayed = self.engine.find(derive_id(event.uuid, Episodes.name, "0"))
        on_a_card = not self.engine.find(cause.id) and (replayed or self._is_on_a_card(found.text))
        self.state["cause"] = "" if on_a_card else cause.id
        yield from [] if on_a_card else [cause]
        if leading and leading.id != cause.id:
            yield Revision(leading.id, _withdraw)

    def _is_on_a_card(self, text: str) -> bool:
        """A card that quotes the cause holds the fix as well, and one memory is enough."""
        cards = self.engine.select(Filter(forms=["card"], key=f"session:{self.session.id}"), 3)
        opening = topic_words(text[:_PROBLEM_LENGTH])
        return any(overlap(opening, topic_words(card.content)) >= _QUOTED for card in cards)


def _stands(cause: Memory) -> bool:
    return cause.state == "active" and _LABEL in cause.content


def _confirm(cause: Memory) -> None:
    cause.provisional = not _stands(cause)


def _doubt(cause: Memory) -> None:
    cause.provisional = True
    cause.content = cause.content.replace(_LABEL, f"{_DOUBTED}: ", 1)


def _withdraw(cause: Memory) -> None:
    cause.state, cause.provisional = "superseded", True
    cause.content = cause.content.replace(_LABEL, f"{_EARLIER}: ", 1)
