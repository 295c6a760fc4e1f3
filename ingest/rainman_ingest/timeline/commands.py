"""Which commands work here, which failed, and where each check stands."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TypedDict

from rainman_core.language.sentences import shorten
from rainman_core.shell.runs import Run
from rainman_core.shell.verdict import FAILED, PASSED, UNKNOWN, Verdict
from rainman_ingest import events, paths
from rainman_ingest.events import Event
from rainman_ingest.timeline import failures
from rainman_ingest.timeline.failures import Failure
from rainman_ingest.timeline.forms import Form, forms, is_temporary
from rainman_ingest.timeline.verdicts import verdict_of

BACKGROUND = "background"

_MOST_KNOWN = 80
_MOST_FAILURES = 16
_HALF_LIFE = 20  # in calls
_LONGEST_ERROR = 180


class Known(TypedDict):
    """A command, in the form that it last ran in."""

    text: str
    folder: str
    shell: str
    name: str  # "go test"
    what: str  # its name, targets and selection: equal for two forms of one command
    role: str
    whole: bool  # it names no targets, as a whole test suite
    status: str  # a verdict, or BACKGROUND
    runs: int
    weight: float  # its runs, each counting for less as it ages
    call: int  # the shell call that last ran it
    changes: int  # how many changes had been made when it got its status


@dataclass
class Commands:
    calls: int = 0  # shell calls that did more than look at files or change them
    changes: int = 0
    known: list[Known] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)

    def feed(self, event: Event, root: str) -> None:
        match event:
            case events.ShellRun():
                self._ran(event)
            case events.FileEdit(path=path):
                self.changes += bool(paths.below(root, path) or not path)
            case events.Subagent(finished=True):
                self.changes += not event.read_only

    def weight(self, known: Known) -> float:
        return known["weight"] * float(0.5 ** ((self.calls - known["call"]) / _HALF_LIFE))

    def _ran(self, event: events.ShellRun) -> None:
        verdict = verdict_of(event)
        self.changes += any(_changes_files(run, event.command) for run in verdict.runs)
        found = list(forms(event.command, verdict.runs, event.shell, event.cwd))
        self.calls += bool(found)
        if event.late and event.unfinished:  # it was stopped, which says nothing of the command
            for form in found:
                self._reopen(form.text, form.folder, BACKGROUND)
            return
        if verdict.status == FAILED:
            self._failed(event, verdict, found)
            return
        for form in found:
            detached = event.unfinished and event.background
            self._note(form, event.shell, BACKGROUND if detached else verdict.status)
            if not event.unfinished:
                self._settle(form, verdict.status)

    def _note(self, form: Form, shell: str, status: str) -> None:
        if not form.text:
            return
        what = " ".join([form.run.key, *form.run.selection])
        old = next((k for k in self.known if (k["what"], k["folder"]) == (what, form.folder)), None)
        passing = old and (old["status"], old["changes"]) == (PASSED, self.changes)
        if old and passing and status == FAILED and old["text"] != form.text:
            return  # a spelling that fails with nothing changed does not unseat the one that works
        if old:
            self.known.remove(old)
        self.known.append(
            Known(
                text=form.text,
                folder=form.folder,
                shell=shell,
                name=form.run.name,
                what=what,
                role=form.run.role,
                whole=what == form.run.name,
                status=status,
                runs=1 + (old["runs"] if old else 0),
                weight=round(1 + (self.weight(old) if old else 0), 3),
                call=self.calls,
                changes=self.changes,
            )
        )
        if len(self.known) > _MOST_KNOWN:
            self.known.remove(min(self.known, key=self._worth))

    def _worth(self, known: Known) -> tuple[bool, float]:
        """A command for the whole project is the last thing to let go."""
        return known["whole"] and known["status"] != FAILED, self.weight(known)

    def _failed(self, event: events.ShellRun, verdict: Verdict, found: list[Form]) -> None:
        errors = verdict.errors
        error = errors[0].text if errors else event.output.strip().rpartition("\n")[2]
        blamed = failures.suspects(verdict.runs, found, error, recognised=bool(errors))
        if not blamed:
            return
        for form in found:
            if form in blamed:
                self._settle(form, FAILED)
                self._note(form, event.shell, FAILED)
            elif not failures.is_wrong_form(error):
                self._note(form, event.shell, UNKNOWN)
        self.failures.append(
            Failure(
                texts=[form.text or form.run.name + failures.CUT for form in blamed],
                folder=blamed[0].folder,
                shell=event.shell,
                check=blamed[0].run.role == "check",
                whole=not (blamed[0].run.targets or blamed[0].run.selection),
                error=shorten(error or f"exit code {event.exit_code}", _LONGEST_ERROR),
                call=self.calls,
                changes=self.changes,
                works="",
                works_in="",
            )
        )
        if len(self.failures) > _MOST_FAILURES:
            self.failures.remove(min(self.failures, key=lambda f: (bool(f["works"]), f["check"])))

    def _settle(self, form: Form, status: str) -> None:
        """Bring what is known of earlier runs up to date with this one."""
        self.failures = [f for f in self.failures if self._stays(f, form, status)]
        if status != PASSED or form.run.role != "check" or form.run.bypass:
            return
        for known in self.known:
            if (known["name"], known["folder"]) == (form.run.name, form.folder):
                run = failures.run_of(known["text"], known["shell"])
                if run and form.run.covers(run):
                    known["status"], known["changes"] = PASSED, self.changes

    def _stays(self, failure: Failure, form: Form, status: str) -> bool:
        texts, same_folder = failure["texts"], failure["folder"] == form.folder
        if failure["works"]:
            return not (same_folder and form.text in texts)
        for text in list(texts):
            if status != FAILED and failures.works_instead(
                failure, text, form, self.calls, self.changes
            ):
                self._pair(failure, text, form)
                return True
            run = failures.run_of(text, failure["shell"])
            if not (run and same_folder and form.run.covers(run)) or form.run.bypass:
                continue
            retried = text == form.text or not failures.is_wrong_form(failure["error"])
            news = status == FAILED or failure["changes"] != self.changes
            if status == PASSED or (retried and news):
                texts.remove(text)
                self._reopen(text, failure["folder"], FAILED)
        return bool(texts)

    def _pair(self, failure: Failure, text: str, works: Form) -> None:
        wrong = {(each, failure["folder"]) for each in failure["texts"]}
        self.known = [
            known for known in self.known if (known["text"], known["folder"]) not in wrong
        ]
        failure["texts"], failure["works"], failure["works_in"] = [text], works.text, works.folder

    def _reopen(self, text: str, folder: str, outdated: str) -> None:
        for known in self.known:
            if (known["text"], known["folder"], known["status"]) == (text, folder, outdated):
                known["status"] = UNKNOWN


def _changes_files(run: Run, command: str) -> bool:
    if run.role == "scratch":
        return "write" in command
    lasting = [path for path in run.writes if not is_temporary(path)]
    return run.role == "change" and bool(lasting or not run.writes)
