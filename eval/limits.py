"""Is input past each limit refused quickly, by name, under a cap on memory and time? (Linux)

python -m eval.limits [--megabytes 600] [--only WORD]

Each case gives the real command an input that is larger than the memory it may use, or is nested
100,000 levels deep. The servers listen on loopback, on a free port.
"""

import argparse
import gzip
import hashlib
import http.client
import json
import os
import re
import resource
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from eval.support.sandbox import new_project, run_rainman, throwaway_home

MEMORY_BYTES = 500 << 20  # of address space, which is more than is ever resident
CPU_SECONDS = 15
_MEGABYTE = b"a" * 2**20
_DEEP = b'{"a":' * 100_000 + b"1" + b"}" * 100_000 + b"\n"
_TOKEN = "a-token-for-this-run"
_PROMPT = {"type": "user", "uuid": "u", "message": {"content": "From now on always use pnpm."}}


@dataclass
class Bench:
    project: Path
    huge: Path  # one JSON object on one line
    deep: Path
    seconds: float = 0.0
    peak: int = 0

    def start(self, *arguments: str | Path, stdin: Path | None = None) -> subprocess.Popen[bytes]:
        command = [sys.executable, "-I", "-m", "rainman", *arguments]
        with open(stdin or os.devnull, "rb") as source:
            return subprocess.Popen(
                [*command[:3], "rainman.hooks"] if arguments == ("hook",) else command,
                cwd=self.project,
                # Without the first, each thread reserves 64 MB that it never uses.
                env=os.environ | {"MALLOC_ARENA_MAX": "1", "RAINMAN_HTTP_TOKEN": _TOKEN},
                stdin=source,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                preexec_fn=_cap,
            )

    def finish(self, process: subprocess.Popen[bytes]) -> str:
        assert process.stdout
        said = process.stdout.read().decode()
        usage = os.wait4(process.pid, 0)[2]
        self.seconds, self.peak = usage.ru_utime + usage.ru_stime, usage.ru_maxrss << 10
        return said

    def run(self, *arguments: str | Path, stdin: Path | None = None) -> str:
        return self.finish(self.start(*arguments, stdin=stdin))

    def placed(self, source: Path, name: str, *arguments: str) -> str:
        (self.project / name).parent.mkdir(parents=True, exist_ok=True)
        os.link(source, self.project / name)
        return self.run(*arguments)

    def hook(self, source: Path) -> str:
        said = self.run("hook", stdin=source)
        log = Path(os.environ["RAINMAN_HOME"], "data", "faults.jsonl")
        return said + str(json.loads(log.read_text().splitlines()[-1])["detail"])

    def transcript(self, source: Path) -> str:
        path = _joined(self.project / "s.jsonl", json.dumps(_PROMPT).encode() + b"\n", source)
        return self.run("ingest", "--transcripts", path)

    def journal(self, source: Path) -> str:
        run_rainman(self.project, "add", "The staging host is db-02")
        project_id = (self.project / ".git" / "rainman-id").read_text().strip()
        path = Path(os.environ["RAINMAN_HOME"], "data", "projects", project_id, "memories.jsonl")
        _joined(path, path.read_bytes(), source)
        said = self.run("add", "Deploy on Mondays")
        kept = sum(aside.stat().st_size for aside in path.parent.glob("damaged-*"))
        return "kept aside" if kept == source.stat().st_size else said

    def commit(self) -> str:
        """Git holds a whole message in memory itself, so this one is smaller."""
        message = b"Fix the cart total\n\n" + b"It was wrong.\n" * 3_000_000
        (self.project / "cart.py").write_text("total = 1\n")
        subprocess.run(["git", "add", "."], cwd=self.project, check=True)
        subprocess.run(["git", "commit", "-qF-"], cwd=self.project, input=message, check=True)
        return self.run("ingest", "--git")

    def posted(self, route: str, source: Path, *arguments: str) -> str:
        server = self.start(*arguments, "--port", "0")
        assert server.stdout
        address = server.stdout.readline().decode()
        port, token = re.findall(r"127\.0\.0\.1:(\d+)/(?:#(?:\w+=)?([\w-]+))?", address)[0]
        connection = http.client.HTTPConnection("127.0.0.1", int(port), 120, blocksize=2**20)
        headers = {"Authorization": f"Bearer {token or _TOKEN}", "Content-Type": "application/json"}
        try:
            with source.open("rb") as body, suppress(ConnectionError):  # it may hang up first
                connection.request("POST", route, body, headers)
            return connection.getresponse().read().decode()
        finally:
            connection.close()
            server.terminate()
            self.finish(server)

    def remote(self, part: str, source: Path) -> str:
        folder = self.project.with_suffix(".remote")
        folder.mkdir()
        run_rainman(self.project, "remote", "add", folder, "shop")
        run_rainman(self.project, "add", "--layer", "project", "The staging host is db-02")
        run_rainman(self.project, "sync")
        (segment,) = folder.rglob("*.gz")
        (path,) = segment.parent.glob("head.json")
        if part == "head":
            _joined(path, b"", source)
            return self.run("sync")
        with source.open("rb") as stream:
            data = gzip.compress(stream.read(100 << 20), 1)
        head = json.loads(path.read_bytes())
        step = head["state"]["step"] = head["state"]["step"] + 1
        listed = head["state"]["segments"][-1] | {"name": f"{step:010}{segment.name[10:]}"}
        listed |= {"first": step, "last": step, "sha256": hashlib.sha256(data).hexdigest()}
        head["state"]["segments"].append(listed)
        path.with_name(listed["name"]).write_bytes(data)
        path.write_text(json.dumps(head))
        return self.run("sync")


