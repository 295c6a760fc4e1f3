"""One browser and one `rainman graph` for all the page's tests, with the store emptied between."""

import os
import shutil
import time
from contextlib import ExitStack, closing
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from playwright.sync_api import expect

from eval.support.page import chromium, find_chromium, served
from rainman_core.engine import Engine
from rainman_core.model.filters import EVERYTHING
from rainman_core.project import activations, state_files
from support.hooks import configure
from support.projects import make_repository

PATIENCE_MS = 30_000


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    if not (find_chromium() or os.environ.get("CI")):
        pytest.skip("the page's tests need chromium on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    home = tmp_path_factory.mktemp("site")
    (home / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n")
    own = dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(home))
    own["RAINMAN_HOME"] = str(home / "rainman")
    system = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    with ExitStack() as stack:
        with patch.dict(os.environ, system | own, clear=True):
            repo = make_repository(home / "shop")
            address = stack.enter_context(served(repo))
            browser = stack.enter_context(chromium())
        yield SimpleNamespace(variables=own, repo=repo, address=address, browser=browser)


@pytest.fixture
def served_engine(site, home, monkeypatch):
    for name, value in site.variables.items():
        monkeypatch.setenv(name, value)
    with closing(Engine(site.repo, clock=time.time)) as engine:
        configure(engine)
        yield engine
        ids = [memory.id for memory in engine.select(EVERYTHING)]
        for activation in activations.load(engine.env):
            activations.remove(engine.env, activation.memory_id)
        engine.remove(ids)
        for name in (state_files.ACTIVITY, state_files.NOTICES):
            shutil.rmtree(state_files.path(engine.env, name, create=True), ignore_errors=True)
        shutil.rmtree(site.repo / ".rainman", ignore_errors=True)


@pytest.fixture
def visit(site, served_engine):
    """Open the page at one of its views. Any script error or foreign request fails."""
    faults = []

    def start(view="Memories", width=1400):
        size = {"width": width, "height": 800}
        context = site.browser.new_context(viewport=size, reduced_motion="reduce")
        page = stack.enter_context(context).new_page()
        own = site.address.partition("#")[0]
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        page.on("console", lambda said: "Policy" in said.text and faults.append(said.text))
        page.goto(site.address)
        expect(page.locator("body")).to_have_attribute("aria-busy", "false")
        if view:
            page.locator("nav").get_by_role("button", name=view).click()
        return page

    with ExitStack() as stack:
        yield start
    assert not faults
