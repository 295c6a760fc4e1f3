"""The second process is a help and never a need, and does not outlive its use."""

import contextlib
import subprocess
import sys

import psutil
import pytest

from rainman_core.system import helper
from rainman_core.system.helper import Helper

WHERE = "__import__('os').getpid()"


@pytest.fixture(autouse=True)
def two_processors(monkeypatch):
    monkeypatch.setattr(helper, "_count_processors", lambda: 2)


def ask(worker, expression=WHERE):
    calls = []
    answer = worker.run(eval, expression, lambda: calls.append("called"))
    assert calls == ["called"]
    return answer


def test_one_process_serves_each_job_and_ends_with_its_owner(tmp_path, monkeypatch):
    (tmp_path / "pickle.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    worker = Helper()
    pid = ask(worker)
    assert pid == ask(worker) != psutil.Process().pid
    del worker
    assert not psutil.pid_exists(pid)


def test_the_job_of_a_killed_helper_is_done_here_and_the_next_by_a_new_one():
    worker, here = Helper(), psutil.Process().pid
    first = psutil.Process(ask(worker))
    slow_elsewhere = f"__import__('time').sleep(60 * ({WHERE} != {here})) or {WHERE}"
    assert worker.run(eval, slow_elsewhere, first.kill) == here
    assert ask(worker) not in (here, first.pid)


@pytest.mark.parametrize(
    ("target", "value"),
    [
        ("sys.executable", "no-such-python"),
        ("rainman_core.system.helper._THIS_CODE", ("another copy", "0")),
        ("rainman_core.system.helper._count_processors", lambda: 1),
    ],
)
def test_work_stays_here_without_a_fit_helper(monkeypatch, target, value):
    monkeypatch.setattr(target, value)
    assert ask(Helper()) == psutil.Process().pid


def test_an_abandoned_answer_is_not_taken_for_the_next():
    worker = Helper()
    with pytest.raises(ZeroDivisionError):
        worker.run(eval, "'first'", lambda: 1 / 0)
    assert ask(worker, "'second'") == "second"


def test_it_ends_when_its_parent_is_killed(tmp_path):
    script = tmp_path / "no_main_guard.py"
    script.write_text(
        "import os\n"
        "from rainman_core.system import helper\n"
        "helper._count_processors = lambda: 2\n"
        "worker = helper.Helper()\n"
        f"print(worker.run(eval, {WHERE!r}, int), flush=True)\n"
        "input()\n"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, script], **pipes) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        assert child.pid != parent.pid
        parent.kill()
    assert has_ended(child, within=helper._IDLE_SECONDS / 2)


def test_it_ends_by_itself_when_no_job_comes():
    code = "from rainman_core.system import helper; helper._IDLE_SECONDS = 0.01; helper._serve()"
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE) as process:
        assert process.wait(60) == 0


def has_ended(process, within):
    for _ in range(int(within / 0.05)):
        try:
            process.wait(0.05)
        except psutil.TimeoutExpired:
            with contextlib.suppress(psutil.NoSuchProcess):
                if process.status() != psutil.STATUS_ZOMBIE:  # in a container, nobody may reap it
                    continue
        return True
    return False
