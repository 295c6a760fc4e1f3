"""Measure the redaction gate: misses, false alarms and speed.

python -m eval.redaction [--data DIR] [--shapes FILE] [--gitleaks FILE]
                         [--histories DIR --mirrors DIR --split dev|heldout] [--show]

`--shapes` has a JSON object a line: `text` with {SECRET} in it and a `value_kind`, or `text` and
`innocent`. `--gitleaks` is that project's config/gitleaks.toml, read for its token formats.
"""

import argparse
import difflib
import importlib
import itertools
import json
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from eval.support import secret_values
from eval.support.histories import blocks, histories, prompt_of, records
from rainman_core.redaction import Redactor
from rainman_core.redaction.cleaning import printable, without_private

SEEDS = 200
DRAWS = 20
PART = 8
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


def survives(value: str, text: str) -> bool:
    """Whether any eight characters in a row of it are left, or all of a shorter one."""
    return any(value[at : at + PART] in text for at in range(max(len(value) - PART, 0) + 1))


def report_shapes(redactor: Redactor, path: Path, show: bool) -> None:
    shapes = [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]
    secret = [shape for shape in shapes if not shape.get("innocent")]
    make, caught = secret_values.Maker(0), []
    for shape in secret:
        values = [make.of_kind(shape["value_kind"]) for _ in range(DRAWS)]
        texts = [redactor.text(shape["text"].replace("{SECRET}", value)) for value in values]
        missed = [text for value, text in zip(values, texts, strict=True) if survives(value, text)]
        caught.append(DRAWS - len(missed))
        if show and missed:
            print(f"    {len(missed)} of {DRAWS} {shape['value_kind']}: {missed[0]!r}")
    print(
        f"shapes: {sum(caught) / (DRAWS * len(secret)):.1%} of {DRAWS} values in each of"
        f" {len(secret)} masked; {caught.count(DRAWS)} shapes every time, {caught.count(0)} never"
    )
    for kind in sorted({shape["value_kind"] for shape in secret}):
        own = [n for n, shape in zip(caught, secret, strict=True) if shape["value_kind"] == kind]
        print(f"  {kind}: {sum(own) / (DRAWS * len(own)):.1%} in {len(own)} shapes")
    report_changes(redactor, "look-alikes", [s["text"] for s in shapes if s.get("innocent")], show)


def report_prefixes(redactor: Redactor, path: Path, show: bool) -> None:
    formats, make = secret_values.token_formats(path), secret_values.Maker(0)
    missed = {}
    for name, pattern in formats.items():
        tokens = [make.matching(pattern) for _ in range(DRAWS)]
        if left := [t for t in tokens if t[-PART:] in redactor.text(f"try again with {t} please")]:
            missed[name] = left
    print(f"token formats, bare in a sentence: {len(formats) - len(missed)} of {len(formats)}")
    for name, left in missed.items():
        print(f"    {name}: {len(left)} of {DRAWS} missed", left[0][:60] if show else "")


def prompts_and_commands(data: Path, mirrors: Path, split: str) -> list[str]:
    texts = set()
    for history in histories(data, mirrors, [split]):
        for _, transcript in history.sessions():
            for _, record in records(transcript):
                calls = [b for b in blocks(record, "tool_use") if b.get("name") == "Bash"]
                texts |= {prompt_of(record), *(call["input"].get("command") for call in calls)}
    return sorted(filter(None, texts))


def report_changes(redactor: Redactor, name: str, texts: list[str], show: bool) -> None:
    """`show` numbers the changed texts and prints each change, to be judged by eye."""
    pairs = ((without_private(printable(text)), redactor.text(text)) for text in texts)
    changed = [(before, after) for before, after in pairs if before != after]
    print(f"{name}: {len(changed)} of {len(texts)} texts masked")
    for number, (before, after) in enumerate(changed if show else (), 1):
        old, new = before.split(" "), after.split(" ")
        for kind, i, j, k, m in difflib.SequenceMatcher(None, old, new).get_opcodes():
            if kind != "equal":
                lead, was, now = (" ".join(words) for words in (old[:i], old[i:j], new[k:m]))
                print(f"    {number}: {lead[-60:]!r} {was[:160]!r} -> {now[:160]!r}")


def report_speed(redactor: Redactor, texts: list[str]) -> None:
    whole = "\n".join(texts)
    pieces = [whole[at : at + TEXT_LENGTH] for at in range(0, len(whole), TEXT_LENGTH)]
    seconds = cpu_seconds(redactor.text, list(itertools.islice(itertools.cycle(pieces), TEXTS)))
    print(f"speed: {TEXTS} texts of {TEXT_LENGTH} characters in {seconds:.1f} s of CPU")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="holds */memories.jsonl")
    parser.add_argument("--shapes", type=Path)
    parser.add_argument("--gitleaks", type=Path)
    parser.add_argument("--histories", type=Path, help="holds histories.json")
    parser.add_argument("--mirrors", type=Path)
    parser.add_argument("--split", choices=["dev", "heldout"], default="dev")
    parser.add_argument("--show", action="store_true", help="print each miss and each mask")
    arguments = parser.parse_args()
    redactor, show = Redactor(), arguments.show
    if arguments.shapes:
        report_shapes(redactor, arguments.shapes, show)
    if arguments.gitleaks:
        report_prefixes(redactor, arguments.gitleaks, show)
    if arguments.histories:
        if not arguments.mirrors:
            parser.error("--histories needs --mirrors")
        texts = prompts_and_commands(arguments.histories, arguments.mirrors, arguments.split)
        report_changes(redactor, "prompts and commands", texts, show)
    if arguments.data:
        memories = field_texts(sorted(arguments.data.glob("*/memories.jsonl")), "content")
        if not memories:
            parser.error(f"no */memories.jsonl in {arguments.data}")
        report_misses(redactor)
        report_changes(redactor, "retrieval sets", memories, show)
        report_speed(redactor, memories)


if __name__ == "__main__":
    main()
