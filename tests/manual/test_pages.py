"""The manual's links, paths and generated parts are current."""

import re

import pytest

from support import reference
from support.manual import PAGES, ROOT, prose

# A path is given from the root, or from the package that its page is about.
_BASES = ("", "rainman_core", "ingest/rainman_ingest", "hooks/rainman_hooks")
_SOURCE_PATH = re.compile(r"(?:eval|tests|scripts|hooks|ingest|rainman\w*|search|store|lifecycle)/")


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose(page)))
    parts = (target.partition("#") for target in targets if "://" not in target)
    return [((page.parent / path).resolve() if path else page, anchor) for path, _, anchor in parts]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_named_source_files_exist(page):
    for target, anchor in links(page):
        assert target.exists(), target
        assert not anchor or anchor in anchors(target), f"{target.name}#{anchor}"
    for path in re.findall(r"`([a-z_/.]+)`", prose(page)):
        if _SOURCE_PATH.match(path):
            assert any((ROOT / base / path).exists() for base in _BASES), path


def test_the_manual_stays_short():
    written = [page for page in PAGES if page not in reference.PAGES]
    words = {page.name: len(page.read_text(encoding="utf-8").split()) for page in written}
    assert sum(words.values()) <= 15_000
    assert sum(words.values()) - words["benchmarks.md"] <= 12_000


def test_the_pages_that_the_source_names_exist():
    folders = ("rainman", "rainman_core", "ingest", "hooks", "mcp_server")
    for path in (path for folder in folders for path in (ROOT / folder).rglob("*.py")):
        named = re.findall(r"docs/[\w-]+\.md", path.read_text(encoding="utf-8"))
        assert all((ROOT / page).is_file() for page in named), path


def test_the_readme_leads_to_every_page():
    linked = {target for target, _ in links(ROOT / "README.md")}
    assert [page.name for page in PAGES if page not in linked] == ["README.md"]


@pytest.mark.parametrize("page", reference.PAGES, ids=lambda page: page.name)
def test_the_generated_parts_are_current(page):
    is_current = page.read_text(encoding="utf-8") == reference.regenerated(page)
    assert is_current, "run scripts/surface, and commit what it writes"