def cases() -> Iterator[tuple[str, str, Callable[[Bench], str]]]:
    """Each one's name, the words that its answer must hold, and how to run it."""
    for name, run, too_large, too_deep in (
        ("hook payload", Bench.hook, "64 MB", "nested too deeply"),
        ("transcript line", Bench.transcript, "over 12 MB", "line 2"),
        ("import", lambda b, file: b.run("import", file), "over 4 MB", "too deeply nested"),
        ("journal line", Bench.journal, "kept aside", "kept aside"),
        ("shared file", _placed(".rainman/memories/a.json", "check"), "1 MB", "recursion depth"),
        ("settings", _placed(".rainman/config.json", "status"), "1 MB", "recursion depth"),
        ("MCP on stdio", lambda b, file: b.run("serve", stdin=file), "4 MB", "error"),
        ("MCP on HTTP", _posted("/mcp", "serve", "--http"), "too large", "error"),
        ("viewer request", _posted("/api/list", "graph", "--no-open"), "1 MB", "JSON object"),
        ("remote's head", lambda b, file: b.remote("head", file), "64 MB", "not a Rainman head"),
        ("remote's segment", lambda b, file: b.remote("segment", file), "64 MB", "is damaged"),
        ("query", lambda b, file: b.run("recall", "-", stdin=file), "16 MB", ""),
        ("source file", _placed("cart.py", "ingest", "--files"), "over 1 MB", ""),
        ("document", _placed("guide.md", "ingest", "--docs"), "over 1 MB", ""),
        ("memory file", _placed("a.md", "ingest", "--transcripts", "a.md"), "1 MB", ""),
    ):
        yield f"{name}, too large", too_large, partial(_with, run, "huge")
        if too_deep:
            yield f"{name}, too deep", too_deep, partial(_with, run, "deep")
    yield "commit message of 42 MB", "Ingested 1 ", Bench.commit


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=600)
    parser.add_argument("--only", default="")
    options = parser.parse_args()
    failures = 0
    with throwaway_home() as home:
        huge, deep = home / "huge.json", home / "deep.json"
        deep.write_bytes(_DEEP)
        with huge.open("wb") as stream:
            stream.writelines(
                [b'{"id": 1, "content": "', *[_MEGABYTE] * options.megabytes, b'"}\n']
            )
        for number, (name, wanted, run) in enumerate(cases()):
            if options.only in name:
                bench = Bench(new_project(home, f"p{number}"), huge, deep)
                said = run(bench)
                passed = wanted in said and "Traceback" not in said and "unexpected" not in said
                failures += not passed
                verdict = "ok" if passed else f"FAIL {said[-300:]!r}"
                print(f"{name:30} {bench.seconds:5.2f} s {bench.peak >> 20:4} MB  {verdict}")
                sys.stdout.flush()
                for path in home.rglob("*"):
                    if path != huge and path.is_file() and path.stat().st_size > 50 << 20:
                        path.unlink()
    return bool(failures)


def _cap() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


def _with(run: Callable[[Bench, Path], str], which: str, bench: Bench) -> str:
    return run(bench, getattr(bench, which))


def _placed(name: str, *arguments: str) -> Callable[[Bench, Path], str]:
    return lambda bench, source: bench.placed(source, name, *arguments)


def _posted(route: str, *arguments: str) -> Callable[[Bench, Path], str]:
    return lambda bench, source: bench.posted(route, source, *arguments)


def _joined(path: Path, opening: bytes, source: Path) -> Path:
    with path.open("wb") as stream, source.open("rb") as rest:
        stream.write(opening)
        stream.writelines(iter(partial(rest.read, 2**20), b""))
    return path


if __name__ == "__main__":
    raise SystemExit(main())
