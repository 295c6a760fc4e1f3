"""How much of what users said for good is kept, in public projects' real sessions.

    python -m eval.statements --data DIR --mirrors DIR PROJECT...                  # no notes
    python -m eval.statements --data DIR --mirrors DIR --export BATCHES PROJECT...
    python -m eval.statements --data DIR --mirrors DIR --played BATCHES PROJECT...

A PROJECT is `OWNER/NAME`, `dev` or `heldout`. Sessions go to the learner in time order, in an
empty repository, and the start-up hook tells what the next session is served.

`--export` writes the standing instruction and unlabelled batches of prompts. A fresh model answers
`batch-N.jsonl` in `answers-N.jsonl`, with {"id": ..., "line": ...} for each reply that it would end
with a note. `--played` adds those lines to the recorded replies. The labels are model-labelled.
"""

from __future__ import annotations

import argparse
import json
import multiprocessing
import os
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path

import orjson

from eval.support import played
from eval.support.histories import History, Json, blocks, git, histories, project_parser, records
from rainman_core import service
from rainman_core.engine import Engine
from rainman_core.memory import Memory
from rainman_core.model.filters import EVERYTHING
from rainman_core.model.rules import FACT
from rainman_hooks.main import handle
from rainman_hooks.push.rules import INSTRUCTION
from rainman_ingest.transcripts.learner import learn_session

_FEWEST_PLAYED = 600
_BATCH = 100
_WITH_WORK = 4  # one prompt in this many, of those that led to several steps
_RECALLED = 5
_OFF = ("ingest.background", "sleep.background", "sync.background")
_USERS_LESSONS = EVERYTHING.but(kinds=["lesson"], trusts=["user"])

_PLAIN = {
    "lesson": "Sure statements that became a lesson",
    "quoted": "  whose key words the next session is served",
    "labelled": "The user's lessons whose prompt has a label",
    "labelled rule": "  of the standing rules",
    "stored": "Sure statements held by some memory",
    "recalled": f"  among the first {_RECALLED} hits for the label's gist and key",
    "recalled unsure": "  the same for statements that the labeller was not sure of",
    "restated": "Restatements that found the earlier statement in the start-up brief",
}
_PLAYED = {
    "noted": "Sure statements that the player noted",
    "standing": "Sure statements served in the next session",
    "standing foreign": "  not in English",
    "standing with work": "  played inside multi-step work",
    "quoted": "  with the label's key words",
    "false": "Unlabelled prompts that yield a standing rule",
    "false fact": "  that yield a fact, which opens sessions for two weeks",
    "held": "Notes that wait in review",
    "restated": _PLAIN["restated"],
}


