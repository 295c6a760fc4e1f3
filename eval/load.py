"""Twenty sessions with their hooks, MCP servers, the viewer and sync, on one project at once."""

import argparse
import json
import os
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from threading import Event

import psutil

from eval.support import bystanders
from eval.support.sandbox import new_project, run_rainman, throwaway_home
from eval.support.scripted_work import rule_about, work_on
from eval.support.timing import LIMIT_SECONDS, NOT_WAITED_FOR, report_waits
from rainman.demo.session import ScriptedSession
from rainman_core.engine import Engine
from rainman_core.model.filters import EVERYTHING, Filter
from rainman_core.system import faults

_SUMMARY_TURNS = 4  # a compaction takes the model as long as this many ordinary turns
_LINGERING_SECONDS = 90


class Session(ScriptedSession):
    """Times each hook, and lets the model think before the next."""

    def __init__(self, project: Path, home: Path, number: int, think: float) -> None:
        super().__init__(project, home, os.environ)
        self._chance, self._think = random.Random(number), think
        self.topic = "".join(self._chance.choices("bcdfgklmnprstvz", k=8))
        self.waits: list[tuple[str, float]] = []
        self.brief = ""  # "at once" or "late"

    def hook(self, event: str, **fields: object) -> str:
        started = time.monotonic()
        given = super().hook(event, **fields)
        if event not in NOT_WAITED_FOR:
            name = "recovery brief" if fields.get("source") == "compact" else event
            self.waits.append((name, time.monotonic() - started))
        turns = _SUMMARY_TURNS if event == "PreCompact" else 1
        time.sleep(self._chance.uniform(0.5, 1.5) * self._think * turns)
        return given

    def play(self) -> None:
        limit = f"Don't commit the {self.topic} change until I have seen the diff."
        time.sleep(self._chance.uniform(0, self._think))
        self.hook("SessionStart", source="startup")
        work_on(self, self.topic)
        self.user(f"Now tidy up. {limit}")
        given = {"at once": self.compact()}
        given["late"] = self.shell("git status", "clean") + self.shell("git diff", "")
        self.brief = " and ".join(when for when, text in given.items() if limit in text)
        self.hook("SessionEnd", reason="other")


def lingering(home: Path) -> list[psutil.Process]:
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.pid != os.getpid() and process.environ().get("HOME") == str(home):
                found.append(process)
    return found


def wait_for_the_rest(home: Path) -> list[str]:
    started = time.monotonic()
    while (left := lingering(home)) and time.monotonic() < started + _LINGERING_SECONDS:
        time.sleep(0.2)
    print(f"Processes: {len(left)} left, {time.monotonic() - started:.1f} s after the last session")
    return [f"left running: {' '.join(process.cmdline())}" for process in left]


def check_store(project: Path, sessions: list[Session], written: list[str]) -> list[str]:
    with closing(Engine(project)) as engine:
        texts = Counter(memory.content for memory in engine.select(EVERYTHING))
        found = {text: texts[text] for text in [*written, *(rule_about(s.topic) for s in sessions)]}
        for session in sessions:
            own = list(engine.select(Filter(key=f"session:{session.id}", states=())))
            found[f"{session.topic}'s fix"] = sum(memory.form == "card" for memory in own)
            found[f"{session.topic}'s episode"] = sum(
                memory.kind == "episode" and "root cause" in memory.content for memory in own
            )
        problems = engine.problems()
    found |= {text: copies for text, copies in texts.items() if copies > 1}
    wrong = {text: copies for text, copies in found.items() if copies != 1}
    print(f"Memories: {len(found) - len(wrong)} of {len(found)} expected are there exactly once")
    return problems + [f"{copies} copies of {text[:80]}" for text, copies in wrong.items()]


def check_hooks(sessions: list[Session]) -> list[str]:
    late = report_waits([wait for session in sessions for wait in session.waits])
    briefs = Counter(session.brief or "never" for session in sessions)
    print(f"Recovery briefs: {dict(briefs)}")
    logged = Counter(f"{f['where']}: {f['error']} {f['detail']}" for f in faults.recent(0))
    wrong = logged + Counter({f"a hook took over {LIMIT_SECONDS} s": late})
    wrong += Counter(
        {f"a brief came {when}": briefs[when] for when in ("never", "at once and late")}
    )
    return [f"{times} times: {what}" for what, times in wrong.items()]


def fill(project: Path, count: int) -> None:
    path = project.parent / "stock.jsonl"
    records = ({"content": f"Crate {n} is kept in aisle {n % 97}"} for n in range(count))
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    run_rainman(project, "init")
    run_rainman(project, "import", path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", type=int, default=20)
    parser.add_argument("--think", type=float, default=6.0, help="mean seconds between hooks")
    parser.add_argument("--memories", type=int, default=2_000)
    options = parser.parse_args()
    with throwaway_home() as home:
        project, over = new_project(home, "shop"), Event()
        fill(project, options.memories)
        sessions = [Session(project, home, n, options.think) for n in range(options.sessions)]
        with ThreadPoolExecutor(len(sessions) + len(bystanders.ALL)) as pool:
            others = [pool.submit(each, project, over) for each in bystanders.ALL]
            try:
                list(pool.map(Session.play, sessions))
            finally:
                over.set()
        wrong = [repr(other.exception()) for other in others if other.exception()]
        written = [text for other in others if not other.exception() for text in other.result()]
        wrong += wait_for_the_rest(home) + check_store(project, sessions, written)
        wrong += check_hooks(sessions)
    print("\n".join(wrong) or "No faults.")
    raise SystemExit(bool(wrong))


if __name__ == "__main__":
    main()
