"""Play public projects' real sessions, in time order, through the hooks.

    python -m eval.replay --data DIR --mirrors DIR --out DIR [--sessions N] PROJECT...

A PROJECT is `OWNER/NAME`, `dev` or `heldout`. The clock follows the transcripts, each transcript
grows line by line, and the work tree follows the default branch. `OUT/OWNER+NAME` receives
`events.jsonl`, with a line for each hook that can speak, and `export.json`, the final store. Two
runs of the same code give the same events, so a diff shows what a change did.

The agent's side is a recording: this shows what it would have been told, not what it would have
done. Only the public hook entry is used, so another release's Python can run this script too.
"""

from __future__ import annotations

import argparse
import io
import json
import multiprocessing
import os
import re
import runpy
import shutil
import subprocess
import sys
import time
from contextlib import redirect_stdout, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from eval.support.histories import (
    History,
    Json,
    blocks,
    git,
    histories,
    project_parser,
    prompt_of,
    records,
    text_of,
)

_SHELLS = ("Bash", "PowerShell")
_FILE_TOOLS = ("Read", "Edit", "Write", "MultiEdit")
_KEPT_CHARACTERS = 2_000


class Replay:
    """Takes over its process: the environment, the clock and the working directory."""

    def __init__(self, history: History, out: Path) -> None:
        self.history, self.out, self.project, self.now = history, out, out / "project", 0.0
        shutil.rmtree(out, ignore_errors=True)
        data = out / "home" / ".local" / "share" / "rainman"
        data.mkdir(mode=0o700, parents=True)
        # The id of a lesson about the machine derives from the device's, which is random.
        (data / "registry.jsonl").write_text('{"name": "device", "id": "000000000001"}\n')
        os.environ.clear()
        os.environ.update(HOME=str(out / "home"), PATH="/usr/bin:/bin", LANG="C.UTF-8")
        os.environ.update(RAINMAN_FOREGROUND="1", CLAUDE_PROJECT_DIR=str(self.project))
        git(out, "clone", "-q", "--shared", "--no-checkout", str(history.mirror), "project")
        os.chdir(self.project)
        # Hooks run in this process, which saves their start. On a busy machine no deadline passes.
        time.time, time.monotonic = lambda: self.now, lambda: 0.0
        os.fsync, os._exit = lambda _: None, lambda _: None  # type: ignore[assignment]
        os.nice = lambda _: 0  # or the first background job would slow the whole replay
        self.events = (out / "events.jsonl").open("w", buffering=1)

    def cli(self, *arguments: str) -> bytes:
        command = [sys.executable, "-m", "rainman", *arguments]
        return subprocess.run(command, capture_output=True, check=True).stdout

    def play(self, number: int, session: str, transcript: str) -> None:
        if folder := re.search(r'"cwd":\s*"([^"]+)"', transcript):
            transcript = transcript.replace(folder[1], str(self.project))
        self.number, self.session, self.path = number, session, self.out / f"{session}.jsonl"
        self.calls: dict[str, Json] = {}
        self.started = self.replied = False
        with self.path.open("w", encoding="utf-8", errors="replace", buffering=1) as file:
            for line, record in records(transcript):
                if stamp := record.get("timestamp"):
                    self.now = datetime.fromisoformat(stamp.replace("Z", "+00:00")).timestamp()
                self._before(record)
                file.write(line + "\n")
                self._after(record)
        os.utime(self.path, (self.now, self.now))
        self.fire("SessionEnd", {}, reason="other")

    def _before(self, record: Json) -> None:
        if not self.started and record.get("type") in ("user", "assistant"):
            self.started = True
            os.environ["CLAUDE_CODE_ENTRYPOINT"] = record.get("entrypoint") or "cli"
            self._check_out(record.get("gitBranch") or "main")
            self.fire("SessionStart", record, source="startup")
        if record.get("subtype") == "compact_boundary":
            self.fire("SessionStart", record, source="compact")
        if prompt := prompt_of(record):
            if self.replied:
                self.fire("Stop", record)
            self.replied = False
            self.fire("UserPromptSubmit", record, prompt=prompt)

    def _check_out(self, branch: str) -> None:
        then = ("-1", "--first-parent", f"--before={int(self.now)}", self.history.main_commit)
        commit = git(self.project, "rev-list", *then).strip()
        git(self.project, "checkout", "-qfB", "main" if branch == "HEAD" else branch, commit)

    def _after(self, record: Json) -> None:
        self.replied |= record.get("type") == "assistant"
        for call in blocks(record, "tool_use"):
            if call["name"] in _SHELLS + _FILE_TOOLS:
                self.calls[call["id"]] = {
                    "tool_name": call["name"],
                    "tool_input": call["input"],
                    "tool_use_id": call["id"],
                }
                if call["name"] != "Read":
                    self.fire("PreToolUse", record, **self.calls[call["id"]])
        for result in blocks(record, "tool_result"):
            tool = self.calls.get(result.get("tool_use_id", ""))
            output = text_of(result.get("content"))
            if tool and not result.get("is_error"):
                self._make_file(tool)
                response = record.get("toolUseResult") or {"stdout": output}
                self.fire("PostToolUse", record, **tool, tool_response=response)
            elif tool and output.startswith("Exit code"):
                self.fire("PostToolUseFailure", record, **tool, error=output)

    def _make_file(self, tool: Json) -> None:
        """A file that the session used exists, even if it has not reached the default branch."""
        path = Path(os.path.normpath(tool["tool_input"].get("file_path") or "/"))
        is_inside = self.project in path.parents and self.project in path.resolve().parents
        if is_inside and not path.exists():
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                content = tool["tool_input"].get("content", "")
                path.write_text(content, encoding="utf-8", errors="replace")

    def fire(self, event: str, record: Json, **fields: Any) -> None:
        common = {"session_id": self.session, "transcript_path": str(self.path)}
        reply = _run_hook({"hook_event_name": event, **common, "cwd": str(self.project), **fields})
        if event in ("Stop", "SessionEnd"):
            return
        output, tool = reply.get("hookSpecificOutput", {}), fields.get("tool_input", {})
        about = fields.get("prompt") or tool.get("command") or tool.get("file_path") or ""
        row = {
            "number": self.number,
            "session": self.session,
            "uuid": record.get("uuid"),
            "event": event,
            "kind": fields.get("source") or fields.get("tool_name"),
            "call": fields.get("tool_use_id"),
            "about": about[:_KEPT_CHARACTERS],
            "error": fields.get("error", "")[:_KEPT_CHARACTERS],
            "shown": reply.get("systemMessage", ""),
            "decision": output.get("permissionDecision"),
            "told": output.get("additionalContext") or output.get("permissionDecisionReason") or "",
        }
        self.events.write(json.dumps(row).replace(str(self.out), "/replay") + "\n")


