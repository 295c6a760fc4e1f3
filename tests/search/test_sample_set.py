"""The gate on ranking and pushing: the model-labelled set in eval/sample/."""

import json
from pathlib import Path
from statistics import fmean

import pytest

from rainman_core.lifecycle.importing import import_records
from rainman_core.model.filters import ACTIVE

SHOP = Path(__file__).parents[2] / "eval" / "sample" / "shop"


def questions(name):
    return [json.loads(line) for line in (SHOP / name).read_text("utf-8").splitlines()]


@pytest.fixture(autouse=True)
def shop(engine, clock):
    clock.now = 1_767_000_000.0  # after the last memory
    with (SHOP / "memories.jsonl").open("rb") as stream:
        import_records(engine, stream)


def test_searches_in_other_words_keep_their_recall_and_rank(ask):
    ranks = []
    for question in questions("queries.jsonl"):
        found, (answer,) = ask(question["query"], 10), question["relevant"]
        ranks.append(found.index(answer) + 1 if answer in found else float("inf"))
    assert fmean(rank <= 5 for rank in ranks) >= 0.83
    assert fmean(1 / rank for rank in ranks) >= 0.78


def test_requests_get_their_lesson_and_unrelated_ones_get_nothing(engine):
    def pushed(question):
        return [hit.memory.id for hit in engine.sure_hits(question["query"], ACTIVE)]

    assert fmean(q["relevant"][0] in pushed(q) for q in questions("queries-prompt.jsonl")) >= 0.9
    assert sum(bool(pushed(q)) for q in questions("queries-unrelated.jsonl")) <= 1
