"""Where Claude Code keeps this project's sessions. The start-up hook imports this module."""

from __future__ import annotations

import json
import os
import re

from rainman_core.project.project import Project, spellings
from rainman_core.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_LONGEST_SLUG = 200  # a longer one is cut, and ends in a hash
_HEAD_BYTES = 4 * 2**20
_GLANCE_BYTES = 2**18
_GLANCES = 8


def config_folder() -> str:
    named = os.environ.get("CLAUDE_CONFIG_DIR", "").strip()
    return os.path.expanduser(named or os.path.join("~", ".claude"))


def has_past_sessions(project: Project, current_session: str = "") -> bool:
    """A quick look at the start of a few transcripts."""
    roots = project.checkouts()
    others = (
        path
        for folder in project_folders(roots)
        for path in transcripts_in(folder)
        if os.path.basename(path) != f"{current_session}.jsonl"
    )
    glanced = zip(range(_GLANCES), others, strict=False)
    return any(
        project.owns(first_record(path, _GLANCE_BYTES).get("cwd"), roots) for _, path in glanced
    )


def slug(folder: str) -> str:
    # Claude Code counts in UTF-16, where a character outside the basic plane is two.
    name = re.sub(r"[^A-Za-z0-9]", lambda found: "-" * (1 + (found[0] > "\uffff")), folder)
    return os.path.normcase(name[:_LONGEST_SLUG])


def slugs(roots: list[str]) -> list[str]:
    return [slug(spelling) for root in roots for spelling in spellings(root)]


def project_folders(roots: list[str]) -> Iterator[str]:
    """Folders named after a root or something below it. `a-b/c` and `a/b-c` share a name."""
    prefixes = tuple(f"{name}-" for name in slugs(roots))
    for folder in files.list_folder(os.path.join(config_folder(), "projects")):
        if f"{os.path.normcase(os.path.basename(folder))}-".startswith(prefixes):
            yield folder


def transcripts_in(folder: str) -> list[str]:
    return [
        path
        for path in files.list_folder(folder)
        if path.endswith(".jsonl") and not os.path.basename(path).startswith("agent-")
    ]


def first_record(path: str, budget: int = _HEAD_BYTES) -> dict[str, Any]:
    """The first record of the conversation, which tells where and when it began; else empty."""
    try:
        with open(path, "rb") as stream:
            while budget > 0 and (line := stream.readline(budget)):
                budget -= len(line)
                if record := _conversation_record(line):
                    return record
    except OSError:
        pass
    return {}


def _conversation_record(line: bytes) -> dict[str, Any]:
    try:
        record = json.loads(line.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return {}
    spoken = isinstance(record, dict) and record.get("type") in ("user", "assistant")
    return record if spoken and "message" in record else {}


def lasting_places(project: Project) -> list[str]:
    """Where a dev container may keep Rainman's data, outside the work tree."""
    return [config_folder(), *filter(None, [project.common_dir])]
