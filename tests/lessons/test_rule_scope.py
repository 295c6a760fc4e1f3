"""Where and how long a rule holds, and how it stands to other rules and to instruction files."""

from contextlib import closing

import pytest

from rainman_core.engine import Engine
from rainman_core.lifecycle import editing, review
from rainman_core.memory import Memory
from support.hooks import configure, fire
from support.memories import rule, served
from support.projects import make_repository

PHONE = "from now on just answer yes or no, im on my phone"


@pytest.fixture
def served_in(engine, repo):
    for name in ("web", "api"):
        (repo / name).mkdir()

    def serve(folder):
        with closing(Engine(folder, clock=engine.now)) as other:
            return served(other)

    return serve


@pytest.mark.parametrize(
    ("start", "said", "reply"),
    [
        ("web", "always use pnpm here", "Ok."),
        ("", "always use pnpm here (in `web/`)", "Ok."),
        ("", "In web/, always use pnpm.", "Ok."),
        ("", "For web/, always use pnpm.", "Ok."),
        ("", "always use pnpm in the web folder", "Ok."),
        ("", "In the `web` directory, always use pnpm.", "Ok."),
        ("web", "always use pnpm in this folder", "Ok."),
        ("", "the frontend is on pnpm", 'Noted: Use pnpm. ("is on pnpm") [in web/]'),
    ],
)
def test_a_rule_for_a_folder_holds_there_and_is_named_so_at_the_root(
    sessions, repo, served_in, start, said, reply
):
    sessions.learn(sessions.new().user("Always use npm."))
    session = sessions.new()
    session.cwd = str(repo / start)
    sessions.learn(session.user(said).reply(reply))
    assert served_in(repo / "api") == ["Always use npm."]
    [narrow, _] = served_in(repo / "web")
    assert "web/" in narrow and "pnpm" in narrow and narrow in served_in(repo)


def test_a_folders_rule_comes_when_work_moves_there(sessions, engine, repo, served_in):
    sessions.learn(sessions.new().user("In web/, always use pnpm. Never edit files under web/."))
    assert served_in(repo / "api") == ["Never edit files under web/."]
    configure(engine)
    read = {"tool_name": "Read", "tool_input": {"file_path": str(repo / "web" / "src" / "a.ts")}}
    assert "always use pnpm" in fire(engine, "PostToolUse", folder=repo / "api", **read).context


@pytest.mark.parametrize(
    ("said", "reply"),
    [
        ("from now on, in all my projects, use british spelling", "Ok."),
        ("use british spelling everywhere, not just this repo", "Ok."),
        ("ab jetzt in allen meinen Projekten britische Schreibweise", "Ok."),
        ("british spelling, globally", 'Noted: Use british spelling. ("globally") [all projects]'),
    ],
)
def test_a_rule_for_all_projects_reaches_the_others(sessions, tmp_path, served_in, said, reply):
    sessions.learn(sessions.new().user(said).reply(reply))
    [text] = served_in(make_repository(tmp_path / "blog"))
    assert said in text


@pytest.mark.parametrize(
    ("said", "reply"),
    [
        ("Always run the tests for every project in this monorepo.", "Ok."),
        ("Always update each project file.", "Ok."),
        ("Always sign every report.", "Ok."),
        ("this project is on tabs", 'Noted: Use tabs. ("is on tabs") [all projects]'),
        ("Tabs in diesem Projekt", 'Noted: Use tabs. ("Tabs in diesem") [all projects]'),
        ("Never use hover effects on mobile.", "Ok."),
        ("On mobile, always use a bottom sheet.", "Ok."),
        ("I'm tired of this. Never use inline styles.", "Ok."),
    ],
)
def test_words_that_only_resemble_a_scope_give_none(sessions, engine, said, reply):
    sessions.learn(sessions.new().user(said).reply(reply))
    assert [kept.layer for kept in sessions.stored("rule")] == ["local"]
    assert len(served(engine)) == 1


