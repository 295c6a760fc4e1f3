"""Whole processes beside rainman-memory and beside the floor, `python -c "import json, sqlite3"`.

Hooks run through the plugin's launcher, installed here as on first use. Runs are interleaved, and
one counts only if its output holds the planted answer.
"""

import argparse
import json
import os
import shutil
import subprocess
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path
from statistics import median

from eval.support import datasets
from eval.support.datasets import Corpus
from eval.support.sandbox import new_project, throwaway_home
from eval.support.timing import Timed, percentile, timed, wait_for_workers
from rainman import Rainman
from rainman.demo.session import ScriptedSession
from rainman_hooks import FOREGROUND_VARIABLE

ROOT = Path(__file__).resolve().parent.parent
LAUNCHER = ROOT / "scripts" / "rainman"
RULE = "Always run the migrations with the quokka flag"
DECISION = (
    "We chose Zanzibar tokens over session cookies for the partner gateway, to allow revoking"
)
WARNING = "The wombat ledger rounds half to even, so never compare its totals as floats"
ERROR = "ModuleNotFoundError: No module named 'numbat_client'"
FIX = "pip install numbat-client"
QUESTION = "Why did we choose Zanzibar tokens instead of session cookies for the partner gateway?"

# A command, its standard input, and the text that its output must hold.
Attempt = tuple[Sequence[str | Path], str, str]


@dataclass
class Case:
    name: str
    attempt: Callable[[], Attempt]
    most_runs: int = 10**6
    runs: list[Timed] = field(default_factory=list)
    tries: int = 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000])
    parser.add_argument("--shared", type=int, default=0, help="memories in the project layer too")
    parser.add_argument("--runs", type=int, default=40)
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--bulk", action="store_true", help="time an import and a rebuild instead")
    how.add_argument("--keep", type=Path, help="reuse the stores here; --runs 0 only builds them")
    parser.add_argument("--peer", type=Path, help="a Python that has rainman-memory installed")
    parser.add_argument("--peer-runs", type=int, default=3)
    parser.add_argument("--encrypted", action="store_true", help="in an encrypted home")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, on a busy machine")
    options = parser.parse_args()
    corpora = datasets.read_corpora(options.data)
    with installed_home(options.keep, options.encrypted) as (home, python):
        for size in options.sizes:
            print(f"\n## {size:,} memories\n", flush=True)
            if options.bulk:
                _report_rebuild(home, _report_import(home, corpora, size))
                continue
            project = filled(home, corpora, size, options.shared)
            if not options.runs:
                continue
            cases = [Case("floor", lambda: ([python, "-c", "import json, sqlite3"], "", ""))]
            cases += _our_cases(home, project, corpora)
            if options.peer:
                peer = options.peer.absolute()
                cases += _peer_cases(peer_project(home, corpora, size), peer, options.peer_runs)
            _measure(cases, project, options.runs)
            _report(cases, options.cpu)
            _report_warm_recall(project, corpora, options.cpu)


@contextmanager
def installed_home(keep: Path | None, encrypted: bool = False) -> Iterator[tuple[Path, Path]]:
    """A throw-away home in which the launcher has installed itself, and that install's Python."""
    network = {k: v for k, v in os.environ.items() if k.startswith(("SSL_", "PIP_", "UV_"))}
    with throwaway_home(keep) as home:
        subprocess.run([LAUNCHER, "--version"], env=os.environ | network, check=True)
        if encrypted or (home / "rainman" / "data" / "encryption.json").exists():
            encrypt = [LAUNCHER, "encrypt", "--key-file", home / "key"]
            subprocess.run(encrypt, env=os.environ | network, check=True)
            if not encrypted:  # a kept home
                subprocess.run([LAUNCHER, "decrypt"], check=True)
        # A sleep would archive these old texts, and the store would no longer have its size.
        subprocess.run([LAUNCHER, "config", "set", "sleep.background", "false"], check=True)
        pins = (ROOT / "scripts" / "requirements.txt").read_text().split()[2]
        yield home, home / "rainman" / "data" / "envs" / pins / "venv" / "bin" / "python"


def filled(home: Path, corpora: list[Corpus], size: int, shared: int = 0) -> Path:
    name = f"size-{size}-{shared}" if shared else f"size-{size}"
    project = datasets.imported_project(home, name, datasets.grown(corpora, size))
    if shared and not (project / ".rainman").exists():
        records = (m | {"id": f"shared-{m['id']}"} for m in datasets.grown(corpora, shared))
        file = datasets.write_lines(home / "shared.jsonl", records)
        timed([LAUNCHER, "import", "--layer=project", file], project)
    return _planted(project)


