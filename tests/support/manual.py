"""Reading the manual: its pages, their fenced blocks and their prose."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
_FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def blocks(page, language):
    found = _FENCED.findall(page.read_text(encoding="utf-8"))
    return [text for kind, text in found if kind == language]


def prose(page):
    return _FENCED.sub("", page.read_text(encoding="utf-8"))
