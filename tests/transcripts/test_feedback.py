"""With the real extractors: Rainman never feeds on itself."""

import re

from rainman_core.model.filters import EVERYTHING
from rainman_core.text.quoting import wrap
from rainman_hooks.recovery.brief import recovery_brief
from rainman_ingest.transcripts.learner import learn_session
from support import learning
from support.hooks import hook_event
from support.transcript import Transcript

MISSING = "ModuleNotFoundError: No module named 'yaml'"


def snapshot(engine):
    return {memory.id: memory.to_dict() for memory in engine.select(EVERYTHING)}


def test_our_own_output_replays_and_forks_add_and_strengthen_nothing(engine, repo, clock, tmp_path):
    session = Transcript(repo, start=clock() - 1000)
    session.user("Get the tests running. From now on, always use uv to install packages.")
    session.bash("pytest", MISSING, exit_code=1).bash("uv add pyyaml").bash("pytest", "3 passed")
    session.reply("The root cause was that pyyaml was never declared as a dependency.")
    path = session.write(tmp_path / "first.jsonl")
    assert learn_session(engine, path, ended=True).faults == []
    before = snapshot(engine)
    assert {"rule", "card", "exchange"} <= {memory["form"] for memory in before.values()}

    ours = wrap(recovery_brief(engine, hook_event(session_id="new", transcript_path=str(path))))
    assert re.search("always use uv.*pytest", ours, re.DOTALL)
    session.compact(ours).injected(ours).user(
        f"<local-command-stdout>{ours}</local-command-stdout>"
    )
    session.user(ours).tool("mcp__plugin_rainman_rainman__recall", {"query": "uv"}, ours)
    session.bash("rainman recall yaml", MISSING + ours)
    for number in range(5):
        assert (
            learning.learn(engine, session.write(path), from_start=True, ended=True).created == []
        )
        fork = session.write(tmp_path / f"fork-{number}.jsonl")
        assert learn_session(engine, fork, ended=True).revised == []
    assert snapshot(engine) == before
