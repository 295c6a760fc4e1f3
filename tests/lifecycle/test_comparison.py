"""Most examples are in tests/language/examples."""

import pytest

from rainman_core.language.compare.relation import MAY_CORRECT, REPEATS, relation, relations

WORKER = "The export worker gives up on a large invoice batch after 30 seconds and logs nothing"


def test_the_same_in_other_words_repeats():
    old = "We use Redis for the session cache"
    assert relation("For the session cache we always use Redis", old) == REPEATS


def test_one_correction_does_not_end_a_long_text():
    old = "The staging database listens on port 5432" + ". It is slow." * 80
    assert relation("The staging database now listens on port 5433", old) == ""


def test_a_short_remark_with_the_topic_and_another_value_only_proposes():
    assert relation("export worker: 30 turned into 45", WORKER) == MAY_CORRECT
    assert relation("The export button is 45 pixels wide", WORKER) == ""


def test_a_correction_bears_only_on_the_text_that_it_is_closest_to():
    sibling = "The export worker retries an invoice 3 times"
    remark = "export worker, invoice batch: 45"
    assert relation(remark, sibling) == MAY_CORRECT
    assert relations(remark, [sibling, WORKER]) == {1: MAY_CORRECT}


@pytest.mark.parametrize("joined", ["30/45", "30->45", "was:30/now:45"])
def test_values_are_found_inside_a_compound(joined):
    assert relation(f"export worker, invoice batch: {joined}", WORKER) == MAY_CORRECT


@pytest.mark.parametrize(
    "old",
    [
        "The importer stalls and cannot read archives above 30 GB",
        "The importer stalls because the disk holds 30 GB",
    ],
)
def test_another_value_in_a_denial_or_a_reason_is_no_repeat(old):
    assert relation(old.replace("30", "45"), old) == MAY_CORRECT
