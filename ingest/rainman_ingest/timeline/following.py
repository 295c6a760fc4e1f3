"""What each run, edit and prompt says about the failures so far."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from rainman_core.language import reactions
from rainman_core.language.sentences import shorten
from rainman_core.shell import error_kinds, reruns, shapes
from rainman_core.shell.errors import ErrorLine, failing_target, pasted_errors
from rainman_core.shell.runs import Run, parse_main
from rainman_core.shell.verdict import FAILED, PASSED, Verdict, sums_up_a_failure
from rainman_ingest import events
from rainman_ingest.timeline import changes, failures, remarks
from rainman_ingest.timeline.changes import Change
from rainman_ingest.timeline.failures import Error, Failure
from rainman_ingest.timeline.standalone import Standalone, folder_of

_MOST_FAILURES = 24
_MOST_EDITED = 80
_LONGEST_ERROR = 220
_LONGEST_LINE = 1_000
_LONGEST_OBJECTION = 200
_PROMPTS_TO_OBJECT = 2


@dataclass
class FailedRuns:
    calls: int = 0  # shell calls that did more than look at files or change them
    changes: int = 0
    failures: list[Failure] = field(default_factory=list)
    edited: list[str] = field(default_factory=list)
    untested_work: bool = False
    on_purpose: bool = False  # the agent has said that the next run is meant to fail

    def __post_init__(self) -> None:
        self.news: list[tuple[str, Failure]] = []

    def edit(self, event: events.FileEdit, root: str) -> None:
        change = changes.of_edit(root, event)
        self.note(change)
        for failure in self._in(failures.FIXED):
            if failure.is_undone_by(change, event.old, event.new):
                failure.rejected = changes.describe(failure.fix) if failure.prompts else ""
                self._move(failure, failures.REWORKED)

    def note(self, change: Change) -> None:
        self.untested_work |= change.kind == changes.EDIT and bool(changes.telling([change]))
        if change.file and change.file not in self.edited:
            self.edited = [*self.edited, change.file][-_MOST_EDITED:]
        for failure in self._in(failures.OPEN, failures.FIXED, failures.REWORKED):
            failure.note(change)

    def hear_agent(self, text: str, root: str) -> None:
        self.on_purpose |= remarks.is_on_purpose(text)
        for failure in self._in(failures.OPEN)[-1:]:
            failure.on_purpose |= self.calls == failure.call and remarks.is_on_purpose(text)
            if not failure.steps and (cause := remarks.cause(text, failure.message)):
                failure.cause = changes.quote(root, cause, len(cause))

    def hear_user(self, prompt: events.Prompt, root: str) -> None:
        errors = pasted_errors(prompt.text)
        self.on_purpose = remarks.is_on_purpose(prompt.own_words)
        for failure in self._in(failures.FIXED):
            failure.prompts, failure.steps = failure.prompts + 1, []
            failure.objection = shorten(prompt.own_words, _LONGEST_OBJECTION)
            if failure.has(errors) or (failure.prompts == 1 and reactions.is_pushback(prompt.text)):
                self.news.append((failures.DISPUTED, failure))
            elif failure.prompts > _PROMPTS_TO_OBJECT:
                self.failures.remove(failure)
        for failure in self._in(failures.OPEN, failures.REWORKED):
            if failure.has(errors):
                self._persist(failure, changes.describe(failure.telling_steps, shown=1))
            elif not failure.line and failure.steps and reactions.says_it_works(prompt.text):
                self._settle(failure, "the user confirmed it")
            elif not (prompt.mid_turn or remarks.carries_on(prompt.own_words)):
                failure.lost = True  # edits for another request are not its fix
            failure.note(Change(changes.UNSEEN))  # the user may have changed anything meanwhile
        if errors and not prompt.private and not any(each.has(errors) for each in self.failures):
            self._open(self._failure(prompt, errors, root))

    def ran(
        self,
        event: events.ShellRun,
        verdict: Verdict,
        found: list[Standalone],
        blamed: list[Standalone],
        root: str,
    ) -> None:
        texts = {id(each.run): each.text for each in found}
        for run in verdict.runs:
            is_culprit = verdict.status == FAILED and run is verdict.run
            if is_culprit:
                self._failed(event, verdict, run, texts.get(id(run), ""), blamed, root)
                return
            if verdict.status != FAILED:
                self._follow(event, run, texts.get(id(run), ""), verdict.status == PASSED, root)
            if change := changes.of_run(root, event, run):
                self.note(change)
            self.on_purpose |= run.name == "git stash" and "pop" not in run.arguments
        if verdict.status == PASSED:
            self.untested_work &= all(run.task != "test" for run in verdict.runs)
            self.on_purpose &= all(run.role != "check" for run in verdict.runs)

    def _follow(self, event: events.ShellRun, run: Run, text: str, passed: bool, root: str) -> None:
        """After a run that did not fail, though a pipe may hide whether it passed."""
        for failure in self._in(failures.OPEN, failures.REWORKED, failures.REPLACED):
            here = folder_of(run, event.cwd) == failure.folder
            if failure.state == failures.REPLACED:
                if passed and here and text in failure.texts:
                    self.failures.remove(failure)
            elif failure.message and failure.message in " ".join(event.output.split()):
                continue  # it is printed whether the command fails or not
            elif passed and event.unsandboxed and failure.was_sandboxed(run, self.calls):
                self.news.append((failures.UNSANDBOXED, failure))
                self.failures.remove(failure)
            elif (passed or failure.is_wrong_form) and self._replace(failure, event, run, text):
                continue
            elif here and failure.is_retried_by(run):
                if passed:
                    # A linter run with `--fix` is both the fix and its proof.
                    if run.task == "format" and (tidying := changes.of_run(root, event, run)):
                        failure.note(tidying)
                    failure.lost |= failure.is_forced_by(run)
                    self._settle(failure, "it then passed")
                elif failure.changes != self.changes:
                    failure.texts = []  # it may or may not fail now
            elif passed and here and len(failure.texts) > 1:
                failure.texts = [t for t in failure.texts if not _covers(run, t, failure.shell)]

    def _failed(
        self,
        event: events.ShellRun,
        verdict: Verdict,
        run: Run,
        text: str,
        blamed: list[Standalone],
        root: str,
    ) -> None:
        errors = verdict.errors
        new = self._failure(event, errors, root)
        new.line, new.shell = run.text[:_LONGEST_LINE], event.shell
        new.folder, new.check = folder_of(run, event.cwd), run.role == "check"
        new.unsandboxed = event.unsandboxed
        new.is_certain = event.is_error or sums_up_a_failure(event.output)
        new.whole = not (run.targets or run.selection)
        new.texts = [each.text or f"{each.run.name} …" for each in blamed]
        new.target = changes.quote(root, failing_target(event.output), _LONGEST_LINE)
        last_line = event.output.strip().rpartition("\n")[2] or f"exit code {event.exit_code}"
        new.error = new.error or shorten(last_line, _LONGEST_ERROR)
        new.on_purpose, self.on_purpose = self.on_purpose, False
        if not (blamed or _is_worth_following(new, run)):
            return
        known = False
        for failure in self._in(failures.OPEN, failures.REWORKED):
            if failure.has(errors):
                known = True
                self._again(failure, new, run, root)
            elif failure.is_wrong_form and errors and not new.is_wrong_form:
                if not self._replace(failure, event, run, text):
                    self._outdate(failure, new, run)
            else:
                self._outdate(failure, new, run)
        if not known:
            self._open(new)

    def _again(self, failure: Failure, new: Failure, run: Run, root: str) -> None:
        before = failure.run
        attempt = changes.describe(failure.telling_steps, shown=1)
        if not attempt and before and reruns.differs_in_form(run, before):
            attempt = f"`{changes.quote_run(root, run)}`"
        if len(new.errors) < len(failure.errors):
            attempt, failure.errors = "", new.errors  # progress, and no dead end
        if before is None or failure.is_retried_by(run) or not failure.is_wrong_form:
            failure.texts, failure.folder, failure.shell = new.texts, new.folder, new.shell
            failure.line, failure.check, failure.whole = new.line, new.check, new.whole
        failure.call, failure.changes, failure.state = self.calls, self.changes, failures.OPEN
        self._persist(failure, attempt)

    def _outdate(self, failure: Failure, new: Failure, run: Run) -> None:
        """The same run now fails in another way."""
        if new.folder != failure.folder or not failure.is_retried_by(run):
            return
        if new.is_wrong_form and not failure.is_wrong_form:
            return  # it did not get as far this time
        # A report lists many faults, so only what stopped the whole run is known to have gone.
        stopped_it = not failure.is_located or error_kinds.is_wrong_form(failure.message)
        got_further = stopped_it and new.is_located
        if got_further and any(step.kind != changes.COMMAND for step in failure.telling_steps):
            new.untested_work = failure.untested_work
            self._settle(failure, "the run then got further")
        else:
            self.failures.remove(failure)

    def _replace(self, failure: Failure, event: events.ShellRun, run: Run, text: str) -> bool:
        folder = folder_of(run, event.cwd)
        steps = [step for step in failure.telling_steps if step.kind != changes.COMMAND]
        untouched = failure.changes == self.changes and not failure.steps
        if failure.state != failures.OPEN or (steps and failure.is_retried_by(run)):
            return False
        if not failure.is_replaced_by(run, folder, self.calls, untouched):
            return False
        failure.works, failure.works_in = text or run.text[:_LONGEST_LINE], folder
        own = [each for each in failure.texts if failure.line in each] or failure.texts[-1:]
        failure.texts = own[:1] if text else []
        self._move(failure, failures.REPLACED)
        return True

    def _settle(self, failure: Failure, proof: str) -> None:
        tidying = [step for step in failure.steps if step.kind == changes.TIDY]
        # Only a formatter or an edit mends the layout, whatever else was run in between.
        is_layout = error_kinds.is_style(failure.message)
        telling = [s for s in failure.telling_steps if s.kind == changes.EDIT or not is_layout]
        failure.fix = (telling or tidying) if failure.shows_its_fix else []
        failure.proof, failure.texts, failure.prompts = proof, [], 0
        self._move(failure, failures.FIXED if failure.fix else failures.PASSED)
        failure.steps = []
        if not failure.fix:
            self.failures.remove(failure)

    def _persist(self, failure: Failure, attempt: str) -> None:
        self.news.append((failures.PERSISTED, replace(failure)))
        failure.failed_again(attempt)

    def _failure(self, event: events.Event, errors: list[ErrorLine], root: str) -> Failure:
        kept = [
            Error(
                changes.quote(root, error.text, _LONGEST_ERROR),
                changes.quote(root, error.message, _LONGEST_ERROR),
                error.fingerprint,
                error.file.rpartition("/")[2],
                changes.quote(root, error.test),
                error.rank > shapes.VERDICT,
            )
            for error in errors
        ]
        return Failure(
            id=event.uuid,
            time=event.time,
            error=kept[0].text if kept else "",
            errors=kept,
            call=self.calls,
            changes=self.changes,
            edited_before=list(self.edited),
            untested_work=self.untested_work,
        )

    def _open(self, failure: Failure) -> None:
        self.failures.append(failure)
        self.news.append((failures.MET, failure))
        if len(self.failures) > _MOST_FAILURES:
            self.failures.remove(
                min(self.failures[:-1], key=lambda f: (bool(f.texts), bool(f.works), f.check))
            )

    def _move(self, failure: Failure, state: str) -> None:
        failure.state = state
        self.news.append((state, replace(failure)))

    def _in(self, *states: str) -> list[Failure]:
        return [failure for failure in self.failures if failure.state in states]


def _is_worth_following(failure: Failure, run: Run) -> bool:
    """What a look prints, or an inline script raises, is no failure of the project's."""
    if not failure.errors:
        return False
    if run.role in ("look", "scratch", "change") and run.task != "format":
        return failure.is_wrong_form and not error_kinds.is_wrong_place(failure.message)
    return True


def _covers(run: Run, text: str, shell: str) -> bool:
    other = parse_main(text, shell)
    return other is not None and run.covers(other)
