"""Write a rule into an instruction file, where every agent and every teammate will read it."""

from __future__ import annotations

import difflib
import os
from typing import NamedTuple

from rainman_core.engine import Engine
from rainman_core.lifecycle.authority import require_user
from rainman_core.lifecycle.editing import change
from rainman_core.lifecycle.scoping import naming_folder
from rainman_core.memory import Memory
from rainman_core.model.rules import WRITTEN, folder_of, is_for_one_session, order_of
from rainman_core.project.instructions import SHARED_NAMES
from rainman_core.system import files
from rainman_core.system.errors import InvalidInput


class Addition(NamedTuple):
    rule: Memory
    path: str
    line: str
    before: bytes
    after: bytes

    def diff(self, name: str) -> str:
        old, new = (files.decode(data).splitlines() for data in (self.before, self.after))
        return "\n".join(difflib.unified_diff(old, new, name, name, lineterm=""))


def project_file(engine: Engine) -> str:
    """The first that exists, passing over one that only imports another."""
    paths = [os.path.join(engine.project.root, name) for name in SHARED_NAMES]
    existing = [path for path in paths if os.path.isfile(path)]
    full = [p for p in existing if not all(w[0] == "@" for w in files.read_text(p).split())]
    path = next(iter(full or existing or paths))
    if engine.project.relative(os.path.realpath(path)) is None:
        raise InvalidInput(f"{path} is a link out of the project; name a file with --file")
    return path


def plan(rule: Memory, path: str) -> Addition:
    if rule.kind != "lesson" or rule.state != "active" or is_for_one_session(rule):
        raise InvalidInput(f"{rule.id} is not a lasting rule or lesson")
    text = order_of(rule) if rule.metadata.get("noted") else rule.content
    line = " ".join(naming_folder(text, folder_of(rule)).split())
    before = _read(path)
    if before.startswith((b"\xff\xfe", b"\xfe\xff")) or not _is_utf8(before):
        raise InvalidInput(f"{path} is not UTF-8, so add the line yourself: {line}")
    if line in files.decode(before):
        return Addition(rule, path, line, before, before)
    newline = b"\r\n" if b"\r\n" in before else b"\n"
    last = (before.splitlines() or [b""])[-1]
    gap = newline * (bool(before) and not before.endswith(b"\n"))
    gap += newline * bool(last.strip() and not last.lstrip().startswith((b"- ", b"* ")))
    return Addition(rule, path, line, before, before + gap + f"- {line}".encode() + newline)


def apply(engine: Engine, addition: Addition, *, by: str) -> None:
    require_user(by, "write a rule into an instruction file", f"instruct {addition.rule.id}")
    if _read(addition.path) != addition.before:
        raise InvalidInput(f"{addition.path} has changed since the diff was made; run this again")
    os.makedirs(os.path.dirname(addition.path), exist_ok=True)
    with open(addition.path, "ab") as stream:  # in place, which keeps its mode and any link
        stream.write(addition.after[len(addition.before) :])
    change(engine, addition.rule.id, lambda rule: rule.metadata.update({WRITTEN: addition.line}))


def _read(path: str) -> bytes:
    if not os.path.lexists(path):
        return b""
    if not os.path.isfile(path):
        raise InvalidInput(f"{path} is not a file")
    with open(path, "rb") as stream:
        return stream.read()


def _is_utf8(data: bytes) -> bool:
    return data.decode("utf-8", "replace").encode() == data
