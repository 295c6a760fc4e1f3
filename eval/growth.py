"""Does time grow faster than the text? Every pattern, then whole functions, on hostile text.

python -m eval.growth [--only WORD] [--skip patterns|functions]      (POSIX, Python 3.11 or later)

Each gets many hostile texts at a small size, and the slowest at two larger ones. The exponent is
1 where time is in proportion to the text, and 2 where it goes with its square.
"""

import argparse
import math
import random
import re
import signal
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from unittest.mock import patch

from eval.support.hostile import Recipe, examples, recipes
from eval.support.sandbox import throwaway_home
from eval.support.source_patterns import Found, Patterns
from eval.support.text_readers import Reader, text_readers

STEEPEST = 1.5
SLOWEST = 50e-6  # seconds for each character
_NOISE = 0.004  # seconds: growth below this cannot be told from the clock's jitter
_FINALISTS = 2
_SCALE = 8
# What code splits at, nests or scans for without a pattern.
_PLAIN = [
    Recipe(head, pump)
    for pump in (
        *" \na1.,/\\`'\"<([{*#_-語",
        *("a ", "a\n", "A. ", "a, ", "a\n\n", "- a\n", "# a\n", "```\n", "a/", "../", "a; ", "$("),
        *('"$(', "<<a ", "<<a\n", "a{", "a(){}", "/**/", "// a\n", "@a\n", "<private>", "sudo "),
        *("sh -c ", "<system-reminder>", "E  a\n", "Error: a\n", "Never a. ", "a=a ", "key=a1 "),
    )
    for head in ("", "a ")[: 1 + (len(pump) == 1)]
]


@dataclass(frozen=True)
class Growth:
    name: str
    recipe: Recipe
    exponent: float
    per_character: float

    @property
    def fails(self) -> bool:
        return self.exponent > STEEPEST or self.per_character > SLOWEST

    def __str__(self) -> str:
        text = f"{self.recipe.head[-50:]!r} + {self.recipe.pump[:70]!r} * n"
        return f"n^{self.exponent:.1f} {self.per_character * 1e6:6.1f} µs/char {self.name}: {text}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", default="", help="a part of a place; a pattern for function names"
    )
    parser.add_argument("--skip", choices=("patterns", "functions"))
    parser.add_argument("--texts", type=int, default=60, help="from patterns, for each function")
    parser.add_argument("--size", type=int, default=40_000, help="of a function's largest text")
    options = parser.parse_args()
    patterns = Patterns()
    with patch.object(re, "_compile", re._compile):  # type: ignore[attr-defined]
        patterns.watch()
        patterns.read_source()
        readers = text_readers(patterns.modules)
        used = {name: _patterns_used(read, patterns) for name, read in readers.items()}
    patterns.used = None
    _check_the_measure()
    failed = False
    if options.skip != "patterns":
        chosen = [found for found in patterns.found.values() if options.only in found.place]
        failed |= _report("patterns", map(_of_pattern, chosen))
        print(
            "built as the product runs, and not reached:",
            *sorted(patterns.computed - patterns.watched),
        )
    if options.skip != "functions":
        names = [name for name in readers if re.search(options.only, name)]
        grown = (_of_function(name, readers[name], used[name], options) for name in names)
        failed |= _report("functions", grown)
    return failed


def measure(name: str, read: Reader, texts: Iterable[Recipe], sizes: tuple[int, int]) -> Growth:
    trial, size = sizes
    timed = []
    for recipe in texts:
        timed.append((_seconds(read, recipe.text(trial)), recipe))
        if timed[-1][0] > trial * SLOWEST * 4:
            break
    # A steep curve can start low, so the heats keep more than the final does.
    heats = [(_seconds(read, r.text(size)), r) for _, r in sorted(timed)[-3 * _FINALISTS :]]
    results = [_growth(name, read, recipe, size) for _, recipe in sorted(heats)[-_FINALISTS:]]
    worst = max(results, key=lambda growth: (growth.fails, growth.per_character))
    # Measure a failure again further out: a bounded repeat is steep only until its bound.
    return _growth(name, read, worst.recipe, size * 2) if worst.fails else worst


def _growth(name: str, read: Reader, recipe: Recipe, size: int) -> Growth:
    large = _seconds(read, recipe.text(size * _SCALE))
    # Two texts, since a function may remember its answer to the first.
    small = min(_seconds(read, recipe.text(size + extra)) for extra in (0, 8))
    exponent = math.log(large / max(small, _NOISE / _SCALE), _SCALE)
    return Growth(name, recipe, max(exponent, 0.0), large / (size * _SCALE))


def _seconds(read: Reader, text: str) -> float:
    """CPU time, and little more than is allowed. A CPU timer would coarsen the clock."""
    start = time.thread_time()

    def give_up_if_late(*_: object) -> None:
        if time.thread_time() - start > max(len(text) * SLOWEST, 0.3):
            raise TimeoutError

    signal.signal(signal.SIGALRM, give_up_if_late)
    signal.setitimer(signal.ITIMER_REAL, 0.3, 0.3)
    with suppress(TimeoutError):
        read(text)
    signal.setitimer(signal.ITIMER_REAL, 0)
    return max(time.thread_time() - start, 1e-9)


def _of_pattern(found: Found) -> Growth:
    read = getattr(re.compile(found.source, found.flags), found.use)
    name = f"{found.place} {found.use} {found.source[:60]!r}"
    return measure(name, read, _recipes(found) or _PLAIN, (400, 1_500))


def _of_function(name: str, read: Reader, used: list[Found], options: argparse.Namespace) -> Growth:
    own = sorted({recipe for found in used for recipe in _recipes(found)})
    chosen = random.Random(0).sample(own, min(len(own), options.texts * (1 + len(used) // 20)))
    return measure(name, read, [*_PLAIN, *chosen], (options.size // 40, options.size // _SCALE))


@cache
def _recipes(found: Found) -> list[Recipe]:
    return recipes(found.source, found.flags)


def _patterns_used(read: Reader, patterns: Patterns) -> list[Found]:
    """Feed a function examples of the patterns near those that it uses, until it uses no more."""
    patterns.used = used = {}
    for recipe in _PLAIN:
        read(recipe.text(20))
    tried: set[Found] = set()
    while True:
        files = {found.place.partition(":")[0] for found in used}
        near = [each for each in patterns.found.values() if each.place.partition(":")[0] in files]
        if not (fresh := [found for found in near if found not in tried]):
            return list(used)
        tried.update(fresh)
        for text in (text for found in fresh for text in examples(found.source, found.flags)[:6]):
            read(text)


def _check_the_measure() -> None:
    for source in (r"\s+x", r"^a.*b.*c"):
        if not _of_pattern(Found(source, 0, "control")).fails:
            raise SystemExit(f"the measure missed {source}, which is known to be slow")


def _report(what: str, results: Iterable[Growth]) -> bool:
    done = []
    for growth in results:
        done.append(growth)
        if growth.fails:
            print("FAIL", growth, flush=True)
    failures = sum(growth.fails for growth in done)
    print(f"{len(done)} {what}, {failures} too steep or slow. The slowest of the others:")
    for growth in sorted(done, key=lambda g: (g.fails, -g.per_character))[:5]:
        print("    ", growth)
    return bool(failures)


if __name__ == "__main__":
    with throwaway_home():
        raise SystemExit(main())
