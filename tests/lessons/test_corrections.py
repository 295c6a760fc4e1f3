import pytest

from rainman_core.lifecycle import review
from rainman_core.project.activity import SessionLog
from rainman_core.project.describe import caveats
from support.memories import note

PORT = "The staging database listens on port 5432"
TOLD = "The staging database listens on port 5432, so I pointed the migration there."


def remembered(sessions, text=PORT, trust="user"):
    return note(sessions.engine, text, trust, timestamp=sessions.engine.now() - 90 * 86_400)


def asked(sessions, reply=TOLD):
    return sessions.new().user("Where does the migration run?").reply(reply)


def lessons(sessions):
    return [memory for memory in sessions.stored() if memory.kind == "lesson"]


def test_a_plain_correction_typed_in_a_session_supersedes_and_leaves_the_task_out(sessions):
    old, said = remembered(sessions), "The staging database now listens on port 5433."
    sessions.learn(sessions.new().user(f"{said} Cut a release.").reply("Done."))
    [new] = lessons(sessions)
    assert (new.content, new.trust, new.links[old.id]) == (said, "user", "supersedes")


def test_an_exception_in_the_next_sentence_keeps_the_old_fact(sessions):
    old = remembered(sessions)
    said = "The staging database now listens on port 5433. But only in CI."
    sessions.learn(sessions.new().user(said).reply("Noted."))
    assert [memory.content for memory in lessons(sessions)] == [old.content, said]


@pytest.mark.parametrize(
    ("fact", "reply", "remark"),
    [
        (PORT, TOLD, "no, it's 5433"),
        (PORT, TOLD, "5433, not 5432. Can you try again?"),
        (PORT, TOLD, "5432? It's 5433."),
        (PORT, TOLD, "That moved to 5433 yesterday"),
        ("We use npm to install packages", "I used npm to install packages.", "no, use pnpm now"),
    ],
)
def test_a_bare_remark_is_about_the_fact_that_the_agent_repeated(sessions, fact, reply, remark):
    old = remembered(sessions, fact)
    session = asked(sessions, reply).user(remark).reply("Changed.")
    assert "noted a correction" in sessions.learn(session).notices[0].text
    [item] = review.pending(sessions.engine)
    assert item.memory.id == old.id and fact in item.other.content
    assert item.other.content.startswith(remark.partition(" Can")[0])
    assert sessions.engine.recall(fact, 1)[0].memory.id == item.other.id
    before = sessions.snapshot()
    sessions.learn(session, from_start=True)
    assert sessions.snapshot() == before


def test_a_fact_that_was_pushed_need_only_be_acted_on(sessions, clock):
    old, session = remembered(sessions), sessions.new()
    session.time = clock()
    SessionLog(sessions.engine.env, session.session_id).record("push", why="prompt", ids=[old.id])
    session.user("Migrate it").refuse("psql -p 5432 -f up.sql", "it's on 5433")
    sessions.learn(session)
    assert "may be outdated" in caveats(sessions.engine.get(old.id), sessions.engine.project)[0]


def test_the_reply_that_repeated_it_is_doubted_and_a_quoted_note_gains_no_trust(sessions):
    remembered(sessions, trust="agent")
    sessions.learn(asked(sessions).user("no, it's 5433").reply("Changed."))
    assert {memory.trust for memory in lessons(sessions)} == {"agent"}
    [episode] = sessions.stored("exchange")
    assert episode.provisional and "it's 5433" in episode.content


@pytest.mark.parametrize(
    ("reply", "remark"),
    [
        (TOLD, "no, run it with 4 workers"),
        (TOLD, "Good. Ticket 4411 is next"),
        ("Done.", "the staging database: 45"),
        (TOLD, "Is it 5433 now?"),
        (TOLD, "no, use 5433 for now"),
        (TOLD, "no, it's <private>5433</private>"),
        ("The cache holds 200 entries.", "no, it's 500"),
    ],
)
def test_other_remarks_correct_nothing(sessions, reply, remark):
    old = remembered(sessions)
    sessions.learn(asked(sessions, reply).user(remark).reply("Done."))
    assert [memory.id for memory in lessons(sessions)] == [old.id]
    assert not review.pending(sessions.engine)
