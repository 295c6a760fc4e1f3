"""Unasked recall: does a prompt get what bears on it, and nothing when nothing does?

    python -m eval.pushing --data DIR --transcripts DIR [--show]

--data holds the retrieval sets, and --transcripts the sessions of eval/labels/README.md, of which
only the dev split is read. Prompts go to `sure_hits`, as in the prompt hook, and every memory
stands for a note saved on purpose. `eval.conversations` measures the hook's other push.

An answerable prompt is a query, or its title, with a labelled answer in the store. Unrelated ones
are the queries of other projects, what people typed in other projects' sessions, and small talk.
"Among others" is an answerable prompt between two unrelated requests.
"""

import argparse
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from eval.support.datasets import SAMPLE, Corpus, Question, imported_project, read_corpora
from eval.support.labels import sessions
from eval.support.sandbox import throwaway_home
from eval.support.session_events import read_events
from rainman_core.engine import Engine
from rainman_core.memory import Memory
from rainman_core.model.filters import Filter
from rainman_ingest.events import Prompt

SMALL_TALK = (
    "yes", "commit", "continue", "ok, go ahead", "thanks", "commit and push", "try again",
    "run the tests", "fix it", "looks good to me", "no, undo that", "what's next?", "option 2",
)  # fmt: skip
# For each size: how many stores a set gives, and how many unrelated prompts of a kind each gets.
SIZES = {5: (10, 30), 500: (1, 250), 4_000: (1, 250)}
MOST_ANSWERABLE = 300
# One family of projects, whose reports do bear on each other.
SIBLINGS = {"bugs-hadoop": "bugs-hdfs", "bugs-hdfs": "bugs-hadoop"}


@dataclass(frozen=True)
class Case:
    kind: str
    prompt: str
    is_answer: Callable[[Memory], bool] | None = None
    now: float | None = None


@dataclass(frozen=True)
class Trial:
    group: str
    name: str
    project: Path
    cases: list[Case]


def answerable(question: Question) -> Case:
    return Case("answerable", question.text, lambda m: m.id in question.relevant, question.now)


def typed_prompts(transcripts: Path) -> dict[str, list[str]]:
    prompts = defaultdict(list)
    for session in sessions(transcripts, "dev"):
        events = read_events(str(session.transcript))
        prompts[session.project] += [e.text for e in events if isinstance(e, Prompt) and e.text]
    return prompts


def sized_trials(home: Path, corpora: list[Corpus], typed: list[str]) -> Iterator[Trial]:
    dice = random.Random(0)
    for corpus in {corpus.set_name: corpus for corpus in corpora}.values():
        family = (corpus.set_name, SIBLINGS.get(corpus.set_name))
        others = [q.text for c in corpora if c.set_name not in family for q in c.questions["full"]]
        questions = corpus.questions["full"] + corpus.questions.get("title", [])
        for size, (stores, unrelated) in SIZES.items():
            for number in range(stores if len(corpus.memories) >= size else 0):
                asked = dice.sample(questions, min(len(questions), size // 2, MOST_ANSWERABLE))
                answers = {min(question.relevant) for question in asked}
                ids = [memory["id"] for memory in corpus.memories if memory["id"] not in answers]
                kept = answers | set(dice.sample(ids, size - len(answers)))
                memories = [memory for memory in corpus.memories if memory["id"] in kept]
                cases = [answerable(question) for question in asked]
                cases += [Case("other queries", text) for text in dice.sample(others, unrelated)]
                real = dice.sample(typed, min(unrelated, len(typed)))
                cases += [Case("real prompts", text) for text in real]
                cases += [Case("small talk", text) for text in SMALL_TALK]
                project = imported_project(home, f"{corpus.set_name}-{size}-{number}", memories)
                yield Trial(f"{size:,} memories", corpus.set_name, project, cases)


def sample_trials(home: Path, typed: list[str]) -> Iterator[Trial]:
    (corpus,) = read_corpora(SAMPLE)
    dice = random.Random(0)
    everything = len(corpus.memories)
    stores = [corpus.memories[at : at + 4] for at in range(0, everything, 4)] + [corpus.memories]
    for number, memories in enumerate(stores):
        ids = {memory["id"] for memory in memories}
        cases = [answerable(q) for q in corpus.questions["prompt"] if q.relevant & ids]
        # The same request, between others that have nothing to do with it.
        cases += [
            replace(case, kind="among others", prompt=f"{before}. {case.prompt}. {after}.")
            for case in cases
            for before, after in [dice.sample([q.text for q in corpus.questions["unrelated"]], 2)]
        ]
        cases += [Case("other queries", q.text) for q in corpus.questions["unrelated"]]
        cases += [Case("real prompts", text) for text in typed[:: everything // len(ids)]]
        cases += [Case("small talk", text) for text in SMALL_TALK]
        project = imported_project(home, f"sample-{number}", memories)
        yield Trial(f"{len(ids)} made-up lessons", "sample", project, cases)


def trials(home: Path, data: Path, transcripts: Path) -> Iterator[Trial]:
    by_project = typed_prompts(transcripts)
    typed = [text for texts in by_project.values() for text in texts]
    yield from sized_trials(home, read_corpora(data), typed)
    yield from sample_trials(home, typed)


def run(trial: Trial, counts: Counter[str], *, show: bool) -> None:
    engine = Engine(trial.project)
    today = engine.now()
    for case in trial.cases:
        engine.now = (case.now or today).__float__
        hits = engine.sure_hits(case.prompt, Filter(before=case.now))
        counts[case.kind] += 1
        counts[f"{case.kind} pushed"] += bool(hits)
        if case.is_answer:
            counts[f"{case.kind} right"] += any(case.is_answer(hit.memory) for hit in hits)
        elif hits and show:
            print(f"{trial.name}: {case.prompt[:120]!r}\n    got {hits[0].excerpt(120)!r}")
    engine.close()


def print_table(groups: dict[str, Counter[str]]) -> None:
    def share(part: int, whole: int) -> str:
        return f"{part / whole:.1%} of {whole}" if whole else "-"

    kinds = ("other queries", "real prompts", "small talk", "among others")
    rows = [["store", "answerable pushed", "of those, right", *kinds]]
    for group, counts in groups.items():
        pushed = counts["answerable pushed"]
        row = [
            group,
            share(pushed, counts["answerable"]),
            share(counts["answerable right"], pushed),
        ]
        rows.append(row + [share(counts[f"{kind} pushed"], counts[kind]) for kind in kinds])
    for name, *cells in rows:
        print(f"{name:<24}" + "".join(f"{cell:>19}" for cell in cells))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--transcripts", type=Path, required=True)
    parser.add_argument("--show", action="store_true", help="print each unwanted push")
    arguments = parser.parse_args()
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    with throwaway_home() as home:
        for trial in trials(home, arguments.data, arguments.transcripts):
            run(trial, groups[trial.group], show=arguments.show)
    print_table(groups)


if __name__ == "__main__":
    main()
