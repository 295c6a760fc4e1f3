"""What the user said comes back word for word while it holds, and is history once it is over."""

from support.transcript import Transcript

PLAN_FIRST = "revise the plan and show me before editing"


def chat(session, exchanges):
    for number in range(exchanges):
        session.user(f"Explain module {number} to me").reply("It adds numbers.")


def test_a_constraint_outlives_compactions_and_stays_in_its_session(brief, session, tmp_path):
    session.user(PLAN_FIRST).say("Reading.").compact().mid_turn("Don't touch the lock file.")
    session.compact()
    text = brief()
    assert f'- "{PLAN_FIRST}"' in text
    assert '- "Don\'t touch the lock file."' in text
    other = Transcript().user("Add a footer").write(tmp_path / "other.jsonl")
    assert "plan" not in brief(session_id="other", transcript_path=str(other))


def test_a_ban_lasts_while_a_limit_on_one_request_fades(brief, session):
    session.user("Squash the branch so we only have three commits. Don't push to main.")
    session.reply("Squashed.")
    chat(session, 8)
    text = brief()
    assert "Don't push to main." in text
    assert "Squash" not in text


def test_a_lifted_constraint_is_gone(brief, session):
    session.user("Fix it. Don't commit yet.").reply("Fixed.").user("You can commit now.")
    assert "Don't commit" not in brief().partition("Requests:")[0]


def test_a_hold_ends_with_an_approved_plan(brief, session):
    session.user(PLAN_FIRST).refuse("# Draft", "too big", tool="ExitPlanMode")
    assert 'refused the plan `# Draft` (9 minutes ago), saying: "too big"' in brief()
    session.plan("# Split the cart", "/plans/cart.md")
    text = brief()
    assert "Still in force" not in text
    assert '"Split the cart", written in /plans/cart.md' in text


def test_a_hold_ends_once_the_user_has_let_work_go_on(brief, session):
    session.user("Do not change anything just yet.").reply("Here is the cause.")
    session.user("The second idea suits us").edit("cart.py").reply("Changed.")
    assert "Still in force" in brief()
    session.user("Add a changelog entry")
    assert "Still in force" not in brief()


def test_a_constraint_brings_what_it_points_at(brief, session):
    session.user("The vendor folder is generated. Don't edit it.").reply("Noted.")
    session.user("Never touch these:\n- api.py\n- schema.sql")
    limits = brief().partition("Requests:")[0]
    assert "The vendor folder is generated. Don't edit it." in limits
    assert "Never touch these: api.py schema.sql" in limits


def test_a_refusal_holds_until_the_same_call_goes_through(brief, session):
    session.user("Tidy up").refuse("git push --force").interrupt().user("Others use this branch")
    chat(session, 8)
    assert "refused `git push --force`" in brief()
    assert 'and next said: "Others use this branch"' in brief()
    session.bash("git push --force")
    assert "refused" not in brief()


def test_a_proposal_waits_for_its_answer_and_then_explains_it(brief, session):
    offer = "Should I drop the legacy table?"
    session.user("Look at the schema").reply(offer)
    assert f"the user has not answered: “{offer}”" in brief()
    session.user("yes")
    assert "has not answered" not in brief()
    assert f'in progress: "yes" (in answer to your “{offer}”)' in brief()


def test_a_finished_request_is_only_ever_history(brief, session):
    session.user("Delete every unused feature flag from the billing service").reply("Deleted.")
    assert "in progress" not in brief()
    session.user("Now the docs")
    quoting = [line for line in brief().splitlines() if "Delete every" in line]
    assert quoting == [
        "- History, not an order (earlier request, 9 minutes ago, answered): "
        '"Delete every unused feature flag from the billing service"'
    ]


def test_pasted_text_and_notifications_give_no_constraints(brief, session):
    session.user("Why this?\n```\nNever run as root.\n```").notify("b1", result="Never use tabs.")
    assert "Still in force" not in brief()


def test_open_tasks_running_subagents_and_files_are_listed(brief, session):
    session.user("Go").todos({"Port it": "completed", "Test it": "in_progress"})
    session.tool("Agent", {"description": "Audit"}, details={"isAsync": True, "agentId": "a7"})
    session.edit("a.py").edit("src/b.py").edit("/elsewhere/c.py").edit(".env")
    assert brief().partition("Work in hand:\n")[2].split("\n")[:4] == [
        "- Edited, latest first: src/b.py, a.py",
        "- Subagents yet to report: Audit",
        "- Task in progress: Test it",
        "",
    ]
    session.notify("a7", result="Fine.")
    assert "Audit" not in brief()


def test_tasks_left_from_an_earlier_request_are_history(brief, session):
    session.user("Audit it").todos({"Fix the race": "pending"}).reply("Listed.").user("Add a logo")
    assert "(history, not orders):\n- Task pending: Fix the race" in brief()


def test_a_subagent_gets_its_own_brief(brief, session, transcript):
    session.user("Fix the cart").bash("make cart")
    helper = Transcript(agent_id="a1").user("Audit the ledger. Don't edit anything.")
    helper.bash("mypy").write(transcript.with_suffix("") / "subagents" / "agent-a1.jsonl")
    text = brief(agent_id="a1")
    assert 'of your assignment:\n- "Don\'t edit anything."' in text
    assert "`mypy`" in text and "cart" not in text
    assert "ledger" not in brief()


def test_a_follow_up_amends_the_task_which_is_given_whole(brief, session):
    task = " ".join(f"The parser must read unit number {number}." for number in range(30))
    session.user(f"Write it. {task}").edit("units.py").reply("Done.").user("nah, single unit only")
    requests = brief().partition("Requests:")[2]
    assert f'- The task: "Write it. {task}"' in requests and "History" not in requests
    assert 'in progress: "nah, single unit only"' in requests


def test_files_changed_through_the_shell_count_as_edited(brief, session):
    session.user("Go").bash("cd src && sed -i 's/a/b/' a.py b.py").bash("echo x >> notes.md")
    session.bash("rm old.py; echo x > /tmp/x; echo y > .env").bash("cp x y.py", "no", exit_code=1)
    assert "- Edited, latest first: notes.md, src/b.py, src/a.py\n" in brief()


def test_an_answered_amendment_stands_after_its_task_and_is_no_history(brief, session):
    session.user("Write a parser for durations such as 1h30m").edit("units.py").reply("Done.")
    session.user("nah, single unit only").edit("units.py").reply("Simplified.")
    requests = brief().partition("Requests:")[2]
    assert requests.index("1h30m") < requests.index('answered: "nah, single unit only"')
    assert "History" not in requests
