"""Whether a pushed fix helped. Only advice that the agent followed is credited or blamed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from rainman_core.memory import Memory
from rainman_core.model.cards import card_of
from rainman_core.project.activity import SessionLog
from rainman_core.shell import reruns
from rainman_core.shell.errors import ErrorLine
from rainman_core.shell.matching import is_about
from rainman_core.shell.runs import parse_main
from rainman_core.store.uses import add_use
from rainman_ingest import events
from rainman_ingest.extractors.base import Extractor, Finding, Revision
from rainman_ingest.extractors.commands.advice import without_wrong_form
from rainman_ingest.timeline import failures
from rainman_ingest.timeline.failures import Failure

# The hook logs a push a moment before or after the transcript dates the failure.
_SLACK_SECONDS = 10
_MOST_JUDGED = 20


@dataclass
class State:
    judged: list[str] = field(default_factory=list)


class Outcomes(Extractor[State]):
    name = "outcomes"

    def feed(self, event: events.Event) -> Iterator[Finding]:
        for news, failure in self.session.timeline.commands.news:
            if news in (failures.FIXED, failures.REPLACED, failures.PERSISTED):
                for pushed_at, memory in self._pushed_for(failure, event.time):
                    mark = f"{memory.id}@{pushed_at}"
                    if mark not in self.state.judged and _was_followed(memory, failure):
                        self.state.judged = [*self.state.judged, mark][-_MOST_JUDGED:]
                        helped = news != failures.PERSISTED
                        why = "helped" if helped else "failed"
                        self._log().record("outcome", why=why, ids=[memory.id], push=pushed_at)
                        yield Revision(memory.id, partial(_count, helped, event.time))

    def _log(self) -> SessionLog:
        return SessionLog(self.session.engine.env, self.session.id)

    def _pushed_for(self, failure: Failure, now: float) -> Iterator[tuple[float, Memory]]:
        session = self.session
        errors = [ErrorLine(e.message, 0, e.file, e.test) for e in failure.errors]
        for push in self._log().pushes():
            ours = (push.get("why"), push.get("agent", "")) == ("error", session.agent_id)
            if ours and failure.time - _SLACK_SECONDS <= push["at"] <= now:
                for memory in session.engine.find_many(push.get("ids", ())).values():
                    if any(is_about(memory, error, pasted=not failure.line) for error in errors):
                        yield push["at"], memory


def _was_followed(memory: Memory, failure: Failure) -> bool:
    """One of the files that it names was changed, or one of the commands that it gives was run."""
    steps = failure.fix or failure.telling_steps
    if any(step.file in memory.file_refs for step in steps):
        return True
    card = card_of(memory)
    advice = card.fix if card else without_wrong_form(memory.content)
    advised = filter(None, map(parse_main, advice.split("`")[1::2]))
    done = [failure.works, *(step.command for step in steps)]
    runs = [run for text in done if (run := parse_main(text, failure.shell))]
    return any(
        reruns.head(run) == reruns.head(given) and set(given.arguments) <= set(run.arguments)
        for given in advised
        for run in runs
    )


def _count(helped: bool, at: float, memory: Memory) -> None:
    if helped:
        memory.helped += 1
        add_use(memory, at)
    else:
        memory.misled += 1
