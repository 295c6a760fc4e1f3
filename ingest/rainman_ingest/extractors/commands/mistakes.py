"""What keeps going wrong. A mistake is a slip once, and a lesson in a second session."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from rainman_core.memory import Memory, derive_id
from rainman_core.project.identity import machine_key
from rainman_core.shell import error_kinds, programs, reruns
from rainman_core.shell.runs import Run
from rainman_ingest import events
from rainman_ingest.extractors.base import Extractor, Finding
from rainman_ingest.extractors.commands import advice, evidence
from rainman_ingest.extractors.commands.sightings import sightings
from rainman_ingest.extractors.commands.wrong_forms import watch_for
from rainman_ingest.timeline import failures
from rainman_ingest.timeline.failures import Error, Failure

_MOST_NOTED = 200


@dataclass
class State:
    noted: list[str] = field(default_factory=list)  # a session counts once for each


class Mistakes(Extractor[State]):
    name = "mistakes"

    def feed(self, event: events.Event) -> Iterator[Finding]:
        for news, failure in self.session.timeline.commands.news:
            run = failure.run
            if run is None or failure.on_purpose or not failure.errors:
                continue
            if failure.is_wrong_form or (failure.works and not failure.is_located):
                yield from self._typed_wrongly(event, failure, run)
            elif run.task in ("lint", "format") or run.name == "git commit":
                yield from self._broke_rules(event, failure, run)
            elif news == failures.FIXED:
                yield from self._needed_a_step(event, failure, run)
        if isinstance(event, events.TurnEnd) and not event.interrupted:
            yield from self.finish(event)

    def finish(self, last: events.Event) -> Iterator[Finding]:
        """What the agent left failing, and had not caused."""
        commands = self.session.timeline.commands
        touched = {path.rpartition("/")[2] for path in commands.edited}
        for failure in commands.failures:
            run = failure.run
            if failure.state != failures.OPEN or failure.is_wrong_form or run is None:
                continue
            for error in [each for each in failure.errors if each.file not in touched][:1]:
                is_routine = error_kinds.is_routine(error.message, run.program)
                # A check names what is at fault. Any other program just says why it cannot work.
                is_clear = failure.is_located if failure.check else not failure.is_located
                if is_clear and run.role in ("check", "other", "setup") and not is_routine:
                    text = advice.left_failing(self.session, failure, run, error)
                    key = f"failing:{error.fingerprint}"
                    yield from self._see(last, key, failure, error, text, mends=False)

    def _typed_wrongly(self, event: events.Event, failure: Failure, run: Run) -> Iterator[Finding]:
        error, session = failure.errors[0], self.session
        remedy = advice.remedy(session, failure, run)
        if remedy or not error_kinds.is_wrong_place(error.message):
            text = remedy or advice.warning(session, failure, run)
            key = f"mistake:{error_kinds.mistake_key(error.message)}"
            yield from self._see(event, key, failure, error, text, mends=bool(remedy))

    def _broke_rules(self, event: events.Event, failure: Failure, run: Run) -> Iterator[Finding]:
        """In the agent's own new work, which it can write better the first time."""
        own = {path.rpartition("/")[2] for path in failure.edited_before}
        fixer = advice.fixer(failure)
        for error in failure.errors:
            is_own = error.file in own or (not error.file and bool(own) and failure.check)
            if is_own and error.is_specific and not error_kinds.is_unfinished_code(error.message):
                text = advice.lint_rule(self.session, failure, run, error, fixer)
                key = f"rule:{error_kinds.rule_key(error.message)}"
                yield from self._see(event, key, failure, error, text, mends=bool(fixer))

    def _needed_a_step(self, event: events.Event, failure: Failure, run: Run) -> Iterator[Finding]:
        is_routine = error_kinds.is_routine(failure.message, run.program)
        if not is_routine and (text := advice.remedy(self.session, failure, run)):
            # The same step was needed again, though the error may be worded otherwise.
            key = f"step:{derive_id(text.partition(' fails with')[0])}"
            yield from self._see(event, key, failure, failure.errors[0], text, mends=True)

    def _see(
        self, event: events.Event, key: str, failure: Failure, error: Error, text: str, mends: bool
    ) -> Iterator[Finding]:
        """`mends`: the text says what works, and is kept in place of one that only warns."""
        if not text or (mark := f"{key}:{mends}") in self.state.noted:
            return
        self.state.noted = [*self.state.noted, mark][-_MOST_NOTED:]
        session, env = self.session, self.session.engine.env
        with sightings(env, key) as seen:
            seen.add(session, failure.time)
            if mends and seen.sessions:
                seen.notes = {"text": text, "machine": "yes" * _concerns_machine(failure)}
            text, ids = seen.notes.get("text", text), seen.ids
            everywhere = bool(seen.notes.get("machine", _concerns_machine(failure)))
        if everywhere := everywhere and not env.settings.policy.hides_global:
            with sightings(env, key, everywhere=True) as anywhere:
                anywhere.add(session, failure.time)
                ids = list(dict.fromkeys([*ids, *anywhere.ids]))
        if len(ids) < evidence.ENOUGH:
            return
        machine = machine_key(env.dirs.data) if everywhere else ""
        lesson = Memory(
            text,
            id=derive_id(self.name, key, machine),
            form="mistake",
            category="solution" if seen.notes else "failure",
            trust="observed",
            layer="global" if everywhere else "local",
            keys=filter(
                None,
                [key, machine, (key.startswith("step:") and f"error:{error.fingerprint}") or ""],
            ),
        )
        stored = session.engine.find(lesson.id)
        if stored and stored.category == "solution" != lesson.category:
            lesson.content, lesson.category = stored.content, stored.category  # found elsewhere
        if not key.startswith(("rule:", "step:")):
            watch_for(session, failure, lesson)
        yield from evidence.keep(session, lesson, key, ids, event.time)


def _concerns_machine(failure: Failure) -> bool:
    """The shell, or a tool that is installed for every project, as against a project's own."""
    run, message = failure.run, failure.message
    if error_kinds.quirk_advice(message):
        return True
    if run is None or not failure.is_wrong_form or run.task in programs.CHECK_TASKS:
        return False
    started = reruns.head(run)
    runners = programs.SCRIPT_RUNNERS | programs.TASK_RUNNERS
    if any("/" in word for word in started) or failure.fix or run.launch:
        return False
    if missing := error_kinds.missing_program(message):
        works = failure.works.split()
        return missing == started[0] and not any(
            word == "run" or ("/" in word and word[0] != "/") for word in works[:2]
        )
    return error_kinds.is_wrong_usage(message) and run.program not in runners
