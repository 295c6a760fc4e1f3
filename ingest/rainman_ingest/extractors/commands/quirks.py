"""Quirks of this machine's shell, which a pipe or a later command often hides from the status."""

from __future__ import annotations

from collections.abc import Iterator

from rainman_core.model.mistakes import QUIRK
from rainman_core.redaction.spans import FORGOTTEN, MASK
from rainman_core.shell import programs, quirks
from rainman_core.shell.fingerprint import fingerprint
from rainman_core.shell.runs import walk
from rainman_core.shell.verdict import PASSED
from rainman_ingest import events
from rainman_ingest.extractors.base import Finding
from rainman_ingest.extractors.commands.recurrence import Recurrences, Sighting
from rainman_ingest.timeline.verdicts import verdict_of


class Quirks(Recurrences):
    name = "quirks"

    def feed(self, event: events.Event) -> Iterator[Finding]:
        if not isinstance(event, events.ShellRun):
            return
        complaints = quirks.complaints(event.command, event.output)
        for line in complaints:
            is_remote = any(run.program in programs.REMOTE for run in verdict_of(event).runs)
            if line.startswith("(eval):") or not is_remote:  # the host's own shell evaluates
                advice = quirks.quirk_advice(line)
                sighting = Sighting(_key(advice), advice, QUIRK, event.time, everywhere=True)
                yield from self.count(sighting, event)
        if not complaints:
            for advice in _disproved(event):
                yield from self.drop(_key(advice), event, everywhere=True)


def _disproved(event: events.ShellRun) -> list[str]:
    verdict = verdict_of(event)
    if verdict.status != PASSED or "||" in event.command:  # a part may not have run
        return []
    heard = [run.text for run in verdict.runs if not (run.filtered or _is_masked(run.text))]
    found = quirks.disproved(event.command, heard, event.shell)
    others = {*programs.SHELLS, *programs.REMOTE}
    return found if found and others.isdisjoint(c.program for c in walk(event.command)) else []


def _is_masked(text: str) -> bool:
    """The shell never saw the brackets that redaction puts in."""
    return MASK in text or FORGOTTEN in text


def _key(advice: str) -> str:
    """As `mistake_key` gives it for the shell's complaint."""
    return f"mistake:{fingerprint(advice)}"
