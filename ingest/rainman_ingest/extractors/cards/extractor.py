"""Follows each problem from its first sign to its fix."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from rainman_core.language.markdown import leading_sentences
from rainman_core.language.words import topic_words
from rainman_core.shell.verdict import FAILED, PASSED
from rainman_ingest import events
from rainman_ingest.extractors.base import Extractor, Finding, Session
from rainman_ingest.extractors.cards import changes, complaints, failures, slips
from rainman_ingest.extractors.cards.case import Case
from rainman_ingest.extractors.cards.changes import Change
from rainman_ingest.extractors.cards.ledger import Ledger
from rainman_ingest.extractors.cards.remarks import explanation
from rainman_ingest.timeline.verdicts import verdict_of

_CAUSE_LENGTH = 320
_ON_TOPIC = 8  # tool calls after a problem shows, within which the agent is surely speaking of it


class Cards(Extractor[dict[str, Any]]):
    name = "cards"

    def __init__(self, session: Session, state: dict[str, Any]) -> None:
        super().__init__(session, state)
        self.ledger = Ledger(session, self.state)

    def feed(self, event: events.Event) -> Iterator[Finding]:
        ledger = self.ledger
        if isinstance(event, events.ToolCall):
            for case in ledger.open + ledger.closed:
                case.idle += 1
        ledger.open = [case for case in ledger.open if not case.is_lost]
        if isinstance(event, events.ShellRun):
            self._ran(event)
        elif isinstance(event, events.FileEdit):
            self._edited(event)
        elif isinstance(event, events.Subagent):
            ledger.note(Change(changes.UNSEEN))
        elif isinstance(event, events.AgentText):
            self._heard(event.text)
        elif isinstance(event, events.Prompt):
            ledger.note(Change(changes.UNSEEN))  # the user may have changed anything meanwhile
            if not event.mid_turn:
                ledger.recent = []
                failures.prompted(ledger, event)
            self.state["on_purpose"] = slips.is_on_purpose(event.own_words)
            complaints.prompted(ledger, event)
        elif isinstance(event, events.TurnEnd) and not event.interrupted:
            complaints.turn_ended(ledger, event.reply)
            failures.pause(ledger, ended=False)
        return ledger.flush(event)

    def finish(self, last: events.Event) -> Iterator[Finding]:
        failures.pause(self.ledger, ended=True)
        return self.ledger.flush(last)

    def _edited(self, edit: events.FileEdit) -> None:
        change = changes.of_edit(self.session, edit)
        self.ledger.note(change)
        for case in self.ledger.closed:
            is_fresh = case.card.fix and case.idle <= _ON_TOPIC
            if is_fresh and case.is_undone_by(change, edit.old, edit.new):
                case.rework(change)
                self.ledger.write(case)

    def _ran(self, event: events.ShellRun) -> None:
        ledger, verdict = self.ledger, verdict_of(event)
        for run in verdict.runs:
            if verdict.status == FAILED and run is verdict.run:
                on_purpose = self.state.pop("on_purpose", False)
                failures.failed(ledger, event, run, verdict.errors, on_purpose)
                complaints.checked(ledger, run, passed=False)
                return
            if verdict.status == PASSED:
                complaints.checked(ledger, run, passed=True)
                failures.passed(ledger, event, run)
            if change := changes.of_run(self.session, event, run):
                ledger.note(change)
        if verdict.status == PASSED and any(run.role == "check" for run in verdict.runs):
            self.state.pop("on_purpose", None)

    def _heard(self, text: str) -> None:
        ledger = self.ledger
        self.state["on_purpose"] = self.state.get("on_purpose") or slips.is_on_purpose(text)
        active = [case for case in ledger.open if not case.gone]
        # With nothing open, the agent may be summing up what it has just fixed.
        if not (active or ledger.closed):
            return
        case = (active or ledger.closed)[-1]
        if active and case.line and case.idle < 2 and slips.is_excuse(text):
            case.excused = True
        cause, diagnosed = explanation(text)
        if not cause or not _is_better(case, cause, diagnosed, bool(active)):
            return
        quoted = changes.quote(self.session, cause, 4 * _CAUSE_LENGTH)
        case.card.cause, case.diagnosed = leading_sentences(quoted, _CAUSE_LENGTH), diagnosed
        if not active:
            ledger.write(case)


def _is_better(case: Case, cause: str, diagnosed: bool, is_open: bool) -> bool:
    """The latest diagnosis wins. A mere remark counts only before the fix is begun."""
    card = case.card
    if not diagnosed:
        begun = case.steps or case.diagnosed or (card.cause and card.fix)
        return is_open and bool(case.line) and not begun and case.idle < _ON_TOPIC
    about = f"{card.complaint} {card.error} {card.fix} {changes.describe(case.steps)}"
    shared = len(topic_words(cause) & topic_words(about))
    if is_open:
        return shared > 0 or (not case.diagnosed and case.idle < _ON_TOPIC)
    return shared > 2 or (case.idle < 3 and not case.diagnosed)
