"""The recovery brief in very long sessions, and what learning in the background costs.

A long transcript is one real session repeated, with a constraint planted at its start, one line of
10 MB, and an unfinished last line. A timed run counts only if the brief holds both the constraint
and the latest request.
"""

import argparse
import json
import sys
import time
from pathlib import Path
from statistics import median

from eval.support import datasets
from eval.support.hook_events import hook_event
from eval.support.labels import sessions
from eval.support.sandbox import new_project, throwaway_home
from eval.support.timing import Timed, timed
from rainman_core.engine import Engine
from rainman_hooks.worker import Message
from rainman_ingest import events
from rainman_ingest.hosts.claude_code.reader import Cursor, Reader
from rainman_ingest.transcripts.learner import learn_session

CONSTRAINT = "Never edit the quokka migrations by hand."
REQUEST = "Now rename the wombat ledger"
_CALLS_PER_WORKER = 20


def user_line(text: str, uuid: str) -> bytes:
    record = {"type": "user", "message": {"role": "user", "content": text}, "uuid": uuid}
    return json.dumps(record, separators=(",", ":")).encode() + b"\n"


def write_long(path: Path, session: bytes, megabytes: int) -> None:
    dump = {"type": "tool_result", "tool_use_id": "none", "content": "log line\n" * 10**6}
    with path.open("wb") as file:
        file.write(user_line(CONSTRAINT, "first"))
        while file.tell() < (megabytes - 10) * 10**6:
            file.write(session)
        file.write(json.dumps({"type": "user", "message": {"content": [dump]}}).encode() + b"\n")


def add_turn(path: Path, session: bytes) -> None:
    """What a session writes between the last learning and a compaction."""
    with path.open("ab") as file:
        file.writelines(session.splitlines(keepends=True)[:100])
        file.write(user_line(REQUEST, "last") + b'{"type":"assistant","mess')


def time_brief(label: str, project: Path, transcript: Path, runs: int) -> None:
    payload = {"hook_event_name": "SessionStart", "source": "compact", "cwd": str(project)}
    payload |= {"session_id": transcript.stem, "transcript_path": str(transcript)}
    command = [sys.executable, "-I", "-m", "rainman.hooks"]
    tries = [timed(command, project, json.dumps(payload | {"n": n})) for n in range(runs)]
    good = [run for run in tries if CONSTRAINT in run.output and REQUEST in run.output]
    print(f"{label}: {len(good)}/{runs} briefs right" + (f", {_figures(good)}" if good else ""))


def _figures(runs: list[Timed]) -> str:
    return (
        f"median {median(run.seconds for run in runs):.2f} s"
        f" ({median(run.cpu_seconds for run in runs):.2f} s of CPU),"
        f" at most {max(run.seconds for run in runs):.2f} s"
        f" and {max(run.megabytes for run in runs):.0f} MB"
    )


def time_learning(home: Path, project: Path, transcripts: list[Path]) -> None:
    """Whole worker processes, started after each failure, each turn and every twentieth call."""
    cpu = calls = workers = 0.0
    for transcript in transcripts:
        growing, data = home / transcript.name, transcript.read_bytes()
        hook = hook_event("Stop", session_id=transcript.stem, transcript_path=str(growing))
        job = Message(str(project), ["learn"], hook).encode().decode()
        cursor, quiet, failing = Cursor(), 0, False
        with transcript.open("rb") as file:
            for event in (event for batch in Reader(file, cursor).batches() for event in batch):
                calls += isinstance(event, events.ToolCall)
                quiet += isinstance(event, events.ToolCall)
                due = quiet >= _CALLS_PER_WORKER or isinstance(event, events.TurnEnd)
                if isinstance(event, events.ShellRun):
                    due, failing = due or failing or event.is_error, event.is_error
                if due:
                    growing.write_bytes(data[: cursor.offset])
                    command = [sys.executable, "-I", "-m", "rainman_hooks.worker.worker"]
                    cpu += timed(command, project, job).cpu_seconds
                    workers, quiet = workers + 1, 0
    learned = sum(1 for _ in Engine(project).select())
    print(
        f"Learning: {cpu / calls * 1000:.0f} ms of CPU per tool call"
        f" ({calls:.0f} calls, {workers:.0f} workers, {learned} memories afterwards)"
    )


def time_huge_learning(home: Path, project: Path) -> None:
    """The worker on 600 MB, nearly all of it the host's bookkeeping, and then on one more turn."""
    transcript, latest = home / "huge.jsonl", "Always weigh the wombat ledger twice."
    filler = json.dumps({"type": "api-request-blob", "text": "word " * 20_000}).encode() + b"\n"
    write_long(transcript, filler, 600)
    hook = hook_event("Stop", session_id="huge", transcript_path=str(transcript))
    job = Message(str(project), ["learn"], hook).encode().decode()
    turn = user_line(latest, "latest")
    steps = {
        "600 MB": user_line("Always feed the numbat first.", "last") + turn[:30],
        "one more turn": turn[30:],
    }
    for written, (label, more) in enumerate(steps.items(), 2):
        with transcript.open("ab") as file:
            file.write(more)
        run = timed([sys.executable, "-I", "-m", "rainman_hooks.worker.worker"], project, job)
        rules = sum(memory.source == "session" for memory in Engine(project).select())
        print(f"Learning {label}: {rules} of {written} rules, {_figures([run])}")
    transcript.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds dev/ and heldout/")
    parser.add_argument("--sets", type=Path, help="retrieval sets, to fill the store to 10,000")
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--only", choices=("brief", "learning", "huge"))
    options = parser.parse_args()
    transcripts = [session.transcript for session in sessions(options.data, "dev")]
    session = max((path.read_bytes() for path in transcripts), key=len)
    with throwaway_home() as home:
        project = new_project(home, "empty")
        if options.sets:
            memories = datasets.grown(datasets.read_corpora(options.sets), 10_000)
            project = datasets.imported_project(home, "filled", memories)
        if options.only in (None, "huge"):
            time_huge_learning(home, new_project(home, "huge"))
        if options.only in (None, "learning"):
            time_learning(home, project, transcripts[::3])
        if options.only in ("learning", "huge"):
            return
        for megabytes, learned in ((100, True), (100, False), (600, False)):
            transcript = home / f"long-{megabytes}-{learned}.jsonl"
            write_long(transcript, session, megabytes)
            if learned:
                started = time.process_time()
                learn_session(Engine(project), transcript)
                print(f"Learning {megabytes} MB: {time.process_time() - started:.1f} s of CPU")
            add_turn(transcript, session)
            label = f"{megabytes} MB, {'learned' if learned else 'never seen'}"
            time_brief(label, project, transcript, options.runs)
            transcript.unlink()


if __name__ == "__main__":
    main()