def _run_hook(payload: Json) -> Json:
    sys.stdin = io.TextIOWrapper(io.BytesIO(json.dumps(payload).encode()))
    said = io.BytesIO()
    with redirect_stdout(io.TextIOWrapper(said)) as stream, suppress(SystemExit):
        runpy.run_module("rainman.hooks", run_name="__main__")
    stream.flush()
    reply: Json = json.loads(said.getvalue() or "{}")
    return reply


def replay(history: History, options: argparse.Namespace) -> None:
    started, exit_process = time.perf_counter(), os._exit
    player = Replay(history, options.out / history.name)
    try:
        if options.no_repository:
            player.cli("config", "set", "ingest.background", "false")
        for number, (session, transcript) in enumerate(history.sessions(options.sessions)):
            player.play(number, session, transcript)
        (player.out / "export.json").write_bytes(player.cli("export"))
    finally:
        os._exit = exit_process
    logs = (player.out / "home").rglob("faults.jsonl*")
    faults = sum(len(log.read_bytes().splitlines()) for log in logs)
    seconds = time.perf_counter() - started
    print(f"{history.repository}: {seconds:.0f} s, {faults} faults", flush=True)


def main() -> None:
    parser = project_parser(__doc__)
    parser.add_argument("--out", type=lambda path: Path(path).resolve(), required=True)
    parser.add_argument("--sessions", type=int, help="only each project's first N")
    parser.add_argument("--no-repository", action="store_true", help="read no commits or files")
    options = parser.parse_args()
    for history in histories(options.data, options.mirrors, options.projects):
        process = multiprocessing.Process(target=replay, args=(history, options))
        process.start()
        process.join()
        if process.exitcode:
            raise SystemExit(f"the replay of {history.repository} failed")


if __name__ == "__main__":
    main()
