"""The model-labelled judgements in eval/labels/, whose README describes the formats."""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from eval.support.closing_replies import messages, text_of

LABELS = Path(__file__).parent.parent / "labels"


@dataclass(frozen=True)
class Label:
    id: str
    kind: str
    memory: str
    records: list[str]
    question: str
    answer: list[list[str]]

    def is_answered_by(self, text: str) -> bool:
        """Whether this one text holds a term of every group."""
        flat = " ".join(text.lower().split())
        return all(any(_holds(flat, term.lower()) for term in group) for group in self.answer)


@dataclass(frozen=True)
class Session:
    project: str
    split: str
    transcript: Path

    def labels(self) -> list[Label]:
        """This session's labels, each checked against the transcript."""
        labels = [Label(**row) for row in _rows(LABELS / self.split / self.transcript.name)]
        if not labels:
            return []
        said = {uuid: text_of(blocks) for uuid, _, blocks in messages(self.transcript)}
        for label in labels:
            if label.is_answered_by(label.question):
                raise SystemExit(f"{label.id}: the question passes its own answer check.")
            if not any(label.is_answered_by(said.get(uuid, "")) for uuid in label.records):
                raise SystemExit(f"{label.id}: no cited record of {self.transcript} answers it.")
        return labels


def sessions(data: Path, split: str) -> list[Session]:
    """A split's sessions. All must be there, or figures could not be compared."""
    found = [
        Session(source["project"], split, data.resolve() / split / source["file"])
        for source in json.loads((LABELS / "sources.json").read_text(encoding="utf-8"))
        if source["split"] == split
    ]
    for session in found:
        if not session.transcript.is_file():
            raise SystemExit(f"{session.transcript} is missing; see eval/labels/README.md.")
    return found


def content_hash(content: str) -> str:
    return hashlib.sha256(content.encode("utf-8", "surrogatepass")).hexdigest()[:16]


def read_verdicts(path: Path) -> dict[tuple[str, str], bool]:
    """Whether to keep a lesson, by its id and content hash: a reworded lesson is unjudged."""
    verdicts = {(row["id"], row["hash"]): row["keep"] for row in _rows(path)}
    for (memory_id, _), keep in verdicts.items():
        if not isinstance(keep, bool):
            raise SystemExit(f"{path}: `keep` of {memory_id} must be true or false.")
    return verdicts


def _holds(text: str, term: str) -> bool:
    """A term starts a word and may be a stem; a number must match whole."""
    start = r"(?<![^\W_])" if term[0].isalnum() else ""
    end = r"(?!\d)" if term[-1].isdigit() else ""
    return re.search(start + re.escape(term) + end, text) is not None


def _rows(path: Path) -> list[dict[str, Any]]:
    if not path.exists():
        return []
    lines = path.read_text(encoding="utf-8-sig").split("\n")
    return [json.loads(line) for line in lines if line.strip()]
