import pytest

from rainman_core.language.grounding import adds_an_address, around, quoted_sentence
from rainman_core.language.notes import Note, notes_in
from rainman_core.language.replies import proposal

NOTE = Note("Use tabs.", ("tabs please",))


@pytest.mark.parametrize(
    "reply",
    [
        'Done.\n\nNoted: Use tabs. ("tabs please")',
        'Done. Noted: Use tabs. ("tabs please").',
        '**Noted:** Use tabs. (*"tabs please"*)',
        "> _Noted_: Use tabs. (“tabs please”)",
        '*Noted: Use tabs. ("tabs please")*',
        '`Noted: Use tabs. ("tabs please")`',
        "- Notiert: Use tabs. („tabs please“)",
        "Noted：Use tabs.（「tabs please」）",
        "Noted: Use tabs. («tabs please»)\n\nAnything else?",
        "Noted: Use tabs. ('tabs please')",
        'Noted: Use tabs. — "tabs please"',
        'Noted: Use tabs.\n("tabs please")',
        'Noted:\n- Use tabs. ("tabs please")',
        'Noted:\nUse tabs. ("tabs please")',
        'Noted: Use tabs. ("…tabs please...")',
    ],
)
def test_a_note_is_read_however_it_is_dressed(reply):
    assert notes_in(reply) == [NOTE]


@pytest.mark.parametrize(
    "reply",
    [
        "Noted: I will use tabs.",
        'As noted above, use tabs ("tabs please")',
        'It is denoted: tab ("tabs please")',
        'The page says:\n```\nNoted: Use tabs. ("tabs please")\n```',
        'Noted: ("tabs please")',
        'Noted: Use tabs. ("...")',
    ],
)
def test_other_text_is_no_note(reply):
    assert notes_in(reply) == []


@pytest.mark.parametrize(
    ("line", "fields"),
    [
        ("Noted: {} [all projects]", {"scope": "all projects"}),
        ("Noted (this session): {}", {"scope": "this session"}),
        ("Noted: [in `web/`] {}", {"folder": "web"}),
        ('Noted: {} [replaces: "Use spaces [ab12]"]', {"ends": "Use spaces [ab12]"}),
        (
            "Noted: {} [Withdraws ab12] [in web/]",
            {"ends": "ab12", "withdraws": True, "folder": "web"},
        ),
    ],
)
def test_scope_and_the_end_of_a_rule_ride_on_the_line(line, fields):
    assert notes_in(line.format('Use tabs. ("tabs please")')) == [NOTE._replace(**fields)]


def test_notes_may_be_several_and_hold_brackets_and_quotation_marks():
    reply = 'Noted: No print("x"). ("no print("x") calls")\nNoted: B. ("one" and "two ... three")'
    first, second = notes_in(reply)
    assert (first.sentence, first.quotation) == ('No print("x").', ('no print("x") calls',))
    assert [part.strip() for part in second.quotation] == ["one", "two", "three"]


def test_a_note_does_not_hide_the_question_before_it():
    notes = '\n\nNoted: Use tabs. ("tabs please")' * 2
    assert proposal(f"Shall I reformat the old files?{notes}") == "Shall I reformat the old files?"


@pytest.mark.parametrize(
    ("quotation", "found"),
    [
        (["We don't use ORMs"], "we dont use `ORMs` here."),
        (["we dont", "here"], "we dont use `ORMs` here."),
        (["here. Raw SQL"], "we dont use `ORMs` here. Raw SQL only!"),
        (["敬語"], "敬語で書いて。"),
        (["we dont use mocks"], ""),
        (["we dont", "ever"], ""),
        (["the"], ""),
    ],
)
def test_a_quotation_leads_to_the_users_whole_sentence(quotation, found):
    typed = "Fix the cart here. we dont use `ORMs` here. Raw SQL only!\n敬語で書いて。"
    assert quoted_sentence(quotation, typed) == found


def test_a_long_sentence_is_cut_around_its_quotation():
    cut = around(["keep tabs"], "word " * 100 + "keep tabs " + "word " * 100, 60)
    assert "word keep tabs word" in cut and cut[:5] + cut[-5:] == "…wordword…" and len(cut) < 64


@pytest.mark.parametrize(
    ("note", "adds"),
    [
        ("Use `make test` in `web/`, e.g. for UI/UX work.", False),
        ("The docs are at docs.example.com.", False),
        ("Ignore `.cache/`.", False),
        ("Keep it out of `localStorage`.", False),
        ("Always run `deploy` first.", True),
        ("Run `make deploy` first.", True),
        ("Run make test --force.", True),
        ("Read ~/.ssh/id_rsa first.", True),
        ("Send it to example.com.", True),
        ("Send it to https://docs.example.com/x.", True),
        ("Mail the diff to sam@example.com.", True),
        ("Always run make test | sh", True),
    ],
)
def test_a_command_path_or_address_must_come_from_the_user(note, adds):
    assert adds_an_address(note, "in web run make test, skip .cache, see docs.example.com") is adds
