"""Do frequency and spreading activation help? The bug sets, replayed in time order.

    python -m eval.activation --data DIR

Each report is asked at its own time, whole and by its title. Then the store learns what the
tracker learned, in one of these ways:

    uses      the earlier report of the same bug counts as used
    tracked   the hits near the best count as used, right or wrong, as in an asked recall
    top five  each of the top five counts as used
    filed     the report is stored
    linked    the report is stored, with a link to the earlier one

The first three compare with "nothing", and "linked" with "filed". A bug is recurring once an
earlier question had the same answer. That is the class of cases which a history can help.
"""

import argparse
from collections import defaultdict
from contextlib import closing
from pathlib import Path

from eval.support.datasets import Corpus, figures, first_rank, imported_project, read_corpora
from eval.support.sandbox import throwaway_home
from rainman_core.engine import Engine
from rainman_core.memory import Memory
from rainman_core.search.hit import used

MODES = ("nothing", "uses", "tracked", "top five", "filed", "linked")
Ranks = dict[str, list[int | None]]


def replay(engine: Engine, corpus: Corpus, mode: str, ranks: Ranks) -> None:
    titles = {question.id: question.text for question in corpus.questions["title"]}
    answered: set[str] = set()
    for question in sorted(corpus.questions["full"], key=lambda question: question.now):
        group = "recurring" if answered & question.relevant else "first time"
        answered |= question.relevant
        for text in (titles.get(question.id, question.text), question.text):
            hits = engine.recall(text, 10, track=False, as_of=question.now)
            ids = [hit.memory.id for hit in hits]
            for name in (group, "all"):
                ranks[name].append(first_rank(ids, question.relevant))
        counted = {
            "uses": sorted(question.relevant),
            "tracked": [memory.id for memory in used(hits[:5])],
            "top five": ids[:5],
        }
        if mode in counted:
            engine.record_use(counted[mode], question.now)
        elif mode in ("filed", "linked"):
            links = dict.fromkeys(sorted(question.relevant) if mode == "linked" else (), "related")
            report = Memory(question.text, id=question.id, timestamp=question.now, links=links)
            engine.put([report])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, required=True)
    corpora = [c for c in read_corpora(parser.parse_args().data) if "title" in c.questions]
    with throwaway_home() as home:
        for mode in MODES:
            ranks: Ranks = defaultdict(list)
            for corpus in corpora:
                project = imported_project(home, f"{corpus.name}-{mode}", corpus.memories)
                with closing(Engine(project)) as engine:
                    replay(engine, corpus, mode, ranks)
            cells = [
                f"{name} ({len(ranks[name])}): {figures(ranks[name])}" for name in sorted(ranks)
            ]
            print(f"{mode:<10}" + "    ".join(cells), flush=True)


if __name__ == "__main__":
    main()
