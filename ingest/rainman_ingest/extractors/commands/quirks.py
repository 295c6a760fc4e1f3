"""Quirks of this machine's shell, which a pipe or a later command often hides from the status."""

from __future__ import annotations

from collections.abc import Iterator

from rainman_core.model.mistakes import QUIRK
from rainman_core.shell import error_kinds, programs, quirks
from rainman_ingest import events
from rainman_ingest.extractors.base import Finding
from rainman_ingest.extractors.commands.recurrence import Recurrences, Sighting
from rainman_ingest.extractors.commands.wrong_forms import WrongForm
from rainman_ingest.timeline.standalone import folder_of
from rainman_ingest.timeline.verdicts import verdict_of


class Quirks(Recurrences):
    name = "quirks"

    def feed(self, event: events.Event) -> Iterator[Finding]:
        if not isinstance(event, events.ShellRun):
            return
        for line in quirks.complaints(event.output):
            runs, word = verdict_of(event).runs, quirks.offending_word(line)
            if any(run.program in programs.REMOTE for run in runs):
                return
            key = f"mistake:{error_kinds.mistake_key(line)}"
            sighting = Sighting(key, quirks.quirk_advice(line), QUIRK, event.time, everywhere=True)
            if run := next((run for run in runs if word and word in run.text), None):
                sighting.wrong = WrongForm(run.text, event.shell, folder_of(run, event.cwd), line)
            yield from self.count(sighting, event)
