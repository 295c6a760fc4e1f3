import pytest

from rainman_core.memory import Memory
from rainman_core.model.conversation import subject_key
from rainman_ingest.extractors.passages import LONGEST, passages

SUBJECT = subject_key("one")


def filler(topic):
    return " ".join(f"The {topic} step {number} was checked and is fine." for number in range(25))


def test_an_exchange_is_kept_with_its_request_errors_and_files(sessions):
    session = sessions.new(branch="cart").user("Round the cart total")
    session.bash("pytest", "E   AssertionError: total was 9.999\n1 failed in 0.1s", exit_code=1)
    sessions.learn(session.edit("src/cart.py").reply("Totals are now rounded half to even."))
    (episode,) = sessions.stored("exchange")
    assert (episode.kind, episode.trust, episode.file_refs) == ("episode", "agent", ["src/cart.py"])
    for part in ("Round the cart total", "rounded half to even", "total was 9.999"):
        assert part in episode.content
    assert set(episode.keys) > {"branch:cart", f"session:{session.session_id}"}
    assert episode.timestamp == session.time


def test_recall_returns_the_passage_of_a_long_reply_that_answers(sessions, engine):
    reply = (
        f"## Uploads\n\n{filler('upload')}\n\n## Retention\n\nInvoices are purged after 400 days. "
        f"{filler('purge')}\n\n## Search\n\n{filler('search')}"
    )
    sessions.learn(sessions.new().user("Audit the storage layer for me").reply(reply))
    best = engine.recall("when are invoices purged?")[0].memory
    assert "400 days" in best.content and "Audit the storage layer" in best.content
    assert "upload" not in best.content and "Retention" in best.title
    assert len(best.links) == 2


def test_passages_hold_the_whole_reply_and_none_is_long():
    code = "line of code\n" * 300
    reply = f"# Report\n\n## Code\n```\n{code}```\n\n{'x' * 4000}\n\nEnd."
    texts = [passage.text for passage in passages(reply)]
    assert max(map(len, texts)) <= LONGEST * 1.5
    whole = "\n".join(texts)
    assert (whole.count("line of code"), whole.count("x")) == (300, 4000)
    assert "Report" in whole and whole.endswith("End.")


def test_a_yes_is_kept_with_the_proposal_that_it_answers(sessions):
    session = sessions.new().user("Look at the slow report").reply("Shall I index `orders.day`?")
    sessions.learn(session.user("yes").edit("schema.sql").reply("Added; the report takes 40 ms."))
    assert "Shall I index `orders.day`?" in sessions.stored("exchange")[-1].content


def test_a_subagents_findings_count_but_not_the_files_that_it_quotes(sessions, engine):
    findings = "Webhooks are retried five times by `Dispatcher`, with backoff capped at one hour."
    source = "```python\n" + "confidential_source_line = 1\n" * 40 + "```"
    session = (
        sessions.new().user("How do webhooks work?").subagent("Trace", f"{findings}\n\n{source}")
    )
    sessions.learn(session.reply("See above."))
    content = engine.recall("webhook backoff")[0].memory.content
    assert findings in content and "confidential_source_line" not in content


def test_small_talk_and_routine_leave_no_episode(sessions):
    session = sessions.new().user("commit").bash("git commit -am x").reply("Committed as 1a2b3c4.")
    sessions.learn(session.user("did you push?").reply("Yes.").user("thanks").reply("Any time."))
    assert sessions.stored() == []


@pytest.mark.parametrize(
    ("remarks", "kept"),
    [
        (["The mailer reads its templates from `/srv/mail`. Let me look."], "/srv/mail"),
        (["The vendor's client lacks batch refunds. I'll post them one by one."], "one by one"),
        (
            ["I'll pin the parser to release 4, since release 5 drops comments in locale files."],
            "drops comments",
        ),
        (["The mailer reads its templates from `/srv/mail`.", "Let me look."], "/srv/mail"),
    ],
)
def test_a_short_finding_between_calls_is_kept_with_what_came_of_it(sessions, remarks, kept):
    session = sessions.new().user("Repair the refund mails")
    for remark in remarks:
        session.say(remark)
    session.bash("ls").say("Now let me open the billing module and its tests.").edit("mail.py")
    sessions.learn(session.reply("Refund mails are sent again."))
    (episode,) = sessions.stored("exchange")
    assert kept in episode.content and "billing module" not in episode.content


def test_reports_do_not_crowd_out_the_agents_conclusion_unless_they_hold_more(sessions, engine):
    session = sessions.new().user("Look into the backlog")
    for area in ("billing", "mail", "search", "export", "import", "audit"):
        names = " ".join(f"{area}{number}" for number in range(12))
        session.subagent(area, f"Webhook retries touch {names} and the scheduler.")
    cause = "The cause was one locked row, which a nightly vacuum held: webhook retries stalled."
    sessions.learn(session.reply(f"{cause} I moved that job to Sunday and added a lock timeout."))
    first, second, *_ = engine.recall("webhook retries", track=False)
    assert "subagent" in first.memory.content and cause in second.memory.content
    fuller = engine.recall("webhook retries scheduler", track=False)
    assert not any("second-hand" in hit.explain["factors"] for hit in fuller)


def test_a_passage_falls_for_repeating_a_better_one_and_not_for_sharing_its_subject(engine):
    answers = {
        "first": "Coupons expire at midnight in the shop's own time zone.",
        "again": "As said, coupons expire at midnight in the shop's own time zone, never earlier.",
        "other": "Staff coupons are exempt from that, since payroll reissues them every quarter.",
    }
    engine.put(
        Memory(f"Asked: check\n\n{text}", id=name, kind="episode", form="exchange", keys=[SUBJECT])
        for name, text in answers.items()
    )
    hits = engine.recall("coupons", track=False)
    lowered = [hit for hit in hits if hit.explain["factors"].keys() & {"repetition", "crowd"}]
    assert len(hits) == 3 and [hit.memory.id for hit in lowered] == ["again"]


def test_a_passage_gains_nothing_from_the_other_matters_of_its_reply(sessions, engine):
    reply = f"## Uploads\n\n{filler('upload')}\n\n## Retention\n\n{filler('purge')}"
    sessions.learn(sessions.new().user("Audit the storage layer for me").reply(reply))
    hits = engine.recall("upload purge", track=False)
    assert len(hits) == 2 and not any("neighbours" in hit.explain["parts"] for hit in hits)
