"""Fixtures for tests in the real Claude Code CLI. Mark such a module `pytest.mark.e2e`."""

import sys

import pytest

from support.plugin import PluginRig, copy_plugin


@pytest.fixture(scope="session")
def plugin_source(tmp_path_factory):
    return copy_plugin(tmp_path_factory.mktemp("source") / "Zoë O'Neil" / "rain man")


@pytest.fixture
def bare_rig(tmp_path, plugin_source):
    """An empty home and a git repository, with nothing installed."""
    folder = tmp_path / "Zoë O'Neil"
    with PluginRig(folder / "home", folder / "my app", plugin_source) as rig:
        yield rig
        rig.settle()


@pytest.fixture
def rig(bare_rig):
    """The plugin installed by the CLI. It runs on the tests' Python, skipping its own install."""
    bare_rig.env["RAINMAN_PYTHON"] = sys.executable
    bare_rig.install()
    return bare_rig
