"""A conversation is remembered, recalled and pushed by where it ended."""

import pytest

from rainman_core import service
from rainman_core.memory import Memory
from rainman_core.model.conversation import OVERRULED
from support.hooks import configure, fire
from support.projects import files_holding

CONTRACT = "no, our contract rounds down, and only above 100"
IDEA = "I propose rounding the fee up to the next cent."
REPORT = "customers say the fees on their invoices are wrong again"


@pytest.fixture(autouse=True)
def no_background_ingest(engine):
    configure(engine)


def fees(sessions):
    session = sessions.new().user("The fee is miscalculated for some orders")
    session.reply(f"`fee()` keeps fractions of a cent. {IDEA}").user(CONTRACT).edit("fees.py")
    return session.reply("The fee is now rounded down, for amounts above 100.")


def told(engine, prompt, session="later"):
    return fire(engine, "UserPromptSubmit", prompt=prompt, session=session).context


def test_a_later_report_brings_the_correction_and_marks_what_it_rejected(sessions, engine):
    sessions.learn(fees(sessions))
    standing, _, overruled = told(engine, REPORT).partition(OVERRULED)
    assert standing.index(CONTRACT) < standing.index("now rounded down")
    assert IDEA in overruled and IDEA not in standing
    assert told(engine, REPORT) == ""


@pytest.mark.parametrize(
    "prompt",
    [
        "show the fee in bold on the receipt page",
        "the login page is broken",
        "@fees.py @orders/contract.py is wrong",
        "Please export every wholesale fee as a spreadsheet column",
        f"About the fee: {CONTRACT}",
        "Implement the following plan:\n\n# Fees are wrong\n\n" + "Round the fee of orders. " * 30,
    ],
)
def test_other_work_a_plan_or_the_same_words_bring_nothing(sessions, engine, prompt):
    sessions.learn(fees(sessions))
    assert told(engine, prompt) == ""


def test_a_pick_from_a_numbered_list_is_not_pushed(sessions, engine):
    session = sessions.new().user("The fee is miscalculated for some orders")
    session.reply("1. Round the fee\n2. Log it\n3. Test it").user(
        "no, 1, 3 are enough for the contract fee, we never log amounts"
    )
    sessions.learn(session.edit("fees.py").reply("The fee is rounded and tested."))
    assert sessions.stored("conversation") and told(engine, REPORT) == ""


def test_an_excerpt_gives_the_outcome_though_the_rejected_idea_matched(sessions, engine):
    sessions.learn(fees(sessions))
    hits = engine.recall("fractions of a cent")
    (record,) = (hit for hit in hits if hit.memory.form == "conversation")
    assert CONTRACT in record.excerpt(150)


def test_one_rare_word_is_enough_only_in_a_sessions_first_prompt(sessions, engine):
    sessions.learn(fees(sessions))
    symptom = "finance was invoiced a few pennies more than their contract says, please investigate"
    assert CONTRACT in told(engine, symptom, session="opening")
    assert told(engine, "send each new client their contract as a PDF", session="order") == ""
    told(engine, "hello")
    assert told(engine, symptom) == ""


def test_what_the_user_refused_or_took_back_later_on_is_marked(sessions, engine):
    session = fees(sessions).user("waive the fee for every charity order").edit("fees.py")
    session.reply("Waived. That covers their shops too.")
    session.user("oops, scrap that. only registered charities skip the fee").edit("fees.py")
    session.reply("Done. Shall I refund last year's fees?")
    sessions.learn(session.user("no, old invoices stay").reply("Understood."))
    standing, _, overruled = told(engine, REPORT).partition(OVERRULED)
    assert CONTRACT in standing and "only registered" in standing and "old invoices" in standing
    for idea in ("every charity order", "refund last year"):
        assert idea in overruled and idea not in standing


def test_a_discussion_settles_a_rule_without_an_edit(sessions, engine):
    session = sessions.new().user("What should happen to a locker that nobody empties?")
    session.reply("I could charge a day's rent for each night.")
    session.user("Students can't pay that. A locker stays shut for 14 days.").reply("Understood.")
    session.user("After that the caretaker opens it, never alone.")
    sessions.learn(session.reply("That takes two keys."))
    standing, _, overruled = told(engine, "a pupil found her locker empty").partition(OVERRULED)
    assert "14 days" in standing and "never alone" in standing
    assert "rent" in overruled and "rent" not in standing


