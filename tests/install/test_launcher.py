"""The launcher starts the right code, from any path, and never fails the host."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.plugin import ROOT, SH, copy_plugin
from support.processes import settle

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")


def context(reply):
    return reply["hookSpecificOutput"]["additionalContext"]


def test_every_manifest_command_works_under_an_awkward_path_with_no_program_on_path(launcher):
    """With an empty PATH, any command that the launcher forked for would fail."""
    awkward = ["a b", "$(touch x)", "'\"", "ë", ""]
    assert launcher.cli(*awkward)["args"] == awkward
    Path(launcher.cli()["env"]["RAINMAN_DATA_DIR"], "guards", "global").mkdir(parents=True)
    launcher.env["PATH"] = str(launcher.tools)
    for event in json.loads((ROOT / "hooks" / "hooks.json").read_bytes())["hooks"]:
        assert context(launcher.hook(event)) == event
    assert launcher.sh(launcher.script, "hook", stdin='{"hook_event_name": "Stop"}').stderr == ""


@pytest.mark.parametrize("own_python", [False, True])
def test_modules_planted_in_the_project_never_run(launcher, own_python):
    for name in ("json", "sqlite3", "linecache", "sitecustomize", "venv", "pip", "rainman_hooks"):
        (launcher.project / f"{name}.py").write_text(f"open({str(launcher.home / 'ran')!r}, 'w')")
    launcher.env["PYTHONPATH"] = "."
    if own_python:
        launcher.env["RAINMAN_PYTHON"] = sys.executable
    assert launcher.sh(launcher.script, "--version").returncode == 0
    launcher.hook("SessionStart")
    assert not (launcher.home / "ran").exists()


def test_a_hook_exits_0_whatever_the_program_does(launcher):
    launcher.cli()
    assert launcher.hook("PreCompact", exit=2) == {}
    assert launcher.hook("PreCompact", **{"raise": True}) == {}
    launcher.write("hooks/rainman_hooks/main.py", "not python at all")
    assert launcher.hook("PreCompact") == {}
    launcher.env["RAINMAN_PYTHON"] = "no-such-python"
    assert launcher.hook("PreCompact") == {}
    done = launcher.sh(launcher.script, "status")
    assert done.returncode == 1 and "RAINMAN_PYTHON" in done.stderr


def test_edited_source_runs_at_once_and_only_new_pins_get_a_new_environment(launcher):
    first = launcher.cli()["prefix"]
    source = (launcher.root / "rainman" / "cli.py").read_text()
    launcher.write("rainman/cli.py", source.replace('"args"', '"edited"'))
    assert launcher.cli("x")["edited"] == ["x"] and launcher.cli()["prefix"] == first
    prefixes = [first]
    for pins in ("two", "three"):
        launcher.write("scripts/requirements.txt", f"# pins {pins}\nplatformdirs\n")
        prefixes.append(launcher.cli()["prefix"])
    assert [os.path.isdir(prefix) for prefix in prefixes] == [False, True, True]


def test_the_noted_folders_are_platformdirs_answers_until_the_question_changes(launcher):
    started = launcher.cli()
    ask = "import platformdirs as p; print(p.user_data_dir('rainman', appauthor=False))"
    data = subprocess.check_output([sys.executable, "-Xutf8", "-c", ask], env=launcher.env)
    assert started["env"]["RAINMAN_DATA_DIR"] == data.decode().strip()
    assert Path(started["prefix"]).is_relative_to(data.decode().strip())
    launcher.env["XDG_CACHE_HOME"] = str(launcher.home / "elsewhere")
    assert "RAINMAN_CACHE_DIR" not in launcher.cli()["env"]


def test_a_child_process_finds_the_same_code(launcher):
    child = "[sys.executable, '-I', '-c', 'import rainman_hooks.main as m; print(m.__file__)']"
    launcher.cli()
    program = f"import subprocess, sys\ndef main(): subprocess.run({child})"
    launcher.write("hooks/rainman_hooks/main.py", program)
    printed = launcher.sh(launcher.script, "hook").stdout.strip()
    assert Path(printed).is_relative_to(launcher.root)


def test_the_shim_follows_a_plugin_update_and_explains_an_uninstall(launcher):
    shim = Path(launcher.cli()["env"]["RAINMAN_SHIM"])
    newer = shutil.copytree(launcher.root, launcher.root.with_name("newer"))
    launcher.cli(script=newer / "scripts" / "rainman")
    assert launcher.root.samefile(launcher.cli(script=shim)["env"]["RAINMAN_SOURCE"])
    launcher.env["CLAUDE_PLUGIN_ROOT"] = str(newer)
    launcher.cli(script=newer / "scripts" / "rainman")
    assert newer.samefile(launcher.cli(script=shim)["env"]["RAINMAN_SOURCE"])
    shutil.rmtree(newer)
    assert "memories are kept" in launcher.sh(shim).stderr
    assert launcher.sh(shim, "hook").returncode == 0


@posix_only
def test_it_runs_through_a_link_and_by_a_relative_path(launcher):
    (launcher.project / "link").symlink_to("../plug in/scripts/rainman")
    for script in ("link", "../plug in/scripts/rainman"):
        assert launcher.cli(script=Path(script))["env"]["RAINMAN_SOURCE"] == str(launcher.root)


@posix_only
def test_an_environment_whose_python_has_gone_is_rebuilt(launcher):
    for python in Path(launcher.cli()["prefix"], "bin").glob("python*"):
        python.unlink()
        python.symlink_to("/gone/python")
    assert launcher.cli("x")["args"] == ["x"]


def test_a_checkout_with_windows_line_endings_still_runs(tmp_path, monkeypatch):
    source, clone = copy_plugin(tmp_path / "source"), tmp_path / "clone"
    for command in (["init"], ["add", "."], ["commit", "-m", "Release"]):
        subprocess.run(["git", *command], cwd=source, check=True, capture_output=True)
    subprocess.run(["git", "clone", "-qc", "core.autocrlf=true", source, clone], check=True)
    assert b"\r\n" in (clone / "scripts" / "rainman.cmd").read_bytes()
    assert b"\r" not in (clone / "scripts" / "requirements.txt").read_bytes()
    monkeypatch.setenv("RAINMAN_PYTHON", sys.executable)
    command = [SH, (clone / "scripts" / "rainman").as_posix(), "hook"]
    assert subprocess.run(command, input=b"{}", capture_output=True).returncode == 0


def build_for_another_python(launcher):
    """What is left when `python3` has moved on: the packages are in another version's folder."""
    venv = Path(launcher.cli()["prefix"])
    version = f"{sys.version_info[0]}.{sys.version_info[1]}"
    (venv / "lib" / f"python{version}").rename(venv / "lib" / "python3.1")
    config = venv / "pyvenv.cfg"
    config.write_text(config.read_text().replace(f"version = {version}.", "version = 3.1."))


@posix_only
def test_an_environment_mends_itself_when_python_is_upgraded(launcher):
    build_for_another_python(launcher)
    assert launcher.cli("recall", "two words")["args"] == ["recall", "two words"]
    build_for_another_python(launcher)
    assert "installing" in launcher.hook("SessionStart", source="compact")["systemMessage"]
    settle(launcher.home)
    assert "SessionStart compact" in str(launcher.hook("UserPromptSubmit"))


def test_a_damaged_environment_says_so_and_is_mended(launcher):
    shutil.rmtree(next(Path(launcher.cli()["prefix"]).rglob("platformdirs")))
    done = launcher.sh(launcher.script.as_posix(), "status")
    assert done.returncode == 1 and "run this again" in done.stderr
    assert launcher.cli("x")["args"] == ["x"]


@posix_only
def test_a_package_with_no_wheel_is_not_blamed_on_the_index(launcher):
    launcher.env["PIP_FIND_LINKS"] = ""
    launcher.add_tool("uv", "echo 'Failed to build `platformdirs`'; exit 1")
    assert "no build for Python" in launcher.sh(launcher.script, "status").stderr
