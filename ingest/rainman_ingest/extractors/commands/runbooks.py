"""Procedures that worked: a release, a migration, setting up. Never the edit-and-test loop."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

from rainman_core.language.reactions import is_approval
from rainman_core.memory import Memory, derive_id
from rainman_core.model.filters import Filter
from rainman_core.shell.runs import Run
from rainman_core.shell.verdict import FAILED, PASSED
from rainman_core.store.uses import add_use
from rainman_core.system.patterns import pattern
from rainman_ingest import events
from rainman_ingest.extractors.base import Extractor, Finding, Revision
from rainman_ingest.paths import is_absolute
from rainman_ingest.timeline import changes
from rainman_ingest.timeline.verdicts import verdict_of

_FEWEST_STEPS = 3
_MOST_STEPS = 12
_REMEMBERED_STEPS = 40
_STEP_LENGTH = 200
_ALIKE = 0.7

_PROCEDURES = {
    "Releasing": pattern(
        r"\b(?:publish|release|goreleaser|twine upload|gem push|nuget push|docker push|git tag \S"
        r"|git push .{0,40}--(?:follow-)?tags|(?:npm|pnpm|yarn|poetry|hatch) version \S)"
    ),
    "Deploying": pattern(r"\b(?:deploy|helm (?:upgrade|install)|(?:kubectl|terraform) apply)"),
    "Migrating the database": pattern(
        r"\b(?:migrate|makemigrations|migration:run|(?:alembic|db) upgrade|ef database update)\b"
    ),
}
_SETTING_UP = "Setting up to run the tests"
_STARTS_SERVICE = pattern(r"compose up|docker run|\bcreatedb|services start|\bvenv\b|\bseed\b")
_SOURCE = pattern(
    r"\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|cs|c|cc|cpp|h|rb|exs?|php|swift|vue|svelte|s?css|html)$"
)
_PART_OF_PROCEDURE = pattern(r"(?i)migrat|version|alembic|schema|models?\b|__init__")

Step = dict[str, Any]


class Runbooks(Extractor[dict[str, Any]]):
    name = "runbooks"

    def feed(self, event: events.Event) -> Iterator[Finding]:
        steps: list[Step] = self.state.setdefault("steps", [])
        if isinstance(event, events.ShellRun):
            self._ran(event, steps)
        elif isinstance(event, events.FileEdit):
            self._edited(event, steps)
        elif isinstance(event, events.TurnEnd) and not event.interrupted:
            yield from self._conclude(event, steps)
        elif isinstance(event, events.Prompt) and not event.mid_turn:
            steps[:] = steps if is_approval(event.text) else []  # "go ahead" carries it on

    def _edited(self, edit: events.FileEdit, steps: list[Step]) -> None:
        file = self.session.relative(edit.path) if edit.path else None
        if file and _SOURCE.search(file) and not _PART_OF_PROCEDURE.search(file):
            # Work on the code: what came before is no part of what follows, unless it is done.
            if _procedure(steps):
                self.state["done"] = list(steps)
            steps.clear()
        elif file:
            _add(steps, {"name": f"edit {file}", "text": f"edit {file}", "role": "edit"})

    def _ran(self, event: events.ShellRun, steps: list[Step]) -> None:
        verdict = verdict_of(event)
        for run in verdict.runs:
            lists_tags = run.name == "git tag" and (
                {"-l", "--list"} & set(run.arguments) or not run.targets
            )
            if run.role in ("look", "scratch") or lists_tags or "--dry-run" in run.arguments:
                continue
            step = self._step(run)
            culprit = verdict.status == FAILED and run is verdict.run
            step["ok"] = not run.bypass and not culprit and verdict.status in (PASSED, FAILED)
            _add(steps, step)
            if culprit:
                break

    def _step(self, run: Run) -> Step:
        text = changes.quote_run(self.session.root, run, _STEP_LENGTH)
        folder = self.session.relative(run.folder) if is_absolute(run.folder) else run.folder
        # Arguments are read only where they say what is done, unlike a message or a test's name.
        words = run.arguments if run.role != "check" and run.name != "git commit" else []
        plain = [word for word in words[:3] if word.replace(":", "").isalpha()]
        action = " ".join(
            [run.name, *(words if run.name in ("git tag", "git push") else plain[:2])]
        )
        if run.program == "git" and run.subcommand != "tag":
            action = f"git push {'--tags' if any('tags' in word for word in words) else ''}"
        elif run.subcommand == "version":
            action += " x"
        kind = next((kind for kind, sign in _PROCEDURES.items() if sign.search(action)), "")
        prepares = run.role == "setup" or _STARTS_SERVICE.search(run.text) is not None
        return {
            "name": run.name,
            "text": f"`{text}`" + (f" in {folder}" if folder and folder != "." else ""),
            "role": "setup" if prepares else run.task or run.role,
            "kind": kind if run.role in ("other", "setup") else "",
        }

    def _conclude(self, event: events.Event, steps: list[Step]) -> Iterator[Finding]:
        done = self.state.pop("done", [])
        done = list(steps) if _procedure(steps) else done
        title = _procedure(done)
        if not title:
            return
        steps.clear()
        done = [step for step in done if step.get("ok", True)]
        names = [step["name"] for step in done if step["role"] != "edit"]
        memory_id, key = derive_id(event.uuid, self.name), f"procedure:{title.split()[0].lower()}"
        if self.session.engine.find(memory_id):
            return
        where = Filter(forms=["runbook"], key=key, before=event.time, states=())
        for earlier in self.session.engine.select(where, 20):
            known = set(map(str, earlier.metadata.get("steps", ())))
            if len(known & set(names)) >= _ALIKE * max(len(known), len(set(names)) - 1):
                yield Revision(earlier.id, partial(_confirm, event.time))
                return
        lines = [f"{number}. {step['text']}" for number, step in enumerate(done, 1)]
        yield Memory(
            "\n".join([f"{title} worked with these steps:", *lines]),
            id=memory_id,
            form="runbook",
            category="pattern",
            trust="observed",
            provisional=True,
            tags=["runbook", *{"Releasing": ["release"], _SETTING_UP: ["setup"]}.get(title, [])],
            keys=[key, *(f"run:{name}" for name in names)],
            metadata={"steps": names},
        )


def _add(steps: list[Step], step: Step) -> None:
    """A step that is taken again stands once, in its last form and place."""
    steps[:] = [
        other
        for other in steps[-_REMEMBERED_STEPS:]
        if other["text"] != step["text"]
        and (other.get("ok", True) or other["name"] != step["name"])
    ] + [step]


def _procedure(steps: list[Step]) -> str:
    """What these steps accomplish, or "" if they are no procedure or did not end well."""
    runs = [step for step in steps if step["role"] != "edit"]
    worked = [step for step in runs if step["ok"]]
    if not _FEWEST_STEPS <= len(worked) <= _MOST_STEPS or not runs[-1]["ok"]:
        return ""
    if any(not step["ok"] and (step["kind"] or step["role"] == "test") for step in runs):
        return ""
    preparations = sum(step["role"] == "setup" for step in worked)
    tested = worked[-1]["role"] == "test"
    kinds = [step["kind"] for step in worked if step["kind"]]
    if tested and preparations >= 2 and set(kinds) <= {"Migrating the database"}:
        return _SETTING_UP
    return next((kind for kind in _PROCEDURES if kind in kinds), "")


def _confirm(at: float, memory: Memory) -> None:
    memory.provisional = False
    add_use(memory, at)
