"""How good the pushes of a replay were. `eval.replay` writes REPLAY.

    python -m eval.pushes sample REPLAY... --out DIR [--pushes 200] [--sessions 80] [--seed 1]
    python -m eval.pushes report REPLAY... --verdicts DIR

`sample` draws pushes at random, and whole sessions from after each project's tenth. It writes
them for a judge, shuffled, so that the judge cannot tell two replays apart. The judge puts
`{"id": ..., "verdict": ...}` lines into `verdicts*.jsonl` there. Recovery briefs and the standing
instruction are left out. `report` also counts, with no judge, the failures that were headed off.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from eval.support.histories import Json, records
from eval.support.session_events import read_events
from rainman_core.shell.fingerprint import normalize
from rainman_core.shell.quirks import quirk_advice
from rainman_core.shell.verdict import FAILED
from rainman_hooks.push.rules import INSTRUCTION
from rainman_ingest.events import ShellRun
from rainman_ingest.timeline.verdicts import verdict_of

VERDICTS = ("helpful", "idle", "noise", "misleading")
_SETTLING_IN = 10  # sessions
_RECOGNISABLE = 40  # characters of an error
_PER_FILE = 60
_RARE = 60  # pushes of a kind, which are then all judged


def sessions(replay: Path) -> Iterator[tuple[Path, int, list[Json]]]:
    """Each session's project, number and events."""
    for path in sorted(replay.glob("*/events.jsonl")):
        by_number = defaultdict(list)
        for row in map(json.loads, path.read_bytes().splitlines()):
            by_number[row["number"]].append(row)
        yield from ((path.parent, number, rows) for number, rows in by_number.items())


def pushes(project: Path, rows: list[Json]) -> list[Json]:
    found = []
    prompts = [
        (at, row["about"]) for at, row in enumerate(rows) if row["event"] == "UserPromptSubmit"
    ]
    for at, row in enumerate(rows):
        told = row["told"].removeprefix("<rainman>").removesuffix("</rainman>")
        text = told.replace(INSTRUCTION, "").strip()
        if text and row["kind"] != "compact":
            before = [prompt for place, prompt in prompts if place < at]
            name = f"{project.name}/{row['session']}/{at}/{text}"
            push = {
                "id": hashlib.sha256(name.encode()).hexdigest()[:10],
                "project": project.name,
                "time": _start(project / f"{row['session']}.jsonl"),
                "kind": _kind(row),
                "task": "".join(before[-1:])[:500],
                "first_prompt": "".join(prompt for _, prompt in prompts[:1])[:500],
                "cue": f"{row['about'][:700]}\n{row['error'][:500]}".strip(),
                "push": text,
            }
            found.append(push)
    return found


@cache
def _start(transcript: Path) -> str:
    """So that the judge can read the repository as it was then."""
    with transcript.open(encoding="utf-8") as lines:
        stamps = (record.get("timestamp") for line in lines for _, record in records(line))
        return next(filter(None, stamps), "")


def _kind(row: Json) -> str:
    if row["event"] in ("SessionStart", "UserPromptSubmit"):
        return "startup" if row["event"] == "SessionStart" else "prompt"
    return "error" if row["kind"] in ("Bash", "PowerShell") else "file"


def _first_scored(project: Path, skips: list[str]) -> int:
    """Each of `skips` is N, for all projects, or OWNER+NAME=N."""
    counts = {name: int(count) for name, _, count in (skip.rpartition("=") for skip in skips)}
    return counts.get(project.name, counts.get("", 0))


def _played(replay: Path, skips: list[str]) -> list[tuple[int, list[Json]]]:
    return [
        (number, pushes(project, rows))
        for project, number, rows in sessions(replay)
        if number >= _first_scored(project, skips)
    ]


def draw(replay: Path, options: argparse.Namespace) -> tuple[list[Json], list[list[Json]]]:
    """Single pushes, and all the pushes of some later sessions, silent ones included."""
    played = _played(replay, options.skip)
    every = [push for _, found in played for push in found]
    later = [found for number, found in played if number >= _SETTLING_IN]
    dice = random.Random(options.seed)
    return (
        dice.sample(every, min(options.pushes, len(every))),
        random.Random(options.seed).sample(later, min(options.sessions, len(later))),
    )


def _rare_kinds(replay: Path, options: argparse.Namespace) -> dict[str, list[Json]]:
    """A sample holds too few of these to tell whether the kind is worth having."""
    by_kind = defaultdict(list)
    for _, found in _played(replay, options.skip):
        for push in found:
            by_kind[push["kind"]].append(push)
    return {kind: every for kind, every in by_kind.items() if len(every) <= _RARE}


