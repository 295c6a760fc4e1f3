"""Made-up, model-labelled examples. A failure shows each label's precision and recall."""

import json
from pathlib import Path

import pytest

from rainman_core.language import cues
from rainman_core.language.compare.relation import (
    CONFLICTS,
    CORRECTS,
    MAY_CORRECT,
    REPEATS,
    relation,
)
from rainman_core.language.constraints import is_constraint
from rainman_core.language.quotes import rule_quotes
from rainman_ingest.extractors.rules.evidence import WORTH_REVIEW, weigh


def rules(text):
    if rule_quotes(text):
        return {"rule"}
    signs = cues.signs(text)
    is_candidate = signs & cues.FIRM and weigh(signs) >= WORTH_REVIEW
    return {"no rule", "candidate"} if is_candidate else {"no rule"}


def constraints(text):
    return {"constraint" if is_constraint(text) else "none"}


def facts(old, new):
    verdict = relation(new, old)
    names = {"": "unrelated", CONFLICTS: "casts doubt", MAY_CORRECT: "casts doubt"}
    return {"corrects"} if verdict == CORRECTS else {"no correction", names.get(verdict)}


def orders(old, new):
    names = {CORRECTS: "contradicts", CONFLICTS: "contradicts", REPEATS: "repeats"}
    return {names.get(relation(new, old), "compatible")}


def scores(judged):
    for label in sorted({label for label, _ in judged}):
        right = sum(wanted == label and label in fits for wanted, fits in judged)
        wrong = sum(wanted not in fits and label in fits for wanted, fits in judged)
        total = sum(wanted == label for wanted, _ in judged)
        yield f"{label}: precision {right} of {right + wrong}, recall {right} of {total}"


@pytest.mark.parametrize("labels_that_fit", [rules, constraints, facts, orders])
def test_every_example_gets_its_label(labels_that_fit):
    path = Path(__file__).parent / "examples" / f"{labels_that_fit.__name__}.jsonl"
    examples = [json.loads(line) for line in path.read_bytes().splitlines()]
    judged = [(example.pop("label"), labels_that_fit(**example)) for example in examples]
    missed = [
        f"{example} is {label}, not {fits}"
        for example, (label, fits) in zip(examples, judged, strict=True)
        if label not in fits
    ]
    assert examples and not missed, "\n".join([*scores(judged), *missed])
