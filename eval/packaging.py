"""Install every kind of build with every installer, outside the checkout, and run the main job.

    python -m eval.packaging --python PYTHON [--python PYTHON...]

It installs the last commit, and needs uv and a package index. Exit 1 if any row fails.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from uv import find_uv_bin

from eval.support.sandbox import new_project, throwaway_home

ROOT = Path(__file__).resolve().parents[1]
RULE = "Never edit the files under vendor/."
BIN = "Scripts" if os.name == "nt" else "bin"
UV = find_uv_bin()
# How this machine reaches its package index.
_INDEX_VARIABLES = ("PIP_", "UV_", "SSL_", "REQUESTS_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")


class Failed(Exception):
    pass


def run(*command: str | Path, stdin: str = "", cwd: Path | None = None) -> str:
    done = subprocess.run(
        command, input=stdin, cwd=cwd or Path.home(), capture_output=True, encoding="utf-8"
    )
    if done.returncode:
        raise Failed(f"{Path(command[0]).name} exited {done.returncode}: {done.stderr[-400:]}")
    return done.stdout


def expect(text: str, output: str, what: str) -> None:
    if text not in output:
        raise Failed(f"{what} gave {output[:200]!r}")


def with_pip(python: str, package: str, tools: Path) -> Path:
    venv = Path.home() / "my venv"
    run(python, "-m", "venv", venv)
    run(venv / BIN / "python", "-m", "pip", "install", package)
    return venv / BIN / "rainman"


def with_pip_user(python: str, package: str, tools: Path) -> Path:
    run(python, "-m", "pip", "install", "--user", "--ignore-installed", package)
    ask = "import sysconfig as s; print(s.get_path('scripts', s.get_preferred_scheme('user')))"
    return Path(run(python, "-c", ask).strip(), "rainman")


def with_pipx(python: str, package: str, tools: Path) -> Path:
    os.environ["PIPX_SHARED_LIBS"] = str(tools / f"shared-{run(python, '-V').split()[1]}")
    run(tools / BIN / "pipx", "install", "--python", python, package)
    return Path.home() / ".local/bin/rainman"


def with_uv_tool(python: str, package: str, tools: Path) -> Path:
    run(UV, "tool", "install", "--python", python, package)
    return Path.home() / ".local/bin/rainman"


def with_launcher(python: str, source: str, tools: Path, *, uv: bool) -> Path:
    """The plugin's own first-use install, with only this Python, and perhaps uv, to choose from."""
    folder = Path.home() / "tools"
    folder.mkdir()
    for name, program in {"python3": python, **({"uv": UV} if uv else {})}.items():
        (folder / name).symlink_to(program)
    os.environ["PATH"] = os.pathsep.join([str(folder), os.defpath])
    run(Path(source, "scripts", "rainman"), "--version")
    return Path(source, "scripts", "rainman")


def main_job(rainman: Path) -> None:
    """Set up, get a constraint back after a compaction, keep it as a rule, and answer over MCP."""
    home, project = Path.home(), new_project(Path.home(), "Zoë O'Neil")
    (project / "json.py").write_text("raise SystemExit('the project was on sys.path')")
    run(rainman, "setup", cwd=project)
    hooks = json.loads((home / ".claude/settings.json").read_bytes())["hooks"]
    transcript = home / "session.jsonl"
    message = {"role": "user", "content": f"Raise the VAT. {RULE}"}
    transcript.write_text(json.dumps({"type": "user", "uuid": "1", "message": message}) + "\n")

    def hook(event: str, **fields: str) -> str:
        payload = {"hook_event_name": event, "session_id": "s", "cwd": str(project), **fields}
        stdin = json.dumps(payload | {"transcript_path": str(transcript)})
        return run("sh", "-c", hooks[event][0]["hooks"][0]["command"], stdin=stdin, cwd=project)

    def eventually(produce: Callable[[], str], what: str) -> None:
        """Learning is done in the background, and a hook gives up on a busy machine."""
        for _ in range(20):
            if RULE in (output := produce()):
                return
            time.sleep(1)
        expect(RULE, output, what)

    eventually(partial(hook, "SessionStart", source="compact"), "the recovery brief")
    hook("Stop")
    eventually(partial(run, rainman, "recall", "vendor", cwd=project), "recall")
    server = json.loads((home / ".claude.json").read_bytes())["mcpServers"]["rainman"]
    ping = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"}) + "\n"
    expect('"result"', run(server["command"], *server["args"], stdin=ping, cwd=project), "serve")


def build(folder: Path) -> dict[str, str]:
    source = folder / "source"
    run("git", "clone", "--quiet", ROOT, source)
    run(UV, "build", "--python", sys.executable, "--out-dir", folder / "dist", source)
    run(UV, "venv", "--python", sys.executable, folder / "tools")
    run(UV, "pip", "install", "--python", folder / "tools", "pipx")
    return {
        "wheel": str(next(folder.glob("dist/*.whl"))),
        "sdist": str(next(folder.glob("dist/*.tar.gz"))),
        "git URL": f"git+{source.as_uri()}",
        "plugin": str(source),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", action="append", help="an interpreter; may be repeated")
    parser.add_argument("--only", default="", help="rows whose label holds this text")
    arguments = parser.parse_args()
    pythons = [shutil.which(name) or name for name in arguments.python or [sys.executable]]
    index = {k: v for k, v in os.environ.items() if k.upper().startswith(_INDEX_VARIABLES)}
    installers = {"pip": with_pip, "pipx": with_pipx, "uv tool": with_uv_tool}
    rows: list[tuple[str, str, Callable[[str, str, Path], Path]]] = [
        *[(kind, *pair) for kind in ("wheel", "sdist", "git URL") for pair in installers.items()],
        ("wheel", "pip --user", with_pip_user),
        ("plugin", "uv", partial(with_launcher, uv=True)),
        ("plugin", "pip", partial(with_launcher, uv=False)),
    ]
    failures = 0
    with throwaway_home() as shared:
        index |= {"UV_CACHE_DIR": str(shared / "uv"), "PIP_CACHE_DIR": str(shared / "pip")}
        os.environ.update(index, UV_PYTHON_DOWNLOADS="never")
        packages = build(shared)
        for python in pythons:
            for kind, installer, install in rows:
                label = f"{run(python, '-V').strip()}, {kind}, {installer}"
                if arguments.only in label:
                    verdict = attempt(
                        partial(install, python, packages[kind], shared / "tools"), index
                    )
                    failures += not verdict.startswith("ok")
                    print(f"{label:<40} {verdict}", flush=True)
    return 1 if failures else 0


def attempt(install: Callable[[], Path], index: dict[str, str]) -> str:
    with throwaway_home():
        del os.environ["RAINMAN_HOME"]  # the platform's own folders, as users have them
        os.environ.update(index)
        try:
            started, before = time.monotonic(), os.times()
            rainman = install()
            seconds, after = time.monotonic() - started, os.times()
            main_job(rainman)
        except Failed as error:
            logged = [log.read_text().splitlines()[-1] for log in Path.home().rglob("faults.jsonl")]
            return f"FAILED: {error} {' '.join(logged)}"
    cpu = sum(after[2:4]) - sum(before[2:4])
    return f"ok  installed in {seconds:.1f} s ({cpu:.1f} s of CPU)"


if __name__ == "__main__":
    sys.exit(main())
