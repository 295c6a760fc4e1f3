"""What a hook leaves undone, and what it does not, when its time runs out."""

import json
import os
import subprocess
import sys

import pytest

from rainman_hooks.call import Call
from rainman_hooks.worker import Message, spawn
from support.hooks import hook_event, payload_for

SLOW_HOOK = """
import sys, time
from rainman_hooks import main
main.DEADLINE_SECONDS, main._LOGGING_SECONDS = 0.3, 0.01
main.respond = lambda *_: time.sleep(float(sys.argv[1])) or "done"
main._log_fault = lambda *_: time.sleep(60)
main.main()
"""


@pytest.mark.parametrize(
    ("event", "seconds", "printed"), [("PostToolUse", 60, b""), ("Stop", 0.6, b"done\n")]
)
def test_a_disk_that_hangs_does_not_hold_the_agent_and_a_learning_hook_gets_longer(
    repo, event, seconds, printed
):
    command, payload = [sys.executable, "-I", "-c", SLOW_HOOK, str(seconds)], repo / "payload"
    payload.write_text(json.dumps(payload_for(repo, event)))
    with payload.open() as stdin:
        done = subprocess.run(command, stdin=stdin, capture_output=True, timeout=30)
    assert (done.returncode, done.stdout) == (0, printed)


def test_the_worker_has_its_job_from_the_moment_that_it_starts(engine, repo, monkeypatch):
    def start(command, stdin, env):
        received.append(Message.decode(os.read(stdin, 10_000)))
        return lambda: True

    received, call = [], Call(engine, hook_event("Stop"))
    monkeypatch.setattr(spawn, "_spawn", start)
    monkeypatch.setattr(os, "pipe", lambda real=os.pipe: _without_waiting(real()))
    call.learn()
    spawn.start_worker(call)
    assert received[0].jobs == ["learn"]


def _without_waiting(pipe):
    if sys.platform != "win32":
        os.set_blocking(pipe[0], False)
    return pipe


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has priority classes")
def test_the_worker_gives_way_to_the_hooks():
    reading, writing = os.pipe()
    started, lower = [], spawn._lower_priority
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(spawn, "_lower_priority", lambda pid: (started.append(pid), lower(pid)))
        spawn._spawn(["/bin/cat"], reading, {})
    niceness = os.getpriority(os.PRIO_PROCESS, started[0])
    os.close(writing)
    os.close(reading)
    os.waitpid(started[0], 0)
    assert niceness == min(os.nice(0) + 10, 19)