def sample(options: argparse.Namespace) -> None:
    wanted = {}
    for replay in options.replays:
        single, whole = draw(replay, options)
        rare = _rare_kinds(replay, options).values()
        wanted |= {push["id"]: push for found in [single, *whole, *rare] for push in found}
    for push in wanted.values():
        first_prompt = push.pop("first_prompt")
        if options.hindsight and push["kind"] == "startup":
            push["task"] = first_prompt
    judged = _verdicts(options.out)
    # By project, so that a judge reads each one's instruction files once.
    ordered = sorted((p for p in wanted.values() if p["id"] not in judged), key=_by_project)
    options.out.mkdir(parents=True, exist_ok=True)
    for start in range(0, len(ordered), _PER_FILE):
        lines = [
            json.dumps(push, ensure_ascii=False) for push in ordered[start : start + _PER_FILE]
        ]
        path = options.out / f"pushes-{start // _PER_FILE + 1}.jsonl"
        path.write_text("\n".join(lines) + "\n", encoding="utf-8", errors="replace")
    print(f"{len(ordered)} pushes to judge, in {options.out}")


def _by_project(push: Json) -> tuple[str, str]:
    return push["project"], push["id"]


def _verdicts(folder: Path | None) -> dict[str, str]:
    files = folder.glob("verdicts*.jsonl") if folder else ()
    rows = [json.loads(line) for file in files for line in file.read_bytes().splitlines() if line]
    return {row["id"]: row["verdict"] for row in rows}


def headed_off(replay: Path, skips: list[str]) -> Counter[tuple[str, bool]]:
    """Of the errors met in two earlier sessions: whether this one had been told of it by then."""
    counts: Counter[tuple[str, bool]] = Counter()
    met: dict[tuple[Path, str], set[int]] = defaultdict(set)
    copied: set[str] = set()  # a fork repeats its parent's records
    for project, number, rows in sessions(replay):
        is_scored = number >= _first_scored(project, skips)
        places = {row["uuid"]: at for at, row in enumerate(rows)}
        for event in read_events(project / f"{rows[0]['session']}.jsonl"):
            if not isinstance(event, ShellRun) or event.uuid in copied:
                continue
            copied.add(event.uuid)
            verdict = verdict_of(event)
            for error in verdict.errors[:1] if verdict.status == FAILED else ():
                earlier = met[project, error.fingerprint]
                if number not in earlier and len(earlier) >= 2 and is_scored:
                    told = " ".join(row["told"] for row in rows[: places.get(event.uuid, 0) + 1])
                    counts[project.name, _tells_of(told, error.message)] += 1
                earlier.add(number)
    return counts


def _tells_of(told: str, message: str) -> bool:
    wanted = normalize(quirk_advice(message) or message.removeprefix("Error: "))[:_RECOGNISABLE]
    return any(wanted in normalize(line) for line in told.splitlines())


def report(options: argparse.Namespace) -> None:
    verdicts = _verdicts(options.verdicts)
    for replay in options.replays:
        played = _played(replay, options.skip)
        later = [found for number, found in played if number >= _SETTLING_IN]
        kinds = Counter(push["kind"] for _, found in played for push in found)
        size = sum(len(push["push"]) for found in later for push in found) / (len(later) or 1)
        print(f"{replay}: {len(played)} sessions, pushes {dict(kinds)}")
        print(f"  characters a session, after the tenth: {size:.0f}")
        counts = headed_off(replay, options.skip)
        told = sum(count for (_, was_told), count in counts.items() if was_told)
        print(f"  failures of two earlier sessions that it told of: {told} of {counts.total()}")
        if verdicts:
            single, whole = draw(replay, options)
            for part in ("all", *kinds, *sorted({push["project"] for push in single})):
                members = (p for p in single if part in ("all", p["kind"], p["project"]))
                _print_shares(part, [verdicts[push["id"]] for push in members])
            for kind, rare in _rare_kinds(replay, options).items():
                _print_shares(f"every {kind} push", [verdicts[push["id"]] for push in rare])
            helped = sum(any(verdicts[p["id"]] == "helpful" for p in found) for found in whole)
            print(f"  later sessions with a helpful push: {helped} of {len(whole)}")


def _print_shares(name: str, given: list[str]) -> None:
    shares = ", ".join(f"{given.count(each)} {each}" for each in VERDICTS)
    print(f"  {name}: of {len(given)}, {shares}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("job", choices=("sample", "report"))
    parser.add_argument("replays", nargs="+", type=Path, metavar="REPLAY")
    parser.add_argument("--out", type=Path, default=Path("pushes"))
    parser.add_argument(
        "--hindsight", action="store_true", help="show the judge the prompt that follows a brief"
    )
    parser.add_argument("--verdicts", type=Path)
    parser.add_argument("--pushes", type=int, default=200)
    parser.add_argument("--sessions", type=int, default=80)
    parser.add_argument(
        "--skip",
        nargs="+",
        default=[],
        metavar="[OWNER+NAME=]N",
        help="leave out the first N sessions of each project, or of that one",
    )
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    (sample if options.job == "sample" else report)(options)


if __name__ == "__main__":
    main()
