"""What the plugin adds to a prompt and to a tool call in the real Claude Code CLI.

Several CLIs stay open, each with its own scripted model on loopback, and take turns. A step lasts
from the model's reply, or the prompt, to the next request. Its cost is the median, over the rounds,
of the difference from the CLI that has no plugin.
"""

import json
import os
import random
import subprocess
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median

from eval import latency
from eval.support import datasets, empty_plugins
from eval.support.real_cli import real_cli_parser
from eval.support.timing import percentile, timed, wait_for_workers
from rainman_core.system import faults
from tests.support.rig import NO_SERVERS, Request, Rig, Turn, say, tool

ERROR = "OSError: the bilby socket refused the handshake"
FIX = f'On "{ERROR}", restart the bilby proxy'
# Each step, with the text that Rainman must have added to the request after it.
STEPS = {
    "A prompt, with a push": latency.DECISION,
    "Bash": "",
    "Read": "",
    "Read, with a warning": latency.WARNING,
    "An error, with its fix": "restart the bilby proxy",
    "A prompt": "",
}
_THINKING_SECONDS = 0.05
_SERVER_START_SECONDS = 120


class Session:
    """One open CLI."""

    def __init__(self, rig: Rig, args: Sequence[str] = ()) -> None:
        self.rig, self.seconds, self.answers = rig, {step: [] for step in STEPS}, []
        self._sent, self._steps = 0.0, []
        self._answer, rig.api.answer = rig.api.answer, self._timed_answer
        self._cli = subprocess.Popen(
            [rig.claude, "-p", "--input-format=stream-json", *rig.flags(), *args],
            cwd=rig.project,
            env=rig.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            start_new_session=True,  # as in a terminal of its own
        )

    def close(self) -> None:
        self._cli.communicate()

    def wait_for_servers(self) -> None:
        until = time.monotonic() + _SERVER_START_SECONDS
        while True:
            events = self._send("Hello", [say("Hello.")])
            servers = next(e["mcp_servers"] for e in events if e.get("subtype") == "init")
            if all(server["status"] == "connected" for server in servers):
                return
            if time.monotonic() > until:
                raise SystemExit(f"A server did not connect: {servers}")
            time.sleep(1)

    def play(self, *, counted: bool = True) -> None:
        """One round, in a new context so that each push is due again."""
        self._send("/clear", [])
        self._send("Hello", [say("Hello.")])  # the first request of a context is slow in itself
        self._steps = []
        self._send(latency.QUESTION, tool_calls(self.rig.project))
        self._send("Thanks. Now make the header of the settings page a little wider", [say("OK.")])
        if counted:
            for (step, answer), (seconds, request) in zip(STEPS.items(), self._steps, strict=True):
                self.seconds[step].append(seconds)
                self.answers += [answer in request.text] if answer else []

    def _send(self, prompt: str, script: list[Turn]) -> list[dict]:
        self.rig.api.script, self.rig.api.requests = script, []
        self._think()
        message = {"type": "user", "message": {"role": "user", "content": prompt}}
        print(json.dumps(message), file=self._cli.stdin, flush=True)
        events = []
        while not events or events[-1]["type"] != "result":
            events.append(json.loads(self._cli.stdout.readline()))
        return events

    def _timed_answer(self, request: Request) -> Turn:
        if request.kind == "turn":
            self._steps.append((time.perf_counter() - self._sent, request))
            self._think()
        return self._answer(request)

    def _think(self) -> None:
        """A model takes seconds, in which background work ends."""
        time.sleep(_THINKING_SECONDS)
        wait_for_workers()
        self._sent = time.perf_counter()


