"""Fit the weights of the signs that a sentence is meant to last, and cross-validate them by owner.

    python -m eval.statement_signs --data DIR --mirrors DIR dev

The weights go into `ingest/rainman_ingest/extractors/rules/evidence.py`. Each owner's prompts are
scored with weights fitted on the others'. The classes of words are not chosen anew for each.
"""

from __future__ import annotations

import argparse
import multiprocessing
import tempfile
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from eval.statements import Project, letters
from eval.support.histories import History, histories, project_parser
from rainman_ingest.extractors.rules import evidence
from rainman_ingest.extractors.rules.statements import Statement

_PENALTY = 2.0
_NEWTON_STEPS = 12
_BARS = (0.2, 0.4, 0.6, 0.8, 1.0, 1.2)


class Sentence(NamedTuple):
    owner: str
    prompt: str
    signs: set[str]
    is_in_labelled_prompt: bool
    is_labelled: bool
    is_sure: bool


def sentences_of(history: History, options: argparse.Namespace) -> tuple[list[Sentence], int]:
    """With the signs that the learner saw in them, and the number of sure statements."""
    seen: dict[tuple[str, str], set[str]] = {}
    signs_of = evidence.signs_of

    def watch(
        statement: Statement, sentences: list[str], at: int, heard: evidence.Heard
    ) -> set[str]:
        signs = seen[statement.uuid, sentences[at]] = signs_of(statement, sentences, at, heard)
        return signs

    with tempfile.TemporaryDirectory() as folder, patch.object(evidence, "signs_of", watch):
        project = Project(history, options, Path(folder).resolve())
        read = set(project.read)
        project.play_all()
        project.engine.close()
    found = []
    for (uuid, text), signs in seen.items():
        labels = project.labels.get(uuid, [])
        own = [label["sure"] for label in labels if letters(label["key"]) in letters(text)]
        owner = history.repository.partition("/")[0]
        found += [Sentence(owner, uuid, signs, bool(labels), bool(own), any(own))] * (uuid in read)
    return found, sum(label["sure"] for labels in project.labels.values() for label in labels)


def fit(sentences: list[Sentence]) -> dict[str, float]:
    """Logistic regression, in which a sure statement counts twice."""
    names = sorted({sign for each in sentences for sign in each.signs} - evidence.ENOUGH_ALONE)
    sentences = [each for each in sentences if each.signs]
    x = np.array([[*(name in each.signs for name in names), 1] for each in sentences], float)
    y = np.array([each.is_labelled for each in sentences], float)
    counts = np.array([1 + each.is_sure for each in sentences])
    penalty, weights = np.diag([_PENALTY] * len(names) + [0]), np.zeros(len(names) + 1)
    for _ in range(_NEWTON_STEPS):
        p = 1 / (1 + np.exp(-x @ weights))
        curvature = x.T * (counts * p * (1 - p)) @ x + penalty
        weights -= np.linalg.solve(curvature, x.T @ (counts * (p - y)) + penalty @ weights)
    return {name: round(float(weight), 1) for name, weight in zip(names, weights, strict=False)}


def cross_validated(sentences: list[Sentence]) -> list[tuple[float, Sentence]]:
    """The likeliest sentence of each prompt."""
    scored = []
    for owner in {each.owner for each in sentences}:
        with patch.object(evidence, "WEIGHTS", fit([s for s in sentences if s.owner != owner])):
            scored += [(evidence.weigh(s.signs), s) for s in sentences if s.owner == owner]
    scored.sort(key=lambda pair: pair[0])
    return list({each.prompt: (weight, each) for weight, each in scored}.values())


def report(sentences: list[Sentence], sure: int) -> None:
    print("WEIGHTS =", fit(sentences))
    best = cross_validated(sentences)
    for bar in _BARS:
        kept = [each for weight, each in best if weight >= bar]
        labelled = sum(each.is_in_labelled_prompt for each in kept)
        found = sum(each.is_sure for each in kept)
        print(f"bar {bar}: {found} of {sure} sure statements; {labelled} of {len(kept)} labelled")


def main() -> None:
    parser = project_parser(__doc__)
    parser.add_argument("--jobs", type=int, default=1)
    parser.set_defaults(played=None, whole=False, show=[])
    options = parser.parse_args()
    projects = histories(options.data, options.mirrors, options.projects)
    with multiprocessing.Pool(options.jobs, maxtasksperchild=1) as pool:
        found = pool.starmap(sentences_of, [(each, options) for each in projects], chunksize=1)
    report([each for some, _ in found for each in some], sum(sure for _, sure in found))


if __name__ == "__main__":
    main()
