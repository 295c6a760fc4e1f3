"""Bringing a remote's changes into a layer."""

from __future__ import annotations

from functools import partial

from rainman_core.engine import Engine
from rainman_core.forget.forget import wipe
from rainman_core.forget.quotations import blank_texts
from rainman_core.forget.texts import erase_as_told
from rainman_core.memory import Memory
from rainman_core.project.traces import KEEP_BLOCK, ForgottenTexts
from rainman_core.sync.admission import Admission, Verdict
from rainman_core.sync.changes import FORGOTTEN, Arrival, Change, is_version
from rainman_core.sync.cycles import break_cycles
from rainman_core.sync.ledger import Known, Ledger
from rainman_core.sync.log import Head
from rainman_core.sync.merging import lost_an_edit, merge
from rainman_core.sync.outbox import Outbox
from rainman_core.sync.report import Report
from rainman_core.sync.tombstones import forget_here
from rainman_core.write.writing import text_tombstone


class Inbox:
    def __init__(
        self, engine: Engine, layer: str, outbox: Outbox, ledger: Ledger, report: Report
    ) -> None:
        self._engine = engine
        self._layer = layer
        self._journal = outbox.layer
        self._ledger = ledger
        self._report = report
        self._outbox = outbox
        self._admission = Admission(engine.env, layer)
        self._forgotten = ForgottenTexts(engine.env)
        self._last_sync = min(ledger.get("synced_at"), engine.now())
        self._writer = ledger.writer()

    def take(self, arrival: Arrival, head: Head) -> None:
        """Doing this twice does no harm."""
        blocks = [block for change in arrival.changes for block in change.blocks]
        if self._layer != "project" and erase_as_told(self._engine, blocks):
            self._admission = Admission(self._engine.env, self._layer)  # which now keeps it out
            self._report.erased = True
            self._report.notices.append("erased a text here, as `rainman erase` did elsewhere")
        verdicts = self._admission.judge(arrival.changes)
        with self._ledger.database:
            self._ledger.note_replaced(arrival.steps)
        for change, _, refusal in verdicts:
            if refusal:
                self._report.refuse(self._engine.redactor.text(change.id), refusal)
        if erased := [verdict.change for verdict in verdicts if verdict.change.forgets]:
            self._erase(erased)
        self._engine.writer.holding(self._layer, partial(self._store, verdicts))
        self._ledger.reach(head, arrival.step)

    def _erase(self, changes: list[Change]) -> None:
        """Outside the layer's lock, which `forget` must take after the session state's."""
        known = self._ledger.latest(change.key for change in changes)
        was_here = any(each.fingerprint != FORGOTTEN for each in known.values())
        ids = [change.id for change in changes]
        if self._layer != "project":
            ids += self._engine.writer.holding(self._layer, partial(self._unsent_copies, changes))
        alone = {change.id for change in changes if KEEP_BLOCK in change.blocks}
        self._report.deleted += forget_here(
            self._engine, self._layer, ids, alone, was_here=was_here
        )
        self._report.erased |= was_here

    def _unsent_copies(self, forgets: list[Change]) -> list[str]:
        """What says the same as a forgotten memory, and was saved before this machine heard."""
        heard = self._journal.tombstones(change.id for change in forgets)
        new = [change for change in forgets if heard.get(change.id) != "forgotten"]
        texts = {name for change in new for name in change.blocked_texts}
        copies = [c.id for c in self._outbox.unsent() if _text_of(c) in texts] if texts else []
        self._report.notices += map(_erased_as_a_copy, copies)
        return copies

    def _copies_of_forgotten(self, arrivals: list[Change], keys: set[str]) -> dict[str, str]:
        """The ids and texts of those that say what this machine forgot, and has yet to report."""
        if self._layer == "project" or not (arrivals and self._journal.has_tombstones()):
            return {}
        texts = {change.id: text for change in arrivals if (text := _text_of(change))}
        if not self._journal.tombstones(texts.values()):
            return {}
        # A forget that arrives along with them was known to their writer.
        unheard = (c for c in self._outbox.unsent() if c.key not in keys)
        unsent = {name for change in unheard for name in change.blocked_texts}
        here = self._journal.index.docs_of(texts)
        return {id: text for id, text in texts.items() if text in unsent and id not in here}

    def _store(self, verdicts: list[Verdict]) -> None:
        self._outbox.scan()
        versions = [(each.change, each.fingerprint) for each in verdicts if not each.refusal]
        keys = [each.change.key for each in verdicts]
        known = self._ledger.latest(keys)
        pending = {c.key: c for c in self._outbox.read(self._ledger.pending(keys).values())}
        unseen = [c for c, _ in versions if c.op == "put" and c.key not in known]
        forgotten = self._forgotten_here([change.id for change in unseen])
        copies = self._copies_of_forgotten(unseen, {c.key for c, _ in versions if c.forgets})
        taken: list[Change] = []
        merged: list[Change] = []  # what differs from the remote's version, and so must be sent
        settled = []
        for theirs, fingerprint in versions:
            base, mine = known.get(theirs.key, Known()).fingerprint, pending.get(theirs.key)
            if theirs.op == "put" and theirs.id in forgotten and not mine:
                mine = Change("drop", theirs.id, {"reason": "forgotten"})
            elif theirs.op == "put" and theirs.id in copies and not mine:
                blocks = [copies[theirs.id]]
                mine = Change("drop", theirs.id, {"reason": "forgotten", "blocks": blocks})
                self._report.notices.append(_erased_as_a_copy(theirs.id))
            own = mine.fingerprint() if mine else base
            if own == fingerprint:
                settled.append(theirs.key)
            elif mine and theirs.writer == self._writer:
                continue  # sent by a sync that was cut short, and changed again since
            else:
                result = self._without_forgotten(theirs)
                if mine and own != base:
                    arrived, result = result, merge(base, mine, result, self._engine.now())
                    if lost_an_edit(base, mine, arrived, result):
                        self._report.note_conflict(theirs.id)
                (taken if result is theirs else merged).append(result)
                self._report.count_arrival(result, was_here=is_version(own))
        if taken:
            self._append(taken)
            self._outbox.pass_over_arrivals(self._journal.index.meta().get("clock", 0))
        self._append(merged)
        if any(_replaces_forgotten_text(c, new, known.get(c.key)) for c, new in versions):
            wipe(self._engine, self._layer)
            self._report.erased = True
        with self._ledger.database:
            self._ledger.settle([*settled, *(change.key for change in taken)])
            # What is here stands for a refused version, so that it is not sent over that one.
            refused = [each.change for each in verdicts if each.refusal]
            versions += [(c, known.get(c.key, Known()).fingerprint) for c in refused]
            self._ledger.record(versions)
        self._engine.store.refresh_after_write()
        arrived_now = [each.change for each in verdicts]
        self._report.notices += break_cycles(self._engine, self._layer, arrived_now + merged)

    def _append(self, changes: list[Change]) -> None:
        self._engine.writer.append(self._journal.name, [change.to_entry() for change in changes])

    def _forgotten_here(self, ids: list[str]) -> set[str]:
        """Of ids that never came from this remote, those that were forgotten on this machine."""
        journals = [self._journal]
        if self._layer == "global":  # another machine may have moved it there meanwhile
            journals.append(self._engine.store.local_layer())
        elif self._layer == "project":  # before there was a remote, or before it was seen shared
            journals += [self._engine.store.local_layer(), self._engine.store.global_layer]
        found = [journal.tombstones(ids) for journal in journals if journal.exists()]
        return {id for each in found for id, why in each.items() if why == "forgotten"}

    def _without_forgotten(self, change: Change) -> Change:
        """Another device may have quoted what was forgotten here, before it could hear of that."""
        record = change.body
        if change.op != "put" or self._layer == "project" or change.id in self._forgotten.kept:
            return change
        traces = self._forgotten.after(max(self._last_sync, record["timestamp"]))
        if not traces or (record["kind"] == "lesson" and record["trust"] in ("user", "team")):
            return change
        blanked = blank_texts(record, traces.blank)
        return change if blanked is record else change._replace(body=blanked)


def _text_of(change: Change) -> str:
    is_lesson = change.op == "put" and change.body.get("kind") == "lesson"
    return text_tombstone(Memory.from_dict(change.body)) if is_lesson else ""


def _erased_as_a_copy(memory_id: str) -> str:
    return f"the memory {memory_id} was erased: its words were forgotten on one of your machines"


def _replaces_forgotten_text(change: Change, fingerprint: bytes, before: Known | None) -> bool:
    """A blanked quotation or an emptied note. The forgotten memory itself may never arrive."""
    return change.op != "drop" and bool(before and change.erases(fingerprint, before.fingerprint))
