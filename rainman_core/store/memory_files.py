"""The files of `.rainman/memories/`: one indented JSON object for each shared memory."""

from __future__ import annotations

import json
import os

from rainman_core.memory import Memory, derive_id
from rainman_core.model import marks
from rainman_core.system import files
from rainman_core.system.errors import InvalidInput, StoreError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

VERSION = 1
MAX_FILE_BYTES = 1 << 20
_PERSONAL = ("trust", "pinned", "uses", "recall_count", "helped", "misled", "origin", "workspace")


class MemoryFiles:
    def __init__(self, shared_dir: str) -> None:
        self.folder = os.path.join(shared_dir, "memories")

    def exists(self) -> bool:
        return os.path.isdir(self.folder) and not self.is_linked()

    def is_linked(self) -> bool:
        return os.path.islink(self.folder) or os.path.islink(os.path.dirname(self.folder))

    def create(self) -> None:
        self._refuse_link()
        os.makedirs(self.folder, exist_ok=True)
        if not os.listdir(self.folder):  # git does not carry an empty folder
            files.write_bytes(self.path(".gitkeep"), b"", files.SHARED)

    def path(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def stamps(self) -> dict[str, str]:
        """The name and stamp of each memory's file."""
        if not self.exists():
            return {}
        with os.scandir(self.folder) as entries:
            return {
                entry.name: files.stamp(entry.path)
                for entry in entries
                if entry.name.lower().endswith(".json") and entry.is_file(follow_symlinks=False)
            }

    def write(self, name: str, memory: Memory) -> None:
        self._refuse_link()
        path = self.path(name)
        if os.path.lexists(path):
            _check_replaceable(path)
        os.makedirs(self.folder, exist_ok=True)
        record = {"version": VERSION} | shared_record(memory)
        text = json.dumps(record, indent=2, ensure_ascii=False) + "\n"
        files.write_bytes(path, text.encode(), files.SHARED)

    def _refuse_link(self) -> None:
        if self.is_linked():
            raise StoreError(f"{self.folder} is behind a symbolic link, which is not followed")


def read_memory_file(path: str) -> Memory:
    """The memory, not yet validated. Raises InvalidInput, saying what is wrong with it."""
    raw = _read_object(path)
    raw.pop("version", None)
    if not any(key.strip().lower() == "id" for key in raw):
        raw["id"] = os.path.basename(path)[: -len(".json")]
    memory = team_memory(raw)
    memory.timestamp = memory.timestamp or os.path.getmtime(path)
    return memory


def team_memory(raw: object) -> Memory:
    """A record that anyone in the team may have written, without what only this user may say."""
    from rainman_core.model.records import parse_record

    memory = parse_record(raw)
    blank = Memory("", trust="team")
    for field in _PERSONAL:
        setattr(memory, field, getattr(blank, field))
    memory.keys = [key for key in memory.keys if not key.startswith(marks.PREFIX)]
    memory.layer = "project"
    return memory


def shared_record(memory: Memory) -> dict[str, Any]:
    """The fields that the team gets."""
    record = memory.to_stored()
    record["links"] = {to: kind for to, kind in memory.links.items() if kind != "related"}
    record["keys"] = [key for key in memory.keys if not key.startswith(marks.PREFIX)]
    empty = [field for field in ("links", "keys") if not record[field]]
    for field in ("layer", *_PERSONAL, *empty):
        record.pop(field, None)
    return record


def file_name(memory_id: str) -> str:
    """Imported ids may hold anything, and some file systems ignore letter case."""
    plain = memory_id.replace("_", "").replace("-", "")
    safe = plain.isascii() and plain.isalnum() and plain == plain.lower() and 6 <= len(plain) <= 64
    return f"{memory_id if safe else derive_id(memory_id)}.json"


def _read_object(path: str) -> dict[str, Any]:
    if os.path.getsize(path) > MAX_FILE_BYTES:
        raise InvalidInput("it is larger than 1 MB")
    text = files.read_text(path)
    if any(line.startswith(("<<<<<<< ", ">>>>>>> ")) for line in text.split("\n")):
        raise InvalidInput("it has merge conflict markers")
    try:
        raw = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"it is not valid JSON ({error})") from None
    if not isinstance(raw, dict):
        raise InvalidInput("it must hold one JSON object")
    return raw


def _check_replaceable(path: str) -> None:
    try:
        version = _read_object(path).get("version", VERSION)
    except InvalidInput as error:
        raise StoreError(f"{path} was left as it is: {error}") from None
    if not isinstance(version, int) or version > VERSION:
        raise StoreError(
            f"{path} has format version {version}, and this Rainman writes version {VERSION};"
            " update Rainman"
        )
