from rainman_ingest.extractors.passages import LONGEST, passages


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