def _report_import(home: Path, corpora: list[Corpus], size: int) -> Path:
    project = new_project(home, f"bulk-{size}")
    file = datasets.write_lines(home / "memories.jsonl", datasets.grown(corpora, size))
    _report_job("Import", timed([LAUNCHER, "import", file], project))
    return _planted(project)


def _planted(project: Path) -> Path:
    (project / "ledger.py").write_text("def total(): ...\n")
    for category, text, *more in [
        ("convention", RULE),
        ("decision", DECISION),
        ("failure", WARNING, "--file=ledger.py"),
    ]:
        timed([LAUNCHER, "add", "--layer=local", "-c", category, text, *more], project)
    return project


def _report_job(name: str, run: Timed) -> None:
    print(f"{name}: {run.seconds:.1f} s ({run.cpu_seconds:.1f} s of CPU), {run.megabytes:.0f} MB")


def _our_cases(home: Path, project: Path, corpora: list[Corpus]) -> list[Case]:
    session = ScriptedSession(project, home, os.environ | {FOREGROUND_VARIABLE: "1"})
    session.user("Get the tests running. Don't touch the lock file.")
    session.shell("python -m pytest tests", ERROR, failed=True)
    session.shell(FIX, "Successfully installed numbat-client-1.0")
    session.shell("python -m pytest tests", "3 passed in 0.1s")
    session.reply("The tests pass now.")
    transcript = str(home / f"{session.id}.jsonl")

    def hook(event: str, answer: str, **fields: object) -> Attempt:
        payload = {"hook_event_name": event, "session_id": str(uuid.uuid4()), "cwd": str(project)}
        payload["transcript_path"] = str(home / "empty.jsonl")
        return [LAUNCHER, "hook"], json.dumps(payload | fields), answer

    def prompt_in(host: str, event: str, transcript: str, **fields: object) -> Case:
        fields |= {"prompt": QUESTION, "transcript_path": str(home / transcript)}
        command: list[str | Path] = ["env", "COPILOT_CLI=1", LAUNCHER, "hook"]
        return Case(f"a prompt in {host}", lambda: (command, *hook(event, DECISION, **fields)[1:]))

    def long_prompt() -> Attempt:
        memory = next(long_memories)
        # Less its last word: a memory that the prompt holds whole is rightly not pushed.
        return hook("UserPromptSubmit", memory["id"], prompt=memory["content"].rsplit(None, 1)[0])

    (home / "empty.jsonl").touch()
    long_memories = cycle(list(_long_answers(corpora)))
    shell = {"tool_name": "Bash", "tool_input": {"command": "python -m pytest -q | tail"}}
    read = {"tool_name": "Read", "tool_input": {"file_path": str(project / "ledger.py")}}
    passed = {"tool_response": {"stdout": "3 passed in 0.1s"}}
    compact = {"source": "compact", "session_id": session.id, "transcript_path": transcript}
    return [
        Case("SessionStart", lambda: hook("SessionStart", RULE, source="startup")),
        Case("UserPromptSubmit", lambda: hook("UserPromptSubmit", DECISION, prompt=QUESTION)),
        Case("UserPromptSubmit, 2,000 characters", long_prompt),
        Case("PostToolUse, a file", lambda: hook("PostToolUse", WARNING, **read)),
        Case("PostToolUse, a passing command", lambda: hook("PostToolUse", "", **shell, **passed)),
        Case("PostToolUseFailure", lambda: hook("PostToolUseFailure", FIX, error=ERROR, **shell)),
        Case("SubagentStart", lambda: hook("SubagentStart", RULE, agent_id="a")),
        Case("PreCompact", lambda: hook("PreCompact", "constraints")),
        Case("recovery brief", lambda: hook("SessionStart", "the lock file", **compact)),
        prompt_in("Codex", "UserPromptSubmit", "rollout-1.jsonl"),
        prompt_in("Copilot CLI", "UserPromptSubmit", "events.jsonl", timestamp=""),
        prompt_in("Gemini CLI", "BeforeAgent", "chats/session-1.jsonl", timestamp=""),
        Case("rainman recall", lambda: ([LAUNCHER, "recall", QUESTION], "", DECISION)),
        Case("rainman add", lambda: ([LAUNCHER, "add", "--layer=local", _note()], "", "id:")),
    ]


def _note() -> str:
    return f"The namenode restarts slowly when edit log {uuid.uuid4().hex[:6]} is replayed"


def _long_answers(corpora: list[Corpus]) -> Iterator[datasets.Record]:
    """Labelled memories, which every size of store holds, of the full 2,000 characters."""
    for corpus in corpora:
        labelled = {found for question in corpus.questions["full"] for found in question.relevant}
        yield from (m for m in corpus.memories if m["id"] in labelled and len(m["content"]) > 1990)


