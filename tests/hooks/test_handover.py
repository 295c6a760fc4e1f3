"""A new session that asks to carry on gets the last task, and no other session does."""

import pytest

from rainman_core import service
from support.hooks import fire
from support.transcript import Transcript

TASK = "Write a duration parser that accepts 90s, 15m and 2h, and rejects negative values"
AMENDMENT = "nah, single unit only"


@pytest.fixture
def earlier(engine, clock):
    session = Transcript(engine.project.root, start=clock() - 7_200).user(TASK)
    session.edit("duration.py").reply("Done; it also takes 1h30m.").user(AMENDMENT)
    session.todos({"Simplify": "completed", "Document the units": "pending"})
    return session.bash("sed -i 's/a/b/' test_duration.py")


@pytest.fixture
def opened(engine, earlier, tmp_path):
    """What the last of a new session's prompts is told."""

    def opened(*prompts, source="startup", session="s1"):
        path = earlier.write(tmp_path / "earlier.jsonl")
        fire(engine, "SessionEnd", session="earlier", transcript_path=str(path))
        fire(engine, "SessionStart", source=source, session=session)
        return [
            fire(engine, "UserPromptSubmit", prompt=text, session=session).context
            for text in prompts
        ][-1]

    return opened


@pytest.mark.parametrize(
    "prompt",
    [
        "continue",
        "ok, where were we?",
        "what's left?",
        "What did we do yesterday?",
        "with our previous chat in mind, carry on",
        "mach weiter",
        "続きをお願いします",
        "继续",
        "continue with the parser",
        "the duration parser needs its units documented",
    ],
)
def test_it_gives_the_task_its_amendments_the_files_and_what_remains(opened, prompt):
    text = opened(prompt)
    assert text.index(TASK) < text.index(AMENDMENT) < text.index("duration.py, test_duration.py")
    assert "Remaining: “Document the units”" in text
    assert "Simplify" not in text and "1h30m" not in text


@pytest.mark.parametrize(
    "prompts",
    [
        ["add a dark theme"],
        ["continue with the dark theme"],
        ["add a dark theme", "continue"],
        ["continue", "where were we?"],
        ["hi", "ls", "pwd", "where were we?"],
        [TASK],
        ["benchmark notes/duration-parser-rejects-negative-values.md"],
        ["does the duration parser take negative values?"],
        ["continuous duration parser?"],
        ["pickup duration?"],
    ],
)
def test_it_is_not_volunteered(opened, prompts):
    assert "task in hand" not in opened(*prompts)


def test_a_resumed_session_has_its_own_context(opened):
    assert opened("continue", source="resume") == ""


def test_finished_work_comes_only_when_asked_for(opened, earlier):
    earlier.todos({}).reply("Done.").user("commit").bash("git commit -am x").reply("Committed.")
    assert "task in hand" not in opened("the duration parser rejects negative values, right?")
    assert "Edited and committed: duration.py" in opened("where were we?", session="s2")


def test_a_private_request_is_not_handed_over(opened, earlier):
    earlier.reply("Done.").user("Rename the <private>Acme</private> Zanzibar account").reply("OK.")
    assert "Zanzibar" not in opened("continue")


def test_a_task_outlives_a_session_that_only_carried_it_on(opened, engine, clock, tmp_path):
    second = Transcript(engine.project.root, start=clock() - 600).user("continue")
    path = second.edit("README.md").write(tmp_path / "second.jsonl")
    fire(engine, "SessionEnd", session="second", transcript_path=str(path))
    text = opened("continue")
    assert TASK in text and AMENDMENT in text and "README.md" in text


def test_what_remains_outlives_a_session_that_did_nothing_about_it(opened, engine, clock, tmp_path):
    second = Transcript(engine.project.root, start=clock() - 600).user("Pick up from yesterday")
    path = second.reply("At the duration parser.").write(tmp_path / "second.jsonl")
    fire(engine, "SessionEnd", session="second", transcript_path=str(path))
    assert "Remaining: “Document the units”" in opened("continue")


def test_a_session_that_only_asked_does_not_replace_the_task(opened, engine, clock, tmp_path):
    aside = Transcript(engine.project.root, start=clock() - 600).user("explain the licence terms")
    path = aside.reply("It is MIT.").write(tmp_path / "aside.jsonl")
    fire(engine, "SessionEnd", session="aside", transcript_path=str(path))
    assert TASK in opened("continue")


def test_work_that_a_later_session_finished_is_not_volunteered(opened, engine, clock, tmp_path):
    later = Transcript(engine.project.root, start=clock() - 600)
    later.user("Document the units of the duration parser").edit("README.md").reply("Done.")
    path = later.write(tmp_path / "later.jsonl")
    fire(engine, "SessionEnd", session="later", transcript_path=str(path))
    assert "task in hand" not in opened("the duration parser needs its units documented")


def test_a_file_that_took_a_commands_output_is_not_edited(opened, earlier):
    earlier.bash("make | tee build.log")
    assert "build.log" not in opened("continue")


def test_a_long_questionnaire_does_not_push_out_the_request(opened, earlier):
    earlier.reply("Done.").user("commit").bash("git commit -am x").reply("Committed.")
    earlier.user("Design the sharing dialog with me")
    for number in range(40):
        earlier.ask(
            f"Question {number}?", {f"{number} hybrid": "", "Plain": ""}, f"{number} hybrid"
        )
    text = opened("continue")
    assert "The user asked: “Design the sharing dialog" in text and text.count("hybrid") == 4


def test_a_forgotten_task_is_not_handed_over(opened, earlier, engine):
    earlier.reply("Simplified.")
    assert TASK in opened("continue")
    for hit in engine.recall("duration parser"):
        service.forget(engine, hit.memory.id)
    fire(engine, "SessionStart", source="startup", session="s2")
    assert fire(engine, "UserPromptSubmit", prompt="continue", session="s2").context == ""


def test_the_same_form_filled_in_for_the_next_job_is_new_work(opened, engine, clock, tmp_path):
    form = (
        "Implement story {} of the checkout epic. Read the guide, follow its checklist, write"
        " tests, update the sprint board and report deviations. Topic: {}"
    )
    story = Transcript(engine.project.root, start=clock() - 600)
    story.user(form.format(3, "coupon codes")).edit("cart.py").todos({"Review": "pending"})
    path = story.write(tmp_path / "story.jsonl")
    fire(engine, "SessionEnd", session="story", transcript_path=str(path))
    assert "task in hand" not in opened(form.format(4, "gift cards"))
    assert "task in hand" in opened("the coupon codes story of the checkout", session="s2")
