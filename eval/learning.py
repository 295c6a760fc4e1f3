"""Does Rainman learn the right things from real sessions?

Learns each project's transcripts into a store of its own, asks the labelled month-later questions,
and scores the lessons against their verdicts. eval/labels/README.md has the method and the rubric.
"""

import argparse
import json
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Any

from eval.retrieval import model_folder
from eval.support.closing_replies import closing_replies, search
from eval.support.labels import LABELS, Label, content_hash, read_verdicts, sessions
from eval.support.sandbox import new_project, run_rainman, throwaway_home
from rainman_core.search.semantic.choice import DEFAULT_MODEL

HITS = 5
BASELINE = "closing replies"
PRODUCT = "rainman"

Lesson = dict[str, Any]


@dataclass(frozen=True)
class Project:
    name: str
    transcripts: list[Path]
    distractors: list[Path]
    labels: list[Label]


@dataclass(frozen=True)
class Result:
    label: Label
    hits: list[str]

    @property
    def answered(self) -> bool:
        return any(self.label.is_answered_by(text) for text in self.hits)


def load_projects(data: Path, split: str) -> list[Project]:
    own = sessions(data, split)
    # Some projects have one held-out session, and five hits would be most of so small a store.
    others = sessions(data, "dev") if split == "heldout" else []
    return [
        Project(
            name,
            [session.transcript for session in own if session.project == name],
            [session.transcript for session in others if session.project == name],
            [label for session in own if session.project == name for label in session.labels()],
        )
        for name in sorted({session.project for session in own})
    ]


def ask_baseline(project: Project) -> list[Result]:
    paths = project.transcripts + project.distractors
    replies = [reply for path in paths for reply in closing_replies(path)]
    found = search(replies, (label.question for label in project.labels), HITS)
    return [Result(label, hits) for label, hits in zip(project.labels, found, strict=True)]


def ask_rainman(project: Project, model: Path | None) -> tuple[list[Result], list[Lesson]]:
    """The results, and the lessons learned from the split's own sessions."""
    # A home for each project, so that a global memory cannot cross between stores.
    with throwaway_home() as home:
        from rainman import Rainman

        folder = new_project(home, project.name)
        run_rainman(folder, "ingest", "--transcripts", *project.transcripts)
        records = json.loads(run_rainman(folder, "export"))
        if project.distractors:
            run_rainman(folder, "ingest", "--transcripts", *project.distractors)
        if model:
            run_rainman(folder, "semantic", "enable", "--model", model)
        store = Rainman(str(folder))
        results = []
        for label in project.labels:
            hits = store.recall(label.question, limit=HITS, track=False)
            results.append(Result(label, [hit.memory.content for hit in hits]))
    lessons = [
        {"id": record["id"], "hash": content_hash(record["content"]), "project": project.name}
        | {name: record[name] for name in ("form", "state", "provisional", "origin", "content")}
        for record in records
        if record["kind"] == "lesson"
    ]
    return results, lessons


def share(outcomes: list[bool]) -> str:
    if not outcomes:
        return "-"
    return f"{sum(outcomes)}/{len(outcomes)} ({mean(outcomes):.0%})"


def print_row(name: str, *cells: object) -> None:
    print(f"{name:<26}" + "".join(f"{cell!s:>18}" for cell in cells))


def report_questions(projects: list[Project], results: dict[str, list[Result]]) -> None:
    labels = [label for project in projects for label in project.labels]
    groups = {"all": labels}
    groups |= {f"project {project.name}": project.labels for project in projects if project.labels}
    for kind in sorted({label.kind for label in labels}):
        groups[f"kind {kind}"] = [label for label in labels if label.kind == kind]
    print_row(f"Answered in the top {HITS}", *results)
    for name, members in groups.items():
        cells = ([r.answered for r in column if r.label in members] for column in results.values())
        print_row(name, *map(share, cells))
    sizes = (mean(sum(map(len, r.hits)) for r in column) for column in results.values())
    print_row("mean characters returned", *map(round, sizes))


def report_lessons(lessons: list[Lesson], verdicts: dict[tuple[str, str], bool]) -> None:
    """Only active lessons are scored: the product itself has withdrawn the others."""
    active = [lesson for lesson in lessons if lesson["state"] == "active"]
    groups = {"all": active}
    for form in sorted({lesson["form"] for lesson in active}):
        groups[f"form {form or 'none'}"] = [lesson for lesson in active if lesson["form"] == form]
    print()
    print_row("Active lessons", "worth keeping", "unjudged")
    for name, members in groups.items():
        judged = [verdicts.get((lesson["id"], lesson["hash"])) for lesson in members]
        print_row(name, share([keep for keep in judged if keep is not None]), judged.count(None))
    hidden = Counter(lesson["state"] for lesson in lessons if lesson["state"] != "active")
    for state, count in sorted(hidden.items()):
        print(f"Not scored: {count} {state}")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds dev/ and heldout/")
    parser.add_argument("--split", choices=("dev", "heldout"), required=True)
    parser.add_argument("--misses", action="store_true", help="list the unanswered questions")
    parser.add_argument("--semantic", nargs="?", const=DEFAULT_MODEL, metavar="MODEL")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--baseline-only", action="store_true", help="do not run Rainman")
    mode.add_argument(
        "--lessons", action="store_true", help="print only the lessons, as JSON Lines to judge"
    )
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    projects = load_projects(options.data, options.split)
    verdicts = read_verdicts(LABELS / f"verdicts-{options.split}.jsonl")
    results = {BASELINE: [result for project in projects for result in ask_baseline(project)]}
    lessons: list[Lesson] = []
    with TemporaryDirectory() as downloads:
        model = options.semantic and model_folder(options.semantic, Path(downloads))
        for project in [] if options.baseline_only else projects:
            print(f"Learning {project.name}", file=sys.stderr)
            answers, learned = ask_rainman(project, model)
            results.setdefault(PRODUCT, []).extend(answers)
            lessons += learned
    if options.lessons:
        for lesson in lessons:
            print(json.dumps(lesson | {"keep": verdicts.get((lesson["id"], lesson["hash"]))}))
        return
    report_questions(projects, results)
    if not options.baseline_only:
        report_lessons(lessons, verdicts)
    if options.misses:
        for result in results.get(PRODUCT, results[BASELINE]):
            if not result.answered:
                print(f"Missed {result.label.id} ({result.label.kind}): {result.label.question}")


if __name__ == "__main__":
    main()
