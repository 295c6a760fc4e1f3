"""Checks of the program itself."""

import platform
import sqlite3
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from importlib.metadata import distributions
from typing import Any

from rainman.doctor.finding import Finding, failure, passed, warning
from rainman.setup import program
from rainman_core import __version__
from rainman_core.engine import Engine
from rainman_core.project.describe import age
from rainman_core.system import containers, faults, metrics
from rainman_ingest.hosts.claude_code.folders import lasting_places

REINSTALL = "install Rainman again; with the plugin, delete `envs` in the data folder"
_FAULT_DAYS = 7
_FAULT_KINDS_SHOWN = 5


def interpreter(engine: Engine) -> Iterator[Finding]:
    command = program.native_command()
    done = subprocess.run([*command, "--version"], capture_output=True, timeout=60, check=False)
    if done.stdout.split() == [b"rainman", __version__.encode()]:
        yield passed(f"Rainman {__version__} on Python {platform.python_version()}, {command[0]}")
    else:
        said = " ".join((done.stdout + done.stderr).decode("utf-8", "replace").split())[-200:]
        yield failure(f"{command[0]} does not start Rainman {__version__}: {said}", REINSTALL)


def full_text_search(engine: Engine) -> Iterator[Finding]:
    try:
        if sqlite3.sqlite_version_info < (3, 26):
            raise sqlite3.NotSupportedError("Rainman needs 3.26 or newer")
        with closing(sqlite3.connect(":memory:")) as database:
            database.execute("CREATE VIRTUAL TABLE trial USING fts5(text)")
            database.execute("INSERT INTO trial SELECT value FROM json_each('[\"a b\"]')")
            [(_,)] = database.execute("SELECT text FROM trial WHERE trial MATCH 'b'")
    except sqlite3.Error as error:
        remedy = "use a Python with a recent SQLite, FTS5 and JSON, such as python.org's or uv's"
        yield failure(f"SQLite {sqlite3.sqlite_version}: {error}", remedy)
    else:
        yield passed(f"SQLite {sqlite3.sqlite_version} indexed a text and found it")


def container(engine: Engine) -> Iterator[Finding]:
    if text := containers.warning(engine.dirs.data, lasting_places(engine.project)):
        detail, _, remedy = text.partition(". ")
        yield warning(detail, remedy)


def name_clash(engine: Engine) -> Iterator[Finding]:
    if any(distributions(name="rainman-memory")):
        yield failure(
            "it is installed in this environment, and both own the import name `rainman`",
            "`pip uninstall rainman-memory`, then install Rainman again with --force-reinstall",
        )
    else:
        yield passed("not installed in this environment")


def exporter(engine: Engine) -> Iterator[Finding]:
    if reason := metrics.why_unusable():
        remedy = "correct that, or set RAINMAN_OTEL_METRICS_EXPORTER to none"
        yield warning(f"nothing is sent: {reason}", remedy)


def recent_faults(engine: Engine) -> Iterator[Finding]:
    kinds: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for fault in reversed(faults.recent(engine.now() - _FAULT_DAYS * 86_400)):
        kinds[f"{fault.get('where')}: {fault.get('error')}"].append(fault)
    if not kinds:
        yield passed(f"none logged in {_FAULT_DAYS} days")
    for kind, (latest, *earlier) in list(kinds.items())[:_FAULT_KINDS_SHOWN]:
        detail = f" ({latest['detail']})" if latest.get("detail") else ""
        times = f"{len(earlier) + 1} times, last " if earlier else ""
        yield warning(
            f"{kind}{detail}, {times}{age(latest['at'], engine.now())}",
            f"if all else passes and this recurs, report it with {faults.log_path()}",
        )
