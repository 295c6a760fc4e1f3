"""Prompts for a model to answer as the agent would, and its closing lines put into the sessions."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from eval.support.histories import Json, blocks, prompt_of, text_of
from rainman_ingest.hosts.claude_code.machine_text import typed_text

_REPLY_TAIL = 500
_LONGEST_PROMPT = 6_000
_MOST_STEPS = 25
_STEP_LENGTH = 160


@dataclass
class Turn:
    """A prompt, and the agent's records up to the next prompt that it was not working through."""

    uuid: str
    prompt: str
    previous_reply: str
    records: list[Json] = field(default_factory=list)

    @property
    def id(self) -> str:
        """It tells a player nothing."""
        return hashlib.sha256(self.uuid.encode()).hexdigest()[:10]

    def item(self, with_work: bool) -> Json:
        half = _LONGEST_PROMPT // 2
        cut = f"{self.prompt[:half]}\n[…]\n{self.prompt[-half:]}"
        item: Json = {
            "id": self.id,
            "your_previous_reply": self.previous_reply[-_REPLY_TAIL:],
            "user": self.prompt if len(self.prompt) <= _LONGEST_PROMPT else cut,
        }
        if with_work:
            replies = [b["text"] for record in self.records for b in _said(record)]
            item["your_work"] = list(self._steps())[:_MOST_STEPS]
            item["your_final_reply"] = "".join(replies[-1:])[-3 * _REPLY_TAIL :]
        return item

    def calls(self) -> int:
        return sum(len(blocks(record, "tool_use")) for record in self.records)

    def _steps(self) -> Iterator[str]:
        for record in self.records:
            for call in blocks(record, "tool_use"):
                yield f"{call['name']} {json.dumps(call['input'], ensure_ascii=False)}"[
                    :_STEP_LENGTH
                ]
            for result in blocks(record, "tool_result"):
                yield f"-> {text_of(result.get('content'))}"[:_STEP_LENGTH]


def turns(records: Iterable[Json]) -> list[Turn]:
    found: list[Turn] = []
    in_progress: list[Turn] = []
    reply = ""
    for record in records:
        attachment = record.get("attachment") or {}
        is_queued = attachment.get("type") == "queued_command"
        if text := text_of(attachment.get("prompt")) if is_queued else prompt_of(record):
            found.append(Turn(record.get("uuid", ""), text, reply))
            is_unanswered = not any(map(_said, in_progress[-1].records)) if in_progress else False
            in_progress = [*(in_progress if is_queued or is_unanswered else ()), found[-1]]
        elif _opens_turn(record):
            in_progress = []
        elif not record.get("isSidechain"):
            reply = "".join(block["text"] for block in _said(record)) or reply
            for turn in in_progress:
                turn.records.append(record)
    return found


def add_closing_line(rows: list[Json], turn: Turn, line: str) -> None:
    """After the agent's last words in that turn, or as its reply if the recording has none."""
    if said := [block for record in turn.records for block in _said(record)]:
        said[-1]["text"] += f"\n\n{line}"
        return
    uuids = {turn.uuid, *(record["uuid"] for record in turn.records if "uuid" in record)}
    at = max(at for at, row in enumerate(rows) if row.get("uuid") in uuids)
    message = {"role": "assistant", "content": [{"type": "text", "text": line}]}
    reply = {name: rows[at].get(name) for name in ("timestamp", "cwd", "sessionId")}
    reply |= {"type": "assistant", "uuid": f"{turn.uuid}-reply", "parentUuid": rows[at]["uuid"]}
    rows.insert(at + 1, reply | {"message": message})


def write_batches(folder: Path, items: list[Json], instruction: str, size: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "instruction.txt").write_text(instruction, encoding="utf-8")
    items = sorted(items, key=lambda item: item["id"][::-1])  # the sample was drawn by id
    for number, start in enumerate(range(0, len(items), size), 1):
        lines = (
            json.dumps(item, ensure_ascii=False) + "\n" for item in items[start : start + size]
        )
        (folder / f"batch-{number}.jsonl").write_text("".join(lines), encoding="utf-8")


def read_answers(folder: Path) -> Mapping[str, str]:
    """The closing line for each prompt of the batches that have an `answers-N.jsonl`."""
    answers = {}
    for path in sorted(folder.glob("answers-*.jsonl")):
        asked = {
            row["id"]: ""
            for row in read_rows(path.with_name(path.name.replace("answers", "batch")))
        }
        given = {row["id"]: row["line"] for row in read_rows(path)}
        if unknown := given.keys() - asked.keys():
            raise SystemExit(f"{path} answers what its batch does not ask: {sorted(unknown)}")
        answers |= asked | given
    if not answers:
        raise SystemExit(f"{folder} holds no answers-N.jsonl")
    return answers


def read_rows(path: Path) -> list[Json]:
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line.strip()]


def _opens_turn(record: Json) -> bool:
    """A slash command, or a prompt behind something that the host put in front of it."""
    if record.get("type") != "user" or record.get("isMeta") or record.get("isSidechain"):
        return False
    text = text_of(record["message"].get("content")).strip()
    return text.startswith("<") and bool(typed_text(text))


def _said(record: Json) -> list[Json]:
    """The host writes some replies itself, such as an API's error."""
    is_models = (
        record.get("type") == "assistant" and record["message"].get("model") != "<synthetic>"
    )
    return blocks(record, "text") if is_models else []
