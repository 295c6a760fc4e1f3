"""How long each hook takes when many sessions of the real Claude Code CLI start at once.

A hook lasts from the CLI's report that it started to the report of its end. That includes the
CLI's own wait for a core, so the same is run with hooks that do nothing. `eval.load` has no
CLI, and checks what long sessions leave in the store.
"""

import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

from eval import delay, latency
from eval.support import datasets, empty_plugins
from eval.support.real_cli import real_cli_parser
from eval.support.timing import NOT_WAITED_FOR, report_waits, wait_for_workers
from rainman_core.system import faults
from tests.support.rig import Rig

_ANSWERS = (latency.RULE, *filter(None, delay.STEPS.values()))


def main() -> None:
    parser = real_cli_parser(__doc__)
    parser.add_argument("--sessions", type=int, default=20)
    options = parser.parse_args()
    with latency.installed_home(options.keep) as (home, _):
        project = delay.prepared(home, datasets.read_corpora(options.data), options.size)
        plugins = {"Empty hooks": empty_plugins.write(home, "shell"), "Rainman": latency.ROOT}
        for name, plugin in plugins.items():
            numbers, started = range(options.sessions), time.time()
            rigs = [delay.new_rig(home, project, [plugin], options.claude, n) for n in numbers]
            with ThreadPoolExecutor(len(rigs)) as pool:
                hooks = [hook for each in pool.map(_session, rigs) for hook in each]
            print(f"\n## {name}\n")
            report_waits([(event, seconds) for event, seconds, _ in hooks])
            wait_for_workers()
            given = [rig.api.requests[-1].text.count(text) for rig in rigs for text in _ANSWERS]
            print(
                f"\nPushes that arrived: {sum(map(bool, given))} of {len(given)}, and"
                f" {sum(count > 1 for count in given)} twice."
                f" Hooks shown as an error: {sum(failed for *_, failed in hooks)}."
                f" Faults logged: {len(faults.recent(started))}"
            )


def _session(rig: Rig) -> list[tuple[str, float, bool]]:
    """Each hook's event, its seconds, and whether the CLI took it for an error."""
    rig.api.script, began, hooks = delay.tool_calls(rig.project), {}, []
    command = [rig.claude, "-p", latency.QUESTION, *rig.flags()]
    # As in a terminal of its own: Linux shares the processor out by session first.
    how = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "start_new_session": True}
    with rig, subprocess.Popen(command, cwd=rig.project, env=rig.env, **how) as cli:
        for event in map(json.loads, cli.stdout):
            if event.get("subtype") == "hook_started":
                began[event["hook_id"]] = time.perf_counter()
            elif event.get("subtype") == "hook_response":
                seconds = time.perf_counter() - began[event["hook_id"]]
                hooks.append((event["hook_event"], seconds, event["outcome"] != "success"))
    return [hook for hook in hooks if hook[0] not in NOT_WAITED_FOR]


if __name__ == "__main__":
    main()
