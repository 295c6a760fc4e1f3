"""A session's cases, and the cards in the store that they write to."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from typing import Any

from rainman_core.memory import Memory, derive_id
from rainman_core.model.filters import Filter
from rainman_core.project import staleness
from rainman_core.shell.errors import ErrorLine
from rainman_ingest.events import Event
from rainman_ingest.extractors.base import Finding, Revision, Session
from rainman_ingest.extractors.cards.card import Card
from rainman_ingest.extractors.cards.case import Case
from rainman_ingest.extractors.cards.changes import EDIT, Change, quote, telling
from rainman_ingest.extractors.cards.slips import is_specific

_MAX_CASES = 6
_MAX_EDITED = 80
_ERROR_LENGTH = 220
_CARDS = Filter(forms=["card"], layers=["local"])


class Ledger:
    def __init__(self, session: Session, state: dict[str, Any]) -> None:
        self.session = session
        self._state = state
        self.open = [Case.load(case) for case in state.get("open", ())]
        self.closed = [Case.load(case) for case in state.get("closed", ())]  # await a reaction
        self.edited: list[str] = state.setdefault("edited", [])
        self.recent = [Change(**change) for change in state.get("recent", ())]  # this exchange's
        self.untested_work: bool = state.get("untested_work", False)
        self.asked_for_fix: bool = state.get("asked_for_fix", False)
        self._unwritten: dict[str, Case] = {}

    def note(self, change: Change) -> None:
        self.recent = [*self.recent, change][-_MAX_CASES * 2 :]
        self.untested_work |= bool(telling([change])) and change.kind == EDIT
        if change.file and change.file not in self.edited:
            self.edited[:] = [*self.edited, change.file][-_MAX_EDITED:]
        for case in self.open:
            case.note(change)

    def start(self, event: Event, errors: list[ErrorLine]) -> Case:
        """A new case, which carries on the card of an earlier one if the error is known."""
        case = Case(derive_id(event.uuid, "cards"), Card(), edited_before=list(self.edited))
        # An error that another one was hiding is no more the agent's doing than that was.
        hiding = [other for other in self.open if other.gone]
        case.untested_work = hiding[-1].untested_work if hiding else self.untested_work
        # A card of its own means that this is a replay, which must take the same course.
        is_replay = self.session.engine.find(case.id) is not None
        earlier = [] if is_replay or not errors else self.cards(errors[0].key, event)
        if earlier:
            case.id, case.card = earlier[0]
            case.saved = case.inherited = True
        else:
            self.set_errors(case.card, errors)
        self.open = [*self.open, case][-_MAX_CASES:]
        return case

    def cards(self, key: str, event: Event) -> list[tuple[str, Card]]:
        """The stored cards with this key from before `event`, newest first."""
        found = self.session.engine.select(_CARDS.but(key=key, before=event.time), _MAX_CASES)
        return [(memory.id, card) for memory in found if (card := Card.of(memory))]

    def set_errors(self, card: Card, errors: list[ErrorLine]) -> None:
        if errors:
            card.error = quote(self.session, errors[0].text, _ERROR_LENGTH)
            card.message = quote(self.session, errors[0].message, _ERROR_LENGTH)
            card.test = quote(self.session, errors[0].test)
            card.fingerprints = [error.fingerprint for error in errors]

    def write(self, case: Case) -> None:
        self._unwritten[case.id] = case

    def close(self, case: Case) -> None:
        self.drop(case)
        for other in self.open if case.line else ():
            # The user complained of the same fault that the command showed: one card tells both.
            files = {step.file for step in other.steps} - {""}
            if not (other.line or other.saved) and files and files <= set(case.card.files):
                if is_specific(other.card.complaint):
                    case.card.complaint = case.card.complaint or other.card.complaint
                self.drop(other)
        self.closed = [*self.closed, case][-_MAX_CASES:]
        case.idle = 0
        self.write(case)

    def drop(self, case: Case) -> None:
        self.open = [other for other in self.open if other is not case]

    def flush(self, event: Event) -> Iterator[Finding]:
        """What the last event did to the cards: at most one finding for each."""
        for case in self._unwritten.values():
            if case.card.fix and not case.card.fixed_at:
                case.card.fixed_at = event.time
            card = Card.load(asdict(case.card))
            if case.saved:
                yield Revision(case.id, partial(self._revise, card, case.withdrawn))
            else:
                yield card.to_memory(case.id)
            case.saved = True
        self._unwritten = {}
        self._state.update(untested_work=self.untested_work, asked_for_fix=self.asked_for_fix)
        self._state["open"] = [asdict(case) for case in self.open]
        self._state["closed"] = [asdict(case) for case in self.closed]
        self._state["recent"] = [asdict(change) for change in self.recent]

    def _revise(self, card: Card, withdrawn: bool, memory: Memory) -> None:
        stored = Card.of(memory)
        if stored is None:
            return
        card.write_to(memory)
        if withdrawn:
            memory.state = "archived"
        elif card.fix != stored.fix:
            staleness.record(memory, self.session.engine.project)
