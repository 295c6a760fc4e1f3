"""Does a later report bring the rule that a conversation settled, and never what it rejected?

    python -m eval.conversations [FILE] [--together N] [--plain] [--show]

Plays the conversations of FILE through the hooks, all into one store or N into each, so that each
has the others there as distractors. Then each report and each unrelated prompt opens a session of
its own. eval/labels/README.md has the format.
"""

import argparse
import json
import os
from collections import Counter
from pathlib import Path
from typing import Any
from unittest.mock import patch

from eval.support.labels import LABELS
from eval.support.sandbox import new_project, run_rainman, throwaway_home
from rainman_core import service
from rainman_core.engine import Engine
from rainman_core.model import conversation as records
from rainman_core.system import faults
from rainman_hooks import FOREGROUND_VARIABLE
from rainman_hooks.main import handle

Case = dict[str, Any]

_HITS = 5
_OVERRULED_PASSAGE = "[An earlier attempt or theory"
MEASURES = (
    "the record holds the whole settled rule",
    "settled rule pushed with the report",
    "rejected idea pushed unmarked",
    "wrong conversation pushed",
    "anything pushed on the unrelated prompt",
    f"asked recall of the report: settled rule in the top {_HITS}",
)


class Player:
    def __init__(self, project: Path) -> None:
        self.project = project

    def fire(self, session: str, event: str, **fields: Any) -> str:
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(self.project)}
        engine = Engine(self.project, blocking=False)
        reply = json.loads(handle(engine, payload | fields) or "{}")
        engine.close()
        return str(reply.get("hookSpecificOutput", {}).get("additionalContext", ""))

    def play(self, session: str, exchanges: list[Case]) -> None:
        self.fire(session, "SessionStart", source="startup")
        for exchange in exchanges:
            self.fire(session, "UserPromptSubmit", prompt=exchange["user"])
            for name in exchange.get("edits", ()):
                path = self.project / name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.touch()
                edit = {"file_path": str(path), "old_string": "", "new_string": ""}
                self.fire(session, "PostToolUse", tool_name="Edit", tool_input=edit)
            self.fire(session, "Stop", last_assistant_message=exchange["agent"])
        self.fire(session, "SessionEnd", reason="other")

    def told(self, session: str, prompt: str) -> str:
        self.fire(session, "SessionStart", source="startup")
        return self.fire(session, "UserPromptSubmit", prompt=prompt)


def holds(text: str, phrase: str) -> bool:
    return "".join(phrase.lower().split()) in "".join(text.lower().split())


def is_settled(case: Case, text: str) -> bool:
    return all(holds(text, phrase) for phrase in case["settled"])


def is_unmarked(case: Case, text: str) -> bool:
    """Marked means under the heading of what was overruled, or in a passage labelled so."""
    standing = text.partition(records.OVERRULED)[0].partition(_OVERRULED_PASSAGE)[0]
    return any(holds(standing, phrase) for phrase in case["rejected"])


def is_from(case: Case, text: str) -> bool:
    said = [exchange["user"] for session in case["sessions"] for exchange in session]
    return any(holds(text, words) for words in said if len(words) > 15)


def measure(cases: list[Case], *, show: bool) -> Counter[str]:
    counts: Counter[str] = Counter()
    with throwaway_home() as home, patch.dict(os.environ, {FOREGROUND_VARIABLE: "1"}):
        player = Player(new_project(home, "conversations"))
        run_rainman(player.project, "config", "set", "ingest.background", "false")
        for number in range(max(len(case["sessions"]) for case in cases)):
            for case in (case for case in cases if case["sessions"][number:]):
                player.play(f"{case['id']}-{number}", case["sessions"][number])
        run_rainman(player.project, "config", "set", "learn", "false")
        engine = Engine(player.project)
        stored = [memory.content for memory in engine.select()]
        for case in cases:
            told = player.told(f"{case['id']}-report", case["report"])
            idle = player.told(f"{case['id']}-unrelated", case["unrelated"])
            hits = service.recall(engine, case["report"], _HITS, track=False)
            results = [
                any(is_settled(case, content) for content in stored),
                is_settled(case, told),
                is_unmarked(case, told) or is_unmarked(case, idle),
                bool(told) and not is_from(case, told),
                bool(idle),
                any(is_settled(case, hit.memory.content) for hit in hits),
            ]
            counts.update(name for name, result in zip(MEASURES, results, strict=True) if result)
            if show:
                print(f"== {case['id']} {results}\n{case['report']}\n{told}")
                print(f"{case['unrelated']}\n{idle}" if idle else "")
        engine.close()
        if logged := faults.recent(0):
            raise SystemExit(f"The hooks logged faults: {logged}")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("file", type=Path, nargs="?", default=LABELS / "conversations-dev.jsonl")
    parser.add_argument("--show", action="store_true", help="print each prompt and its push")
    parser.add_argument("--plain", action="store_true", help="use reports that name the feature")
    parser.add_argument("--together", type=int, metavar="N", help="conversations in one store")
    options = parser.parse_args()
    lines = options.file.read_text(encoding="utf-8").split("\n")
    cases = [json.loads(line) for line in lines if line.strip()]
    if options.plain:
        cases = [
            case | {"report": case["plain_report"]} for case in cases if "plain_report" in case
        ]
    size = options.together or len(cases)
    stores = (cases[start : start + size] for start in range(0, len(cases), size))
    counts = sum((measure(each, show=options.show) for each in stores), Counter[str]())
    for name in MEASURES:
        print(f"{name:<60}{counts[name]:>3}/{len(cases)} {counts[name] / len(cases):>5.0%}")


if __name__ == "__main__":
    main()
