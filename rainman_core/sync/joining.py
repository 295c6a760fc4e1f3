"""Adding and removing a remote, which only the user does.

The default workspace is the origin's owner and name. With no origin it is "default" on a team's
remote, and on a personal one a name that no other project has, which a second machine must be
given.
"""

from __future__ import annotations

import os
import sqlite3
from contextlib import suppress
from dataclasses import asdict, replace

from rainman_core.engine import Engine
from rainman_core.project.project import normalise_url
from rainman_core.project.remotes import (
    Remote,
    delete_remote,
    load_remotes,
    remotes_in,
    save_remote,
)
from rainman_core.sync import encryption, log
from rainman_core.sync.address import (
    DEFAULT_WORKSPACE,
    own_workspace,
    parse_address,
    workspace_name,
)
from rainman_core.sync.encryption import Key, Secret
from rainman_core.sync.outbox import Outbox, StartOver
from rainman_core.sync.storage import Storage
from rainman_core.sync.syncing import held, opened, outcome_path
from rainman_core.sync.tombstones import drop_team_journal
from rainman_core.system import files
from rainman_core.system.errors import InvalidInput, SyncError

_TRIES = 5


def add_remote(
    engine: Engine, scope: str, url: str, workspace: str | None, secret: Secret
) -> Remote:
    """Only an encrypted remote is contacted now, for its key. No memory leaves until a sync."""
    address = parse_address(url, engine.project)
    if engine.redactor.text(address.url) != address.url:
        raise InvalidInput("the URL seems to hold a secret, which Rainman will not store")
    present = {remote.scope: remote for remote in load_remotes(engine.env)}
    old = present.pop(scope, None)
    if old and old.url == address.url and workspace is None:
        workspace = old.workspace
    name = workspace_name(workspace, address, engine.project)
    if workspace is None and name == DEFAULT_WORKSPACE and scope == "personal":
        name = own_workspace(engine.project, engine.env.project_id(create=True))
    remote = Remote(scope, address.kind, address.url, name)
    if old and (old.url, old.workspace) != (remote.url, remote.workspace):
        flag = " --personal" if scope == "personal" else ""
        raise InvalidInput(f"there is a {scope} remote; first run `rainman remote remove{flag}`")
    remote.keys = old.keys if old else {}
    if workspace is None:
        _refuse_second_project(engine, remote)
    for each, other in ((remote, present.get("team")), (present.get("personal"), remote)):
        if each and each.scope == "personal" and not (each.keys or (each is remote and secret)):
            _refuse_shared_place(engine, each, other)
    if remote.kind == "folder":
        os.makedirs(remote.url, exist_ok=True)
    for layer in remote.layers if secret else ():
        known = Key(**remote.keys[layer]) if layer in remote.keys else None
        with opened(engine, remote, layer) as (storage, _):
            remote.keys = remote.keys | {layer: asdict(_obtain_key(storage, secret, known))}
    save_remote(engine.env, remote)
    if scope == "team":
        engine.store.team_journal().create()
    return remote


def remove_remote(engine: Engine, scope: str, *, drop: bool = False) -> None:
    """What has arrived stays, unless `drop` takes the team's memories away from this machine."""
    remotes = []
    with suppress(SyncError):  # a damaged one must be removable too
        remotes = [each for each in load_remotes(engine.env) if each.scope == scope]
    for remote in remotes:
        if drop and _has_unsent_changes(engine, remote):
            raise InvalidInput(
                "some changes have not been sent, and would be lost; run `rainman sync` first, or"
                " give them up with `rainman remote remove` and then --drop"
            )
        for layer in remote.layers if remote.kind == "git" else ():
            with opened(engine, remote, layer) as (storage, _):
                storage.wipe_cache()  # no later `forget` would reach it
    if not delete_remote(engine.env, scope) and not drop:
        raise InvalidInput(f"there is no {scope} remote")
    files.remove(outcome_path(engine, scope))
    if drop:
        drop_team_journal(engine)


def _has_unsent_changes(engine: Engine, remote: Remote) -> bool:
    with held(engine, remote, "project") as (_, ledger), suppress(StartOver, sqlite3.DatabaseError):
        outbox = Outbox(engine.store.team_journal(), ledger)
        return engine.writer.holding("project", outbox.has_news)
    return True  # without a sound ledger, only a sync can tell


def _refuse_second_project(engine: Engine, remote: Remote) -> None:
    for folder in files.list_folder(os.path.join(engine.dirs.data, "projects")):
        if os.path.basename(folder) != engine.env.project_id() and any(
            replace(other, keys={}) == replace(remote, keys={}) for other in remotes_in(folder)
        ):
            raise InvalidInput(
                f"another project already syncs to the workspace {remote.workspace!r} there; give"
                " this one a name of its own, after the URL"
            )


def _refuse_shared_place(engine: Engine, personal: Remote, team: Remote | None) -> None:
    root = engine.project.root
    shared = [*engine.project.git_remotes().values(), *([team.url] if team else [])]
    if normalise_url(personal.url, root) in [normalise_url(url, root) for url in shared]:
        raise InvalidInput(
            "the team could read and change your personal memories there; give them a place of"
            " their own, or encrypt them with --passphrase"
        )


def _obtain_key(storage: Storage, secret: Secret, known: Key | None) -> Key:
    """Unwrap the remote's key or give it one, and let in any new recipients."""
    for _ in range(_TRIES):
        data = storage.read_head()
        if data is None:
            key, head = known or encryption.new_key(secret), log.Head()
        else:
            lock = log.read_envelope(data).get("lock")
            if lock is None:
                raise SyncError(
                    "the remote is not encrypted; to encrypt, start a new workspace, or for a"
                    " personal remote a new URL"
                )
            has_secret = secret.passphrase or secret.identity_file
            key = known if known and not has_secret else encryption.unlock(lock, secret)
            # Anyone can wrap a key of their own for a public key. Not so for a passphrase.
            if known and key.identity != known.identity and not secret.passphrase:
                raise SyncError(
                    f"the remote now has the key {key.fingerprint}, not {known.fingerprint}; if one"
                    " of its users changed that, remove the remote and add it again"
                )
            head = log.decode_head(data, key)
            key = Key(key.identity, head.lock or lock)
        listed = key.lock.get("recipients", [])
        added = [recipient for recipient in secret.recipients if recipient not in listed]
        if added and not listed:
            raise InvalidInput("the remote has a passphrase, and so cannot have recipients")
        key = key.for_recipients([*listed, *added]) if added else key
        if data is not None and not added:
            return key
        head = replace(head.next(head.segments), lock=key.lock)
        names = {segment.name for segment in head.segments}
        if storage.publish(log.encode_head(head, key), {}, names):
            return key
    raise SyncError("other devices kept writing first; try again")
