"""Syncing with a remote, when asked or in the background."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any

from rainman_core.engine import Engine
from rainman_core.forget.forget import finish_forgetting
from rainman_core.memory import derive_id
from rainman_core.project import notices
from rainman_core.project.remotes import Remote, load_remotes, sync_folder
from rainman_core.store.database import is_busy
from rainman_core.sync.encryption import Key
from rainman_core.sync.layer_sync import LayerSync, Progress
from rainman_core.sync.ledger import Ledger
from rainman_core.sync.remote_log import RemoteLog
from rainman_core.sync.report import Report
from rainman_core.sync.storage import Storage, require_extra
from rainman_core.system import files, vault
from rainman_core.system.errors import Offline, StoreError, SyncError
from rainman_core.system.gc_pause import CollectorPause
from rainman_core.system.lock import locked
from rainman_core.system.untyped import as_dict

_WAIT_SECONDS = 600


@contextmanager
def no_progress(label: str, total: int) -> Iterator[Callable[[], None]]:
    yield lambda: None


def sync(
    engine: Engine,
    remote: Remote,
    *,
    dry_run: bool = False,
    repair: bool = False,
    progress: Progress = no_progress,
) -> Report:
    def exchange(layer: str, storage: Storage, ledger: Ledger) -> None:
        key = Key(**remote.keys[layer]) if remote.keys else None
        one = LayerSync(engine, layer, RemoteLog(storage, key, ledger), ledger, report, progress)
        one.dry_run() if dry_run else one.run(repair=repair)

    report = Report(remote.scope)
    try:
        if not dry_run:
            finish_forgetting(engine)  # as a killed sync may have begun to
        for layer in remote.layers:
            if layer == "global" and engine.settings.policy.hides_global:
                continue
            if not dry_run:
                _prepare(engine, layer)
            with opened(engine, remote, layer) as (storage, ledger), CollectorPause():
                try:
                    exchange(layer, storage, ledger)
                except sqlite3.DatabaseError as error:
                    if is_busy(error):
                        raise
                    ledger.database.discard()
                    exchange(layer, storage, ledger)
                if report.erased:
                    storage.wipe_cache()
    except (SyncError, StoreError, OSError, sqlite3.Error) as error:
        failure = _explained(engine, remote, error)
        if not dry_run:
            _note_outcome(engine, remote, str(failure))
        raise failure from None
    if not dry_run:
        engine.store.finish_bulk_write()
        _note_outcome(engine, remote, "")
    return report


def sync_in_background(engine: Engine) -> None:
    """One runs and one waits, however many sessions ask: the one that waits sends for them all."""
    stem = os.path.join(sync_folder(engine.env.project_folder()), "background")
    with ExitStack() as waiting:
        try:
            waiting.enter_context(locked(f"{stem}-waiting", 0))
        except StoreError:
            return
        with locked(stem, _WAIT_SECONDS):
            waiting.close()
            for remote in load_remotes(engine.env):
                _sync_and_tell(engine, remote)


def _sync_and_tell(engine: Engine, remote: Remote) -> None:
    """The user hears of a failure once, and not again until a sync has worked."""
    failed_before = last_outcome(engine, remote).get("failure")
    try:
        told = sync(engine, remote).notices[:3]
    except SyncError as error:
        told = [] if failed_before else [f"sync failed: {error}"]
    for text in told:
        notices.leave(engine.env, f"Rainman: {text}")


def open_storage(
    kind: str, url: str, place: str, cache: str, git_dir: str | None = None
) -> Storage:
    """`cache` is a folder of this storage's own, and `git_dir` the project's."""
    if kind == "git":
        from rainman_core.sync.git_storage import GitStorage

        return GitStorage(url, place, cache, git_dir)
    if kind == "folder":
        from rainman_core.sync.folder_storage import FolderStorage

        return FolderStorage(url, place)
    require_extra("obstore")
    from rainman_core.sync.bucket_storage import BucketStorage

    return BucketStorage(kind, url, place)


@contextmanager
def opened(engine: Engine, remote: Remote, layer: str) -> Iterator[tuple[Storage, Ledger]]:
    with held(engine, remote, layer) as (cache, ledger):
        place, git_dir = remote.place(layer), engine.project.git_dir
        # Git's copy of a remote cannot be sealed, so it is not kept, and is in memory if it can be.
        is_sealed, memory = vault.of(cache).seals, os.environ.get("XDG_RUNTIME_DIR", "")
        if is_sealed and os.access(memory, os.W_OK):
            cache = os.path.join(memory, "rainman", derive_id(cache))
        try:
            yield open_storage(remote.kind, remote.url, place, cache, git_dir), ledger
        finally:
            if is_sealed:
                files.remove_folder(cache)


@contextmanager
def held(engine: Engine, remote: Remote, layer: str) -> Iterator[tuple[str, Ledger]]:
    """This machine's cache folder and ledger for a layer's log, for one process at a time."""
    owner = os.path.join(engine.dirs.data, "global")
    owner = owner if layer == "global" else engine.env.project_folder(create=True)
    name = derive_id(remote.url, remote.place(layer), os.path.basename(owner))
    stem = os.path.join(sync_folder(owner), f"ledger-{name}")
    cache = os.path.join(engine.dirs.cache, "sync", name)
    with locked(stem, _WAIT_SECONDS):
        ledger = Ledger(stem)
        with closing(ledger.database):
            yield cache, ledger


def last_outcome(engine: Engine, remote: Remote) -> dict[str, Any]:
    """`synced_at`, of the last sync that worked, and `failure`, if a later one did not."""
    return as_dict(files.read_json(outcome_path(engine, remote.scope)))


def outcome_path(engine: Engine, scope: str) -> str:
    folder = sync_folder(engine.env.project_folder(create=True))
    return os.path.join(folder, f"{scope}-outcome.json")


def _note_outcome(engine: Engine, remote: Remote, failure: str) -> None:
    synced_at = last_outcome(engine, remote).get("synced_at") if failure else engine.now()
    outcome = {"synced_at": synced_at, "failure": failure or None}
    files.write_json(outcome_path(engine, remote.scope), outcome)


def _prepare(engine: Engine, layer: str) -> None:
    if layer == "project":
        engine.store.team_journal().create()
    elif os.path.exists(engine.writer.journal_of(layer).uses.path):
        from rainman_core.write.writing import fold_uses

        # Or another machine would let fade what is used on this one.
        fold_uses(engine.writer, layer)


def _explained(engine: Engine, remote: Remote, error: Exception) -> SyncError:
    why = engine.redactor.text(str(error))
    if isinstance(error, Offline):
        return Offline(
            f"{remote.url} cannot be reached, or this machine is offline. Nothing is lost, and the"
            f" next sync carries on ({why})"
        )
    return SyncError(f"{remote.url}: {why}")