class Project:
    """Takes over its process's environment."""

    def __init__(self, history: History, options: argparse.Namespace, folder: Path) -> None:
        self.history, self.options, self.folder, self.now = history, options, folder, 0.0
        self.labels, self.read = _labels(options.data, history)
        self.answers = played.read_answers(options.played) if options.played else {}
        self.counts: Counter[tuple[str, bool]] = Counter()
        self.earlier: dict[str, list[Json]] = {}  # by topic
        os.environ.clear()
        os.environ.update(HOME=str(folder / "home"), PATH=os.defpath, RAINMAN_FOREGROUND="1")
        os.fsync = lambda _: None
        git(folder, "init", "-q", "project")
        self.engine = Engine(folder / "project", clock=lambda: self.now)
        Path(self.engine.dirs.config).mkdir(parents=True)
        Path(self.engine.dirs.config, "config.json").write_text(
            json.dumps(dict.fromkeys(_OFF, False))
        )

    def play_all(self) -> None:
        for session, transcript in self.history.sessions():
            if not self.read:
                break
            self.play(session, transcript)

    def play(self, session: str, transcript: str) -> None:
        rows = [record for _, record in records(transcript)]
        turns = [turn for turn in played.turns(rows) if turn.uuid in self.read]
        self.read -= {turn.uuid for turn in turns}  # a fork repeats its parent's prompts
        labels = [label for turn in turns for label in self.labels.get(turn.uuid, ())]
        for topic in {label["topic"] for label in labels} & self.earlier.keys():
            served = self._served(f"{session}-before")
            found = any(_is_from(m, label) for m in served for label in self.earlier[topic])
            self.count("restated", found, topic)
        noted = [turn for turn in turns if self.answers.get(turn.id)]
        for turn in noted:
            played.add_closing_line(rows, turn, self.answers[turn.id])
        stamps = {row.get("uuid"): _time(row["timestamp"]) for row in rows if "timestamp" in row}
        self.now = max(self.now, *stamps.values())
        for label in labels:
            label["time"] = stamps[label["uuid"]]
            self.earlier.setdefault(label["topic"], []).append(label)
        path = self.folder / f"{session}.jsonl"
        thinned = rows if noted or self.options.whole else map(_thinned, rows)
        path.write_bytes(b"".join(orjson.dumps(row) + b"\n" for row in thinned))
        if faults := learn_session(self.engine, path, session, ended=True).faults:
            raise faults[0]
        path.unlink()
        self._judge(session, turns)

    def count(self, name: str, outcome: object, about: str) -> None:
        self.counts[name, bool(outcome)] += 1
        if name in self.options.show:
            print(name, bool(outcome), self.history.repository, " ".join(about.split())[:300])

    def _judge(self, session: str, turns: list[played.Turn]) -> None:
        made = list(self.engine.select(EVERYTHING.but(kinds=["lesson"], key=f"session:{session}")))
        turns = [turn for turn in turns if not self.answers or turn.id in self.answers]
        sure = [(t, each) for t in turns for each in self.labels.get(t.uuid, ()) if each["sure"]]
        served = self._served(f"{session}-after") if sure else []
        for turn in turns:
            own = [memory for memory in made if memory.origin.startswith(turn.uuid)]
            rules = [m for m in own if m.form == "rule" and not (m.provisional or m.expires)]
            is_labelled, said = turn.uuid in self.labels, " | ".join(m.content for m in own)
            for memory in own:
                if memory.trust == "user":
                    self.count("labelled", is_labelled, memory.content)
            for rule in rules:
                self.count("labelled rule", is_labelled, rule.content)
            if not is_labelled:
                self.count("false", rules, said)
                self.count("false fact", any(FACT in memory.keys for memory in own), said)
            if line := self.answers.get(turn.id):
                self.count("held", any(m.provisional and m.trust == "agent" for m in own), line)
        for turn, label in sure:
            self._judge_statement(turn, label, made, served)

    def _judge_statement(
        self, turn: played.Turn, label: Json, made: list[Memory], served: list[Memory]
    ) -> None:
        about, topic = f"{label['key']}: {turn.prompt}", self.earlier[label["topic"]]
        keys = [each["key"] for each in topic]
        # Said again, it need only be kept or served in its earlier words.
        is_served = any(_is_from(memory, each) for memory in served for each in topic)
        self.count("lesson", any(_holds(m, keys) for m in made if m.trust == "user"), about)
        self.count("standing", is_served, about)
        self.count("quoted", any(_holds(memory, keys) for memory in served), about)
        self.count("noted", self.answers.get(turn.id), about)
        if not _is_english(turn.prompt):
            self.count("standing foreign", is_served, about)
        if _has_work(turn):
            self.count("standing with work", is_served, about)

    def finish(self) -> None:
        """At the end of the history, when the store is fullest."""
        stored = list(self.engine.select(EVERYTHING))
        for label in [each for topic in self.earlier.values() for each in topic]:
            query, key = f"{label['gist']} {label['key']}", [label["key"]]
            hits = service.recall(self.engine, query, _RECALLED, track=False)
            is_recalled = any(_holds(hit.memory, key) for hit in hits)
            self.count("recalled" if label["sure"] else "recalled unsure", is_recalled, query)
            if label["sure"]:
                self.count("stored", any(_holds(memory, key) for memory in stored), query)

    def _served(self, session: str) -> list[Memory]:
        """The user's lessons whose whole text a new session starts with."""
        start = {"hook_event_name": "SessionStart", "source": "startup", "session_id": session}
        reply = json.loads(handle(self.engine, start | {"cwd": self.engine.project.root}) or "{}")
        brief = letters(reply.get("hookSpecificOutput", {}).get("additionalContext", ""))
        lessons = self.engine.select(_USERS_LESSONS.but(states=["active"]))
        return [memory for memory in lessons if letters(memory.content) in brief]


def _is_from(memory: Memory, label: Json) -> bool:
    is_repeated = any(abs(at - label["time"]) < 1 for at in memory.uses)
    return memory.origin.startswith(label["uuid"]) or is_repeated