def test_a_scope_may_come_as_an_afterthought(sessions):
    said = "Never edit vendor/. Always use british spelling. Everywhere, not just in this repo."
    sessions.learn(sessions.new().user(said).reply("Ok."))
    layers = {kept.content[:5]: kept.layer for kept in sessions.stored("rule")}
    assert layers == {"Never": "local", "Alway": "global"}


def test_a_tasks_requirement_waits_in_review_unless_it_is_noted(sessions, engine):
    said = "make the export async and always use the queue"
    sessions.learn(sessions.new().user(said).reply("Done."))
    assert served(engine) == [] and len(review.pending(engine)) == 1
    note = 'Noted: Mail goes through the relay. ("always use the relay")'
    sessions.learn(sessions.new().user("fix the mailer and always use the relay").reply(note))
    assert [text[:28] for text in served(engine)] == ["Mail goes through the relay."]


def test_an_agent_alone_cannot_make_a_rule_hold_in_all_projects(sessions, engine):
    note = 'Noted: Spell as in Britain. ("colour has a u") [all projects]'
    sessions.learn(sessions.new().user("colour has a u").reply(note))
    assert [kept.layer for kept in sessions.stored("rule")] == ["local"]
    assert [item.subject for item in review.pending(engine)] == ["global"]


@pytest.mark.parametrize(
    ("said", "reply"),
    [
        (PHONE, "Yes."),
        ("from now on just yes or no, on mobile", "Yes."),
        ("on mobile, so keep your answers short from now on", "Yes."),
        ("antworte ab jetzt nur mit ja oder nein, für diese Sitzung", "Ja."),
        ("désormais réponds par oui ou non pour cette session", "Oui."),
        (PHONE, 'Noted: Answer yes or no. ("answer yes or no") [this session]'),
        ("From now on answer yes or no.", 'Noted: Be terse. ("answer yes or no") [this session]'),
    ],
)
def test_a_rule_for_one_session_holds_in_no_other(sessions, engine, clock, said, reply):
    session = sessions.new()
    session.time = clock() - 60
    sessions.learn(session.user(said).reply(reply))
    assert len(served(engine, session.session_id)) == 1 and served(engine, "other") == []
    [kept] = sessions.stored("rule")
    configure(engine, learn=False)
    assert kept.id not in fire(engine, "UserPromptSubmit", prompt=said, session="other").context
    clock.advance(days=1)
    assert served(engine, session.session_id) == []


def test_an_exception_for_one_session_ends_no_standing_rule(sessions, engine):
    sessions.learn(sessions.new().user("Always use pnpm."))
    note = 'Noted: Use npm. ("use npm") [this session]'
    sessions.learn(sessions.new().user("From now on use npm.").reply(note))
    assert served(engine) == ["Always use pnpm."]


@pytest.mark.parametrize(
    ("later", "stands"),
    [
        ("a hook does the formatting now, no need to run it yourself anymore", False),
        ("you can stop running ruff format", False),
        ("a hook does it now, no need to run ruff format", False),
        ("stop running ruff format, a hook does it", False),
        ("Stop running ruff format. A hook does it.", False),
        ("you don't have to run ruff format, the hook handles that", False),
        ("Stop running ruff format. The bug is in the parser.", True),
        ("don't run ruff format anymore", False),
        ("stop running ruff format and look at the bug", True),
        ("no need to run ruff format for now", True),
        ("no need to run ruff format now", True),
        ("no need to run ruff format again", True),
        ("no need to run the tests before committing anymore", True),
        ("no need to run the server anymore", True),
        ("Is there no need to run ruff format anymore?", True),
    ],
)
def test_a_rule_is_withdrawn_in_ordinary_words(sessions, engine, later, stands):
    sessions.learn(sessions.new().user("always run ruff format before committing").reply("Ok."))
    learned = sessions.learn(sessions.new().user(later).reply("Ok."))
    assert len(served(engine)) == stands
    assert [each.text[:16] for each in learned.notices] == ["Rainman withdrew"] * (not stands)


