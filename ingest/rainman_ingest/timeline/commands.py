"""Which commands work here, and where each check stands."""

from __future__ import annotations

from dataclasses import dataclass, field

from rainman_core.shell.error_kinds import is_wrong_form
from rainman_core.shell.runs import Run, parse_main
from rainman_core.shell.verdict import FAILED, PASSED, UNKNOWN
from rainman_ingest import events, paths
from rainman_ingest.timeline import changes, failures
from rainman_ingest.timeline.following import FailedRuns
from rainman_ingest.timeline.standalone import (
    Standalone,
    is_temporary,
    standalone_commands,
    suspects,
)
from rainman_ingest.timeline.verdicts import verdict_of

BACKGROUND = "background"
_MOST_KNOWN = 80
_HALF_LIFE = 20  # in calls


@dataclass
class Known:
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
class Commands(FailedRuns):
    known: list[Known] = field(default_factory=list)
    first_run: str = ""  # its event, which a fork of this session has too

    def feed(self, event: events.Event, root: str) -> None:
        self.news = []
        match event:
            case events.ShellRun():
                self.first_run = self.first_run or event.uuid
                self._ran(event, root)
            case events.FileEdit(path=path):
                self.changes += bool(paths.below(root, path) or not path)
                self.edit(event, root)
            case events.Subagent(finished=True, read_only=False):
                self.changes += 1
                self.note(changes.Change(changes.UNSEEN))
            case events.AgentText():
                self.hear_agent(event.text, root)
            case events.Prompt():
                self.hear_user(event, root)

    def lose_track(self) -> None:
        self.changes += 1
        self.failures = [failure for failure in self.failures if failure.works]

    def weight(self, known: Known) -> float:
        return known.weight * float(0.5 ** ((self.calls - known.call) / _HALF_LIFE))

    def _ran(self, event: events.ShellRun, root: str) -> None:
        verdict = verdict_of(event)
        self.changes += any(_changes_files(run, event.command) for run in verdict.runs)
        found = list(standalone_commands(event.command, verdict.runs, event.shell, event.cwd))
        self.calls += bool(found)
        if event.late and event.unfinished:  # it was stopped, which says nothing of the command
            stopped = [(each.text, each.folder, BACKGROUND) for each in found]
            for known in self.known:
                if (known.text, known.folder, known.status) in stopped:
                    known.status = UNKNOWN
            return
        error = verdict.errors[0].text if verdict.errors else event.output.strip()[-200:]
        blamed = []
        if verdict.status == FAILED:
            blamed = suspects(verdict.runs, found, error.rpartition("\n")[2], bool(verdict.errors))
        for each in found:
            if verdict.status != FAILED:
                detached = event.unfinished and event.background
                self._keep(each, event.shell, BACKGROUND if detached else verdict.status)
            elif each in blamed or (blamed and not is_wrong_form(error)):
                self._keep(each, event.shell, FAILED if each in blamed else UNKNOWN)
        if not event.unfinished:
            self.ran(event, verdict, found, blamed, root)
        for news, failure in self.news:
            if news == failures.REPLACED:
                wrong = [(text, failure.folder) for text in failure.texts]
                self.known = [k for k in self.known if (k.text, k.folder) not in wrong]

    def _keep(self, command: Standalone, shell: str, status: str) -> None:
        run, folder = command.run, command.folder
        if status == PASSED and run.role == "check" and not run.bypass:
            self._pass_covered(run, folder)
        what = " ".join([run.key, *run.selection])
        old = next((k for k in self.known if (k.what, k.folder) == (what, folder)), None)
        passing = old and (old.status, old.changes) == (PASSED, self.changes)
        # A spelling that fails with nothing changed does not unseat the one that works.
        if not command.text or (old and passing and status == FAILED and old.text != command.text):
            return
        self.known = [known for known in self.known if known is not old]
        self.known.append(
            Known(
                text=command.text,
                folder=folder,
                shell=shell,
                name=run.name,
                what=what,
                role=run.role,
                whole=what == run.name,
                status=status,
                runs=1 + (old.runs if old else 0),
                weight=round(1 + (self.weight(old) if old else 0), 3),
                call=self.calls,
                changes=self.changes,
            )
        )
        if len(self.known) > _MOST_KNOWN:  # a command for the whole project is the last to go
            self.known.remove(
                min(self.known, key=lambda k: (k.whole and k.status != FAILED, self.weight(k)))
            )

    def _pass_covered(self, run: Run, folder: str) -> None:
        """A passing `pytest` also counts as a pass for `pytest tests/test_cart.py`."""
        for known in self.known:
            if (known.name, known.folder) == (run.name, folder):
                other = parse_main(known.text, known.shell)
                if other and run.covers(other):
                    known.status, known.changes = PASSED, self.changes


def _changes_files(run: Run, command: str) -> bool:
    if run.role == "scratch":
        return "write" in command
    lasting = [path for path in run.writes if not is_temporary(path)]
    return run.role == "change" and bool(lasting or not run.writes)
