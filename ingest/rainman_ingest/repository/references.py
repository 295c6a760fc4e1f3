"""The memories that a file gives: one outline of a source file, or the sections of a document."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from rainman_core.memory import Memory
from rainman_core.system.patterns import pattern
from rainman_ingest.repository import sections
from rainman_ingest.repository.outline import LANGUAGES, outline

Redact = Callable[[str], str]

_LONGEST_PASSAGE = 1500
_MAX_PASSAGES = 300
_NAMES_IN_POINTER = 8
_TEST_FILE = pattern(
    r"(?:^|/)(?:tests?|__tests__|specs?|testdata)/|(?:^|/)test[-_]|[._-](?:test|spec)\.\w+$"
    r"|Tests?\.\w+$"
)
_DECISION = pattern(
    r"(?:\d+\.? )?(?:the )?(?:decision(?: outcome| and rationale)?|rationale|chosen \w+)\W*",
    re.IGNORECASE,
)
# The heading says "Decision"; people ask for it with these words, which the text rarely has.
_DECISION_TAGS = ("decided", "chose", "choice", "picked", "reason")


@dataclass(frozen=True)
class FileSource:
    """`read` names each memory's place in the file as `metadata["slot"]`, which edits keep."""

    form: str
    suffixes: tuple[str, ...]
    read: Callable[[str, str, Redact], Iterator[Memory]]


def is_test(path: str) -> bool:
    return bool(_TEST_FILE.search(path))


def _read_outline(path: str, text: str, redact: Redact) -> Iterator[Memory]:
    found = outline(path, text, redact)
    content = f"File {path}" + (f": {found.purpose}" if found.purpose else "")
    if found.names:
        content += f"\nDefines: {', '.join(found.names)}"
    memory = _reference(content, "outline", "ingest:files", path, path, "")
    memory.metadata["names"] = found.names[:_NAMES_IN_POINTER]
    if is_test(path):
        memory.tags = ["test"]
    yield memory


def _read_sections(path: str, text: str, redact: Redact) -> Iterator[Memory]:
    # Redacted whole, since a key or a private block may span the places where it is cut.
    found = _with_status_in_decision(list(sections.sections(path, redact(text))))
    pieces = (
        (section.headings, passage)
        for section in found
        for passage in sections.passages(section.text, _LONGEST_PASSAGE)
    )
    seen: Counter[str] = Counter()
    for headings, passage in islice(pieces, _MAX_PASSAGES):
        trail = " > ".join(headings)
        seen[trail] += 1
        content = f"{trail or path}\n{passage}"
        slot = f"{trail}#{seen[trail]}"
        memory = _reference(content, "section", "ingest:docs", path, trail or path, slot)
        if _is_decision(headings):
            memory.category, memory.tags = "decision", list(_DECISION_TAGS)
        yield memory


def _with_status_in_decision(found: list[sections.Section]) -> list[sections.Section]:
    """In a decision record, "Superseded" says nothing alone, and much beside the decision."""
    statuses = [s for s in found if [name.lower() for name in s.headings[-1:]] == ["status"]]
    decisions = [section for section in found if _is_decision(section.headings)]
    if len(statuses) != 1 or not decisions:
        return found
    status, decision = statuses[0], decisions[0]
    merged = sections.Section(decision.headings, f"{decision.text}\n\nStatus: {status.text}")
    return [merged if s is decision else s for s in found if s is not status]


def _is_decision(headings: tuple[str, ...]) -> bool:
    return bool(headings and _DECISION.fullmatch(headings[-1]))


def _reference(content: str, form: str, source: str, path: str, title: str, slot: str) -> Memory:
    return Memory(
        content,
        kind="reference",
        form=form,
        source=source,
        trust="ingested",
        title=title,
        file_refs=[path],
        metadata={"slot": slot},
    )


SOURCE_FILES = FileSource("outline", tuple(LANGUAGES), _read_outline)
DOCUMENTS = FileSource("section", sections.SUFFIXES, _read_sections)
