"""What works beside the sessions in `eval.load`, until they are over.

Each returns the texts that it was told are stored, and raises if it is refused anything.
"""

import json
import os
import subprocess
import sys
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from threading import Event
from urllib.parse import urlsplit

import anyio
from mcp import Client, StdioServerParameters

from eval.support.sandbox import new_project

_RAINMAN = [sys.executable, "-I", "-m", "rainman"]


def mcp_client(name: str, project: Path, over: Event) -> list[str]:
    async def converse() -> None:
        command, *arguments = [*_RAINMAN, "serve"]
        server = StdioServerParameters(
            command=command, args=arguments, cwd=project, env=dict(os.environ)
        )
        async with Client(server) as client:
            while not over.is_set():
                text = f"Ticket {name}{len(written)} was filed"
                for tool, given in (("remember", {"content": text}), ("recall", {"query": text})):
                    result = await client.call_tool(tool, given)
                    if result.is_error or text not in str(result.content):
                        raise RuntimeError(f"{tool}: {result.content}")
                written.append(text)
                await anyio.sleep(2)

    written: list[str] = []
    anyio.run(converse)
    print(f"MCP server {name}: {len(written)} memories stored and recalled")
    return written


def viewer(project: Path, over: Event) -> list[str]:
    command, asked = [*_RAINMAN, "graph", "--port", "0", "--no-open"], 0
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=project, text=True, **pipes) as server:
        try:
            address = urlsplit(server.stdout.readline().strip())
            headers = {"authorization": f"Bearer {address.fragment}"}
            with closing(HTTPConnection(address.netloc)) as listening:
                listening.request("GET", "/api/events", headers=headers)
                while not over.wait(1):
                    view = ("overview", "list", "graph", "sessions")[asked % 4]
                    with closing(HTTPConnection(address.netloc)) as connection:
                        connection.request("POST", f"/api/{view}", "{}", headers)
                        response = connection.getresponse()
                        answer = json.load(response)
                    if response.status != 200:
                        raise RuntimeError(f"{view}: {answer}")
                    asked += 1
        finally:
            server.terminate()
    print(f"Viewer: {asked} requests answered")
    return []


def teammate(project: Path, over: Event) -> list[str]:
    """Adds and syncs on another machine, while this one does too, and its hooks as well."""

    def run(machine: Path, *arguments: str | Path) -> str:
        home = {} if machine == project else {"RAINMAN_HOME": str(project.parent / "laptop-home")}
        command = [*_RAINMAN, *arguments]
        done = subprocess.run(command, cwd=machine, env=os.environ | home, capture_output=True)
        if done.returncode:
            raise RuntimeError(f"{arguments[0]}: {done.stderr.decode()}")
        return done.stdout.decode()

    machines, written = (project, new_project(Path.home(), "laptop")), []
    (project.parent / "remote").mkdir()
    for machine in machines:
        run(machine, "remote", "add", project.parent / "remote", "shop")
    while not over.wait(5):
        for machine in machines:
            written.append(f"Order {machine.name}{len(written)} was placed")
            run(machine, "add", "--layer", "project", written[-1])
            run(machine, "sync")
    run(project, "sync")
    there = json.loads(run(machines[1], "list", "-n", "9999", "-F", "json"))
    if sorted(record["content"] for record in there) != sorted(written):
        raise RuntimeError(f"the other machine has {len(there)} memories, not {len(written)}")
    print(f"Sync: {len(written)} rounds, and both machines have each memory")
    return written


ALL = [partial(mcp_client, "north"), partial(mcp_client, "south"), viewer, teammate]
