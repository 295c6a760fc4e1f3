"""The demo's made-up shop, and what happens in it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from rainman.demo.session import ScriptedSession, run_module
from rainman_hooks import FOREGROUND_VARIABLE

_FILES = {
    "package.json": '{"name": "shop", "packageManager": "pnpm@9.0.0"}\n',
    "src/cart.ts": (
        "// Cart totals, in cents.\nexport function total(items) {\n"
        "  return items.reduce((sum, item) => sum + item.price * 1.2, 0);\n}\n"
    ),
}
_REQUEST = "cart totals are a cent off on some orders?? dont commit until ive seen the diff"
_PROPOSAL = "Each line's VAT is a float. I suggest rounding every line up with Math.ceil."
_CORRECTION = (
    "no, our accountant wants vat rounded half up, once per line. "
    "and ugh we dont hand-edit generated/ here"
)
_LATER_REPORT = "customer says the vat on their cart total is a cent off"
_WRONG_MANAGER = (
    'npm error code EUNSUPPORTEDPROTOCOL\nnpm error Unsupported URL Type "workspace:": workspace:*'
)
_FAILING_TEST = (
    " FAIL  src/cart.test.ts > total > adds VAT\n"
    "AssertionError: expected 1198.8 to be 1199 // Object.is equality\n"
    " Tests  1 failed | 11 passed (12)"
)
_CONCLUSION = (
    "Done: total() now rounds the VAT of each line half up, and the tests pass.\n\n"
    'Noted: Files under generated/ are never edited by hand. ("we dont hand-edit generated/")'
)
# Under the launcher, RAINMAN_SOURCE is how a child process finds this code.
_KEPT_VARIABLES = ("RAINMAN_SOURCE", "PATH", "SYSTEMROOT", "TEMP", "TMP", "TMPDIR")


def play(home: Path) -> Iterator[tuple[str, str]]:
    """Each scene's title and what there is to see. Nothing outside `home` is touched."""
    environment = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
    environment |= dict.fromkeys(("HOME", "USERPROFILE"), str(home))
    environment["RAINMAN_HOME"] = str(home / "rainman")
    environment[FOREGROUND_VARIABLE] = "1"
    project = _make_shop(home)

    first = ScriptedSession(project, home, environment)
    first.hook("SessionStart", source="startup")
    first.user(_REQUEST)
    first.shell("npm install", _WRONG_MANAGER, failed=True)
    first.shell("pnpm install", "Done in 2.1s")
    first.shell("pnpm vitest run src/cart.test.ts", _FAILING_TEST, failed=True)
    first.reply(_PROPOSAL)
    first.user(_CORRECTION)
    first.edit("src/cart.ts", "item.price * 1.2", "Math.round(item.price * 1.2)")
    first.shell("pnpm vitest run src/cart.test.ts", " Tests  12 passed (12)")
    first.reply(_CONCLUSION)
    scene = [
        f"User: {_REQUEST}",
        "(`npm install` fails and `pnpm install` works. A test fails.)",
        f"Agent: {_PROPOSAL}",
        f"User: {_CORRECTION}",
        f"Agent: {_CONCLUSION}",
    ]
    yield "A session", "\n".join(scene)

    listed = run_module(["rainman", "list", "--kind", "lesson"], project, environment)
    yield "What Rainman learned", listed.rstrip()
    yield "The context is compacted. The agent is given", first.compact()
    first.hook("SessionEnd", reason="other")

    later = ScriptedSession(project, home, environment)
    yield "A new session starts with", later.hook("SessionStart", source="startup")
    yield f'The user types "{_LATER_REPORT}". The agent is told', later.user(_LATER_REPORT)
    pushed = later.shell("npm install --no-audit", _WRONG_MANAGER, failed=True)
    yield "It runs `npm install --no-audit`, meets the old error, and is told", pushed
    later.hook("SessionEnd", reason="other")


def _make_shop(home: Path) -> Path:
    project = home / "shop"
    for name, text in _FILES.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text, "utf-8")
    for name in ("objects", "refs"):
        (project / ".git" / name).mkdir(parents=True)
    (project / ".git" / "HEAD").write_bytes(b"ref: refs/heads/main\n")
    return project
