"""Drives the MCP server with the official Inspector and conformance suite, and times its exit.

    npm install --prefix DIR @modelcontextprotocol/inspector @modelcontextprotocol/conformance
    python -m eval.mcp_clients --npm DIR

Both tools need Node 22.
"""

import argparse
import json
import os
import re
import secrets
import shutil
import statistics
import subprocess
import sys
import sysconfig
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlencode

import uvicorn

from eval.drop_in import HELLO
from eval.support.sandbox import new_project, throwaway_home
from rainman_core.system import loopback
from rainman_mcp.http import unguarded_app

RAINMAN = shutil.which("rainman", path=sysconfig.get_path("scripts"))
# The Inspector's arguments after --method, and what its output must hold.
INSPECTIONS = [
    ("tools/list", '"recall"'),
    ("tools/call|--tool-name|remember|--tool-arg|content=Refunds use the ledger", "Remembered"),
    ("tools/call|--tool-name|recall|--tool-arg|query=refunds|--tool-arg|limit=1", "the ledger"),
    ("resources/list", "rainman://brief"),
    ("resources/templates/list", "rainman://memory/"),
    ("resources/read|--uri|rainman://brief", "the ledger"),
    ("prompts/list", "save_lessons"),
    ("prompts/get|--prompt-name|before_task|--prompt-args|task=refunds", "the ledger"),
]
# The suite's other scenarios call its own sample tools, or test features that we do not offer.
SCENARIOS = [
    "server-initialize",
    "ping",
    "tools-list",
    "resources-list",
    "prompts-list",
    "server-sse-multiple-streams",
    "dns-rebinding-protection",
]
EXITS_TIMED = 5

Results = Iterator[tuple[str, bool, str]]


def run(*command: object, cwd: Path) -> tuple[bool, str]:
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    return done.returncode == 0, done.stdout + done.stderr


def inspect(tools: Path, project: Path, *target: str) -> Results:
    for line, wanted in INSPECTIONS:
        method = ["--method", *line.split("|")]
        ok, output = run(tools / "mcp-inspector", "--cli", *target, *method, cwd=project)
        yield line, ok and wanted in output, output


def inspect_over_http(tools: Path, project: Path) -> Results:
    token = secrets.token_hex(16)
    command = [RAINMAN, "serve", "--http", "--port", "0"]
    env = os.environ | {"RAINMAN_HTTP_TOKEN": token}
    with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://[^?]+\?", server.stderr.readline())[0]
            options = ["--transport", "http", "--header", f"Authorization: Bearer {token}"]
            yield from inspect(tools, project, url + urlencode({"project": project}), *options)
        finally:
            server.terminate()


def conform(tools: Path, project: Path) -> Results:
    """The suite cannot send a token, so this server asks for none. Host and Origin are checked."""
    with loopback.listen(0) as listener:
        port = listener.getsockname()[1]
        app = unguarded_app()
        guarded = loopback.LoopbackGuard(app, port=port, token="-", is_public=lambda path: True)
        server = uvicorn.Server(uvicorn.Config(guarded, log_level="error"))
        serving = threading.Thread(target=server.run, args=([listener],), daemon=True)
        serving.start()
        suite = [tools / "conformance", "server", "--url", f"http://127.0.0.1:{port}/mcp"]
        for scenario in SCENARIOS:
            yield scenario, *run(*suite, "--scenario", scenario, cwd=project)
        server.should_exit = True
        serving.join()


def seconds_to_exit(project: Path) -> float:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    hello = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}
    with subprocess.Popen([RAINMAN, "serve"], cwd=project, **pipes) as server:
        print(json.dumps(hello), file=server.stdin, flush=True)
        server.stdout.readline()
        closed = time.perf_counter()
    return time.perf_counter() - closed


def report(title: str, results: Results) -> int:
    checks = list(results)
    failed = [(name, output) for name, passed, output in checks if not passed]
    print(f"{title}: {len(checks) - len(failed)} of {len(checks)} pass", flush=True)
    for name, output in failed:
        print(f"  {name}: {output[-400:]!r}")
    return len(failed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--npm", required=True, type=Path, metavar="DIR")
    tools = parser.parse_args().npm.absolute() / "node_modules" / ".bin"
    with throwaway_home() as home:
        first, second = new_project(home, "stdio"), new_project(home, "http")
        faults = report("Inspector, stdio", inspect(tools, first, RAINMAN, "serve"))
        faults += report("Inspector, HTTP", inspect_over_http(tools, second))
        faults += report("Conformance", conform(tools, second))
        times = [seconds_to_exit(first) for _ in range(EXITS_TIMED)]
    print(
        f"Exit after stdin closes: median {statistics.median(times):.2f} s, most {max(times):.2f} s"
    )
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
