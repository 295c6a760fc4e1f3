"""The baseline for learning: a plain full-text index of the agent's closing replies.

It reads transcripts by itself, so that a change to the product's reader cannot move it.
"""

import json
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any


def messages(transcript: Path) -> Iterator[tuple[str, str, list[dict[str, Any]]]]:
    """The uuid, role and content blocks of each message of the main conversation."""
    seen = set()
    with transcript.open(encoding="utf-8-sig", errors="replace") as lines:
        for line in lines:
            record = {}
            with suppress(ValueError):  # a checkpoint can end in mid-line
                record = json.loads(line)
            if record.get("type") not in ("user", "assistant") or record.get("isSidechain"):
                continue
            if record["uuid"] in seen:
                continue
            seen.add(record["uuid"])
            yield record["uuid"], record["type"], _blocks(record["message"]["content"])


def text_of(blocks: list[dict[str, Any]]) -> str:
    """What was said. Tool results count, as a user's reason for a refusal arrives in one."""
    parts = (
        text_of(_blocks(block.get("content") or ""))
        if block["type"] == "tool_result"
        else block.get("text", "")
        for block in blocks
    )
    return "\n".join(filter(None, parts))


def closing_replies(transcript: Path) -> Iterator[str]:
    """Each whole stretch of the agent's text that no tool call follows in its turn."""
    said: list[str] = []
    for _, role, blocks in messages(transcript):
        if any(block["type"] in ("tool_use", "tool_result") for block in blocks):
            said = []
        elif role == "assistant":
            said += filter(None, [text_of(blocks)])
        elif said:
            yield "\n".join(said)
            said = []
    if said:
        yield "\n".join(said)


def search(replies: Iterable[str], questions: Iterable[str], limit: int) -> list[list[str]]:
    """The best replies for each question: FTS5, Porter stems, BM25, any word may match."""
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute("CREATE VIRTUAL TABLE replies USING fts5(text, tokenize='porter')")
        index.executemany("INSERT INTO replies VALUES (?)", ((reply,) for reply in replies))
        best = "SELECT text FROM replies WHERE replies MATCH ? ORDER BY rank LIMIT ?"
        return [
            [text for (text,) in index.execute(best, (_any_word(question), limit))]
            for question in questions
        ]


def _any_word(question: str) -> str:
    return " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question))


def _blocks(content: str | list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content