@pytest.mark.parametrize(
    ("ban", "leave", "stands"),
    [
        ("Never edit vendor/.", "you can edit vendor/ now", False),
        ("Never touch vendor/.", "you can edit vendor/ now", False),
        ("Never edit vendor/.", "feel free to edit vendor/ from now on", False),
        ("Never edit vendor/.", "From now on you may edit vendor/.", False),
        ("Never edit vendor/.", "actually it's fine to edit vendor/ now", False),
        ("Never edit vendor/.", "you can edit vendor/ this once", True),
        ("Never edit vendor/.", "you can edit the tests now", True),
        ("Don't push to main unless I ask.", "you can push to main now", True),
    ],
)
def test_a_leave_lifts_a_ban_and_is_no_rule_itself(sessions, engine, ban, leave, stands):
    sessions.learn(sessions.new().user(ban).reply("Ok."))
    sessions.learn(sessions.new().user(leave).reply("Ok."))
    assert served(engine) == [ban] * stands and not review.pending(engine)


@pytest.mark.parametrize("opening", ["", "look, ", "the hook broke it, "])
def test_agreeing_with_a_ban_does_not_lift_it(sessions, engine, opening):
    sessions.learn(sessions.new().user("Never run the seed script."))
    said = f"{opening}no need to run the seed script anymore"
    sessions.learn(sessions.new().user(said).reply("Ok."))
    assert served(engine) == ["Never run the seed script."]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Always use npm.", "A partir de ahora usa pnpm en vez de npm."),
        ("antworte mir ab jetzt immer auf Deutsch", "désormais réponds en français"),
    ],
)
def test_a_rule_in_another_language_replaces_its_rival(sessions, engine, old, new):
    for said in (old, new):
        sessions.learn(sessions.new().user(said).reply("Ok."))
    assert served(engine) == [new]


def test_conflicting_rules_are_never_both_served_however_they_arrived(engine, clock):
    configure(engine)
    rule(engine, "Indent with tabs.", layer="global")
    texts = ["Always use npm.", "Always use pnpm.", "Indent with spaces."]
    engine.put(
        Memory(text, id=f"rule{at}", category="convention", trust="user", timestamp=1e9 + at)
        for at, text in enumerate(texts)
    )
    start = fire(engine, "SessionStart", source="startup")
    assert sorted(served(engine)) == texts[1:] and start.message.count("stopped serving") == 2


def test_an_instruction_file_is_not_repeated_and_wins_a_conflict_which_is_told_once(engine, repo):
    configure(engine)
    pnpm, _ = rule(engine, "Always use pnpm."), rule(engine, "Never edit vendor/.")
    rule(engine, "Money is in cents.")
    (repo / "CLAUDE.md").write_text("# Notes\n\n- Do not edit `vendor/`.\n- Install with yarn.\n")
    first, second = (fire(engine, "SessionStart", source="startup", session=s) for s in "ab")
    assert served(engine) == ["Money is in cents."] and "pnpm" not in second.context
    assert "CLAUDE.md says “Install with yarn.”" in first.message and not second.message
    assert not fire(engine, "UserPromptSubmit", prompt="Always use pnpm?").context
    editing.pin(engine, pnpm.id, by="user", pinned=True)
    assert pnpm.content in served(engine)
    (repo / "CLAUDE.md").unlink()
    assert len(served(engine)) == 3


def test_the_brief_grows_so_that_many_rules_all_come(engine):
    configure(engine)
    texts = [
        f"Keep module m{n}x apart from the rest, as its owner has asked of us." for n in range(30)
    ]
    engine.put(
        Memory(t, id=f"r{at}", category="convention", trust="user") for at, t in enumerate(texts)
    )
    brief = fire(engine, "SessionStart", source="startup").context
    assert all(text in brief for text in texts)


def test_the_remember_command_makes_a_rule_of_any_wording(engine):
    text = "every user facing change gets a line in CHANGES.md"
    fire(engine, "UserPromptSubmit", prompt=f"/rainman:remember {text}")
    assert served(engine) == [text]
