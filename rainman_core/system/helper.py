"""A second process, which takes a share of bulk work. All of that work can be done without it.

Not `multiprocessing`, which would run the user's script again and put its folder on `sys.path`.
The helper only computes: it opens no store and holds no lock. It ends when its input does, as it
does when the parent dies, or soon after its last job.
"""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, TypeVar, cast

from rainman_core import __version__
from rainman_core.system.gc_pause import CollectorPause
from rainman_core.system.interpreter import python_running

T = TypeVar("T")
_IDLE_SECONDS = 15.0
# A new Python may find another copy of Rainman, or one that was updated meanwhile.
_THIS_CODE = (os.path.realpath(__file__), __version__)


class Helper:
    """The process stays from one job to the next, for the sake of its caches."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._end: Callable[[], object] = lambda: None

    def run(
        self, function: Callable[[Any], T], argument: object, meanwhile: Callable[[], object]
    ) -> T:
        """`function(argument)`, worked out elsewhere while this process calls `meanwhile`."""
        answers = self._send(function, argument)
        try:
            meanwhile()
            with suppress(OSError, EOFError, pickle.UnpicklingError):
                if answers:
                    return cast("T", pickle.load(answers))
        except BaseException:
            self.stop()  # or its answer would be taken for that of the next job
            raise
        self.stop()
        return function(argument)

    def stop(self) -> None:
        self._end()
        self._process = None

    def _send(self, function: object, argument: object) -> IO[bytes] | None:
        if _count_processors() < 2 or getattr(sys, "frozen", False) or not sys.executable:
            return None
        try:
            if self._process is None or self._process.poll() is not None:
                self.stop()
                self._process = _start()
                self._end = weakref.finalize(self, _end, self._process)
            jobs = cast("IO[bytes]", self._process.stdin)
            jobs.write(pickle.dumps((_THIS_CODE, function, argument)))
            jobs.flush()
        except OSError:
            return None
        return self._process.stdout


def _count_processors() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _start() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        python_running(__name__),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        cwd=os.path.abspath(os.sep),  # Windows cannot delete a folder that a process is in
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _end(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    with suppress(OSError), process:  # this closes the pipes
        pass
    process.wait()


def _serve() -> None:
    """Any fault ends the process, and the parent then does the job itself."""
    while True:
        idle = threading.Timer(_IDLE_SECONDS, os._exit, [0])
        idle.daemon = True
        idle.start()
        code, function, argument = pickle.load(sys.stdin.buffer)
        idle.cancel()
        if code != _THIS_CODE:
            return
        sys.stdout.buffer.write(pickle.dumps(function(argument)))
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    with CollectorPause():
        _serve()
