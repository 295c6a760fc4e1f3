"""Seeing the background processes that a test has caused."""

import os
import time
from contextlib import suppress

import psutil


def wait_until(condition, seconds=60):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(0.05)
    return value


def running_in(home):
    """Live processes started since this one with `home` as their home folder, detached or not."""
    started, found = psutil.Process().create_time(), []
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.pid != os.getpid() and process.create_time() >= started:
                folders = process.environ()
                if str(home) in (folders.get("HOME"), folders.get("USERPROFILE")):
                    found.append(process)
    return found


def settle(home, seconds=60):
    """Wait for background learners and installers to finish."""
    # Twice, since a process that starts another and exits can slip through one scan.
    wait_until(lambda: not running_in(home) and not running_in(home), seconds)
