"""Which commands work here, which failed, and where each check stands."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypedDict

from rainman_ingest.commands.errors import find_errors
from rainman_ingest.commands.runs import Run, main_run, parse
from rainman_ingest.commands.verdict import FAILED, PASSED, judge
from rainman_ingest.language.sentences import shorten
from rainman_ingest.transcripts import events, paths
from rainman_ingest.transcripts.digest.forms import Form, forms
from rainman_ingest.transcripts.events import Event

if TYPE_CHECKING:
    from rainman_core.redaction import Redactor

_MOST_KNOWN = 80
_MOST_FAILURES = 16
_HALF_LIFE = 25  # in shell calls
_RETRY_WINDOW = 4  # another program this soon after a failure, for the same task, replaces it
_PROSE = (".md", ".mdx", ".rst", ".txt")
_READ_ONLY_AGENTS = ("Explore", "Plan", "claude-code-guide")


class Known(TypedDict):
    """One form of one command."""

    text: str
    folder: str
    shell: str
    name: str  # "go test"
    what: str  # its name and targets, equal for two forms of one command
    role: str
    status: str  # "passed", "failed" or "unknown"
    runs: int
    weight: float  # its runs, each counting for less as it ages
    call: int  # the shell call that last ran it
    changes: int  # how many changes had been made by then


class Failure(TypedDict):
    texts: list[str]  # more than one where it is not known which part of a line failed
    folder: str
    shell: str
    check: bool
    error: str
    time: float
    call: int
    changes: int
    works: str  # the form that worked instead, if one did
    works_in: str


@dataclass
class Commands:
    calls: int = 0
    changes: int = 0
    known: list[Known] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)

    def feed(self, event: Event, root: str, redactor: Redactor) -> None:
        match event:
            case events.ShellRun():
                self._ran(event, redactor)
            case events.FileEdit(path=path):
                matters = paths.below(root, path) and not path.endswith(_PROSE)
                self.changes += bool(matters or not path)
            case events.Subagent(finished=True):
                self.changes += event.input.get("subagent_type") not in _READ_ONLY_AGENTS

    def weight(self, known: Known) -> float:
        return known["weight"] * float(0.5 ** ((self.calls - known["call"]) / _HALF_LIFE))

    def _ran(self, event: events.ShellRun, redactor: Redactor) -> None:
        self.calls += 1
        command = redactor.text(event.command)
        verdict = judge(command, event.output, event.is_error, event.tool, not event.unfinished)
        self.changes += any(map(_changes_files, verdict.runs))
        found = list(forms(command, verdict.runs, event.tool, event.cwd))
        if verdict.status == FAILED:
            self._failed(event, found, redactor)
            return
        for form in found:
            self._note(form, event.tool, verdict.status)
            if verdict.status == PASSED:
                self.failures = [f for f in self.failures if self._outlives(f, form)]

    def _note(self, form: Form, shell: str, status: str) -> None:
        if not form.text:
            return
        same = (k for k in self.known if (k["text"], k["folder"]) == (form.text, form.folder))
        old = next(same, None)
        if old:
            self.known.remove(old)
        self.known.append(
            Known(
                text=form.text,
                folder=form.folder,
                shell=shell,
                name=form.run.name,
                what=form.run.key,
                role=form.run.role,
                status=status,
                runs=1 + (old["runs"] if old else 0),
                weight=round(1 + (self.weight(old) if old else 0), 3),
                call=self.calls,
                changes=self.changes,
            )
        )
        if len(self.known) > _MOST_KNOWN:
            self.known.remove(min(self.known, key=lambda k: (k["role"] == "check", self.weight(k))))

    def _failed(self, event: events.ShellRun, found: list[Form], redactor: Redactor) -> None:
        output = redactor.text(event.output)
        errors = find_errors(output)
        error = errors[0].text if errors else output.strip().rpartition("\n")[2]
        suspects = _suspects(found, error)
        if not suspects:
            return
        texts = [form.text or f"{form.run.name} …" for form in suspects]
        for form in suspects:
            self._note(form, event.tool, FAILED)
        place = texts, suspects[0].folder
        self.failures = [f for f in self.failures if (f["texts"], f["folder"]) != place]
        self.failures.append(
            Failure(
                texts=texts,
                folder=suspects[0].folder,
                shell=event.tool,
                check=suspects[0].run.role == "check",
                error=shorten(error or f"exit code {event.exit_code}", 200),
                time=event.time,
                call=self.calls,
                changes=self.changes,
                works="",
                works_in="",
            )
        )
        if len(self.failures) > _MOST_FAILURES:
            self.failures.remove(min(self.failures, key=lambda f: (bool(f["works"]), f["check"])))

    def _outlives(self, failure: Failure, passed: Form) -> bool:
        """Settle a failure against a later pass. It stays, paired, if its form was at fault."""
        texts, same_folder = failure["texts"], failure["folder"] == passed.folder
        if failure["works"]:
            return not (same_folder and passed.text in texts)
        for text in list(texts):
            run = main_run(parse(text.removesuffix(" …"), failure["shell"]))
            if run is None or passed.run.bypass:
                continue
            untouched = failure["changes"] == self.changes
            soon = untouched and self.calls - failure["call"] <= _RETRY_WINDOW
            rival = run.task == passed.run.task != "" and run.program != passed.run.program
            if not (passed.run.covers(run) or (soon and rival and same_folder)):
                continue
            respelled = (
                text.split()[:1] != passed.text.split()[:1] or run.launch != passed.run.launch
            )
            other_form = respelled or (soon and not (same_folder and text == passed.text))
            if other_form and passed.text and len(texts) == 1 and not text.endswith("…"):
                failure["works"], failure["works_in"] = passed.text, passed.folder
            elif same_folder or soon:
                texts.remove(text)
                self._mark_passed(text, failure["folder"], keep=same_folder)
        return bool(texts)

    def _mark_passed(self, text: str, folder: str, keep: bool) -> None:
        for known in list(self.known):
            if (known["text"], known["folder"]) == (text, folder):
                known["status"], known["changes"] = PASSED, self.changes
                if not keep:
                    self.known.remove(known)


def _suspects(found: list[Form], error: str) -> list[Form]:
    """The parts of a failed line that may be to blame. A wrong `cd` is only a slip."""
    if "cd:" in error or "Set-Location" in error:
        return []
    working = [form for form in found if form.run.role != "look"]
    checks = [form for form in working if form.run.role == "check"]
    return checks[:4] or working[-1:]


def _changes_files(run: Run) -> bool:
    lasting = [path for path in run.writes if not path.startswith(("/tmp/", "$"))]
    return run.role == "change" and bool(lasting or not run.writes)
