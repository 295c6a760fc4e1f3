"""A rewound turn is gone: from memory, from what it changed, and from the recovery brief."""

import pytest

from rainman_core.model.filters import EVERYTHING, Filter
from rainman_ingest import events
from rainman_ingest.transcripts.learner import learn_session
from rainman_ingest.transcripts.state import load_state
from support.hooks import fire
from support.transcript import Transcript

PNPM, YARN = "Always use pnpm here.", "From now on always use yarn here, not pnpm."
ANSWER = "The ledger rounds each line before summing, so the totals drift by a cent."


@pytest.fixture
def begin(engine, repo):
    def start(name="s1", hours_ago=1):
        session = Transcript(repo, name, engine.now() - hours_ago * 3600)
        return session.user("Look at the checkout page").reply("It renders.")

    return start


@pytest.fixture
def learn(engine, tmp_path):
    def run(session):
        learned = learn_session(engine, session.write(tmp_path / f"{session.session_id}.jsonl"))
        assert learned.faults == []
        return learned

    return run


def rules(engine):
    return sorted(rule.content for rule in engine.select(Filter(forms=["rule"])))


def rewinds(session):
    return [event for event in session.events() if isinstance(event, events.Rewind)]


@pytest.mark.parametrize("learned_first", [True, False])
def test_its_rules_and_episodes_go_and_the_rest_stay(engine, begin, learn, learned_first):
    session = begin().user(PNPM).reply("OK.").user("Never use tabs in this repo.").reply("OK.")
    session.user("Why do the invoice totals drift?").reply(ANSWER)
    if learned_first:
        learn(session)
        assert len(rules(engine)) == 2 and engine.recall("ledger rounds")
    session.rewind("Never use tabs in this repo.").user("Always write tests first.").reply("OK.")
    told = learn(session).notices
    assert rules(engine) == [PNPM, "Always write tests first."]
    held = " ".join([*(m.content for m in engine.select(EVERYTHING)), *(n.text for n in told)])
    assert "tabs" not in held and "ledger" not in held
    assert "drift" not in str(load_state(engine, "s1").timeline)


def test_a_rule_that_it_replaced_returns(engine, begin, learn):
    learn(begin("s0", 2).user(PNPM).reply("OK."))
    learn(session := begin().user(YARN).reply("OK."))
    assert rules(engine) == [YARN]
    learn(session.rewind(YARN).user("Fix the cart").reply("Done."))
    assert rules(engine) == [PNPM]


def test_a_rule_that_it_revived_is_superseded_again(engine, begin, learn):
    learn(begin("a", 3).user(PNPM).reply("OK."))
    learn(begin("b", 2).user(YARN).reply("OK."))
    learn(session := begin().user(PNPM).reply("OK."))
    assert rules(engine) == [PNPM]
    learn(session.rewind(PNPM).user("Fix the cart").reply("Done."))
    assert rules(engine) == [YARN]


def test_a_prompt_that_is_edited_and_sent_again_keeps_its_rule(engine, begin, learn):
    learn(session := begin().user(f"Fix the crat. {PNPM}").interrupt())
    learn(session.rewind(f"Fix the crat. {PNPM}").user(f"Fix the cart. {PNPM}").reply("Done."))
    assert rules(engine) == [PNPM]


def test_what_another_session_has_said_too_stays(engine, begin, learn):
    learn(session := begin(hours_ago=2).user(PNPM).reply("OK."))
    learn(begin("s2").user(PNPM).reply("OK."))
    learn(session.rewind(PNPM).user("Fix the cart").reply("Done."))
    assert rules(engine) == [PNPM]


@pytest.mark.parametrize("learned_first", [True, False])
def test_the_recovery_brief_is_as_if_it_never_was(engine, begin, learn, tmp_path, learned_first):
    lifting = "Go ahead and commit. Don't touch the schema."
    session = begin().user("Fix it. Don't commit yet.").reply("OK.")
    session.user(lifting).edit("rewound.py").reply("Done.")
    if learned_first:
        learn(session)
    path = session.rewind(lifting).user("Rename the button").compact().write(tmp_path / "s1.jsonl")
    brief = fire(engine, "SessionStart", source="compact", transcript_path=str(path)).context
    assert "Don't commit yet." in brief and "Rename the button" in brief
    assert "schema" not in brief and "rewound.py" not in brief


def test_a_rewind_is_seen_past_what_hooks_wrote_and_at_the_first_prompt(begin):
    resumed = begin().user(PNPM).reply("OK.").rewind(PNPM).injected("a").injected("b").user("Hi")
    first = {"turnPosition": {"turnIndex": 1}}
    restarted = Transcript().user(PNPM, **first).reply("OK.").user("Hi", **first)
    assert len(rewinds(resumed)) == len(rewinds(restarted)) == 1


def test_an_sdk_goes_back_to_the_reply(begin):
    session = begin()
    reply = session.leaf
    session.record("system", subtype="turn_duration").user(PNPM).reply("OK.").leaf = reply
    assert len(rewinds(session.user("Hi"))) == 1


def test_parallel_calls_compactions_and_copied_records_are_no_rewind():
    first = {"turnPosition": {"turnIndex": 1}}
    session = Transcript().user(PNPM, **first).say("Both at once.")
    fork = session.leaf
    session.bash("ls").leaf = fork
    session.bash("pwd").reply("Done.").user("Go on").reply("OK.")
    session.records += session.records[-2:]
    session.leaf = None
    assert rewinds(session.compact().user("And now?", **first)) == []
