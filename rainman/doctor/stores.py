"""Checks of the user's own settings, stores and indexes. They add no memory."""

import os
import tempfile
from collections.abc import Iterator
from functools import partial

from rainman.doctor.finding import Finding, failure, passed, warning
from rainman_core.engine import Engine
from rainman_core.lifecycle import integrity
from rainman_core.project.pause import is_paused
from rainman_core.system import files
from rainman_core.system.errors import StoreError


def settings(engine: Engine) -> Iterator[Finding]:
    current = engine.settings
    findings = [warning(text, "correct or delete that line") for text in current.unknown]
    for name in ("enabled", "learn"):
        if not current[name]:
            source = current.paths.get(current.sources[name], current.sources[name])
            findings.append(warning(f"`{name}` is off", f"if that is not meant, see {source}"))
    if is_paused(engine.env):
        findings.append(warning("Rainman is paused", "`rainman resume`"))
    yield from findings or [passed("valid, and Rainman is on")]


def stores(engine: Engine) -> Iterator[Finding]:
    journals = integrity.journals(engine)
    folders = [engine.dirs.data, engine.dirs.cache, *(journal.folder for journal in journals)]
    findings = []
    for folder in folders:
        try:
            with tempfile.TemporaryFile(dir=files.make_folder(folder)) as trial:
                trial.write(b"room")
                trial.flush()
        except OSError as error:
            remedy = "make it a writable folder with free space, or set RAINMAN_HOME to one"
            yield failure(f"cannot write in {folder}: {error.strerror}", remedy)
            return
    for journal in journals:
        try:
            journal.check_writable()
        except StoreError as error:
            findings.append(failure(str(error), "update Rainman"))
        if os.path.exists(journal.path) and not os.access(journal.path, os.R_OK | os.W_OK):
            findings.append(failure(f"cannot write {journal.path}", "give yourself access to it"))
    remedy = "look at that file, then mend or delete it; all other memories are in use"
    findings += [warning(problem, remedy) for problem in engine.problems()]
    yield from findings or [passed(f"{engine.dirs.data} is writable, and no record is damaged")]


def indexes(engine: Engine) -> Iterator[Finding]:
    if engine.is_empty():
        yield passed("no memories yet")
    for layer, count, fault in integrity.check_indexes(engine):
        if fault:
            rebuild = partial(integrity.rebuild_index, engine, layer)
            yield failure(f"{layer}: {fault}", "`rainman doctor --fix` rebuilds it", rebuild)
        else:
            yield passed(f"{layer}: agrees with the JSON ({count:,} stored)")