def peer_project(home: Path, corpora: list[Corpus], size: int) -> Path:
    """Its `add` would cut the store to 2,000, so its file is written directly."""
    project = new_project(home, f"peer-{size}")
    records = [
        {"id": m["id"], "content": m["content"], "timestamp": datasets.seconds(m["time"])}
        | {"importance": 0.4, "file_refs": m.get("files", [])}
        for m in datasets.grown(corpora, size)
    ]
    for number, text in enumerate((RULE, DECISION)):
        records.append(
            {"id": f"p{number}", "content": text, "timestamp": time.time(), "importance": 1}
        )
    (project / ".rainman").mkdir(exist_ok=True)
    (project / ".rainman" / "memories.json").write_text(json.dumps(records, indent=2))
    return project


def _peer_cases(project: Path, python: Path, runs: int) -> list[Case]:
    inside = ["sh", "-c", 'cd "$0" && HOME=$0/.. exec "$@"', project, python, "-I", "-m"]
    start = json.dumps({"cwd": str(project), "source": "startup"})
    hook: Attempt = [*inside, "rainman.hooks.session_start"], start, RULE
    recall: Attempt = [*inside, "rainman", "recall", QUESTION], "", DECISION
    return [
        Case("rainman-memory: SessionStart", lambda: hook, runs),
        Case("rainman-memory: recall", lambda: recall, runs),
    ]


def _measure(cases: list[Case], project: Path, rounds: int) -> None:
    for round_number in range(rounds + 1):
        for case in cases:
            if case.tries >= case.most_runs or (not round_number and case.most_runs < rounds):
                continue
            command, stdin, answer = case.attempt()
            run = timed(command, project, stdin)
            wait_for_workers()
            if round_number:  # the first round warms the caches
                case.tries += 1
                if answer in run.output:
                    case.runs.append(run)
                else:  # on a busy machine, the time shows a hook that met its deadline
                    print(f"{case.name}: no answer after {run.seconds:.2f} s: {run.output[:200]!r}")


def _report(cases: list[Case], cpu: bool) -> None:
    def seconds(case: Case) -> list[float]:
        return [run.cpu_seconds if cpu else run.seconds for run in case.runs]

    floor = median(seconds(cases[0]))
    print("\n| Process | Median, ms | Floors | Floors, 95th | Peak MB | Runs with the answer |")
    print("|---|--:|--:|--:|--:|--:|")
    for case in cases:
        cells = ["-"] * 4
        if times := seconds(case):
            middle, peak = median(times), max(run.megabytes for run in case.runs)
            ratios = (f"{value / floor:.2f}" for value in (middle, percentile(times, 0.95)))
            cells = [f"{middle * 1000:,.0f}", *ratios, f"{peak:.0f}"]
        print(f"| {case.name} | {' | '.join(cells)} | {len(case.runs)} of {case.tries} |")


def _report_warm_recall(project: Path, corpora: list[Corpus], cpu: bool) -> None:
    clock = time.process_time if cpu else time.perf_counter
    memory, times, ranks = Rainman(project), [], []
    memory.recall(QUESTION, track=False)
    for question in [q for corpus in corpora for q in corpus.questions["full"][::4]]:
        start = clock()
        hits = memory.recall(question.text[:500], track=False)
        times.append(clock() - start)
        ranks.append(datasets.first_rank([hit.memory.id for hit in hits], question.relevant))
    memory.close()
    print(
        f"\nWarm recall of {len(times)} questions, cut at 500 characters as over MCP:"
        f" median {median(times) * 1000:.1f} ms, 95th {percentile(times, 0.95) * 1000:.1f} ms,"
        f" recall@5 {datasets.recall_at_5(ranks):.3f}"
    )


def _report_rebuild(home: Path, project: Path) -> None:
    command: list[str | Path] = [LAUNCHER, "recall", QUESTION]
    shutil.rmtree(home / "rainman" / "cache")
    _report_job("Rebuilding the index alone", timed(command, project))
    shutil.rmtree(home / "rainman" / "cache")
    start, hooks = time.perf_counter(), []
    with subprocess.Popen(command, cwd=project, stdout=subprocess.PIPE, text=True) as rebuild:
        while rebuild.poll() is None:
            payload = {"hook_event_name": "SubagentStart", "agent_id": str(uuid.uuid4())}
            hooks.append(timed([LAUNCHER, "hook"], project, json.dumps(payload)))
            time.sleep(0.25)
        seconds, found = time.perf_counter() - start, DECISION in rebuild.communicate()[0]
    wait_for_workers()
    print(
        f"Rebuilding the index: {seconds:.1f} s{'' if found else ', WITHOUT the answer'}. Meanwhile"
        f" {sum(RULE in run.output for run in hooks)} of {len(hooks)} hooks had the answer, and the"
        f" slowest took {max(run.seconds for run in hooks) * 1000:.0f} ms.",
        flush=True,
    )


if __name__ == "__main__":
    main()
