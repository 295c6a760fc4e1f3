"""Commands that keep going wrong: typed wrongly, short of a step, or failing before any work."""

from __future__ import annotations

from collections.abc import Iterator

from rainman_core.memory import derive_id
from rainman_core.model.mistakes import HIDDEN, PLAIN
from rainman_core.shell import error_kinds, programs, reruns
from rainman_core.shell.fingerprint import fingerprint
from rainman_core.shell.quirks import quirk_advice
from rainman_core.shell.runs import Run
from rainman_ingest import events
from rainman_ingest.extractors.base import Finding
from rainman_ingest.extractors.commands import advice
from rainman_ingest.extractors.commands.recurrence import Recurrences, Sighting
from rainman_ingest.timeline import changes, failures
from rainman_ingest.timeline.failures import Error, Failure


class Mistakes(Recurrences):
    name = "mistakes"

    def feed(self, event: events.Event) -> Iterator[Finding]:
        for news, failure in self.session.timeline.commands.news:
            if sighting := self._sighting(news, failure):
                yield from self.count(sighting, event)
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
            # A server's words are about one address.
            if run.program in programs.FETCHERS or not failure.is_certain:
                continue
            for error in [each for each in failure.errors if each.file not in touched][:1]:
                is_routine = error_kinds.is_routine(error.message, run.program)
                # A check names what is at fault. Any other program just says why it cannot work.
                is_clear = failure.is_located if failure.check else not failure.is_located
                if is_clear and run.role in ("check", "other", "setup") and not is_routine:
                    yield from self.count(self._left_failing(failure, run, error), last)

    def _sighting(self, news: str, failure: Failure) -> Sighting | None:
        run = failure.run
        if run is None or failure.on_purpose or not failure.errors or quirk_advice(failure.message):
            return None
        if failure.was_forced:
            return None
        if error_kinds.is_style(failure.message):
            return None  # see `LintRules`
        if failure.is_wrong_form:
            return self._typed_wrongly(failure, run)
        if error_kinds.is_routine(failure.message, run.program):
            return None  # what answered it was for that occasion
        if failure.works and not failure.is_located:
            return self._typed_wrongly(failure, run)
        if news != failures.FIXED:
            return None
        if any(step.kind == changes.EDIT for step in failure.fix):
            return self._needed_another_file(failure, run)
        is_lint = run.task in ("lint", "format") or run.name == "git commit"
        return None if is_lint else self._needed_a_step(failure, run)

    def _typed_wrongly(self, failure: Failure, run: Run) -> Sighting | None:
        remedy = advice.remedy(self.session, failure, run)
        if not remedy and error_kinds.is_wrong_place(failure.message):
            return None
        return Sighting(
            f"mistake:{error_kinds.mistake_key(failure.message)}",
            remedy or advice.warning(self.session, failure, run),
            PLAIN if _explains_itself(failure, run) else HIDDEN,
            failure.time,
            mends=bool(remedy),
            everywhere=_concerns_machine(failure, run),
            wrong=failure,
        )

    def _needed_a_step(self, failure: Failure, run: Run) -> Sighting | None:
        if error_kinds.is_snapshot(failure.message):
            return None
        text = advice.remedy(self.session, failure, run)
        # The same step was needed again, though the error may be worded otherwise.
        key = f"step:{derive_id(text.partition(' fails with')[0])}"
        return Sighting(key, text, HIDDEN, failure.time, error=failure.errors[0].fingerprint)

    def _needed_another_file(self, failure: Failure, run: Run) -> Sighting | None:
        """One that has to follow the work, though the error does not point at it."""
        edits = [step for step in failure.fix if step.kind == changes.EDIT]
        file = edits[-1].file
        is_hidden = not failure.is_located and file.rpartition("/")[2] not in failure.error
        is_other = bool(failure.edited_before) and file not in failure.edited_before
        if not (is_hidden and is_other and all(step.file == file for step in edits)):
            return None
        text = advice.companion(self.session, failure, run, edits)
        key = f"companion:{derive_id(file)}"
        return Sighting(key, text, HIDDEN, failure.time, error=failure.errors[0].fingerprint)

    def _left_failing(self, failure: Failure, run: Run, error: Error) -> Sighting:
        # One cause that stops several tests is no fault of any of them, and may hit others next.
        is_general = sum(bool(e.test) and e.message == error.message for e in failure.errors) > 1
        named = error.message if is_general else error.text
        return Sighting(
            f"failing:{fingerprint(named) if is_general else error.fingerprint}",
            advice.left_failing(self.session, failure, run, named),
            HIDDEN if is_general or error.test else PLAIN,
            failure.time,
            mends=False,
            wrong=failure,
        )


def _explains_itself(failure: Failure, run: Run) -> bool:
    """A wrong folder, a word that is simply spelt otherwise, or a failure with no known cure."""
    if error_kinds.is_wrong_place(failure.message):
        return True
    if not (failure.works or failure.fix):
        return error_kinds.missing_program(failure.message) not in run.text.split()
    works = failure.working_run
    is_respelt = works is None or (works.program == run.program and not _is_other_task(works, run))
    return error_kinds.is_wrong_usage(failure.message) and is_respelt


def _is_other_task(works: Run, run: Run) -> bool:
    return bool(run.task) and works.subcommand != run.subcommand


def _concerns_machine(failure: Failure, run: Run) -> bool:
    """A tool that is installed for every project, as against a project's own."""
    message = failure.message
    if error_kinds.missing_program(message) in run.launch[:1] and not (
        failure.works or failure.fix
    ):
        return "/" not in run.launch[0]  # a wrapper, whatever it was to start
    if not failure.is_wrong_form or run.task in programs.CHECK_TASKS:
        return False
    started = reruns.head(run)
    if any("/" in word for word in started) or failure.fix or run.launch:
        return False
    if missing := error_kinds.missing_program(message):
        works = failure.works.split()
        return missing == started[0] and not any(
            word == "run" or ("/" in word and word[0] != "/") for word in works[:2]
        )
    return error_kinds.is_wrong_usage(message) and run.program not in programs.RUNNERS
