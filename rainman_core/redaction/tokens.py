"""Secrets known by their own shape. Cheap tests pick out words, and detect-secrets judges them."""

from collections.abc import Iterator

from rainman_core.redaction import values
from rainman_core.redaction.providers import SHAPES
from rainman_core.redaction.spans import MASK, Span, compiled

# Prefilters for the shapes that are left to the library's own detectors.
_LIBRARY_SHAPES = (
    r"(?:A3T[A-Z0-9]|ABIA|ACCA|AKIA|ASIA)[0-9A-Z]{16}",
    r"gl(?:dt|ft|soat|rt|cbt|imt|ptt|agent|oas)-[\w-]{20}|GR1348941|sq0csp-",
    r"SK[0-9a-f]{32}|[0-9a-f]{32}-us\d|(?:bot)?\d{8,10}:[\w-]{35}",
)
# A word starts after anything but a letter or digit, or after an escape such as \n or %3D.
_WORD_START = r"(?<![A-Za-z0-9](?<!\\[nt])(?<!%[0-9A-F]{2}))"
_CANDIDATE = f"{_WORD_START}(?:{'|'.join(SHAPES + _LIBRARY_SHAPES)})"
_WORD_REST = r"(?:[\w+~-]|[./](?=[\w+~-]{6})|=(?![\w\"'$]))*"
_LONG_WORD = r"(?<![\w+/-])[\w+/-]{20,}={0,2}"
_NEARBY_NAME = (
    r"(?:\b|_)(?:secrets?|tokens?|(?:api|access)?keys?|password|credentials?|creds|auth)(?:\b|_)"
    r"|a[ks]ia[0-9a-z]{16}"
)
# A class name, or a path or name made of short words: too tame to be any provider's token.
_PLAIN_NAME = r"[A-Za-z][a-z][A-Za-z]{14,29}|(?:[A-Z]?[a-z]{0,12}[/_-]){1,20}[A-Z]?[a-z]{0,12}"
SHORTEST = 16
_LONG_RUN = b"w" * SHORTEST
_WINDOW = 512
_REACH = 60

_IN_WORD = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+/~"
_WORD_MAP = bytes(ord("w") if byte in _IN_WORD else ord(" ") for byte in range(256))


def find(text: str, lowered: str) -> Iterator[Span]:
    """Every shape holds an unbroken run of 16 characters, so only those runs are looked at."""
    runs = text.encode("ascii", "replace").translate(_WORD_MAP) + b" "
    end = searched = 0
    while (start := runs.find(_LONG_RUN, end)) >= 0:
        end = runs.find(b" ", start)
        run = text[start:end]
        if compiled(_PLAIN_NAME).fullmatch(run):
            continue
        # A shape may begin before its run, with a prefix that ends in a dot or a colon.
        if start and text[start - 1] in ".:":
            searched = max(lowered.rfind(" ", searched, start), start - 40, searched)
        else:
            searched = max(start, searched)
        for span in _shaped(text, searched, end):
            searched = span[1]
            yield span
        searched = max(searched, end)
        if not run.islower() and not run.isupper():
            yield from _near_a_name(text, lowered, start, end)


def _shaped(text: str, start: int, end: int) -> Iterator[Span]:
    # What follows a dot may still be needed to recognise the shape.
    limit = end + 80 if text[end : end + 1] in (".", ":", "=") else end
    while (found := compiled(_CANDIDATE).search(text, start, limit)) and found.start() < end:
        from rainman_core.redaction import detectors  # slow to import, and rarely needed

        start = found.end()
        rest = compiled(_WORD_REST).match(text, start, start + _WINDOW)
        if rest and detectors.is_token(text[found.start() : rest.end()]):
            whole = compiled(_WORD_REST).match(text, start) or rest
            yield found.start(), whole.end()
            start = whole.end()


def _near_a_name(text: str, lowered: str, start: int, end: int) -> Iterator[Span]:
    for found in compiled(_LONG_WORD).finditer(text, start, end + 2):
        word = found[0][: values.SAMPLE]
        if word.islower() or word.isupper() or not compiled(r"\d").search(word):
            continue
        # Not looking past a mask keeps a second pass from reaching further than the first.
        before = lowered[max(found.start() - _REACH, 0) : found.start()]
        before = before.rpartition(MASK.lower())[2]
        start = found.start()
        if before.endswith("\\") and word[0] == "n":  # an escaped line break, not a Windows path
            before, start = before + "n", start + 1
        if not compiled(_NEARBY_NAME).search(before) or _is_public(before, word):
            continue
        if values.looks_random(word, 3.0):
            from rainman_core.redaction import detectors

            if detectors.has_high_entropy(word):
                yield start, found.end()


def _is_public(before: str, word: str) -> bool:
    """A path, part of a URL, a digest, a public key or an API object's id."""
    return bool(
        values.is_location(word)
        or compiled(r"sha\d+-|AAAA[BCE]|[a-z]{2,8}_0|.*(?:[/_-][a-z]{4,}){2}").match(word)
        or compiled(r"(?:[.\\]|://\S*|sha\d+:|id\W{1,5}|public.{0,16})$").search(before)
    )
