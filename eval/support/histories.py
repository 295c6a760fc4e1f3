"""Public projects whose owners publish their sessions, read from git mirrors.

`--data` holds `histories.json`, and `--mirrors` a git directory `OWNER+NAME/repo` for each project.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

Json = dict[str, Any]

# Their sessions were read while Rainman was being written, so they cannot be held out.
_READ_OWNERS = ("FSM1", "PackmindHub", "JanDeDobbeleer", "entireio")
_HELD_OUT_SHARE = 1 / 3


@dataclass(frozen=True)
class History:
    repository: str
    mirror: Path
    commit: str  # of the branch that holds the sessions
    main_commit: str
    held_out: bool

    @property
    def name(self) -> str:
        return self.repository.replace("/", "+")

    def sessions(self, limit: int | None = None) -> Iterator[tuple[str, str]]:
        """Each Claude Code session's id and fullest transcript, oldest first."""
        with _Objects(self.mirror) as objects:
            started = []
            for session, blob in self._fullest_transcripts(objects).items():
                said = (record for _, record in records(objects.text(blob)))
                first = next((r for r in said if r.get("type") == "user" and "timestamp" in r), {})
                started += [(first["timestamp"], session[-36:], blob)] if first else []
            for _, session, blob in sorted(started)[:limit]:
                yield session, objects.text(blob)

    def _fullest_transcripts(self, objects: _Objects) -> dict[str, str]:
        listing = git(self.mirror, "ls-tree", "-r", "-l", self.commit).splitlines()
        files = {row[4]: row for row in (line.split(None, 4) for line in listing)}
        fullest: dict[str, tuple[int, str]] = {}
        for path, (_, _, blob, size, _) in files.items():
            metadata = files.get(path.removesuffix("full.jsonl") + "metadata.json")
            if metadata and size.isdigit():
                with suppress(ValueError, KeyError):
                    about = json.loads(objects.text(metadata[2]))
                    if about.get("agent", "Claude Code") == "Claude Code":
                        session = about["session_id"]
                        fullest[session] = max(fullest.get(session, (0, "")), (int(size), blob))
        return {session: blob for session, (_, blob) in fullest.items()}


def project_parser(description: str | None) -> argparse.ArgumentParser:
    """With the arguments that `histories` needs."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("projects", nargs="+", metavar="PROJECT")
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--mirrors", type=Path, required=True)
    return parser


def histories(data: Path, mirrors: Path, wanted: list[str]) -> list[History]:
    """`wanted` holds `OWNER/NAME`s, or the name of a split: `dev` or `heldout`."""
    entries = json.loads((data / "histories.json").read_bytes())
    held_out = _held_out_owners([entry["repository"].partition("/")[0] for entry in entries])
    known = [
        History(
            entry["repository"],
            mirrors.resolve() / entry["repository"].replace("/", "+") / "repo",
            entry["commit"],
            entry["main_commit"],
            entry["repository"].partition("/")[0] in held_out,
        )
        for entry in entries
    ]
    if unknown := set(wanted) - {"dev", "heldout", *(each.repository for each in known)}:
        raise SystemExit(f"histories.json does not name {', '.join(sorted(unknown))}")
    return [
        each for each in known if {each.repository, ("dev", "heldout")[each.held_out]} & set(wanted)
    ]


def _held_out_owners(owners: list[str]) -> set[str]:
    """Taken in the order of their names' hashes, until they own a third of the projects."""
    chosen: set[str] = set()
    for owner in sorted(set(owners), key=lambda name: hashlib.sha256(name.encode()).digest()):
        enough = sum(each in chosen for each in owners) >= _HELD_OUT_SHARE * len(owners)
        if not enough and owner not in _READ_OWNERS:
            chosen.add(owner)
    return chosen


def git(folder: Path, *arguments: str) -> str:
    """Mirrors lack their largest files, so a failure is not an error here."""
    done = subprocess.run(["git", "-C", str(folder), *arguments], capture_output=True)
    return done.stdout.decode(errors="replace")


class _Objects:
    """One git process for all of a mirror's files."""

    def __init__(self, mirror: Path) -> None:
        command = ["git", "-C", str(mirror), "cat-file", "--batch"]
        pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
        self._git = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=quiet)

    def text(self, blob: str) -> str:
        assert self._git.stdin and self._git.stdout
        self._git.stdin.write(f"{blob}\n".encode())
        self._git.stdin.flush()
        size = self._git.stdout.readline().split()[-1]
        return (
            self._git.stdout.read(int(size) + 1).decode(errors="replace") if size.isdigit() else ""
        )

    def __enter__(self) -> _Objects:
        return self

    def __exit__(self, *_: object) -> None:
        self._git.communicate()


def records(transcript: str) -> Iterator[tuple[str, Json]]:
    for line in transcript.split("\n"):
        with suppress(ValueError):
            if isinstance(record := orjson.loads(line), dict):
                yield line, record


def blocks(record: Json, kind: str) -> list[Json]:
    content = (record.get("message") or {}).get("content")
    return [b for b in content if b.get("type") == kind] if isinstance(content, list) else []


def text_of(content: Any) -> str:
    return (
        content if isinstance(content, str) else "\n".join(b.get("text", "") for b in content or [])
    )


def prompt_of(record: Json) -> str:
    """What the host would hand to a prompt's hook; empty for any other record."""
    by_host = any(map(record.get, ("isMeta", "isCompactSummary", "isSidechain")))
    if record.get("type") != "user" or by_host:
        return ""
    text = text_of(record["message"].get("content"))
    is_typed = text.strip() and not text.startswith(("<", "[Request interrupted", "Caveat:"))
    return text if is_typed else ""
