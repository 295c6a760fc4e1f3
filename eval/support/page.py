"""A running `rainman graph`, and the Chromium on PATH to look at it with."""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from rainman_core.system.interpreter import python_running

_NAMES = ("chromium", "chromium-browser", "google-chrome")


@contextmanager
def served(project: Path, *, opens_browser: bool = False) -> Iterator[str]:
    """The page's address, with its token."""
    command = [*python_running("rainman"), "graph", "--port", "0"]
    command += [] if opens_browser else ["--no-open"]
    with subprocess.Popen(command, cwd=project, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip() if server.stdout else ""
            if not address:
                raise RuntimeError("rainman graph did not start")
            yield address
        finally:
            server.terminate()


def find_chromium() -> str | None:
    return next(filter(None, map(shutil.which, _NAMES)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    """With none on PATH, as on macOS and Windows, Playwright looks for an installed Chrome."""
    with sync_playwright() as playwright:
        path = find_chromium()
        browser = playwright.chromium.launch(
            executable_path=path, channel=None if path else "chrome"
        )
        yield browser
        browser.close()