def test_a_rule_goes_on_after_a_question_on_the_side(sessions):
    session = fees(sessions).user("is staging on postgres yet?").reply("Yes, since March.")
    sessions.learn(session.user("ok. schools pay half, whatever the amount").reply("Agreed."))
    (record,) = sessions.stored("conversation")
    assert CONTRACT in record.content and "schools pay half" in record.content
    assert "postgres" not in record.content


def test_an_idea_that_the_user_gave_way_on_and_an_open_offer_do_not_stand(sessions, engine):
    session = fees(sessions).user("schools never pay the fee").edit("fees.py")
    session.reply("Exempted. That is a fifth of our income.")
    session.user("hm, true. schools pay half of the fee").edit("fees.py")
    sessions.learn(session.reply("Schools pay half of the fee now. I could do so for clubs."))
    standing, _, overruled = told(engine, REPORT).partition(OVERRULED)
    assert "schools pay half" in standing and "clubs" not in standing
    assert "schools never" in overruled and "schools never" not in standing


def test_a_terse_reversal_outdates_the_agents_last_statement(sessions):
    session = fees(sessions).user("charities never pay it").edit("fees.py")
    session.reply("Charities are exempt, and vouchers count first.").user("Vouchers last.")
    sessions.learn(session.edit("fees.py").reply("Swapped."))
    (record,) = sessions.stored("conversation")
    assert "Vouchers last" in record.content and "count first" not in record.content


def test_remarks_on_the_work_itself_are_not_pushed(sessions, engine):
    session = sessions.new().user("The fee is miscalculated for some orders").reply(IDEA)
    session.user("I think the fee script should not be in that repo").edit("fees.py").reply(
        "Moved."
    )
    session.user("the fee icon is not aligned. rename it too").edit("fees.py")
    sessions.learn(session.reply("Aligned the fee."))
    assert sessions.stored("conversation") and told(engine, REPORT) == ""


def test_a_close_rival_comes_too_in_the_users_words_only(sessions, engine):
    sessions.learn(fees(sessions))
    session = sessions.new().user("A reminder goes out too early").reply("I could drop them all.")
    session.user("no, a reminder waits for 10 days").edit("dunning.py")
    sessions.learn(session.reply("It waits now."))
    both = told(engine, "a customer got a reminder with a strange fee on it")
    assert CONTRACT in both and "waits for 10 days" in both
    assert both.count("The agent ended with") == 1
    assert "reminder" not in told(engine, REPORT, session="other")


def test_another_rule_in_the_same_folder_amends_nothing(sessions):
    for name, opening, rule in (
        ("fees", "Wholesale invoices carry a stray fee", CONTRACT),
        ("tax", "Wholesale invoices carry a stray tax", "no, exports are never taxed"),
    ):
        session = sessions.new().user(opening).reply("I could hide that line.").user(rule)
        sessions.learn(session.edit(f"billing/{name}.py").reply("Changed."))
    assert [record.state for record in sessions.stored("conversation")] == ["active"] * 2


def test_remarks_on_a_text_are_not_pushed(sessions, engine):
    session = sessions.new().user("The fee is explained badly").reply(IDEA).user(CONTRACT)
    sessions.learn(session.edit("docs/fees.md").reply("The fee is now rounded down."))
    assert sessions.stored("conversation") and told(engine, REPORT) == ""


def test_a_correction_needs_no_english(sessions, engine):
    session = sessions.new().user("Der Rabatt für Stammkunden ist zu hoch")
    session.reply("Ich könnte den Rabatt bei zehn Prozent deckeln.")
    session.user("Laut Vertrag gilt der Rabatt ab dem dritten Einkauf").edit("rabatt.py")
    sessions.learn(session.reply("Der Rabatt gilt jetzt ab dem dritten Einkauf."))
    assert "Laut Vertrag" in told(engine, "Ein Stammkunde bekommt keinen Rabatt")


def test_other_talk_in_between_stays_out_and_the_subject_goes_on(sessions):
    session = fees(sessions).user("the footer still says 2023").edit("footer.html").reply("Fixed.")
    session.user("charities never pay it").edit("fees.py").reply("Charities are exempt now.")
    sessions.learn(session.user("commit").bash("git commit -am fees").reply("Committed."))
    (record,) = sessions.stored("conversation")
    assert record.content.index(CONTRACT) < record.content.index("charities never pay it")
    assert "ended with: Charities are exempt" in record.content
    assert "footer" not in record.content and "ommit" not in record.content


