"""Killing a forked process in its work, and judging the store that it leaves.

A run without a kill gives the store's contents after each step. What is the same before and after
the interrupted step must be there, once, and doing that step again must give what it would have.
"""

import os
import select
import shutil
import signal
import time
import traceback
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from statistics import median
from unittest.mock import patch

from eval.support.crash_scenes import Failed, Step, rainman
from eval.support.sandbox import new_project
from rainman_core.engine import Engine
from rainman_core.model.filters import EVERYTHING
from rainman_core.system.errors import RainmanError

Contents = Counter[tuple[object, ...]]
_NEXT = "The narwhal came after the crash"


@dataclass
class Outcome:
    landed: bool  # before the step had reported success
    partial: bool = False  # the store held some of the step's changes, and not all
    faults: list[str] = field(default_factory=list)


class Stage:
    """One scene, played again and again from the same start. `home` must be the home folder."""

    def __init__(self, home: Path, scene: Callable[[Path], list[Step]]) -> None:
        self._home, self._saved = home, home / "saved"
        for path in [self._saved, *self._parts()]:
            shutil.rmtree(path, ignore_errors=True)
        self._project = new_project(home, "shop")
        shutil.rmtree(self._project / ".git" / "hooks", ignore_errors=True)  # slow to copy
        self.steps = scene(self._project)
        self._expected = [self._contents()]
        for number, step in enumerate(self.steps):
            for path in filter(Path.exists, self._parts()):
                shutil.copytree(path, self._saved / str(number) / path.name)
            step.run()
            self._expected.append(self._contents())
            if self._expected[-1] == self._expected[-2] and not step.converts:
                raise Failed(f"step {number} changes nothing, so a kill in it would show nothing")

    def duration(self, number: int) -> float:
        def once() -> float:
            self._rewind(number)
            pid, reports = self._fork(self.steps[number].run)
            started = time.monotonic()
            os.read(reports, 1)
            took = time.monotonic() - started
            _end(pid, reports)
            return took

        return median(once() for _ in range(3))

    def kill_after(self, number: int, seconds: float) -> Outcome:
        """Or the moment that the step reports success, if that comes first."""
        self._rewind(number)
        pid, reports = self._fork(self.steps[number].run)
        select.select([reports], [], [], seconds)
        return self._judge(number, _end(pid, reports))

    def kill_at_sync(self, number: int, nth: int) -> Outcome:
        """Just before the nth `fsync`, which is the same moment in every run."""
        calls, real = count(), os.fsync

        def fsync(descriptor: int) -> None:
            if next(calls) == nth:
                os.kill(os.getpid(), signal.SIGKILL)
            real(descriptor)

        self._rewind(number)
        pid, reports = self._fork(patch("os.fsync", fsync)(self.steps[number].run))
        select.select([reports], [], [])
        return self._judge(number, _end(pid, reports))

    def _parts(self) -> list[Path]:
        return [self._home / name for name in ("rainman", ".rainman", "projects")]

    def _rewind(self, number: int) -> None:
        for path in self._parts():
            shutil.rmtree(path, ignore_errors=True)
        shutil.copytree(self._saved / str(number), self._home, dirs_exist_ok=True)
        with closing(Engine(self._project)) as engine:
            engine.store.refresh()  # copied files look edited, and a kill is not meant for that

    def _fork(self, work: Callable[[], object]) -> tuple[int, int]:
        reports, reporting = os.pipe()
        pid = os.fork()
        if not pid:
            try:
                os.write(reporting, b"s")
                work()
                os.write(reporting, b"+")
            except BaseException:
                traceback.print_exc()
                os.write(reporting, b"-")
            finally:
                os.kill(os.getpid(), signal.SIGKILL)
        os.close(reporting)
        os.read(reports, 1)
        return pid, reports

    def _judge(self, number: int, report: bytes) -> Outcome:
        outcome = Outcome(landed=not report, faults=["the step failed"] if report == b"-" else [])
        before, after = self._expected[number : number + 2]
        try:
            found = self._contents()
            outcome.partial = found not in (before, after)
            if report:
                outcome.faults += _differences("after success", found, after)
            else:
                outcome.faults += _harm(found, before, after)
                self.steps[number].run()
                outcome.faults += _differences("done again", self._contents(), after)
            outcome.faults += self._leftovers(self.steps[number].erases)
            self.steps[number].check()
            rainman(self._project, "add", "--layer", "local", _NEXT)
            if _NEXT not in rainman(self._project, "recall", "narwhal"):
                outcome.faults.append("the next write is not recalled")
            shutil.rmtree(self._home / "rainman" / "cache")
            rebuilt = Counter({key: n for key, n in self._contents().items() if key[0] != _NEXT})
            outcome.faults += _differences("rebuilt from JSON", rebuilt, after)
        except (Failed, RainmanError) as error:
            outcome.faults.append(f"the next command failed: {error}")
        return outcome

    def _contents(self) -> Contents:
        """Layer by layer, since a reader of the whole store would not see an id twice."""
        with closing(Engine(self._project)) as engine:
            return Counter(
                # Adding a text again is rightly a use of it. Learning an event again is not.
                (m.content, layer, m.state, m.trust, *m.tags, m.source == "cli" or m.recall_count)
                for layer in ("global", "local", "project")
                for m in engine.select(EVERYTHING.but(layers=[layer]))
            )

    def _leftovers(self, erased: str) -> list[str]:
        shared = self._project / ".rainman"
        found = [f"litter in the work tree: {path.name}" for path in shared.rglob("*.tmp")]
        for path in [*(self._home / "rainman").rglob("*"), *shared.rglob("*")] if erased else ():
            if path.is_file() and erased.encode() in path.read_bytes():
                found.append(f"forgotten text remains in {path.name}")
        return found


def _end(pid: int, reports: int) -> bytes:
    os.kill(pid, signal.SIGKILL)
    os.waitpid(pid, 0)
    with open(reports, "rb") as pipe:
        return pipe.read()


def _harm(found: Contents, before: Contents, after: Contents) -> list[str]:
    """A memory that the step changes may be in any state, but must be somewhere."""
    texts, texts_before, texts_after = ({key[0] for key in each} for each in (found, before, after))
    lost = [*(before & after) - found, *(texts_before & texts_after) - texts]
    doubled = [key for key, copies in found.items() if copies > max(before[key], after[key], 1)]
    return [f"{how}: {keys[0]}" for how, keys in (("lost", lost), ("doubled", doubled)) if keys]


def _differences(when: str, found: Contents, wanted: Contents) -> list[str]:
    odd = {"missing": wanted - found, "extra": found - wanted}
    return [f"{when}, {how}: {next(iter(keys))}" for how, keys in odd.items() if keys]
