"""Commands that fail inside the host's sandbox, whose errors seldom say that it is the cause."""

from __future__ import annotations

from collections.abc import Iterator

from rainman_core.memory import derive_id
from rainman_core.model.mistakes import HIDDEN
from rainman_core.shell.runs import Run
from rainman_core.shell.verdict import PASSED
from rainman_ingest import events
from rainman_ingest.extractors.base import Finding
from rainman_ingest.extractors.commands import advice
from rainman_ingest.extractors.commands.recurrence import Recurrences, Sighting
from rainman_ingest.timeline import failures
from rainman_ingest.timeline.verdicts import verdict_of


class Sandbox(Recurrences):
    name = "sandbox"

    def feed(self, event: events.Event) -> Iterator[Finding]:
        if not isinstance(event, events.ShellRun):
            return
        for news, failure in self.session.timeline.commands.news:
            if news == failures.UNSANDBOXED and failure.errors and (run := failure.run):
                text = advice.sandboxed(self.session, failure, run)
                error = failure.errors[0].fingerprint
                yield from self.count(
                    Sighting(_key(run), text, HIDDEN, failure.time, error=error), event
                )
        verdict = verdict_of(event)
        if verdict.status == PASSED and verdict.run and not event.unsandboxed:
            yield from self.drop(_key(verdict.run), event)


def _key(run: Run) -> str:
    return f"sandbox:{derive_id(run.name)}"
