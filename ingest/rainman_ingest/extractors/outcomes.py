"""Whether a pushed fix helped: it gains weight if the error went, and loses it if that stayed."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

from rainman_core.language import reactions
from rainman_core.memory import Memory
from rainman_core.model.cards import StoredCard
from rainman_core.project.activity import SessionLog
from rainman_core.shell.errors import ErrorLine, pasted_errors
from rainman_core.shell.matching import is_quoted_in, is_same_error
from rainman_core.shell.runs import Run, main_run, parse
from rainman_core.shell.verdict import FAILED, PASSED
from rainman_core.store.uses import add_use
from rainman_ingest import events
from rainman_ingest.extractors.base import Extractor, Finding, Revision
from rainman_ingest.extractors.cards import changes, rerun
from rainman_ingest.extractors.cards.card import Card
from rainman_ingest.timeline.verdicts import verdict_of

_MAX_WATCHED = 5
# The hook logs a push a moment before or after the transcript dates the failure.
_SLACK_SECONDS = 10
_LONGEST_LINE = 1_000

Watch = dict[str, Any]


class Outcomes(Extractor[dict[str, Any]]):
    name = "outcomes"

    def feed(self, event: events.Event) -> Iterator[Finding]:
        if isinstance(event, events.ShellRun):
            yield from self._ran(event)
        elif isinstance(event, events.FileEdit):
            self._changed(changes.of_edit(self.session, event))
        elif isinstance(event, events.Prompt):
            yield from self._prompted(event)
        elif isinstance(event, events.TurnEnd) and not event.interrupted:
            for watch in self._watches():
                if watch["persisted"]:
                    yield from self._judge(watch, event, went=False)

    def _watches(self) -> list[Watch]:
        return list(self.state.get("watches", ()))

    def _changed(self, change: changes.Change | None) -> None:
        for watch in self._watches() if change else ():
            watch["changes"] = [*watch["changes"], vars(change)][-20:]

    def _ran(self, event: events.ShellRun) -> Iterator[Finding]:
        verdict = verdict_of(event)
        for run in verdict.runs:
            if verdict.status == FAILED and run is verdict.run:
                if run.role != "look":
                    line = changes.quote(self.session, run.text, _LONGEST_LINE)
                    self._met(event, verdict.errors, line, event.shell)
                return
            for watch in self._watches() if verdict.status == PASSED else ():
                if _is_success(watch, run):
                    yield from self._judge(watch, event, went=True)
            self._changed(changes.of_run(self.session, event, run))

    def _prompted(self, prompt: events.Prompt) -> Iterator[Finding]:
        errors = pasted_errors(prompt.text)
        for watch in self._watches():
            if watch["line"] or prompt.mid_turn:
                continue
            if reactions.says_it_works(prompt.text):
                yield from self._judge(watch, prompt, went=True)
            elif reactions.says_still_broken(prompt.text) or _recurs(watch, errors):
                yield from self._judge(watch, prompt, went=False)
            elif not reactions.is_short_answer(prompt.text):
                self.state["watches"].remove(watch)
        self._met(prompt, errors)

    def _met(
        self, event: events.Event, errors: list[ErrorLine], line: str = "", shell: str = ""
    ) -> None:
        known = [watch for watch in self._watches() if _recurs(watch, errors)]
        for watch in known:
            if not watch["line"] and line:  # the agent reproduced what the user pasted
                watch.update(line=line, shell=shell)
            watch["persisted"] |= bool(watch["changes"]) or watch["line"] != line
            watch["tried"] += [change["file"] for change in watch["changes"] if change["file"]]
            watch.update(changes=[], tried=watch["tried"][-20:])
        if errors and not known:
            quote = partial(changes.quote, self.session, limit=_LONGEST_LINE)
            watch = {
                "at": event.time,
                "line": line,
                "shell": shell,
                "fingerprints": [error.fingerprint for error in errors],
                "errors": [[quote(error.message), error.test] for error in errors[:2]],
                "changes": [],
                "tried": [],
                "persisted": False,
            }
            self.state["watches"] = [*self._watches(), watch][-_MAX_WATCHED:]

    def _judge(self, watch: Watch, event: events.Event, went: bool) -> Iterator[Finding]:
        self.state["watches"].remove(watch)
        judged = self.state.setdefault("judged", [])
        for push in SessionLog(self.session.engine.env, self.session.id).pushes():
            ours = (push.get("why"), push.get("agent", "")) == ("error", self.session.agent_id)
            if not ours or not watch["at"] - _SLACK_SECONDS <= push["at"] <= event.time:
                continue
            for memory in filter(None, map(self.session.engine.find, push.get("ids", ()))):
                mark = f"{memory.id}@{push['at']}"
                if mark in judged or not _offered_a_fix(memory, watch):
                    continue
                judged[:] = [*judged, mark][-20:]
                # If the error outlived a change to the fix's files and went with another one
                # elsewhere, it was not this fix that helped.
                files = set(memory.file_refs)
                last = {change["file"] for change in watch["changes"]}
                helped = went and not (files & set(watch["tried"]) and not files & last)
                yield Revision(memory.id, partial(_count, helped, event.time))


def _recurs(watch: Watch, errors: list[ErrorLine]) -> bool:
    return any(error.fingerprint == watch["fingerprints"][0] for error in errors)


def _is_success(watch: Watch, run: Run) -> bool:
    if run.bypass or any(change["kind"] == changes.BYPASS for change in watch["changes"]):
        return False
    before = main_run(parse(watch["line"], watch["shell"]))
    if before is None:
        return run.task == "test" and bool(watch["changes"])
    return rerun.repeats(run, before) or rerun.replaces(run, before)


def _offered_a_fix(memory: Memory, watch: Watch) -> bool:
    errors = [ErrorLine(message, 0, test=test) for message, test in watch["errors"]]
    card = Card.of(memory)
    if card and not (card.fix and card.fixed_at < watch["at"]):
        return False  # it held only dead ends, and any fix on it now is this session's
    if any(f"error:{fingerprint}" in memory.keys for fingerprint in watch["fingerprints"]):
        return True
    if card:
        return any(
            is_same_error(error, StoredCard(vars(card)), not watch["line"]) for error in errors
        )
    return any(is_quoted_in(error, memory.content) for error in errors)


def _count(helped: bool, at: float, memory: Memory) -> None:
    if helped:
        memory.helped += 1
        add_use(memory, at)
    else:
        memory.misled += 1
