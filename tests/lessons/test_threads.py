FAILURE = (
    "E   AssertionError: refund was 0\nFAILED tests/test_refund.py::test_partial\n1 failed in 1s"
)


def test_what_was_left_unfinished_has_an_answer(sessions, engine):
    parked = sessions.new(branch="billing").user("Let's leave the VAT rounding for later.")
    failing = sessions.new().user("Add partial refunds").bash("pytest", FAILURE, exit_code=1)
    waiting = sessions.new().user("Look at the slow search")
    waiting.reply("Should I denormalise the tags table, or add a trigram index?")
    for session in (parked, failing.interrupt(), waiting):
        sessions.learn(session)
    found = [hit.memory for hit in engine.recall("what did we leave unfinished?")]
    assert [memory.form for memory in found[:3]] == ["thread"] * 3
    for part in ("VAT rounding", "`pytest` was still failing", "trigram index"):
        assert any(part in memory.content for memory in found)
    assert "branch:billing" in sessions.stored("thread")[0].keys


def test_a_later_session_closes_what_it_finishes_and_no_more(sessions):
    first = sessions.new().user("Build the importer").edit("importer.py")
    first.reply(
        "Built.\n\n## Remaining\n\n- Duplicate rows in supplier feeds are not merged.\n"
        "- Currency symbols break the amount column parser."
    )
    sessions.learn(first)
    second = sessions.new().user("Merge duplicate rows in the supplier feeds").edit("importer.py")
    sessions.learn(second.reply("Done."))
    (thread,) = sessions.stored("thread")
    assert "Currency symbols" in thread.content and "Duplicate rows" not in thread.content
    third = sessions.new().user("Go on").edit("importer.py")
    sessions.learn(third.reply("Fixed: the amount column parser accepts currency symbols."))
    assert sessions.stored("thread") == []
    assert len(sessions.stored("thread", "archived")) == 1


def test_a_passing_run_closes_a_failing_one(sessions):
    sessions.learn(sessions.new().user("Add refunds").bash("pytest", FAILURE, exit_code=1))
    assert len(sessions.stored("thread")) == 1
    sessions.learn(sessions.new().user("Go on").bash("uv run pytest -q", "9 passed in 1s"))
    assert sessions.stored("thread") == []


def test_a_question_answered_after_a_resume_is_closed(sessions):
    session = (
        sessions.new().user("Look at search").reply("Denormalise tags, or add a trigram index?")
    )
    sessions.learn(session)
    assert len(sessions.stored("thread")) == 1
    sessions.learn(session.user("the index").reply("Added."))
    assert sessions.stored("thread") == []


def test_tasks_still_pending_at_the_end_are_a_thread(sessions):
    session = sessions.new().user("Port the admin pages")
    session.todos({"Port orders page": "completed", "Port refunds page": "pending"})
    sessions.learn(session.reply("The orders page is ported."))
    (thread,) = sessions.stored("thread")
    assert "refunds page" in thread.content and "orders page" not in thread.content


def test_routine_offers_and_failures_on_purpose_are_no_threads(sessions):
    session = sessions.new().user("Fix refunds").bash("pytest", FAILURE, exit_code=1)
    sessions.learn(session.reply("Done; the new test fails without the fix, as expected. Push it?"))
    assert sessions.stored("thread") == []
