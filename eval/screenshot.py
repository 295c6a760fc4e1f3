"""Makes docs/images/viewer.png, from the demo's session and the made-up sample of the same shop.

python -m eval.screenshot [--dark] [--to FILE]
"""

import argparse
import json
import time
from pathlib import Path

from playwright.sync_api import expect

from eval.support.datasets import DAY, SAMPLE, read_lines, seconds
from eval.support.page import chromium, served
from eval.support.sandbox import run_rainman, throwaway_home
from rainman.demo.story import play

_IMAGE = Path(__file__).parent.parent / "docs" / "images" / "viewer.png"
# The sample was written for search, and has no tags and hardly a shared file or a link.
_TAGS = {
    "database": (1, 3, 8, 14, 20, 22, 25, 28),
    "payments": (4, 29, 45, 48, 27),
    "auth": (7, 21, 36, 41, 15),
    "jobs": (11, 30, 40, 18, 46, 16),
    "deploys": (19, 35, 39, 34, 23),
    "tests": (6, 37, 32, 47),
    "web": (5, 33, 42, 13),
}
_FILES = {"src/cart.ts": (2, 24, 38, 15), "migrations/env.py": (10, 17, 44, 34)}
_SUPPORTS = {20: 1, 4: 11, 10: 34, 45: 11, 40: 9, 29: 7}


def fill_shop(home: Path) -> Path:
    """The sample's dates move into the last weeks, or all of it would have faded."""
    list(play(home))
    shop, records = home / "shop", read_lines(SAMPLE / "shop" / "memories.jsonl")
    latest = max(seconds(record["time"]) for record in records)
    for number, record in enumerate(records, 1):
        record["tags"] = [tag for tag, numbers in _TAGS.items() if number in numbers]
        shared = [path for path, numbers in _FILES.items() if number in numbers]
        record["files"] = [*record.get("files", ()), *shared]
        record["links"] = {f"m{_SUPPORTS[number]}": "supports"} if number in _SUPPORTS else {}
        record["time"] = time.time() - 2 * DAY - (latest - seconds(record["time"])) / 8
        for name in record["files"]:
            (shop / name).parent.mkdir(parents=True, exist_ok=True)
            (shop / name).touch()
    (home / "sample.json").write_text(json.dumps(records), "utf-8")
    run_rainman(shop, "import", home / "sample.json")
    return shop


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dark", action="store_true")
    parser.add_argument("--to", type=Path, default=_IMAGE)
    given = parser.parse_args()
    expect.set_options(timeout=60_000)
    with throwaway_home() as home, served(fill_shop(home)) as address, chromium() as browser:
        page = browser.new_page(
            viewport={"width": 1500, "height": 820},
            color_scheme="dark" if given.dark else "light",
            reduced_motion="reduce",
        )
        page.goto(address)
        page.get_by_role("button", name="Memories").click()
        page.locator("#list .row", has_text="vitest").first.click()
        expect(page.locator("#content")).to_be_visible()
        page.mouse.move(0, 0)
        page.wait_for_timeout(2_000)
        expect(page.locator("#graph")).to_have_attribute("aria-busy", "false")
        page.screenshot(path=given.to)


if __name__ == "__main__":
    main()
