"""The test, lint, type-check and build commands that have worked in more than one session."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from rainman_core.memory import Memory, derive_id
from rainman_core.model.forms import COMMAND
from rainman_core.redaction.spans import MASK
from rainman_core.shell import error_kinds, programs, reruns
from rainman_core.shell.hazards import hazards
from rainman_core.shell.runs import Run
from rainman_core.shell.verdict import PASSED
from rainman_core.system.patterns import pattern
from rainman_ingest import events
from rainman_ingest.extractors.base import Extractor, Finding, Revision
from rainman_ingest.extractors.commands import evidence
from rainman_ingest.extractors.commands.sightings import sightings
from rainman_ingest.timeline import changes, failures
from rainman_ingest.timeline.standalone import Standalone, is_temporary, standalone_commands
from rainman_ingest.timeline.verdicts import verdict_of

_TASKS = {"test": "Tests", "types": "Type check", "lint": "Lint", "build": "Build"}
_LONGEST = 140
_MOST_FORMS = 8
_MOST_MARKS = 30
_MOST_NOTED = 100
_SOURCE_FILE = pattern(r"\.(?:py|[cm]?[jt]sx?|go|rs|rb|php|exs?|mdx?|vue|swift)(?:::\S*)?[\"']?$")


@dataclass
class State:
    noted: list[str] = field(default_factory=list)


class WorkingCommands(Extractor[State]):
    name = "commands"

    def feed(self, event: events.Event) -> Iterator[Finding]:
        if not isinstance(event, events.ShellRun):
            return
        verdict = verdict_of(event)
        if verdict.status == PASSED:
            for each in standalone_commands(event.command, verdict.runs, event.shell, event.cwd):
                if each.run.role == "check" and not (each.run.bypass or hazards(each.run)):
                    yield from self._worked(event, each)
        for news, failure in self.session.timeline.commands.news:
            if news == failures.MET and (run := failure.run) and _is_gone(run, failure.message):
                key = self._key(run, self.session.folder(failure.folder) or "")
                with sightings(self.session.engine.env, key) as seen:
                    seen.drop(event.time)
                self.state.noted = [mark for mark in self.state.noted if not mark.startswith(key)]
                yield Revision(derive_id(self.name, key), evidence.retire)

    def _worked(self, event: events.ShellRun, command: Standalone) -> Iterator[Finding]:
        run, folder = command.run, self.session.folder(command.folder)
        text = changes.quote(self.session.root, _general(command), 1_000)
        is_runnable = not ("$" in text or MASK in text or is_temporary(text))
        if folder is None or not (0 < len(text) <= _LONGEST and is_runnable):
            return
        key = self._key(run, folder)
        if (mark := f"{key}:{derive_id(text)}") in self.state.noted:
            return
        self.state.noted = [*self.state.noted, mark][-_MOST_NOTED:]
        with sightings(self.session.engine.env, key) as seen:
            seen.add(self.session, event.time)
            # Each form, with a mark for each session that ran it; two if it ran everything.
            here = derive_id(self.session.id)[:4]
            marks = [here] if run.targets or run.selection else [here, f"{here}+"]
            ran = dict.fromkeys([*seen.notes.get(text, "").split(), *marks])
            seen.notes[text] = " ".join(list(ran)[-_MOST_MARKS:])
            ranked = sorted(seen.notes.items(), key=lambda form: (-len(form[1]), len(form[0])))
            seen.notes = dict(ranked[:_MOST_FORMS]) | {text: seen.notes[text]}
        if len(seen.ids) >= evidence.ENOUGH:
            lesson = self._lesson(key, run, folder, ranked[0][0])
            yield from evidence.keep(self.session, lesson, key, seen.ids, event.time)

    def _lesson(self, key: str, run: Run, folder: str, text: str) -> Memory:
        start = changes.quote(self.session.root, " ".join(reruns.head(run)))
        # A project's own script that verifies something may be no linter.
        is_own = run.task == "lint" and "." in run.program and "lint" not in run.program
        return Memory(
            f"{'Check' if is_own else _TASKS[run.task]}: `{text}`"
            + (f" in {folder}/" if folder else ""),
            id=derive_id(self.name, key),
            form="command",
            category="pattern",
            trust="observed",
            tags=[run.task],
            metadata={COMMAND: {"task": run.task, "text": text, "folder": folder, "start": start}},
        )

    def _key(self, run: Run, folder: str) -> str:
        start = changes.quote(self.session.root, " ".join(reruns.head(run)))
        return f"command:{derive_id(folder, start.replace(' run ', ' '))}"


def _general(command: Standalone) -> str:
    """Without what was chosen for one occasion."""
    text = reruns.without_cosmetics(command.text)
    for option in command.run.selection:
        name, _, value = option.partition(" ")
        if value and (name != "--filter" or command.run.program not in programs.SCRIPT_RUNNERS):
            text = re.sub(
                rf"""(?<={re.escape(name)}[ =])["']?{re.escape(value)}["']?""", "<name>", text
            )
    head, words = reruns.head(command.run), text.split()
    named = [w in head or not _SOURCE_FILE.search(w) or w.startswith("-") for w in words]
    words = [word if keep else "<file>" for word, keep in zip(words, named, strict=True)]
    return " ".join(word for word, _ in groupby(words))


def _is_gone(run: Run, message: str) -> bool:
    """The script or the program itself, and not one of its options."""
    is_unknown = run.subcommand in reruns.rejected_words(run, message)
    is_missing = error_kinds.missing_program(message) in reruns.head(run)
    return run.role == "check" and (
        is_missing or (is_unknown and error_kinds.is_wrong_usage(message))
    )
