"""Fuzz our own parsers with atheris, which must be installed by hand (Linux or macOS).

python -m eval.fuzz [--seconds 40] [--corpus DIR] [TARGET ...]
python -m eval.fuzz TARGET --replay FILE

A target goes on after a fault, and keeps the shortest input for each place that raised.
"""

import argparse
import io
import os
import random
import sys
import tempfile
import time
import traceback
import zlib
from collections.abc import Callable
from contextlib import redirect_stderr
from pathlib import Path

from eval.support.sandbox import throwaway_home
from eval.support.source_patterns import modules

Target = Callable[[bytes], None]

_PACKAGES = ["rainman_core", "rainman_ingest", "rainman_hooks"]
_LIMITS = ("-max_len=600", "-len_control=0", "-timeout=120")
_FOUND_FAULTS = 3
_RANDOM_SEEDS = 30


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*")
    parser.add_argument("--seconds", type=float, default=40, help="of CPU, for each target")
    parser.add_argument("--corpus", type=Path, help="keep inputs and faults here between runs")
    parser.add_argument("--replay", type=Path, help="run one input, without atheris")
    options = parser.parse_args()
    corpus = (options.corpus or Path(tempfile.mkdtemp(prefix="rainman-fuzz-"))).resolve()
    with throwaway_home():
        if options.replay:
            _targets()[options.targets[0]][0](options.replay.read_bytes())
            return 0
        import atheris

        quietly = redirect_stderr(io.StringIO())
        with quietly, atheris.instrument_imports(include=["rainman", *_PACKAGES]):
            targets = _targets()
            list(modules(_PACKAGES))  # the product imports much of itself on first use
        print(f"inputs and faults are kept in {corpus}", flush=True)
        # libFuzzer ends its process, so each target gets one. Instrumenting is too slow to repeat.
        failed = False
        for name in options.targets or targets:
            if not (child := os.fork()):
                target, texts = targets[name]
                _prepare(corpus / name, texts)
                atheris.Setup(
                    [sys.argv[0], str(corpus / name), f"-artifact_prefix={corpus}/", *_LIMITS],
                    _Run(name, target, corpus, time.process_time() + options.seconds).try_one,
                )
                atheris.Fuzz()
            if (status := os.waitpid(child, 0)[1]) not in (0, _FOUND_FAULTS << 8):
                print(f"{name}: hung or crashed; see {corpus / name}.log", flush=True)
            failed |= bool(status)
        return failed


def _targets() -> dict[str, tuple[Target, tuple[str, ...]]]:
    from eval.support.fuzzing import remotes, sessions, stores, texts

    seeded = sessions.SEEDS | remotes.SEEDS | stores.SEEDS | texts.SEEDS
    return {target.__name__: (target, seeds) for target, seeds in seeded.items()}


def _prepare(folder: Path, texts: tuple[str, ...]) -> None:
    """Write the seeds, and send libFuzzer's chatter to a log."""
    folder.mkdir(parents=True, exist_ok=True)
    chance = random.Random(0)
    noise = (chance.randbytes(chance.randrange(20, 200)) for _ in range(_RANDOM_SEEDS))
    for number, seed in enumerate([text.encode() for text in texts] or noise):
        (folder / f"seed-{number}").write_bytes(seed)
    with folder.with_suffix(".log").open("wb") as log:
        os.dup2(log.fileno(), sys.stderr.fileno())


class _Run:
    def __init__(self, name: str, target: Target, corpus: Path, until: float) -> None:
        self._name, self._target, self._corpus, self._until = name, target, corpus, until
        self._count = 0
        self._faults: dict[str, tuple[bytes, str]] = {}

    def try_one(self, data: bytes) -> None:
        self._count += 1
        try:
            self._target(data)
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            place = f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"
            if error.args and isinstance(logged := error.args[0], dict):
                place = f"logged {logged['error']} at {logged['frames'][-1]}"
            if place not in self._faults or len(data) < len(self._faults[place][0]):
                self._faults[place] = data, ascii(str(error))[:200]
        if time.process_time() > self._until:
            self._finish()

    def _finish(self) -> None:
        print(f"{self._name}: {self._count:,} inputs, {len(self._faults)} faults")
        for place, (data, message) in self._faults.items():
            path = self._corpus / f"{self._name}-{zlib.crc32(place.encode()):08x}.fault"
            path.write_bytes(data)
            print(f"  {place}: {message}\n    {path.name} {data[:100]!r}")
        sys.stdout.flush()
        os._exit(_FOUND_FAULTS if self._faults else 0)


if __name__ == "__main__":
    raise SystemExit(main())
