"""Encrypting a home, and undoing that.

The new state is saved first, so that every process writes the new form from then on. Then each
file is replaced whole. A kill leaves a mixture that reads as before, and the next run finishes.
"""

from __future__ import annotations

import os
import re
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from pathlib import Path

from rainman_core.lifecycle import scratch
from rainman_core.project import missed_sessions
from rainman_core.store import database
from rainman_core.store.journal import FILE_NAME, LONGEST_LINE, Journal
from rainman_core.system import files, keys, vault
from rainman_core.system.dirs import Dirs
from rainman_core.system.errors import InvalidInput, Locked, StoreError
from rainman_core.system.lock import locked
from rainman_core.system.programs import KEY_VARIABLE

SHORTEST_KEY = 32
_NOT_MEMORY = ("envs", "bin", "models", "pipes")  # the launcher's folders, and downloads
_DATABASE = re.compile(
    r"\.(sqlite|db)(\.sealed)?(?P<aside>\.\w{8}\.tmp)?(?P<log>-wal|-shm|-journal)?$"
)
_LAUNCHER_NOTES = ("envs/*/unlearned/*", "envs/*/pending_brief/*")
_MOST_PASSES = 10
_SYNC_SECONDS = 600


def encrypt(dirs: Dirs, key_file: str = "", key_command: str = "") -> bool:
    """Also for finishing, and for saying where the same key now is. True if it made `key_file`."""
    vault.load_cipher(b"")  # so that a missing extra is the first thing said
    with locked(_state_path(dirs)):
        home = vault.of_home(dirs.data)
        named = {"key_file": key_file and os.path.abspath(key_file), "key_command": key_command}
        source = {name: value for name, value in named.items() if value}
        if key_file:
            _check_apart(dirs, source["key_file"])
        if home is not vault.OFF and ("fault" in home.saved or not source):
            home.unlock()
            _convert(dirs, home.saved, home.secret, "encrypting")
            return False
        used = {home.key_id, *(j.header().get("key_id", "") for j in _journals(dirs))} - {""}
        is_new = bool(key_file) and not (used or os.path.lexists(key_file))
        secret = secrets.token_hex(32).encode() if is_new else _given_key(dirs, source)
        if os.environ.get(KEY_VARIABLE) and keys.fetch({}, dirs.data) != secret:
            raise InvalidInput(f"{KEY_VARIABLE} holds another key, and is used first; unset it")
        key_id = vault.load_cipher(secret).key_id
        if used - {key_id}:
            raise Locked("the memory is encrypted with another key; `rainman decrypt` it first")
        if is_new:
            files.write_bytes(source["key_file"], secret + b"\n")
        _convert(dirs, source | {"key_id": key_id}, secret, "encrypting")
    return is_new


def decrypt(dirs: Dirs) -> bool:
    """False if it was not encrypted."""
    with locked(_state_path(dirs)):
        home = vault.of_home(dirs.data)
        if home is vault.OFF:
            for journal in _journals(dirs):
                journal.mark(0)  # which says so if only the state's file is gone
            return False
        home.unlock()
        _convert(dirs, home.saved, home.secret, "decrypting")
    return True


def finish(dirs: Dirs) -> None:
    """Complete a conversion that was killed, and leave one that is running to itself."""
    if vault.of_home(dirs.data).is_converting:
        with suppress(StoreError), locked(_state_path(dirs), 0):
            if (home := vault.of_home(dirs.data)).is_converting:
                home.unlock()
                _convert(dirs, home.saved, home.secret, home.state)


def unconverted(dirs: Dirs) -> list[str]:
    """The files that are not in the form in which the home now writes."""
    home = vault.of_home(dirs.data)
    found = []
    for path in _private_files(dirs):
        with suppress(FileNotFoundError):  # a hook has just removed it
            found += [path] * _is_unconverted(path, home)
    return found + (_unsealable(dirs) if home.seals else [])


def _state_path(dirs: Dirs) -> str:
    return os.path.join(dirs.data, vault.FILE_NAME)


def _check_apart(dirs: Dirs, key_file: str) -> None:
    folders = [dirs.data, dirs.cache, dirs.config, os.environ.get("RAINMAN_HOME") or dirs.data]
    for folder in (Path(each).expanduser().resolve() for each in folders):
        if Path(key_file).resolve().is_relative_to(folder):
            raise InvalidInput(f"keep the key apart from the data: not in {folder}")


def _given_key(dirs: Dirs, source: dict[str, str]) -> bytes:
    if not (source or os.environ.get(KEY_VARIABLE)):
        raise InvalidInput(f"name the key with --key-file or --key-command, or set {KEY_VARIABLE}")
    secret = keys.fetch(source, dirs.data, ignore_variable=bool(source))
    text = secret.decode("utf-8", "replace")
    # It is not stretched, as a password would be, since every hook has to use it.
    if len(text) < SHORTEST_KEY or len(set(text)) < 8 or not text.isprintable() or "\ufffd" in text:
        raise InvalidInput(
            f"a key is one line of {SHORTEST_KEY} or more random characters, such as"
            " `openssl rand -hex 32` prints"
        )
    if text in source.get("key_command", ""):
        raise InvalidInput("the key command is saved beside the data, so it must not hold the key")
    return secret


