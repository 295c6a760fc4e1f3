"""The plugin's files agree with each other and with the package."""

import json
import re
import runpy
import subprocess
from importlib.metadata import requires
from importlib.util import find_spec

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from rainman_core import __version__
from support.plugin import ROOT

HOOKS = json.loads((ROOT / "hooks" / "hooks.json").read_bytes())["hooks"]
HEADER, _, PINS = (ROOT / "scripts" / "requirements.txt").read_text().partition("\n")


def test_both_manifests_carry_the_package_version_and_copilots_waits_for_a_slow_start():
    manifest = json.loads((ROOT / ".claude-plugin" / "plugin.json").read_bytes())
    assert manifest["version"] == __version__
    manifest["mcpServers"]["rainman"]["timeout"] = 180_000  # by default it gives up after 60 s
    assert json.loads((ROOT / "plugin.json").read_bytes()) == manifest


def test_only_learning_hooks_are_async_and_the_others_time_out_in_seconds():
    for event, groups in HOOKS.items():
        [hook] = [hook for group in groups for hook in group["hooks"]]
        learns = event in ("Stop", "SubagentStop", "SessionEnd")
        assert hook.get("async", False) == learns
        assert hook["timeout"] <= (60 if learns else 5)


def test_the_modules_that_an_install_compiles_exist():
    warmed = runpy.run_path(ROOT / "scripts" / "launcher" / "environment.py")["_WARMED_MODULES"]
    assert warmed and all(map(find_spec, warmed))


def test_the_pins_carry_their_own_digest_and_name_no_host():
    """An edit by hand would leave users on the old environment: run scripts/pin instead."""
    digest = subprocess.check_output(["git", "hash-object", "--stdin"], input=PINS.encode())
    assert f"# pins {digest[:12].decode()}" == HEADER
    assert all(re.fullmatch(r"[\w.-]+==[\w.]+( ; [^/]+)?", line) for line in PINS.splitlines())


def test_the_pins_satisfy_every_dependency_on_every_python():
    for python in ("3.10.0", "3.11.0", "3.13.0"):
        where = {"python_full_version": python, "python_version": python[:4], "extra": ""}
        pins = map(Requirement, PINS.splitlines())
        pinned = {
            pin.name: next(iter(pin.specifier)).version
            for pin in pins
            if not pin.marker or pin.marker.evaluate(where)
        }
        for needed in map(Requirement, requires("rainman-recall")):
            if not needed.marker or needed.marker.evaluate(where):
                version = pinned.get(canonicalize_name(needed.name))
                assert version and version in needed.specifier, f"run scripts/pin for {needed}"