def main() -> None:
    parser = real_cli_parser(__doc__)
    parser.add_argument("--rounds", type=int, default=30)
    parser.add_argument("--peer", type=Path, help="a Python that has rainman-memory installed")
    parser.add_argument("--empty", action="store_true", help="beside hooks that do nothing")
    options = parser.parse_args()
    corpora, started = datasets.read_corpora(options.data), time.time()
    with latency.installed_home(options.keep) as (home, python), ExitStack() as stack:
        project = prepared(home, corpora, options.size)
        sessions: dict[str, Session] = {}

        def start(name: str, folder: Path, plugins: list[Path], args: Sequence[str] = ()) -> None:
            rig = new_rig(home, folder, plugins, options.claude, len(sessions))
            sessions[name] = stack.enter_context(closing(Session(stack.enter_context(rig), args)))
            sessions[name].wait_for_servers()
            sessions[name].play(counted=False)

        start("no plugin", project, [])
        start("Rainman", project, [latency.ROOT])
        start("Rainman, with no server", project, [latency.ROOT], NO_SERVERS)
        for name in empty_plugins.KINDS if options.empty else ():
            start(f"Empty: {name}", project, [empty_plugins.write(home, name)])
        if options.peer:
            # It has no hook for a prompt or an error, and reads its store on none of these calls.
            folder = _with_files(latency.peer_project(home, corpora, options.size))
            start("rainman-memory", folder, [], _peer_hook(options.peer.absolute()))
        floors = []
        for number in range(options.rounds):
            for session in random.Random(number).sample(list(sessions.values()), len(sessions)):
                session.play()
                floors.append(timed([python, "-c", "import json, sqlite3"], project).seconds)
        _report(sessions, median(floors))
        print(f"Faults logged: {len(faults.recent(started))}")


def prepared(home: Path, corpora: list[datasets.Corpus], size: int) -> Path:
    project = _with_files(latency.filled(home, corpora, size))
    timed([latency.LAUNCHER, "add", "--layer=local", "-c", "solution", FIX], project)
    return project


def new_rig(home: Path, project: Path, plugins: list[Path], claude: Path, number: int) -> Rig:
    own = {"CLAUDE_CONFIG_DIR": str(home / f"claude-{number}")}
    own["RAINMAN_HOME"] = os.environ["RAINMAN_HOME"]
    return Rig(home, project, plugins=plugins, env=own, claude=str(claude.absolute()))


def tool_calls(project: Path) -> list[Turn]:
    return [
        tool("Bash", command="echo 3 passed"),
        tool("Read", file_path=str(project / "notes.txt")),
        tool("Read", file_path=str(project / "ledger.py")),
        tool("Bash", command="sh connect.sh"),
        say("Because they can be revoked."),
    ]


def _with_files(project: Path) -> Path:
    (project / "notes.txt").write_text("Nothing is known of this file.\n" * 100)
    (project / "ledger.py").write_text("def total(): ...\n")
    (project / "connect.sh").write_text(f"echo '{ERROR}'; exit 1\n")
    return project


def _peer_hook(python: Path) -> list[str]:
    """As its `setup` writes it."""
    hook = {"type": "command", "command": f"'{python}' -m rainman.hooks.post_tool_use"}
    return ["--settings", json.dumps({"hooks": {"PostToolUse": [{"hooks": [hook]}]}})]


def _report(sessions: dict[str, Session], floor: float) -> None:
    bare = sessions.pop("no plugin").seconds
    print(f"\nOne floor is {floor * 1000:.0f} ms. Added: median ms, floors (75th percentile).\n")
    print(f"| Step | No plugin, ms | {' | '.join(sessions)} |\n|---|{'--:|' * (len(sessions) + 1)}")
    for step in STEPS:
        cells = []
        for session in sessions.values():
            added = [a - b for a, b in zip(session.seconds[step], bare[step], strict=True)]
            middle, high = median(added), percentile(added, 0.75)
            cells.append(f"{middle * 1000:,.0f}, {middle / floor:.2f} ({high / floor:.2f})")
        print(f"| {step} | {median(bare[step]) * 1000:.0f} | {' | '.join(cells)} |")
    given = (f"{sum(each.answers)} of {len(each.answers)}" for each in sessions.values())
    print(f"| Pushes that arrived | | {' | '.join(given)} |")


if __name__ == "__main__":
    main()
