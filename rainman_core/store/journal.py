"""An append-only JSON Lines file: a header, then `put`, `drop` and `note` entries.

docs/formats.md gives the format. Callers hold the layer's lock while they write.

A writer seals a torn last line, appends, and syncs before it reports success. Compacting writes a
new generation aside and renames it. A journal that has lost only whole lines cannot be told from an
edited one.
"""

from __future__ import annotations

import json
import os
import re
import time

from rainman_core.memory import new_id
from rainman_core.system import files, vault
from rainman_core.system.errors import Locked, StoreError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any

    Entry = dict[str, Any]

FORMAT = "rainman-journal"
VERSION = 1
SEALED_VERSION = 2  # which keeps a release that cannot decrypt from writing
FILE_NAME = "memories.jsonl"
LONGEST_LINE = 32 << 20  # above what the largest record that may be imported can come to
EMPTIED = "was emptied by another program; restore it from a backup if you have one"
_BOM = b"\xef\xbb\xbf"
_TAIL_BYTES = 64
_SCANNED_BYTES = 1 << 17


class Journal:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.path = os.path.join(folder, FILE_NAME)

    def size(self) -> int:
        try:
            return os.path.getsize(self.path)
        except OSError:
            return 0

    def header(self) -> Entry:
        try:
            header = json.loads(files.read_stored(self.path, 0, 4096).partition(b"\n")[0])
        except (FileNotFoundError, ValueError, RecursionError):
            return {}
        return header if isinstance(header, dict) and header.get("format") == FORMAT else {}

    def mark(self, offset: int) -> str:
        """The generation and a checksum of the bytes before `offset`, to notice a replaced file."""
        import zlib

        try:
            tail = files.read_stored(
                self.path, max(offset - _TAIL_BYTES, 0), min(offset, _TAIL_BYTES)
            )
        except FileNotFoundError:
            return ""
        self._check_key(header := self.header())
        return f"{header.get('generation')}:{zlib.crc32(tail)}"

    def read(self, offset: int = 0) -> Iterator[tuple[int, bytes, Entry | None]]:
        """Each line's end, bytes and entry: None if damaged, empty if blank or the header."""
        loads = _decoder(self.size() - offset)
        try:
            reader = files.LineReader(self.path, LONGEST_LINE)
        except FileNotFoundError:
            return
        with reader:
            for end, line in reader.lines(offset):
                entry = _parse(line, loads)
                if entry is None and not line.endswith(b"\n") and len(line) < LONGEST_LINE:
                    return  # being written now, or torn: the next writer seals it
                yield end, line, entry

    def entries_at(self, offsets: Iterable[int]) -> Iterator[tuple[int, Entry]]:
        """The entries that `read` has found to start there, each with its size."""
        import orjson

        with files.LineReader(self.path, LONGEST_LINE) as reader:
            for offset in offsets:
                _, line = next(reader.lines(offset))
                yield len(line), orjson.loads(line.removeprefix(_BOM))

    def scan(self, form: str) -> list[dict[str, Any]]:
        """The live records of one form, found without an index and without parsing the rest."""
        wanted = f'"form":"{form}"'.encode()
        records: dict[bytes, Any] = {}
        with files.LineReader(self.path, LONGEST_LINE) as reader:
            for block in reader.blocks(_SCANNED_BYTES):
                # A hook waits for this, and few blocks start or end such a record.
                ids = re.findall(rb'"id":"([^"]*)', block) if records else ()
                if wanted not in block and records.keys().isdisjoint(ids):
                    continue
                for line in block.split(b"\n"):
                    memory_id = line[:200].partition(b'"id":"')[2].partition(b'"')[0]
                    entry = _parse(line, json.loads) if wanted in line else None
                    if entry and entry["op"] == "put":
                        records[memory_id] = entry["memory"]
                    else:
                        records.pop(memory_id, None)
        return [record for record in records.values() if record.get("form") == form]

    def check_writable(self) -> None:
        self._check_key(header := self.header())
        version, newest = (
            header.get("version", VERSION),
            SEALED_VERSION if "key_id" in header else VERSION,
        )
        if not isinstance(version, int) or version > newest:
            raise StoreError(
                f"{self.path} has format version {version}, and this Rainman writes version "
                f"{newest}; update Rainman"
            )

    def _check_key(self, header: Entry) -> None:
        """Under another key its lines would all pass for damaged."""
        if "key_id" in header and header["key_id"] != vault.cipher_for_reading(self.path).key_id:
            raise Locked(f"{self.path} was encrypted with another key")

    def append(self, entries: Iterable[Entry]) -> None:
        """Add entries, and return once they are on disk."""
        if not self.size():
            if os.path.exists(self.path):  # or the store would start afresh with nothing said
                files.write_bytes(self._new_damaged_path(), f"{FILE_NAME} {EMPTIED}\n".encode())
            files.replace(files.write_aside(self.path, (), header=self._new_header()), self.path)
        files.append(self.path, b"".join(map(encode, entries)), durable=True, or_nothing=True)

    def write_compacted(self, revise: Callable[[Entry], Entry | None] | None = None) -> str:
        """Write the live entries aside as a new generation, and return that file's path.

        `revise` may change an entry, or leave it out. Damaged lines go to a file of their own.
        """
        live: dict[object, int] = {}
        is_damaged, end = False, 0
        for end, _, entry in self.read():
            is_damaged |= entry is None
            if entry:
                live[_slot(entry) or end] = end
        if is_damaged or end < self.size():
            path = self._new_damaged_path()
            files.replace(files.write_aside(path, self._damaged(end)), path)
        lines = self._lines(set(live.values()), revise)
        return files.write_aside(self.path, lines, header=self._new_header())

    def _damaged(self, torn_at: int) -> Iterator[bytes]:
        yield from (line for _, line, entry in self.read() if entry is None)
        with files.LineReader(self.path, LONGEST_LINE) as reader:
            yield from (line for _, line in reader.lines(torn_at))

    def _lines(
        self, ends: set[int], revise: Callable[[Entry], Entry | None] | None
    ) -> Iterator[bytes]:
        # They have been checked already, and most of the rest are dead, so only these are parsed.
        loads = _decoder(self.size())
        with files.LineReader(self.path, LONGEST_LINE) as reader:
            for end, line in reader.lines():
                if end in ends:
                    entry = loads(line.removeprefix(_BOM).strip())
                    revised = revise(entry) if revise else entry
                    if revised:
                        yield encode(revised)

    def _new_header(self) -> bytes:
        header = self.header() | {"format": FORMAT, "version": VERSION, "generation": new_id()}
        header.pop("key_id", None)
        if (home := vault.of(self.path)).seals:
            header |= {"version": SEALED_VERSION, "key_id": home.key_id}
        return encode(header)

    def _new_damaged_path(self) -> str:
        return os.path.join(self.folder, f"damaged-{int(time.time())}-{new_id()[:4]}.txt")

    def remove_abandoned(self) -> None:
        files.remove_abandoned(self.folder, FILE_NAME)

    def damaged_files(self) -> list[str]:
        paths = files.list_folder(self.folder)
        return [path for path in paths if os.path.basename(path).startswith("damaged-")]


