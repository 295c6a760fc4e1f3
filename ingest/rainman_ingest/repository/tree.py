"""Keeping outlines and sections in step with the work tree.

One store serves every worktree, so it holds each file as it was last read in any of them, and a
file is retired only once no worktree has it.
"""

from __future__ import annotations

import os
import stat
import zlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rainman_core.engine import Engine
from rainman_core.memory import Memory
from rainman_core.model.filters import Filter
from rainman_core.system.files import read_text
from rainman_ingest.batching import batches
from rainman_ingest.repository import walk
from rainman_ingest.repository.git import Git
from rainman_ingest.repository.log import last_changes
from rainman_ingest.repository.references import DOCUMENTS, FileSource
from rainman_ingest.repository.renames import trace
from rainman_ingest.repository.report import Progress, Report, no_progress
from rainman_ingest.repository.revisions import assign_ids, revised, stored_by_path
from rainman_ingest.repository.state import load_state, save_state


class Stamp(NamedTuple):
    size: int = -1
    mtime: int = 0
    checksum: int = 0
    skipped: str = ""


def ingest_tree(
    engine: Engine,
    source: FileSource,
    *,
    depth: int | None = None,
    most: int | None = None,
    only: Sequence[str] = (),
    progress: Progress = no_progress,
) -> Report:
    """Read what changed. `depth` and `most` limit the files taken on, not those kept."""
    with walk.work_tree(engine) as git:
        tree = _Tree(engine, source, git, is_dated=bool(engine.project.common_dir) and not only)
        present = tree.survey(walk.list_files(git, *only), depth, most)
        vanished = [path for path in only or tree.stamps if path not in present]
        tree.update(present, [path for path in vanished if path in tree.stamps], progress)
    return tree.report


class _Tree:
    def __init__(self, engine: Engine, source: FileSource, git: Git, is_dated: bool) -> None:
        self.engine, self.source, self.git = engine, source, git
        self.is_dated = is_dated  # by the history, which is too slow to ask for a single file
        self.redactor, self.report = engine.redactor, Report()
        self.is_document = source is DOCUMENTS
        saved = load_state(engine, source.form).get("files")
        if saved is None:
            stored = engine.select(Filter(forms=(source.form,), layers=("local",)))
            saved = {path: () for memory in stored for path in memory.file_refs[:1]}
        self.stamps = {path: Stamp(*stamp) for path, stamp in saved.items()}

    def survey(self, paths: Iterable[str], depth: int | None, most: int | None) -> dict[str, Stamp]:
        """The size and time of each file that is to have memories."""
        present: dict[str, Stamp] = {}
        for path in paths:
            if not path.lower().endswith(self.source.suffixes):
                if not self.is_document and self.redactor.is_sensitive_path(path):
                    self.report.skip("sensitive", path)
                continue
            try:
                status = os.lstat(os.path.join(self.git.root, path))
            except OSError:
                continue  # deleted, but still in the index
            reason = self._skip_reason(path, status)
            if not reason and path not in self.stamps:
                if depth is not None and walk.depth(path) > depth:
                    reason = "deeper than --depth"
                elif most is not None and len(present) >= most:
                    reason = "over the limit"
            if reason:
                self.report.skip(reason, path)
            else:
                present[path] = Stamp(status.st_size, status.st_mtime_ns)
        return present

    def update(self, present: dict[str, Stamp], vanished: list[str], progress: Progress) -> None:
        changed = [p for p, stamp in present.items() if stamp[:2] != self.stamps.get(p, ())[:2]]
        vanished = self._in_no_worktree(vanished)
        if changed or vanished:
            try:
                self._apply(present, changed, vanished, progress)
            finally:
                files = {path: list(stamp) for path, stamp in self.stamps.items()}
                save_state(self.engine, self.source.form, files=files)
        for path in present:
            if reason := self.stamps[path].skipped:
                self.report.skip(reason, path)

    def _apply(
        self, present: dict[str, Stamp], changed: list[str], gone: list[str], progress: Progress
    ) -> None:
        marked = walk.skip_by_attribute(self.git, changed)
        former = self._former_names([path for path in changed if path not in self.stamps], gone)
        dates = last_changes(self.git, changed) if self.is_dated else {}
        stored = stored_by_path(self.engine, self.source.form, [*changed, *gone])
        done = 0
        for batch in batches(changed):
            stamps = {}
            memories: list[Memory] = []
            for path in batch:
                text, stamp = self._read(path, present[path], marked.get(path, ""))
                stamps[path] = stamp
                if stamp[2:] != self.stamps.get(path, Stamp(checksum=-1))[2:]:
                    fresh = self.source.read(path, text, self.redactor.text) if text else ()
                    time = min(dates.get(path) or stamp.mtime / 1e9, self.engine.now())
                    memories += revised(stored.pop(former.get(path, path)), fresh, time)
                progress(done := done + 1, len(changed))
            self._write(memories)
            self.stamps.update(stamps)
        self.report.renamed = len(former)
        for batch in batches(gone):
            self._write([lost for path in batch for lost in revised(stored.get(path, ()), (), 0)])
            for path in batch:
                del self.stamps[path]

    def _write(self, memories: list[Memory]) -> None:
        assign_ids(self.engine, memories)
        self.report.written += self.engine.put(m for m in memories if m.state == "active")
        self.report.retired += self.engine.put(m for m in memories if m.state != "active")

    def _skip_reason(self, path: str, status: os.stat_result) -> str:
        if reason := walk.skip_by_name(path, self.is_document):
            return reason
        if self.redactor.is_sensitive_path(path):
            return "sensitive"
        if not stat.S_ISREG(status.st_mode):
            return "link"  # it may lead out of the repository, or to a secret
        return "over 1 MB" if status.st_size > walk.MAX_FILE_BYTES else ""

    def _read(self, path: str, stamp: Stamp, reason: str = "") -> tuple[str, Stamp]:
        try:
            text = "" if reason else read_text(os.path.join(self.git.root, path))
        except (OSError, ValueError):
            return "", Stamp(skipped="unreadable")
        reason = reason or walk.skip_by_content(text, self.is_document)
        checksum = zlib.crc32(text.encode("utf-8", "replace"))
        return "" if reason else text, stamp._replace(checksum=checksum, skipped=reason)

    def _in_no_worktree(self, paths: list[str]) -> list[str]:
        if not paths or not self.engine.project.common_dir:
            return paths
        roots = self.git.worktrees()

        def is_only_elsewhere(path: str) -> bool:
            here = os.path.lexists(os.path.join(self.git.root, path))
            return not here and any(os.path.lexists(os.path.join(root, path)) for root in roots)

        return [path for path in paths if not is_only_elsewhere(path)]

    def _former_names(self, new: list[str], gone: list[str]) -> dict[str, str]:
        """New path to old, for files with the same text and for those that git saw renamed."""
        if not new or not gone:
            return {}
        by_checksum = {self.stamps[path].checksum: path for path in gone}
        by_checksum.pop(0, None)
        former = {}
        for path in new:
            if old := by_checksum.pop(self._read(path, Stamp())[1].checksum, None):
                former[path] = old
        if self.engine.project.common_dir:
            moves = trace(self.git, set(gone).difference(former.values())).moves
            arrived = set(new)
            former = {to: old for old, to in moves.items() if to in arrived} | former
        return former
