"""The page's speed on a large store: first paint, a live update, and frames with 2,000 nodes.

python -m eval.viewer --data DIR [--size 100000]
"""

import argparse
import os
import re
import time
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from statistics import median

import psutil
from playwright.sync_api import Browser, Page, expect

from eval.support.datasets import grown, imported_project, read_corpora
from eval.support.page import chromium, served
from eval.support.sandbox import throwaway_home
from eval.support.timing import percentile
from rainman_core import service
from rainman_core.engine import Engine
from rainman_core.memory import Memory, new_id

RUNS = 5
_WINDOW_SECONDS = 4  # Chromium is busy with a new window for a while after it has opened
# Notes when each frame began and how long its script ran, and when things were first on screen.
_PROBE = """
history.replaceState({view: "memories"}, "");
window.frames_ = [];
const request = requestAnimationFrame.bind(window);
window.requestAnimationFrame = (draw) => request(() => {
  const start = performance.now();
  draw();
  frames_.push([start, performance.now() - start]);
});
window.whenShown = (isShown) => new Promise((resolve) => {
  const afterPaint = () => setTimeout(() => resolve(Date.now()));
  const check = () => isShown() ? request(afterPaint) : request(check);
  check();
});
window.painted = whenShown(() => document.querySelector("#list .row")
  && /^Graph of [1-9]/.test(document.querySelector("#graph").ariaLabel));
"""
_SHOWS = "text => { window.shown = whenShown(() => list.textContent.includes(text)) }"


def new_window(browser: Browser) -> Page:
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.add_init_script(_PROBE)
    time.sleep(_WINDOW_SECONDS)
    return page


def load(page: Page, address: str) -> float:
    """The milliseconds until both the list and the graph were painted."""
    page.goto(address, wait_until="commit")
    return float(page.evaluate("async () => await painted - performance.timeOrigin"))


def settle(page: Page, nodes: str) -> None:
    expect(page.locator("#graph")).to_have_attribute("aria-label", re.compile(f"of {nodes} "))
    expect(page.locator("#graph")).to_have_attribute("aria-busy", "false")


def cpu_by_process() -> dict[int, float]:
    """In milliseconds. Unlike the clock's time, this hardly depends on what else is running."""
    found = {}
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            found[process.pid] = 1_000 * sum(process.cpu_times()[:2])
    return found


def first_paints(browser: Browser, project: Path) -> None:
    """Each with a server that has answered nothing yet, and an empty browser cache."""
    times, spent, wholes = [], [], []
    for _ in range(RUNS):
        page = new_window(browser)
        started = time.perf_counter()
        with served(project) as address:
            before = cpu_by_process()
            milliseconds = load(page, address)
            spent.append(sum(ms - before.get(pid, 0) for pid, ms in cpu_by_process().items()))
            times.append(milliseconds)
            wholes.append(1_000 * (time.perf_counter() - started))
            page.close()
    report("first paint", times)
    report("  CPU time in it: the server and all of Chromium", spent)
    report("  from typing the command", wholes)


def live_updates(page: Page, project: Path) -> None:
    engine, times, ids = Engine(project), [], []
    for _ in range(RUNS):
        text = new_id()
        page.evaluate(_SHOWS, text)
        ids.append(service.remember(engine, Memory(text)).memory.id)
        written = time.time()
        times.append(page.evaluate("shown") - 1_000 * written)
        time.sleep(1)
        settle(page, "300")
    engine.remove(ids)
    engine.close()
    report("a write, until it is shown", times)


def frames(page: Page) -> None:
    """From a graph of 300 to one of 2,000 at rest: the costliest frames that there are."""
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def cpu_seconds() -> float:
        metrics = devtools.send("Performance.getMetrics")["metrics"]
        return float(next(each["value"] for each in metrics if each["name"] == "TaskDuration"))

    page.evaluate("frames_.length = 0")
    before = cpu_seconds()
    page.select_option("#graph-size", "2000")
    settle(page, "2,000")
    spent, drawn = cpu_seconds() - before, page.evaluate("frames_")
    report("2,000 nodes: a frame's script", [length for _, length in drawn])
    report("  from one frame to the next", [b[0] - a[0] for a, b in pairwise(drawn)])
    print(f"  the page's CPU time per frame: {1_000 * spent / len(drawn):.1f} ms")


def report(name: str, times: list[float]) -> None:
    spread = f"best {min(times):.1f}, 95th percentile {percentile(times, 0.95):.1f}"
    print(f"{name}: median {median(times):.1f} ms ({spread}; n = {len(times)})", flush=True)


def measure(project: Path) -> None:
    expect.set_options(timeout=120_000)
    with chromium() as browser:
        busy = psutil.getloadavg()[0]
        print(f"Chromium {browser.version}, headless; {os.cpu_count()} cores, load {busy:.1f}")
        first_paints(browser, project)
        with served(project) as address:
            page = new_window(browser)
            load(page, address)
            settle(page, "300")
            live_updates(page, project)
            frames(page)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of retrieval sets")
    parser.add_argument("--size", type=int, default=100_000, help="at least 2,000")
    given = parser.parse_args()
    if given.size < 2_000:
        parser.error("--size must be at least 2,000")
    records = grown(read_corpora(given.data), given.size)
    with throwaway_home() as home:
        measure(imported_project(home, "large", records))


if __name__ == "__main__":
    main()
