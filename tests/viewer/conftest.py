import os
from contextlib import ExitStack
from unittest.mock import patch

import pytest
from playwright.sync_api import expect

from eval.support.page import chromium, find_chromium, served

PATIENCE_MS = 30_000


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not (find_chromium() or os.environ.get("CI")):
        pytest.skip("the page's tests need chromium on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with ExitStack() as stack:
        with patch.dict(os.environ, HOME=str(tmp_path_factory.mktemp("browser"))):
            opened = stack.enter_context(chromium())
        yield opened


@pytest.fixture
def visit(browser, repo):
    """Start `rainman graph` and open its page. Any script error or foreign request fails."""
    faults = []

    def start():
        address = stack.enter_context(served(repo))
        size = {"width": 1400, "height": 900}
        context = browser.new_context(viewport=size, reduced_motion="reduce")
        page = stack.enter_context(context).new_page()
        own = address.partition("#")[0]
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        page.on("console", lambda said: "Policy" in said.text and faults.append(said.text))
        page.goto(address)
        expect(page.locator("#live")).to_have_text("Live")
        return page

    with ExitStack() as stack:
        yield start
    assert not faults
