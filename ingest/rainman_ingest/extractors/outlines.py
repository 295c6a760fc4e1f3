"""A file that the agent reads or edits keeps its one outline current.

The outline comes from the disk and never from the transcript, so a replay changes nothing, and an
old session cannot bring back an old outline.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress

from rainman_core.system import files
from rainman_ingest.events import Event, FileEdit, FileRead
from rainman_ingest.extractors.base import Extractor, Finding

_REMEMBERED_FILES = 100


class Outlines(Extractor[dict[str, str]]):
    """The state is the stamp of each file when it was last outlined."""

    name = "outlines"

    def feed(self, event: Event) -> Iterable[Finding]:
        if self.session.source == "transcripts":
            return ()  # an ingest of past sessions can be undone, and must leave nothing else
        if isinstance(event, FileEdit | FileRead) and (path := self.session.relative(event.path)):
            stamp = files.stamp(os.path.join(self.session.engine.project.root, path))
            if stamp and self.state.get(path) != stamp:
                self._refresh(path, stamp)
        return ()

    def _refresh(self, path: str, stamp: str) -> None:
        # Most readings of a transcript touch no file, and need not pay for these imports.
        from rainman_ingest.repository.git import GitError
        from rainman_ingest.repository.refresh import refresh_outline

        with suppress(GitError):  # without git, nothing tells which files are ignored
            if refresh_outline(self.session.engine, path):
                self.state[path] = stamp
        for oldest in list(self.state)[:-_REMEMBERED_FILES]:
            del self.state[oldest]
