"""Checks of the user's own settings, stores and indexes. They add no memory."""

import os
import tempfile
from collections.abc import Iterator
from functools import partial

from rainman.doctor.finding import Finding, failure, passed, warning
from rainman_core.engine import Engine
from rainman_core.lifecycle import encrypting, integrity
from rainman_core.project.pause import is_paused
from rainman_core.system import files, keys, vault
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


def encryption(engine: Engine) -> Iterator[Finding]:
    home = vault.of_home(engine.dirs.data)
    if home.is_converting:
        command = f"rainman {home.state.removesuffix('ing')}"
        finish = partial(encrypting.finish, engine.dirs)
        yield warning(f"`{command}` has not finished", f"run `{command}` again", finish)
    elif home.seals and (in_clear := encrypting.unconverted(engine.dirs)):
        again = partial(encrypting.encrypt, engine.dirs)
        detail = f"not encrypted: {in_clear[0]} ({len(in_clear)} in all)"
        yield failure(detail, "run `rainman encrypt` again", again)
    elif home.seals and keys.is_slow(home.saved, engine.dirs.data):
        yield warning(keys.TOO_SLOW, keys.IF_TOO_SLOW)
    elif home.seals:
        yield passed(f"on, with the key from {keys.origin(home.saved)}")


def indexes(engine: Engine) -> Iterator[Finding]:
    if engine.is_empty():
        yield passed("no memories yet")
    for layer, count, fault in integrity.check_indexes(engine):
        if fault:
            rebuild = partial(integrity.rebuild_index, engine, layer)
            yield failure(f"{layer}: {fault}", "`rainman doctor --fix` rebuilds it", rebuild)
        else:
            yield passed(f"{layer}: agrees with the JSON ({count:,} stored)")
