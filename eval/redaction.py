"""Measure the redaction gate: misses, false alarms and speed.

python -m eval.redaction --data DIR [--transcripts FILE ...] [--show]
"""

import argparse
import importlib
import itertools
import json
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from rainman_core.redaction import Redactor
from rainman_core.redaction.cleaning import printable, without_private
from rainman_core.redaction.spans import MASK

SEEDS = 200
TEXTS, TEXT_LENGTH = 100_000, 700


def cpu_seconds(job: Callable[[str], object], texts: list[str]) -> float:
    start = time.process_time()
    for text in texts:
        job(text)
    return time.process_time() - start


def strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


def field_texts(files: list[Path], field: str) -> list[str]:
    lines = (line for file in files for line in file.read_bytes().splitlines() if line.strip())
    return sorted({text for line in lines for text in strings(json.loads(line).get(field))})


def report_misses(redactor: Redactor) -> None:
    sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
    generate = importlib.import_module("support.fake_secrets").fake_secrets
    secrets = [secret for seed in range(SEEDS) for secret in generate(seed)]
    missed = [secret.name for secret in secrets if secret.value[-8:] in redactor.text(secret.text)]
    print(f"made-up secrets: {len(missed)} of {len(secrets)} missed {sorted(set(missed))}")


def report_changes(redactor: Redactor, name: str, texts: list[str], show: bool) -> None:
    pairs = ((without_private(printable(text)), redactor.text(text)) for text in texts)
    changed = [(before, after) for before, after in pairs if before != after]
    print(f"{name}: {len(changed)} of {len(texts)} texts masked")
    for before, after in changed if show else ():
        at = next(
            i for i, pair in enumerate(zip(before, after, strict=False)) if len(set(pair)) > 1
        )
        print("   ", repr(before[max(at - 50, 0) : at] + MASK + before[at : at + 40]))


def report_speed(redactor: Redactor, texts: list[str]) -> None:
    whole = "\n".join(texts)
    pieces = [whole[at : at + TEXT_LENGTH] for at in range(0, len(whole), TEXT_LENGTH)]
    seconds = cpu_seconds(redactor.text, list(itertools.islice(itertools.cycle(pieces), TEXTS)))
    print(f"speed: {TEXTS} texts of {TEXT_LENGTH} characters in {seconds:.1f} s of CPU")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds */memories.jsonl")
    parser.add_argument("--transcripts", type=Path, nargs="*", default=[])
    parser.add_argument("--show", action="store_true", help="print each text's first mask in place")
    arguments = parser.parse_args()
    memories = field_texts(sorted(arguments.data.glob("*/memories.jsonl")), "content")
    if not memories:
        parser.error(f"no */memories.jsonl in {arguments.data}")
    redactor = Redactor()
    report_misses(redactor)
    report_changes(redactor, "retrieval sets", memories, arguments.show)
    if arguments.transcripts:
        messages = field_texts(arguments.transcripts, "message")
        report_changes(redactor, "transcripts", messages, arguments.show)
    report_speed(redactor, memories)


if __name__ == "__main__":
    main()
