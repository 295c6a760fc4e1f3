"""Each failed run, followed until another form works, a change fixes it, or it is left behind.

The recovery brief reads the list. Extractors read `news`: what the latest event did to it.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from rainman_core.shell import error_kinds, reruns
from rainman_core.shell.errors import ErrorLine
from rainman_core.shell.hazards import hazards
from rainman_core.shell.programs import RUNNERS
from rainman_core.shell.quirks import quirk_advice
from rainman_core.shell.runs import Run, parse_main
from rainman_ingest.timeline import changes
from rainman_ingest.timeline.changes import Change

# Where a failure stands.
OPEN = "open"
REPLACED = "replaced"  # another form of the command works
FIXED = "fixed"  # the error went after the changes in `fix`
REWORKED = "reworked"  # the fix was taken out again, and what replaced it has not passed yet
PASSED = "passed"  # the error went, and we cannot say why
# News that leaves it standing where it was.
MET = "met"
PERSISTED = "persisted"  # it came again, in spite of `steps` or in another form
UNSANDBOXED = "unsandboxed"  # it passed outside the host's sandbox, with nothing else changed
DISPUTED = "disputed"  # the user objected to the fix

_MOST_STEPS = 30
_MOST_SUBJECTS = 4  # files and commands; after more, a pass does not show what fixed it
_MOST_COMMANDS = 2
_MOST_TRIED = 3
_RETRY_WINDOW = 4  # in calls


@dataclass
class Error:
    text: str
    message: str  # without its file or test
    fingerprint: str
    file: str = ""
    test: str = ""
    is_specific: bool = True  # it says more than which test failed


@dataclass
class Failure:
    # For the brief: the commands that may be to blame. Empty for a look, a script or a paste.
    texts: list[str] = field(default_factory=list)
    folder: str = ""
    shell: str = "Bash"
    check: bool = False
    whole: bool = False  # it names no targets
    error: str = ""
    call: int = 0
    changes: int = 0
    works: str = ""  # the form that worked instead, if one did
    works_in: str = ""

    id: str = ""  # of the event in which it first failed
    time: float = 0.0
    state: str = OPEN
    line: str = ""  # the run that failed, as typed; empty for an error that the user pasted
    errors: list[Error] = field(default_factory=list)
    target: str = ""  # the part of a wider run that failed
    edited_before: list[str] = field(default_factory=list)
    untested_work: bool = False  # the agent had changed code since the tests last passed
    on_purpose: bool = False
    unsandboxed: bool = False
    is_certain: bool = False  # by its exit status or its summary, and not only by one line
    steps: list[Change] = field(default_factory=list)  # since it last failed
    lost: bool = False  # too much has happened since for a pass to show what fixed it
    tried: list[str] = field(default_factory=list)
    cause: str = ""  # what the agent said of it
    fix: list[Change] = field(default_factory=list)
    proof: str = ""
    prompts: int = 0  # since it was fixed
    rejected: str = ""  # an earlier fix, which was taken out
    objection: str = ""  # what the user had said of that one

    def __post_init__(self) -> None:
        if self.works and self.state == OPEN:  # version 1 had no states
            self.state = REPLACED

    @property
    def run(self) -> Run | None:
        return parse_main(self.line or "".join(self.texts[:1]), self.shell)

    @property
    def working_run(self) -> Run | None:
        return parse_main(self.works, self.shell)

    @property
    def message(self) -> str:
        return self.errors[0].message if self.errors else self.error

    @property
    def is_located(self) -> bool:
        """The error names a file or a test, so the program itself did run."""
        return bool(self.errors and (self.errors[0].file or self.errors[0].test))

    @property
    def _is_in_source(self) -> bool:
        return self.is_located and not self.errors[0].test

    @property
    def is_wrong_form(self) -> bool:
        return not self.is_located and error_kinds.is_wrong_form(self.message)

    @property
    def was_forced(self) -> bool:
        """The form that worked overrode a safeguard, which was right for that occasion at best."""
        works = self.working_run
        return works is not None and self.is_forced_by(works)

    @property
    def may_be_misplaced(self) -> bool:
        """An unknown option is one in any folder, unlike a package's missing script."""
        if not error_kinds.is_wrong_usage(self.message):
            return self.is_wrong_form
        run = self.run
        if run is None or run.program not in RUNNERS:
            return False
        return run.subcommand in error_kinds.named_words(self.message)

    @property
    def telling_steps(self) -> list[Change]:
        return changes.telling(self.steps, self.error)

    @property
    def shows_its_fix(self) -> bool:
        """Whether a pass now would show what made the error go."""
        kinds = [step.kind for step in self.steps]
        if self.lost or changes.BYPASS in kinds:
            return False
        # Any program may change things, so one is believed only if little else was run.
        is_crowded = changes.UNSEEN in kinds or kinds.count(changes.COMMAND) > _MOST_COMMANDS
        return changes.EDIT in kinds or changes.SETUP in kinds or not is_crowded

    def is_forced_by(self, run: Run) -> bool:
        before = self.run
        return bool(hazards(run) - (hazards(before) if before else set()))

    def has(self, errors: list[ErrorLine]) -> bool:
        return any(mine.fingerprint == e.fingerprint for mine in self.errors[:1] for e in errors)

    def note(self, change: Change) -> None:
        if change not in self.steps[-1:]:
            self.steps = [*self.steps, change][-_MOST_STEPS:]
        if self.state != FIXED:
            self.lost |= len(changes.subjects(self.telling_steps)) > _MOST_SUBJECTS

    def failed_again(self, attempt: str) -> None:
        if attempt and attempt not in self.tried:
            self.tried = [*self.tried, attempt][-_MOST_TRIED:]
        self.steps, self.lost = [], False

    def is_retried_by(self, run: Run) -> bool:
        """Whether this run would meet the error again, if it were still there."""
        before = self.run
        if before is None or (run.bypass and not before.bypass):
            return False
        test = self.errors[0].test if self.errors else ""
        narrower = bool(self.steps) and reruns.narrows(run, before, self.target, test)
        return narrower or reruns.repeats(run, before)

    def was_sandboxed(self, run: Run, call: int) -> bool:
        """Whether leaving the sandbox is all that this run does otherwise."""
        before = self.run
        if before is None or (run.role == "check" and not reruns.repeats(run, before)):
            return False
        is_same = before.name == run.name and not self.steps
        return is_same and not (self.unsandboxed or self.is_wrong_form) and call <= self.call + 1

    def is_replaced_by(self, run: Run, folder: str, call: int, untouched: bool) -> bool:
        """Whether a run that lacks the error shows that this had the wrong form."""
        before, wrong_form = self.run, self.is_wrong_form
        if (
            before is None
            or run.bypass
            or "--help" in run.arguments
            or "--version" in run.arguments
        ):
            return False
        soon = call - self.call <= _RETRY_WINDOW
        if folder != self.folder:
            if (
                self.may_be_misplaced
                and run.name == before.name
                and not reruns.is_relaunch(run, before)
            ):
                return soon or run.key == before.key
            if not wrong_form:
                return False
        if quirk_advice(self.message):
            return soon and run.name == before.name and run.text != before.text
        is_usage = wrong_form and error_kinds.is_wrong_usage(self.message)
        if is_usage and reruns.respells(run, before, self.message):
            return soon
        if reruns.is_relaunch(run, before):
            # A fault in a file is another tool's, if it ran in the same line, and is still there.
            is_same = untouched and reruns.repeats(run, before) and not self._is_in_source
            return (wrong_form and not is_usage) or is_same
        if error_kinds.lacks_project(self.message) and reruns.extends(run, before):
            return soon and untouched
        if wrong_form:
            return soon and reruns.replaces(run, before)
        if not (soon and untouched):
            return False
        if run.name == before.name:
            more_options = set(before.arguments) < set(run.arguments) and run.covers(before)
            return more_options and not self.is_located and reruns.differs_in_form(run, before)
        # Another checker may simply not look there. The same script by another runner does.
        return run.subcommand == before.subcommand != "" and reruns.replaces(run, before)

    def is_undone_by(self, change: Change, old: str, new: str) -> bool:
        """The edit takes out a line that the fix put in. With no `old`, the file was rewritten."""
        lines = [line for step in self.fix if step.file == change.file for line in step.added]
        return any((line in old or not old) and line not in new for line in lines)
