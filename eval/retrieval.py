"""Asked recall on the retrieval sets: recall@5 / MRR@10, and the time of a warm recall.

    python -m eval.retrieval --data DIR [--ablations] [--semantic [MODEL]]
    python -m eval.retrieval --data DIR --sizes 10000 100000 [--layer project]

--keep DIR saves the stores and their vectors for the next run.

Memories go in through `rainman import`, and questions through `Rainman.recall`, untracked and as
of their own time. With --sizes, all sets share one store, cut or grown to each size as
`support.datasets.grown` describes. Times are CPU time, which other load changes less.
"""

import argparse
import os
import shutil
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import fmean, median, quantiles
from tempfile import TemporaryDirectory
from unittest.mock import patch

from eval.support import datasets
from eval.support.datasets import Corpus, figures, first_rank, imported_project
from eval.support.sandbox import run_rainman, throwaway_home
from rainman import Rainman
from rainman_core.search.semantic.choice import DEFAULT_MODEL, obtain
from rainman_core.system.dirs import Dirs

# Each mechanism, and the constants under rainman_core that switch it off.
ABLATIONS: dict[str, dict[str, object]] = {
    "no recency": {"search.scoring.ACTIVATION_WEIGHT": 0},
    "no neighbours": {"search.spreading.LENDING": {}},
    "no named periods": {"search.scoring.PERIOD_FACTOR": 1.0},
    "no question factor": {"search.scoring.QUESTION_FACTOR": 1.0},
    "no query emphasis": {
        "search.emphasis._FIRST_LINE_BONUS": 0,
        "search.emphasis._OPENING_WORDS": 1e-9,
    },
    "no name damping": {"search.emphasis._NAME_DAMPING": 0},
    "traces as prose": {"search.emphasis._FRAME_STARTS": ()},
    "no spelling": {"search.spelling._MAX_GUESSES": 0},
    "no abstention": {
        "search.recall.LEAST_SHARE_OF_BEST": 0,
        "search.recall.LEAST_LONE_COVERAGE": 0,
    },
    "no budget": {"search.recall.POSTINGS": 10**6, "search.recall.CANDIDATES": 300},
    "no reranking": {
        "search.reranking.rerank": lambda *_: None,
        "search.reranking.files_factor": lambda *_: 1.0,
    },
    "no variants": {"search.variants.add_variants": lambda _: None},
    "no opening weight": {"store.term_weights._OPENING_COUNTS": []},
}
CLASSIC = "classic preset"
STYLES = ("title", "error")
Stores = list[tuple[Corpus, Path]]


class Results:
    def __init__(self, stores: Stores) -> None:
        self.ranks: dict[str, list[int | None]] = defaultdict(list)
        self.milliseconds: list[float] = []
        for corpus, project in stores:
            with closing(Rainman(project)) as store:
                store.recall("warm up", track=False)
                self._ask(store, corpus)

    def _ask(self, store: Rainman, corpus: Corpus) -> None:
        for style, questions in corpus.questions.items():
            for question in questions:
                start = time.process_time()
                hits = store.recall(question.text, 10, track=False, as_of=question.now)
                self.milliseconds.append((time.process_time() - start) * 1_000)
                rank = first_rank((hit.memory.id for hit in hits), question.relevant)
                self.ranks[corpus.set_name if style == "full" else style].append(rank)

    def print_row(self, name: str, sets: list[str]) -> None:
        ranks = [self.ranks[set_name] for set_name in sets]
        recall, mrr = fmean(map(datasets.recall_at_5, ranks)), fmean(map(datasets.mrr_at_10, ranks))
        times = f"{median(self.milliseconds):.1f} / {quantiles(self.milliseconds, n=20)[-1]:.1f}"
        styles = [figures(self.ranks[style]) for style in STYLES]
        print_cells(name, *map(figures, ranks), f"{recall:.3f} / {mrr:.3f}", *styles, times)


def print_cells(*cells: str) -> None:
    print("| " + " | ".join(f"{cell:<18}" for cell in cells) + " |", flush=True)


@contextmanager
def switched(constants: dict[str, object]) -> Iterator[None]:
    """Change constants for a while. Those of the store take effect in a new index."""
    with ExitStack() as stack:
        if any(name.startswith("store.") for name in constants):
            shutil.rmtree(Dirs().cache)
            stack.callback(shutil.rmtree, Dirs().cache)
        for name, value in constants.items():
            stack.enter_context(patch(f"rainman_core.{name}", value))
        yield


@contextmanager
def classic_preset(stores: Stores) -> Iterator[None]:
    run_rainman(stores[0][1], "config", "set", "scoring", "classic")
    try:
        yield
    finally:
        run_rainman(stores[0][1], "config", "unset", "scoring")


def report(name: str, stores: Stores, sets: list[str], ablations: list[str] | None) -> None:
    Results(stores).print_row(name, sets)
    for ablation in [] if ablations is None else ablations or [CLASSIC, *ABLATIONS]:
        with classic_preset(stores) if ablation == CLASSIC else switched(ABLATIONS[ablation]):
            Results(stores).print_row(ablation, sets)


def model_folder(name: str, download_to: Path) -> Path:
    """Fetched before the environment is cleaned, which would lose its proxy and hub settings."""
    with patch.dict(os.environ, RAINMAN_HOME=str(download_to), HF_HOME=str(download_to)):
        return Path(obtain(Dirs(), name).tokenizer).parent


def thinned(corpus: Corpus, step: int) -> Corpus:
    return replace(
        corpus, questions={style: each[::step] for style, each in corpus.questions.items()}
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--ablations", nargs="*", choices=[CLASSIC, *ABLATIONS])
    parser.add_argument("--keep", type=Path, metavar="DIR")
    parser.add_argument("--semantic", nargs="?", const=DEFAULT_MODEL, metavar="MODEL")
    parser.add_argument("--sizes", type=int, nargs="+", default=[])
    parser.add_argument("--layer", choices=("local", "project"), default="local")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="ask each Nth question")
    arguments = parser.parse_args()
    whole = datasets.read_corpora(arguments.data)
    corpora = [thinned(corpus, arguments.every) for corpus in whole]
    sets = sorted({corpus.set_name for corpus in corpora})
    print_cells("", *sets, "mean", *STYLES, "ms, median / 95th")
    with TemporaryDirectory() as downloads, ExitStack() as stack:
        model = arguments.semantic and model_folder(arguments.semantic, Path(downloads))
        home = stack.enter_context(throwaway_home(arguments.keep))
        Path(Dirs().semantic).unlink(missing_ok=True)  # `disable` would delete kept vectors
        for size in arguments.sizes:
            memories = datasets.grown(whole, size)
            name = f"size-{size}" if arguments.layer == "local" else f"files-{size}"
            project = imported_project(home, name, memories, "--layer", arguments.layer)
            report(f"{size:,}", [(c, project) for c in corpora], sets, arguments.ablations)
        if arguments.sizes:
            return
        stores = [(c, imported_project(home, c.name, c.memories)) for c in corpora]
        report("Rainman", stores, sets, arguments.ablations)
        if model:
            for _, project in stores:
                run_rainman(project, "semantic", "enable", "--model", model)
            Results(stores).print_row("with meaning", sets)
            Path(Dirs().semantic).unlink()


if __name__ == "__main__":
    main()