@pytest.mark.parametrize(
    "words",
    [
        "new contract: the fee only applies above 250",
        "The contract changed: late fees now apply above 250",
        "the fee now applies above 250",
        "Change the fee threshold to 250",
    ],
)
def test_a_later_session_amends_the_record(sessions, engine, words):
    sessions.learn(fees(sessions))
    later = sessions.new().user(words).edit("fees.py")
    sessions.learn(later.reply("The fee starts above 250 now."))
    text = told(engine, REPORT)
    assert text.index(words) < text.index(OVERRULED) < text.index(CONTRACT)
    assert len(sessions.stored("conversation")) == 1


def test_a_later_report_with_a_figure_amends_nothing(sessions, engine):
    sessions.learn(fees(sessions))
    later = sessions.new().user("the fee is broken for order 250").edit("fees.py")
    sessions.learn(later.reply("The fee of order 250 is right now."))
    assert "250" not in sessions.stored("conversation")[0].content


def test_asked_recall_leads_with_the_outcome_and_marks_the_rejected_reply(sessions, engine):
    session = sessions.new().user("Why is the fee miscalculated for some orders?")
    session.reply(f"`fee()` keeps fractions of a cent. {IDEA}").user(CONTRACT).edit("fees.py")
    sessions.learn(session.reply("The fee is now rounded down, for amounts above 100."))
    first, *others = engine.recall("fee miscalculated")
    assert first.memory.form == "conversation" and len(others) <= 1
    rejected = sessions.stored("exchange")[0]
    assert rejected.provisional and CONTRACT in rejected.content.partition(IDEA)[0]


@pytest.mark.parametrize(
    "follow_up", ["it still doesn't work", "go ahead", "please add tests for the fee as well"]
)
def test_a_fault_a_yes_or_a_further_job_settles_nothing(sessions, follow_up):
    session = sessions.new().user("The fee is miscalculated for some orders").reply(IDEA)
    sessions.learn(session.user(follow_up).edit("fees.py").reply("Changed the fee."))
    assert sessions.stored("conversation") == []


def test_reading_in_pieces_or_again_gives_the_same_record(sessions):
    session = fees(sessions)
    sessions.learn(session, ended=False)
    sessions.learn(session.user("charities never pay it").edit("fees.py").reply("Exempted."))
    before = sessions.snapshot()
    sessions.learn(session, from_start=True)
    assert sessions.snapshot() == before
    assert "charities" in sessions.stored("conversation")[0].content


def test_private_and_forgotten_words_stay_out(sessions, engine):
    session = fees(sessions).user("the fee is never due for <private>Acme</private> or Zanzibar")
    sessions.learn(session.edit("fees.py").reply("Exempted Acme."), ended=False)
    assert [m for m in sessions.stored() if "Zanzibar" in m.content] == []
    service.forget(engine, sessions.stored("conversation")[0].id)
    sessions.learn(session.user("charities never pay the fee").edit("fees.py").reply("Done."))
    assert [
        path for path in files_holding("contract rounds") if "transcripts" not in str(path)
    ] == []


@pytest.mark.parametrize(
    "step",
    [
        lambda s, words: s.user(words).reply("OK."),
        lambda s, words: s.user(words).interrupt(),
        lambda s, words: s.user(words),
        lambda s, words: s.user("Go").refuse("make db", words),
        lambda s, words: s.user("Go").ask("Which one?", {"A": "a", "B": "b"}, words),
        lambda s, words: s.user(f"{'Tidy the importer module. ' * 40}\n\n{words}").reply("OK."),
    ],
)
def test_what_the_user_typed_is_recalled_whatever_the_reply(sessions, engine, step):
    words = "fyi staging db is on port 6543, behind the vpn"
    sessions.learn(step(sessions.new(), words))
    assert words in engine.recall("staging port")[0].memory.content


@pytest.mark.parametrize("form", ["cause", "decision", "dead_end", "thread", "recurrence"])
def test_what_earlier_releases_inferred_is_recalled_but_not_pushed(engine, form):
    text = "The exporter times out because the invoices table lacks an index"
    engine.learn([Memory(text, form=form, category="failure")])
    assert engine.recall("exporter invoices")[0].memory.content == text
    assert told(engine, "Why does the invoices exporter time out?") == ""
