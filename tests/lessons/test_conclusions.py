"""Causes, decisions and dead ends."""

PROXY = "The problem is that the proxy strips the auth header from websocket upgrades."
CLOCK = "The real cause is clock skew: tokens are issued by a host that runs a minute ahead."
OPTIONS = (
    "There are two options:\n\n1. Redis, which needs another service.\n"
    "2. SQLite in WAL mode, which is enough for one host.\n\nWhich do you prefer?"
)


def test_a_cause_is_provisional_until_the_user_confirms_it(sessions):
    session = sessions.new().user("Live updates don't work in staging.").bash("ls").reply(PROXY)
    sessions.learn(session, ended=False)
    (cause,) = sessions.stored("cause")
    assert cause.content == f"Problem: Live updates don't work in staging.\nCause: {PROXY}"
    assert cause.provisional and cause.trust == "agent"
    sessions.learn(session.user("that was it, thanks"))
    assert not sessions.stored("cause")[0].provisional


def test_the_latest_diagnosis_leads_and_earlier_ones_are_marked(sessions, engine):
    session = sessions.new().user("Live updates don't work in staging.").bash("ls").reply(PROXY)
    sessions.learn(session.user("Still failing.").bash("date").reply(CLOCK))
    (latest,), (earlier,) = sessions.stored("cause"), sessions.stored("cause", "superseded")
    assert CLOCK in latest.content and "Live updates" in latest.content
    assert latest.links[earlier.id] == "supersedes" and "Earlier theory" in earlier.content
    for hit in engine.recall("proxy strips the auth header"):
        assert PROXY not in hit.memory.content or "earlier attempt or theory" in hit.memory.content


def test_another_problem_does_not_replace_a_cause(sessions):
    session = sessions.new().user("Live updates don't work in staging.").bash("ls").reply(PROXY)
    sessions.learn(session.user("Also the mobile login is broken.").bash("date").reply(CLOCK))
    assert len(sessions.stored("cause")) == 2


def test_the_agents_own_stumble_is_no_cause(sessions):
    session = sessions.new().user("Add a CSV export").edit("export.py")
    session.say("The issue is that I called the writer with the wrong argument order.")
    sessions.learn(session.edit("export.py").reply("Added."))
    assert sessions.stored("cause") == []


def test_a_pick_is_stored_with_its_option_and_a_change_of_mind_replaces_it(sessions):
    session = sessions.new().user("Where should the background job queue keep its state?")
    sessions.learn(session.reply(OPTIONS).user("option 2").reply("Ok."), ended=False)
    (decision,) = sessions.stored("decision")
    assert decision.content.startswith("Decided: SQLite in WAL mode, which is enough for one host.")
    assert "Rather than: Redis" in decision.content and "job queue" in decision.content
    sessions.learn(session.user("Actually, go with option 1 instead."))
    assert [m.content[:14] for m in sessions.stored("decision")] == ["Decided: Redis"]


def test_a_yes_decides_something_only_if_the_proposal_did(sessions):
    session = (
        sessions.new()
        .user("Prices drift")
        .reply("Store prices as integer cents instead of floats?")
    )
    sessions.learn(session.user("yes").reply("Done. Want me to commit?").user("yes").reply("Ok."))
    (decision,) = sessions.stored("decision")
    assert decision.content.startswith("Agreed: Store prices as integer cents instead of floats?")


def test_an_answered_question_is_a_decision_unless_it_is_housekeeping(sessions):
    session = sessions.new().user("Add accounts")
    session.ask(
        "How do users sign in?", {"Magic link": "No passwords to store", "OAuth": ""}, "Magic link"
    )
    sessions.learn(session.ask("Commit now?", {"Yes": "", "No": ""}, "Yes"))
    (decision,) = sessions.stored("decision")
    for part in ("How do users sign in?", "Magic link", "No passwords to store", "OAuth"):
        assert part in decision.content


def test_a_choice_given_with_its_reason_is_a_decision(sessions):
    users = "Let's go with Postgres because we need row-level locks."
    agents = "I chose advisory locks over a mutex table because they vanish when a worker dies."
    sessions.learn(sessions.new().user(users).edit("db.py").reply(f"Done. {agents}"))
    first, second = sessions.stored("decision")
    assert users in first.content and agents in second.content


def test_a_reverted_change_is_a_dead_end_with_what_was_tried_and_why(sessions):
    session = (
        sessions.new().user("Cache the price lookup in memory").edit("prices.py").reply("Done.")
    )
    session.user("Now customers see stale prices.").edit("prices.py")
    sessions.learn(session.reply("Reverted the cache. Each worker held its own copy forever."))
    (dead_end,) = sessions.stored("dead_end")
    for part in ("Cache the price lookup", "stale prices", "its own copy"):
        assert part in dead_end.content
    assert dead_end.file_refs == ["prices.py"]


def test_an_attempt_that_the_agent_reports_as_failed_is_a_dead_end(sessions):
    tried = "I first tried raising the pool size, but the deadlock came back under load."
    sessions.learn(sessions.new().user("Speed up imports").edit("db.py").reply(f"Done.\n\n{tried}"))
    assert tried in sessions.stored("dead_end")[0].content


def test_a_bare_go_ahead_is_stored_with_the_recommendation_before_it(sessions):
    advice = "I recommend cursor pagination, because offsets skip rows during writes."
    session = sessions.new().user("The feed repeats items. Don't commit yet.")
    sessions.learn(session.reply(f"{advice}\n\nShall I go ahead?").user("yes"))
    assert advice in sessions.stored("decision")[0].content


def test_a_lesson_does_not_quote_an_instruction_for_now(sessions):
    session = sessions.new().user("Live updates don't work in staging. Don't commit yet.")
    sessions.learn(session.bash("ls").reply(f"{PROXY}\n\n{OPTIONS}").user("option 1"))
    lessons = [memory for memory in sessions.stored() if memory.kind == "lesson"]
    assert {"cause", "decision"} <= {lesson.form for lesson in lessons}
    assert not any("commit yet" in lesson.content for lesson in lessons)


def test_a_yes_to_two_alternatives_decides_nothing(sessions):
    session = sessions.new().user("Prices drift")
    session.reply("Store prices as integer cents instead of floats? Or round them on display?")
    sessions.learn(session.user("yes").reply("Ok."))
    assert sessions.stored("decision") == []


def test_the_agents_own_blunder_is_no_cause(sessions):
    session = sessions.new().user("The checkout page is still broken")
    session.reply("The root cause was that I restarted the staging server, not the local one.")
    sessions.learn(session)
    assert sessions.stored("cause") == []
