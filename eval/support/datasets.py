"""The retrieval sets: reading them, loading them into a store, and scoring what comes back."""

import json
import random
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from statistics import fmean
from typing import Any

from eval.support.sandbox import new_project, run_rainman

Record = dict[str, Any]
DAY = 86_400
SAMPLE = Path(__file__).parent.parent / "sample"


@dataclass(frozen=True)
class Question:
    id: str
    text: str
    relevant: frozenset[str]
    now: float


@dataclass(frozen=True)
class Corpus:
    """The memories of one store, and its questions by style: "full", "title" or "error"."""

    set_name: str
    name: str
    memories: list[Record]
    questions: dict[str, list[Question]]


def read_corpora(data: Path) -> list[Corpus]:
    """One corpus for each set under `data`, or for each scope of a set that has scopes."""
    corpora = []
    for path in sorted(data.glob("*/memories.jsonl")):
        folder, everything = path.parent, read_lines(path)
        styles = {
            file.stem.partition("-")[2] or "full": read_lines(file)
            for file in sorted(folder.glob("queries*.jsonl"))
        }
        for scope in sorted({memory.get("scope", "") for memory in everything}):
            memories = [memory for memory in everything if memory.get("scope", "") == scope]
            end = max(seconds(memory["time"]) for memory in memories) + DAY
            questions = {
                style: [_question(row, end) for row in rows if row.get("scope", "") == scope]
                for style, rows in styles.items()
            }
            corpora.append(Corpus(folder.name, folder.name + scope, memories, questions))
    if not corpora:
        raise SystemExit(f"{data} holds no folder with a memories.jsonl")
    return corpora


def grown(corpora: Sequence[Corpus], size: int) -> Iterator[Record]:
    """`size` memories: those that answer a question, then the others, then mixtures of the others.

    A mixture has the time, the files and the number of sentences of one unlabelled memory. Each
    sentence comes from another unlabelled memory of the same set, so the words are real and as
    common as in the set, and the mixtures compete with the answers.
    """
    labelled = {
        found
        for corpus in corpora
        for question in corpus.questions["full"]
        for found in question.relevant
    }
    answers = [m for corpus in corpora for m in corpus.memories if m["id"] in labelled]
    others = [(c.name, m) for c in corpora for m in c.memories if m["id"] not in labelled]
    dice = random.Random(0)
    dice.shuffle(others)
    real = [*answers, *(memory for _, memory in others)][:size]
    wanted = {memory["id"] for memory in real}
    yield from (m for corpus in corpora for m in corpus.memories if m["id"] in wanted)
    sentences: dict[str, list[str]] = {}
    for name, memory in others:
        sentences.setdefault(name, []).extend(_sentences(memory))
    for number in range(size - len(real)):
        name, model = dice.choice(others)
        mixed = dice.choices(sentences[name], k=max(2, len(_sentences(model))))
        yield model | {"id": f"mix-{number}", "content": "\n".join(mixed)[:2_000]}


def _sentences(memory: Record) -> list[str]:
    return [part for part in re.split(r"\n|(?<=[.!?]) ", memory["content"]) if len(part) > 4]


def read_lines(path: Path) -> list[Record]:
    with path.open(encoding="utf-8-sig") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def seconds(iso_time: str) -> float:
    return datetime.fromisoformat(iso_time.replace("Z", "+00:00")).timestamp()


def imported_project(home: Path, name: str, memories: Iterable[Record], *flags: str) -> Path:
    """A new project, filled by `rainman import`. A home that was kept may have it already."""
    project, done = home / "projects" / name, home / f"{name}.imported"
    if not done.exists():
        file = write_lines(home / f"{name}.jsonl", memories)
        run_rainman(new_project(home, name), "import", *flags, file)
        file.unlink()
        done.touch()
    return project


def write_lines(path: Path, records: Iterable[Record]) -> Path:
    with path.open("w", encoding="utf-8") as lines:
        lines.writelines(json.dumps(record) + "\n" for record in records)
    return path


def first_rank(ids: Iterable[str], relevant: frozenset[str]) -> int | None:
    return next((rank for rank, found in enumerate(ids, 1) if found in relevant), None)


def recall_at_5(ranks: Sequence[int | None]) -> float:
    return fmean(rank is not None and rank <= 5 for rank in ranks)


def mrr_at_10(ranks: Sequence[int | None]) -> float:
    return fmean(1 / rank if rank and rank <= 10 else 0 for rank in ranks)


def figures(ranks: Sequence[int | None]) -> str:
    return f"{recall_at_5(ranks):.3f} / {mrr_at_10(ranks):.3f}" if ranks else "-"


def _question(row: Record, end: float) -> Question:
    now = seconds(row["time"]) if "time" in row else end
    return Question(row["id"], row["query"], frozenset(row["relevant"]), now)
