"""Measure the redaction gate: misses, false alarms, speed, and growth on hostile text.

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
SMALL, LARGE = 20_000, 160_000
MAX_GROWTH = 3  # of the cost per character; a quadratic step would show 8

# Each is a start, and a unit that is repeated: near misses of every kind of rule.
_BEGIN = "-----BEGIN " + "PRIVATE KEY-----"
_UNITS = [
    *("a", "aB3", "aB3-", "a.", "/a", " ", '"', "\\", "key", "key=", "token: ", "password="),
    *(
        'password="',
        "password is ",
        "password for a ",
        "--token ",
        "secret=a;",
        "<secret>",
        "://a:",
    ),
    *("://a:b@", "curl ", "mysql -", "eyJ", "eyJaaaaaaaaaa-", "sk-", "AKIA", "Cookie: a=", "1:"),
    *("bearer ", "<private>", "<private ", "</private>", "\x1b]", "\x1b[1", _BEGIN, _BEGIN + " a"),
    *("key aB3dE5gH7jK9mN1pQ2sT4v ", "a" * 20 + ".", "sh -c ", '"$(', "<<a\n", "sudo ", "open('"),
]
_STARTS = ["key", "password=", 'password="', "Cookie: a=", _BEGIN, "ghp_", "cat ", "echo a"]
HOSTILE = [("", unit) for unit in _UNITS] + list(itertools.product(_STARTS, (" ", "a", "a.", "\\")))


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


def report_growth(name: str, job: Callable[[str], object]) -> bool:
    rows = []
    for start, unit in HOSTILE:
        small, large = (start + unit * (size // len(unit)) for size in (SMALL, LARGE))
        job(small)  # compiles the patterns
        seconds = cpu_seconds(job, [large])
        baseline = max(cpu_seconds(job, [small] * (LARGE // SMALL)), 0.01)
        rows.append((seconds / baseline, seconds, start + unit))
    growth, _, steepest = max(rows)
    _, seconds, slowest = max(rows, key=lambda row: row[1])
    print(
        f"{name}, {len(rows)} hostile texts: from {SMALL} to {LARGE} characters the cost of each "
        f"grows at most {growth:.1f}x ({steepest!r}); slowest {seconds:.2f} s ({slowest!r})"
    )
    return growth < MAX_GROWTH


def main() -> int:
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
    jobs = {"text": redactor.text, "commands": redactor.prints_sensitive_file}
    linear = [report_growth(name, job) for name, job in jobs.items()]
    return 0 if all(linear) else 1


if __name__ == "__main__":
    sys.exit(main())
