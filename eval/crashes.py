"""Kill Rainman with SIGKILL at random moments of its work, and check the store each time.

Only a kill that lands before the work has reported success counts. Needs `fork`.
"""

import argparse
import os
import random
import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import count
from unittest.mock import patch

from eval.support.crash_scenes import SCENES
from eval.support.kills import Outcome, Stage
from eval.support.sandbox import throwaway_home

_SHARES = {"large import": 0.1}  # each of its kills costs as much as ten of the others
_FAULTS_SHOWN = 5


def at_random(stage: Stage, kills: int, chance: random.Random) -> Iterator[Outcome]:
    durations = [stage.duration(number) for number in range(len(stage.steps))]
    while kills:
        number = chance.randrange(len(durations))
        # A little past the usual end, so that the last moments of a slow run are reached too.
        outcome = stage.kill_after(number, chance.uniform(0, 1.1 * durations[number]))
        kills -= outcome.landed
        yield outcome


def at_every_sync(stage: Stage) -> Iterator[Outcome]:
    for number in range(len(stage.steps)):
        for nth in count():
            yield (outcome := stage.kill_at_sync(number, nth))
            if not outcome.landed:
                break


def replace_in_place(aside: str, path: str) -> None:
    """What `files.replace` must never do."""
    with open(aside, "rb") as source, open(path, "wb", buffering=0) as target:
        for line in source:
            target.write(line)
            os.fsync(target.fileno())
    shutil.copymode(aside, path)
    os.remove(aside)


def report(name: str, outcomes: list[Outcome]) -> None:
    landed = sum(outcome.landed for outcome in outcomes)
    print(
        f"{name:14} {landed:6} {sum(outcome.partial for outcome in outcomes):9}"
        f" {len(outcomes) - landed:10} {sum(bool(outcome.faults) for outcome in outcomes):6}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", nargs="+", choices=SCENES, default=list(SCENES))
    parser.add_argument("--every-sync", action="store_true", help="kill before each fsync instead")
    parser.add_argument("--sabotage", action="store_true", help="show that the check can fail")
    options = parser.parse_args()
    chance, everything = random.Random(options.seed), []
    shares = {name: _SHARES.get(name, 1.0) for name in options.only}
    left = options.kills
    print(f"{'':14} landed half done came after faults")
    with throwaway_home() as home, ExitStack() as patches:
        if options.sabotage:
            patches.enter_context(patch("rainman_core.system.files.replace", replace_in_place))
        for name in options.only:
            kills = round(left * shares[name] / sum(shares.values()))
            left -= kills
            del shares[name]
            stage = Stage(home, SCENES[name])
            runs = at_every_sync(stage) if options.every_sync else at_random(stage, kills, chance)
            outcomes = list(runs)
            report(name, outcomes)
            for fault in sorted({f for each in outcomes for f in each.faults})[:_FAULTS_SHOWN]:
                print(f"    {fault}")
            everything += outcomes
    report("all", everything)
    raise SystemExit(any(outcome.faults for outcome in everything))


if __name__ == "__main__":
    main()
