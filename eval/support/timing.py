"""Timing whole processes."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import psutil

LIMIT_SECONDS = 2
NOT_WAITED_FOR = ("Stop", "SubagentStop", "SessionEnd")
_STOPWATCH = Path(__file__).with_name("stopwatch.py")


@dataclass(frozen=True)
class Timed:
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str


def timed(command: Sequence[str | Path], folder: Path, stdin: str = "") -> Timed:
    done = subprocess.run(
        [sys.executable, "-I", "-S", _STOPWATCH, *command],
        cwd=folder,
        input=stdin,
        capture_output=True,
        encoding="utf-8",
    )
    if done.returncode:
        raise SystemExit(f"{command} exited with {done.returncode}:\n{done.stderr}")
    seconds, cpu_seconds, peak = map(float, done.stderr.splitlines()[-1].split())
    return Timed(seconds, cpu_seconds, peak / 1e6, done.stdout)


def percentile(values: Sequence[float], share: float) -> float:
    return sorted(values)[min(int(share * len(values)), len(values) - 1)]


def report_waits(waits: Sequence[tuple[str, float]]) -> int:
    """Print the seconds that hooks took, by event, and return how many were over the limit."""
    print(f"| Hook | Median, s | 95th | Slowest | Over {LIMIT_SECONDS} s |\n|---|--:|--:|--:|--:|")
    for event in [*dict(waits), "all"]:
        times = [seconds for name, seconds in waits if event in (name, "all")]
        late = sum(seconds > LIMIT_SECONDS for seconds in times)
        cells = " | ".join(f"{s:.2f}" for s in (median(times), percentile(times, 0.95), max(times)))
        print(f"| {event} | {cells} | {late} of {len(times)} |")
    return late


def wait_for_workers() -> None:
    """Let what a hook left running finish, so that it does not slow the next timed run."""

    def is_ours(process: psutil.Process) -> bool:
        with suppress(psutil.Error):
            is_worker = "rainman_hooks.worker.worker" in process.cmdline()
            return is_worker and process.environ().get("HOME") == os.environ["HOME"]
        return False

    while any(map(is_ours, psutil.process_iter())):
        time.sleep(0.1)