def encode(entry: Entry) -> bytes:
    import orjson

    return orjson.dumps(entry, option=orjson.OPT_APPEND_NEWLINE)


def entry_id(entry: Entry) -> str:
    return str(entry["memory"]["id"] if entry["op"] == "put" else entry.get("id"))


def _slot(entry: Entry) -> tuple[bool, str] | None:
    """A later entry replaces an earlier one of the same slot. Unknown kinds are all kept."""
    known = entry["op"] in ("put", "drop", "note")
    return (entry["op"] == "note", entry_id(entry)) if known else None


def _decoder(size: int) -> Callable[[bytes], Any]:
    if size < 1 << 20:
        return json.loads  # orjson's import only pays for itself on a large read
    import orjson

    return orjson.loads


def _parse(line: bytes, loads: Callable[[bytes], Any]) -> Entry | None:
    from rainman_core.store.entries import is_sound

    if len(line) == LONGEST_LINE:
        return None
    line = line.removeprefix(_BOM).strip()
    try:
        entry = loads(line) if line else {"format": FORMAT}
        if loads is json.loads and (b"\\u" in line or b"\xed" in line):
            json.dumps(entry, ensure_ascii=False).encode()  # unlike orjson, it takes half an emoji
    except (ValueError, RecursionError):
        return None
    if not isinstance(entry, dict):
        return None
    if entry.get("format") == FORMAT:
        return {}
    return entry if is_sound(entry) else None
