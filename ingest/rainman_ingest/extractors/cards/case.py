"""One problem, followed through a session."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from rainman_core.shell.runs import Run, main_run, parse
from rainman_ingest.extractors.cards import changes as change_kinds
from rainman_ingest.extractors.cards.card import OPEN, UNVERIFIED, Card
from rainman_ingest.extractors.cards.changes import Change, describe, subjects, telling

_MAX_CHANGES = 30
_MAX_STEPS = 4
_MAX_IDLE = 60


@dataclass
class Case:
    id: str
    card: Card
    line: str = ""  # the run that failed, as typed; empty for a complaint
    shell: str = "Bash"
    folder: str = ""
    changes: list[Change] = field(default_factory=list)  # since it last failed
    edited_before: list[str] = field(default_factory=list)  # by the agent, before it first failed
    untested_work: bool = False  # the agent had changed code since the tests last passed
    alongside: list[str] = field(default_factory=list)  # steps of the line that failed: no fix
    located: bool = False  # the error names a file or a test, so the program itself did run
    target: str = ""  # the part of a wider run that failed
    attempts: int = 0
    diagnosed: bool = False  # the agent named a cause, rather than only remarking
    excused: bool = False  # broken on purpose, or set aside as someone else's
    idle: int = 0  # tool calls since it last failed, or was closed
    checked_by: str = ""  # tests that passed since the last edit
    withdrawn: bool = False
    gone: bool = False  # the run now gets as far as another error
    saved: bool = False
    inherited: bool = False  # the card is from an earlier case

    @classmethod
    def load(cls, stored: dict[str, Any]) -> Case:
        changes = [Change(**change) for change in stored["changes"]]
        parts: dict[str, Any] = {**stored, "card": Card.load(stored["card"]), "changes": changes}
        return cls(**parts)

    @property
    def run(self) -> Run | None:
        return main_run(parse(self.line, self.shell))

    @property
    def steps(self) -> list[Change]:
        """What was done about it since it last failed."""
        return telling(self.changes, f"{self.card.error} {self.card.complaint}")

    @property
    def is_lost(self) -> bool:
        """So much else has happened that a pass would not show what fixed it."""
        return not self.gone and (len(subjects(self.steps)) > _MAX_STEPS or self.idle > _MAX_IDLE)

    @property
    def bypassed(self) -> bool:
        return any(change.kind == change_kinds.BYPASS for change in self.changes)

    def note(self, change: Change) -> None:
        if not self.gone and change not in self.changes[-1:] and change.text not in self.alongside:
            self.changes = [*self.changes, change][-_MAX_CHANGES:]
        if change.kind == change_kinds.EDIT:
            self.checked_by = ""

    def failed_again(self) -> None:
        """Whatever was done since the last failure did not help."""
        attempt = describe(self.steps, shown=1)
        if attempt:
            self.attempts += 1
            self.card.note_dead_end(attempt)
            if self.card.status == UNVERIFIED or not self.inherited:
                self.card.fix, self.card.files, self.card.status = "", [], OPEN
            self.card.cause, self.diagnosed = self.card.cause if self.card.fix else "", False
        self.changes, self.gone = [], False

    def is_undone_by(self, change: Change, old: str, new: str) -> bool:
        """The edit takes out a line that the fix put in."""
        lines = [step.added for step in self.steps if step.added and step.file == change.file]
        return any(line in old and line not in new for line in lines)

    def rework(self, change: Change) -> None:
        """What passed is no longer what stands, so the pass proves nothing."""
        self.changes = [change]
        self.card.fix += f"; then {change.text}"
        self.card.status, self.card.proof = UNVERIFIED, ""

    def take_fix(self, instead: str = "") -> None:
        """Put what was done since the last failure on the card."""
        card, steps = self.card, self.steps
        fix = "; ".join(filter(None, [describe(steps), instead and f"run `{instead}` instead"]))
        files = list(dict.fromkeys(step.file for step in steps if step.file))
        if not fix:
            return
        if self.inherited and card.fix and card.fix != fix and (files != card.files or not files):
            card.earlier_fix = card.fix
        card.fix, card.files, card.instead = fix, files, "" if steps else instead
        card.tried = [attempt for attempt in card.tried if attempt != fix]
        card.bypass = ""
