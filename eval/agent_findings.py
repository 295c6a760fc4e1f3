"""Whether the agent's own findings would be worth keeping, if it were asked to note them.

    python -m eval.agent_findings --data DIR --mirrors DIR --export BATCHES PROJECT...
    python -m eval.agent_findings --judged BATCHES

A fresh model answers the batches as it does for `eval.statements`. Another judges each line by the
rubric in labels/README.md, with {"id": ..., "keep": ..., "failed": ...} in `verdicts.jsonl`.
"""

from __future__ import annotations

import argparse
import json
from collections import Counter
from pathlib import Path

from eval.support import played
from eval.support.histories import History, histories, records

INSTRUCTION = """\
Later sessions won't remember this one. When your work has turned up something hard-won that \
would save time in later, unrelated tasks and that the code does not show (a trap in the tools or \
the environment, why the obvious way fails), end your reply with a line:
Learned: <one self-contained sentence>
Not for progress, what you just fixed, guesses or general knowledge. Most replies have none."""

_FEWEST_CALLS = 8
_TURNS_A_PROJECT = 12
_BATCH = 50


def export(projects: list[History], folder: Path) -> None:
    items = []
    for history in projects:
        worked = {
            turn.id: turn.item(with_work=True)
            for _, transcript in history.sessions()
            for turn in played.turns(record for _, record in records(transcript))
            if turn.calls() >= _FEWEST_CALLS
        }
        items += [worked[id] for id in sorted(worked)[:_TURNS_A_PROJECT]]
    played.write_batches(folder, items, INSTRUCTION, _BATCH)
    print(f"{len(items)} turns of multi-step work")


def report(folder: Path) -> None:
    answers = played.read_answers(folder)
    verdicts = {row["id"]: row for row in played.read_rows(folder / "verdicts.jsonl")}
    noted = [id for id, line in answers.items() if line]
    if unjudged := set(noted) - verdicts.keys():
        raise SystemExit(f"verdicts.jsonl lacks {sorted(unjudged)}")
    failed = Counter(verdicts[id].get("failed") for id in noted if not verdicts[id]["keep"])
    print(f"{len(noted)} findings in {len(answers)} turns")
    print(f"{len(noted) - failed.total()} worth keeping; the rest failed {json.dumps(failed)}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("projects", nargs="*", metavar="PROJECT")
    parser.add_argument("--data", type=Path)
    parser.add_argument("--mirrors", type=Path)
    step = parser.add_mutually_exclusive_group(required=True)
    step.add_argument("--export", type=Path, metavar="BATCHES")
    step.add_argument("--judged", type=Path, metavar="BATCHES")
    options = parser.parse_args()
    if options.judged:
        report(options.judged)
    elif options.data and options.mirrors and options.projects:
        export(histories(options.data, options.mirrors, options.projects), options.export)
    else:
        parser.error("--export needs --data, --mirrors and a PROJECT")


if __name__ == "__main__":
    main()
