"""Claude Code's own memory files: MEMORY.md, and the notes that it points to."""

from __future__ import annotations

import os
from collections.abc import Iterator

from rainman_core import service
from rainman_core.engine import Engine
from rainman_core.language.words import topic_words
from rainman_core.memory import Memory, derive_id
from rainman_core.model.filters import EVERYTHING
from rainman_core.project import identity
from rainman_core.system import files
from rainman_core.system.patterns import pattern
from rainman_ingest.extractors.passages import passages
from rainman_ingest.hosts.claude_code.machine_text import without_added_text

SOURCE = "claude-memory"
LARGEST_FILE = 2**20

_FEWEST_WORDS = 3
_LONGEST_FIELD = 1_000  # each passage repeats the name and the description
# The agent wrote these notes, so even one about a preference is no rule of the user's.
_CATEGORIES = {"feedback": "pattern", "user": "pattern"}
_POINTER = pattern(
    r"\s{0,8}[-*] (?:\[[^\]]{1,200}\]\([^)]{1,200}\.md\)|`?[\w./-]{1,200}\.md`? [-—:])"
)


def memory_files(folder: str) -> list[str]:
    """The notes in a folder. A link could lead anywhere, so none is followed."""
    paths = files.list_folder(folder)
    return [path for path in paths if path.lower().endswith(".md") and not os.path.islink(path)]


def learn_memory_file(engine: Engine, path: str) -> list[str]:
    """Bring the store in line with one file, and return the ids of the new memories."""
    name = os.path.basename(path)
    # Another of the user's machines may sync what it read from its own file of that path.
    key = f"note:{derive_id(identity.device_id(engine.dirs.data), os.path.realpath(path))}"
    text = engine.redactor.text(without_added_text(files.read_text(path)))
    notes = [
        Memory(
            content,
            id=derive_id(SOURCE, name, content),
            category=category,
            source=f"{SOURCE}:{name}",
            title=title,
            keys=[key],
            timestamp=os.path.getmtime(path),
        )
        for title, category, content in _notes(name, text)
    ]
    current = {note.id for note in notes}
    earlier = engine.select(EVERYTHING.but(key=key, source=SOURCE, layers=["local"]))
    engine.remove([note.id for note in earlier if note.id not in current and not note.pinned])
    return [saved.memory.id for saved in service.learn(engine, notes) if saved.created]


def _notes(name: str, text: str) -> Iterator[tuple[str, str, str]]:
    fields, body = _front_matter(text)
    if name.upper() == "MEMORY.MD":
        body = "\n".join(line for line in body.splitlines() if not _POINTER.match(line))
    category = _CATEGORIES.get(fields.get("type", "").lower(), "note")
    for headings, passage in passages(body):
        content = f"{fields.get('description', '')}\n\n{passage}".strip()
        if len(topic_words(content) - topic_words(" ".join(headings))) >= _FEWEST_WORDS:
            title = " › ".join(filter(None, [fields.get("name"), *headings]))
            yield title, category, content


def _front_matter(text: str) -> tuple[dict[str, str], str]:
    """One-line fields only, at any depth: newer releases nest `type` under `metadata`."""
    opening, _, rest = text.lstrip().partition("\n")
    head, closed, body = rest.partition("\n---")
    if not (opening.rstrip() == "---" and closed):
        return {}, text
    pairs = (line.partition(":") for line in head.splitlines())
    fields = {key.strip().lower(): value.strip().strip("\"'>|") for key, _, value in pairs}
    return {key: value[:_LONGEST_FIELD] for key, value in fields.items()}, body