def _convert(dirs: Dirs, saved: dict[str, str], secret: bytes, state: str) -> None:
    path = _state_path(dirs)
    files.remove_abandoned(dirs.data, vault.FILE_NAME)
    files.write_json(path, saved | {"version": vault.VERSION, "state": state})
    home = vault.of_home(dirs.data)
    home.secret = secret
    # Again, for what a process had begun to write before it saw the new state.
    for _ in range(_MOST_PASSES):
        if not (waiting := unconverted(dirs)):
            break
        for each in waiting:
            try:
                _convert_one(each, dirs, home)
            except FileNotFoundError:
                continue
            except OSError as error:
                raise StoreError(
                    f"cannot convert {each}: {error.strerror}. Nothing is lost; put that right"
                    " (on Windows, close what uses Rainman), and run this again"
                ) from error
    else:
        raise StoreError(f"{waiting[0]} keeps being written in the old form; run this again")
    if home.seals:
        files.write_json(path, home.saved | {"state": "on"})
    else:
        files.remove(path)


def _private_files(dirs: Dirs) -> Iterator[str]:
    for folder, folders, names in os.walk(dirs.data, followlinks=True):
        skipped = _NOT_MEMORY if folder == dirs.data else ()
        folders[:] = [name for name in folders if name not in skipped and name[0] != "."]
        if os.path.normpath(folder) == os.path.normpath(dirs.cache):  # on Windows it is inside
            folders.clear()
            continue
        ours = (n for n in names if n[0] != "." and not n.startswith(vault.IN_CLEAR))
        yield from filter(os.path.isfile, (os.path.join(folder, name) for name in ours))
    for folder, _, names in os.walk(dirs.cache):
        yield from (os.path.join(folder, name) for name in names if _DATABASE.search(name))


def _journals(dirs: Dirs) -> list[Journal]:
    paths = (os.path.split(path) for path in _private_files(dirs))
    return [Journal(folder) for folder, name in paths if name == FILE_NAME]


def _unsealable(dirs: Dirs) -> list[str]:
    """Git's copies of remotes, and the launcher's notes of hooks that came during an install."""
    notes = (str(path) for name in _LAUNCHER_NOTES for path in Path(dirs.data).glob(name))
    with_paths = [path for path in notes if "project" in files.read_json(path, {})]
    return with_paths + files.list_folder(os.path.join(dirs.cache, "sync"))


def _is_unconverted(path: str, home: vault.Vault) -> bool:
    folder, name = os.path.split(path)
    if name.endswith(".lock"):
        return False
    if found := _DATABASE.search(name):
        return bool(found["aside"]) or (database.SEALED_SUFFIX in name) != home.seals
    if home.seals and scratch.shows_name(path):
        return True
    with files.LineReader(path, LONGEST_LINE) as reader:
        lines = reader.stored_lines()
        if name == FILE_NAME and next(lines, None):
            header = Journal(folder).header()
            if not header or ("key_id" in header) != home.seals:
                return True
        return any(ln != b"\n" and ln.startswith(vault.SEALED) != home.seals for ln in lines)


def _convert_one(path: str, dirs: Dirs, home: vault.Vault) -> None:
    folder, name = os.path.split(path)
    if os.path.isdir(path):
        files.remove_folder(path)
    elif Path(path).is_relative_to(Path(dirs.data, "envs")):
        missed_sessions.note(dirs.data, name)
        files.remove(path)
    elif name.startswith(FILE_NAME):
        _convert_journal(Journal(folder))
    elif found := _DATABASE.search(name):
        if not (found["aside"] or found["log"]):
            _convert_database(path, dirs, home)
        elif found["aside"] or not os.path.exists(path.removesuffix(found["log"])):
            files.remove(path)
    elif name.endswith(".tmp"):
        files.remove(path)  # if its writer lives, it sees the new state and writes another
    elif home.seals and scratch.shows_name(path):
        scratch.hide_name(path)
    else:
        _convert_file(path, home)


def _convert_journal(journal: Journal) -> None:
    folder, name = os.path.split(journal.folder)
    with locked(os.path.join(folder, FILE_NAME) if name == "team" else journal.path):
        journal.remove_abandoned()
        journal.check_writable()
        if journal.size():
            files.replace(journal.write_compacted(), journal.path)


def _convert_database(path: str, dirs: Dirs, home: vault.Vault) -> None:
    """Ledgers and vectors are slow to make again, and are copied. An index is just rebuilt."""
    is_ledger = os.path.basename(path).startswith("ledger-")
    is_index = Path(path).is_relative_to(dirs.cache) and Path(path).parent.name != "vectors"
    with locked(path.rpartition("-")[0], _SYNC_SECONDS) if is_ledger else nullcontext():
        if os.path.exists(path) and not is_index:
            with suppress(sqlite3.DatabaseError):  # a corrupt one is only thrown away
                database.convert(path, home)
        for suffix in ("", "-wal", "-shm"):
            files.remove(path + suffix)


def _convert_file(path: str, home: vault.Vault) -> None:
    """Logs are appended to without a lock, so it is replaced only if it is as it was read."""
    while True:
        before, status = files.stamp(path), os.stat(path)
        data = files.read_bytes(path)
        is_torn = ".jsonl" in os.path.basename(path) and not data.endswith(b"\n")
        aside = files.write_aside(path, [data + b"\n" * is_torn])
        os.utime(aside, ns=(status.st_atime_ns, status.st_mtime_ns))  # state expires by its age
        with home.turn():
            if files.stamp(path) == before:
                return files.replace(aside, path)
        files.remove(aside)
