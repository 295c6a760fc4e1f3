"""Whole `rainman sync` processes: a first sync each way, then one change at a time.

S3 and Azure are SeaweedFS and Azurite on loopback, behind a relay that counts requests; start them
with `python tests/support/servers.py python -m eval.sync ...`. A run counts only if the other
device can recall what was sent. rainman-memory is not run: its package has no server.
"""

import argparse
import json
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import mean, median
from unittest.mock import patch

from eval.support import datasets
from eval.support.relay import counting_relay
from eval.support.sandbox import new_project, throwaway_home
from eval.support.timing import Timed, timed
from rainman import Rainman
from rainman_core.engine import Engine
from rainman_core.memory import new_id
from rainman_core.model.filters import EVERYTHING
from tests.support import servers

_METHODS = ("GET", "PUT", "LIST", "DELETE", "POST", "HEAD")
_COLUMNS = (
    "Remote | Memories | First push | First pull | One change: push | pull | Requests: push | pull"
    " | KB down: pull"
)


class Device:
    def __init__(self, home: Path) -> None:
        name = new_id()
        self.project = new_project(home, name)
        self.environment = {"RAINMAN_HOME": str(home / name), "RAINMAN_SYNC_PASSPHRASE": "made up"}

    def run(self, *arguments: str | Path) -> Timed:
        with patch.dict(os.environ, self.environment):
            return timed([sys.executable, "-I", "-m", "rainman", *arguments], self.project)

    def sync(self, counts: Counter[str], **expected: int) -> tuple[Timed, Counter[str]]:
        counts.clear()
        run = self.run("sync", "--format=json")
        (report,) = json.loads(run.output)
        if any(report[name] != count for name, count in expected.items()):
            raise SystemExit(f"expected {expected}, and got {report}")
        return run, Counter(counts)

    def add(self, text: str, layer: str) -> None:
        with patch.dict(os.environ, self.environment), closing(Rainman(self.project)) as memory:
            memory.add(text, layer=layer)

    def share_all(self) -> None:
        """As `rainman share --no-file` would, one memory at a time."""
        with patch.dict(os.environ, self.environment), closing(Engine(self.project)) as engine:
            memories = engine.select(EVERYTHING.but(layers=["local"]))
            while batch := list(islice(memories, 5_000)):
                engine.writer.holding("project", partial(engine.writer.publish_to_remote, batch))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1_000, 100_000])
    parser.add_argument(
        "--remotes",
        nargs="+",
        default=["s3", "azure", "git", "folder"],
        help="personal and plain, unless a name has +team or +age after it",
    )
    parser.add_argument("--changes", type=int, default=14)
    options = parser.parse_args()
    ports = {kind: os.environ.get(f"SYNC_TEST_{kind.upper()}", "") for kind in ("s3", "azure")}
    corpora = datasets.read_corpora(options.data)
    print(f"| {_COLUMNS} |\n|---|{'--:|' * _COLUMNS.count('|')}")
    with throwaway_home() as home:
        floor = median(
            timed([sys.executable, "-c", "import json, sqlite3"], home).seconds for _ in range(9)
        )
        for size in options.sizes:
            sender, file = Device(home), home / "memories.jsonl"
            with file.open("w", encoding="utf-8") as lines:
                lines.writelines(json.dumps(each) + "\n" for each in datasets.grown(corpora, size))
            sender.run("import", file)
            for name in options.remotes:
                with _remote(name.partition("+")[0], home, ports) as (url, counts):
                    row = _measure(sender, Device(home), name, url, counts, options.changes)
                print(f"| {name} | {size:,} | {' | '.join(row)} |", flush=True)
    print(
        f"\nMedians, with the worst in brackets; KB are means. The floor was {floor * 1e3:.0f} ms."
    )


@contextmanager
def _remote(kind: str, home: Path, ports: dict[str, str]) -> Iterator[tuple[str, Counter[str]]]:
    path = str(home / new_id())
    if kind == "git":
        subprocess.run(["git", "init", "--quiet", "--bare", path], check=True)
    if kind not in ports:
        yield path, Counter()
        return
    if not ports[kind]:
        raise SystemExit(f"the {kind} server is not running; see --help")
    with (
        counting_relay(int(ports[kind])) as (port, counts),
        patch.dict(os.environ, servers.client_environment(kind, port)),
    ):
        yield f"{'s3' if kind == 's3' else 'az'}://{servers.BUCKET}/{new_id()}", counts


def _measure(
    sender: Device, receiver: Device, name: str, url: str, counts: Counter[str], changes: int
) -> list[str]:
    layer, scope = ("project", []) if "+team" in name else ("local", ["--personal"])
    for device in (sender, receiver):
        device.run("remote", "add", url, "shop", *scope, *["--passphrase"] * ("+age" in name))
    if layer == "project":
        sender.share_all()
    first_push, _ = sender.sync(counts)
    sent = json.loads(first_push.output)[0]["pushed"]
    first_pull, _ = receiver.sync(counts, pulled=sent, refused=0)
    pushes, pulls = [], []
    for _ in range(changes):
        word = f"w{new_id()}"
        sender.add(f"Quokka {word}", layer)
        pushes.append(sender.sync(counts, pushed=1))
        pulls.append(receiver.sync(counts, pulled=1))
    if word not in receiver.run("recall", word, "--no-track").output:
        raise SystemExit("the receiver cannot recall what was sent")
    sender.run("remote", "remove", *scope)
    cells = [f"{run.seconds:.1f} s, {run.megabytes:.0f} MB" for run in (first_push, first_pull)]
    for runs in (pushes, pulls):
        seconds = [run.seconds for run, _ in runs]
        cells.append(f"{median(seconds):.2f} s ({max(seconds):.2f})")
    for runs in (pushes, pulls):
        requests = [sum(seen[method] for method in _METHODS) for _, seen in runs]
        cells.append(f"{median(requests):.0f} ({max(requests)})" if any(requests) else "")
    down = mean(seen["down"] for _, seen in pulls)
    return [*cells, f"{down / 1000:.0f}" if down else ""]


if __name__ == "__main__":
    main()