def _holds(memory: Memory, keys: list[str]) -> bool:
    return any(letters(key) in letters(memory.content) for key in keys)


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _is_english(prompt: str) -> bool:
    """Roughly: other languages have letters of their own, or lack English's commonest words."""
    words = set(prompt.lower().split())
    foreign = sum(char.isalpha() and not char.isascii() for char in prompt)
    common = {"the", "to", "is", "it", "we", "you", "and", "this", "that", "are", "i", "for", "of"}
    return foreign < 3 and (len(words) < 12 or not words.isdisjoint(common))


def _has_work(turn: played.Turn) -> bool:
    return turn.calls() >= 3 and int(turn.id, 16) % _WITH_WORK == 0


def _time(stamp: str) -> float:
    return datetime.fromisoformat(stamp.replace("Z", "+00:00")).timestamp()


def _thinned(record: Json) -> Json:
    """Without tool output and code, which take most of the learner's time."""
    for result in blocks(record, "tool_result"):
        if not (result.get("is_error") or "answers" in str(record.get("toolUseResult"))[:20_000]):
            result["content"] = record["toolUseResult"] = ""
    for call in blocks(record, "tool_use"):
        if not str(call["input"].get("file_path", ".md")).endswith(".md"):
            call["input"] = {"file_path": call["input"]["file_path"]}
    return record


def _labels(data: Path, history: History) -> tuple[dict[str, list[Json]], set[str]]:
    """The labels by prompt, and all the prompts that the labeller read."""
    labels: dict[str, list[Json]] = {}
    for line in (data / "statements.jsonl").read_bytes().splitlines():
        if (label := json.loads(line))["repo"] == history.repository:
            labels.setdefault(label["uuid"], []).append(label)
    read = json.loads((data / "statements-read.json").read_bytes()).get(history.repository, ())
    return labels, {*read, *labels}


def measure(history: History, options: argparse.Namespace) -> Counter[tuple[str, bool]]:
    with tempfile.TemporaryDirectory() as folder:
        project = Project(history, options, Path(folder).resolve())
        project.play_all()
        project.finish()
        project.engine.close()
    return project.counts


def export(projects: list[History], options: argparse.Namespace) -> None:
    found = {
        turn.id: (item, labels) for turn, item, labels in _read_prompts(projects, options.data)
    }
    sure = [item for item, labels in found.values() if any(each["sure"] for each in labels)]
    unlabelled = [item for _, (item, labels) in sorted(found.items()) if not labels]
    items = sure + unlabelled[: max(options.prompts - len(sure), 0)]
    played.write_batches(options.export, items, INSTRUCTION, _BATCH)
    with_work = sum("your_work" in item for item in items)
    print(f"{len(items)} prompts: {len(sure)} sure, {with_work} inside multi-step work")


def _read_prompts(
    projects: list[History], data: Path
) -> Iterator[tuple[played.Turn, Json, list[Json]]]:
    for history in projects:
        labels, read = _labels(data, history)
        for _, transcript in history.sessions():
            for turn in played.turns(record for _, record in records(transcript)):
                if turn.uuid in read:
                    read.remove(turn.uuid)
                    yield turn, turn.item(_has_work(turn)), labels.get(turn.uuid, [])


def report(counts: Mapping[tuple[str, bool], int], names: Mapping[str, str]) -> None:
    for name, title in names.items():
        yes, total = counts[name, True], counts[name, True] + counts[name, False]
        print(f"{title:72}{yes:4} of {total:<5}" + (f"{yes / total:6.1%}" if total else ""))


def main() -> None:
    parser = project_parser(__doc__)
    parser.add_argument("--export", type=Path, metavar="BATCHES")
    parser.add_argument("--prompts", type=int, default=_FEWEST_PLAYED, help="how many to export")
    parser.add_argument("--played", type=Path, metavar="BATCHES")
    parser.add_argument("--whole", action="store_true", help="keep all tool output, which is slow")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument(
        "--show", action="append", default=[], choices=[*_PLAIN | _PLAYED], help="list the cases"
    )
    options = parser.parse_args()
    projects = histories(options.data, options.mirrors, options.projects)
    if options.export:
        export(projects, options)
        return
    with multiprocessing.Pool(options.jobs, maxtasksperchild=1) as pool:
        counts = pool.starmap(measure, [(history, options) for history in projects], chunksize=1)
    report(sum(counts, Counter()), _PLAYED if options.played else _PLAIN)


if __name__ == "__main__":
    main()
