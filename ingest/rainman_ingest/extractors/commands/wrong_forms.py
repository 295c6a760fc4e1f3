"""A warning against a command is dropped once that command starts to work."""

from __future__ import annotations

from collections.abc import Iterator

from rainman_core.memory import Memory
from rainman_core.model.filters import Filter
from rainman_core.model.forms import WRONG_FORM
from rainman_core.project.identity import is_for_this_machine
from rainman_core.shell import error_kinds, reruns
from rainman_core.shell.quirks import quirk_advice
from rainman_core.shell.runs import Run, parse_main
from rainman_core.shell.verdict import PASSED
from rainman_core.system.untyped import as_dict, as_text
from rainman_ingest import events
from rainman_ingest.extractors.base import Extractor, Finding, Session, Stateless
from rainman_ingest.extractors.commands import evidence
from rainman_ingest.timeline import changes
from rainman_ingest.timeline.failures import Failure
from rainman_ingest.timeline.standalone import folder_of
from rainman_ingest.timeline.verdicts import verdict_of

_LONGEST = 300
_CHANGES_PATH = ("source", ".", "export", "nvm", "activate")


def watch_for(session: Session, wrong: Failure, warning: Memory) -> None:
    command = changes.quote(session.root, wrong.line, _LONGEST)
    if (run := parse_main(command, wrong.shell)) and _key(run) not in warning.keys:
        warning.keys.append(_key(run))
    warning.metadata[WRONG_FORM] = {
        "command": command,
        "folder": session.folder(wrong.folder),
        "message": wrong.message,
        "shell": wrong.shell,
    }


class WrongForms(Extractor[Stateless]):
    name = "wrong_forms"

    def feed(self, event: events.Event) -> Iterator[Finding]:
        if not isinstance(event, events.ShellRun) or verdict_of(event).status != PASSED:
            return
        engine = self.session.engine
        for ran in verdict_of(event).runs:
            run = parse_main(changes.quote(self.session.root, ran.text, _LONGEST), event.shell)
            if run is None or (ran.masked and ran.role != "check"):
                continue  # nothing shows that it worked
            for warning in list(engine.select(Filter(key=_key(run), before=event.time))):
                if is_for_this_machine(warning, engine.dirs.data) and self._works(
                    warning, run, event
                ):
                    yield from evidence.drop(self.session, warning, event.time)

    def _works(self, warning: Memory, run: Run, event: events.ShellRun) -> bool:
        noted = {
            name: as_text(each) for name, each in as_dict(warning.metadata.get(WRONG_FORM)).items()
        }
        wrong, message = parse_main(noted.get("command", "")), noted.get("message", "")
        if wrong is None or message in " ".join(event.output.split()):
            return False
        if quirk_advice(message) or noted.get("shell", event.shell) != event.shell:
            return False  # `Quirks` drops its own, and each shell has its own commands
        if error_kinds.missing_program(message) == wrong.text.split()[0]:
            # After `source` or `export` it is found, but in that call only.
            is_prepared = any(each.program in _CHANGES_PATH for each in verdict_of(event).runs)
            return run.text.split()[0] == wrong.text.split()[0] and not is_prepared
        here = self.session.folder(folder_of(verdict_of(event).run or run, event.cwd))
        if (warning.layer != "global" and here != noted.get("folder")) or run.bypass:
            return False
        if run.name != wrong.name or reruns.is_relaunch(run, wrong):
            return False
        if error_kinds.lacks_project(message) and reruns.extends(run, wrong):
            return False  # it was told where to look
        if rejected := reruns.rejected_words(wrong, message):
            # An option may stand anywhere, and a subcommand only in its place.
            places = set(enumerate(wrong.arguments)) & set(enumerate(run.arguments))
            same = [word for _, word in places] + [w for w in run.arguments if w.startswith("-")]
            return set(rejected) <= {*run.launch, *same}
        return run.covers(wrong) and not reruns.differs_in_form(run, wrong)


def _key(run: Run) -> str:
    return f"fails:{next((word for word in reruns.head(run) if '=' not in word), run.program)}"
