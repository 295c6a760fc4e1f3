"""Time a sleep pass over a large store, and the hooks that run meanwhile.

    python -m eval.sleep --data DIR [--size 100000]

The memories keep their real dates, so nearly all have faded: this is the worst case, in which one
pass archives the whole store. The ordinary pass, which finds little to change, is timed first.
"""

import argparse
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from eval.support.datasets import grown, imported_project, read_corpora
from eval.support.sandbox import run_rainman, throwaway_home
from eval.support.timing import Timed, percentile, timed, wait_for_workers

RAINMAN = [sys.executable, "-I", "-m", "rainman"]
RULE = "Never force-push to main"


def hook(project: Path, number: int) -> Timed:
    """A subagent's start, which must give the user's rule however busy the store is."""
    payload = {"hook_event_name": "SubagentStart", "session_id": "s", "agent_id": f"a{number}"}
    stdin = json.dumps(payload | {"cwd": str(project)})
    return timed([sys.executable, "-I", "-m", "rainman.hooks"], project, stdin)


def describe(name: str, runs: list[Timed]) -> None:
    times = [run.seconds * 1000 for run in runs]
    answered = sum(RULE in run.output for run in runs)
    print(
        f"  hooks {name}: median {percentile(times, 0.5):.0f} ms, longest {max(times):.0f} ms,"
        f" {answered} of {len(runs)} gave the rule"
    )


def sleep(project: Path, title: str, *flags: str) -> None:
    hooks = []
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(timed, [*RAINMAN, "consolidate", *flags], project)
        while not running.done():
            hooks.append(hook(project, hash((title, len(hooks)))))
    done = running.result()
    print(f"{title}: {done.seconds:.1f} s, {done.cpu_seconds:.1f} s CPU, {done.megabytes:.0f} MB")
    print(f"  {done.output.splitlines()[0]}")
    describe("meanwhile", hooks)
    wait_for_workers()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--size", type=int, default=100_000)
    arguments = parser.parse_args()
    records = grown(read_corpora(arguments.data), arguments.size)
    mixed = (each | {"kind": "episode" if n % 4 else "lesson"} for n, each in enumerate(records))
    with throwaway_home() as home:
        project = imported_project(home, "large", mixed)
        run_rainman(project, "add", "--category", "convention", RULE)
        print(f"{arguments.size:,} memories")
        describe("at rest", [hook(project, number) for number in range(20)])
        sleep(project, "ordinary pass", "--no-forget")
        sleep(project, "pass that archives all that is old")


if __name__ == "__main__":
    main()
