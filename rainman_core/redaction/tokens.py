"""Secrets known by their own shape: detect-secrets' providers, and the prefixes that it lacks."""

from collections.abc import Iterator

from rainman_core.redaction import providers, values
from rainman_core.redaction.spans import Span, compiled

# A word starts after anything but a letter or digit, or after an escape such as \n or %3D.
_WORD_START = r"(?<![A-Za-z0-9](?<!\\[nt])(?<!%[0-9A-F]{2}))"
_PREFIXED = f"{_WORD_START}(?:{'|'.join(providers.SHAPES)}|{providers.UNLISTED})"
_WORD_REST = r"(?:[\w+~-]|[./](?=[\w+~-]{6})|=(?![\w\"'$]))*"
_PREFIXED_REST = r"(?:[\w+~/=-]|\.(?=\.{0,2}[\w+~=-]))*"
# A class name, or a path or name made of short words: too tame to be any provider's token.
_PLAIN_NAME = r"[A-Za-z][a-z][A-Za-z]{14,29}|(?:[A-Z]?[a-z]{0,12}[/_-]){1,20}[A-Z]?[a-z]{0,12}"
_HASH = r"(?<![0-9A-Za-z-])(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]+(?![\w-]))"
SHORTEST = 16
_LONG_RUN = b"w" * SHORTEST
_WINDOW = 512
_LEAD = 40  # a token may begin before its run, with a prefix that ends in a dot or a colon

_IN_WORD = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+/~"
_WORD_MAP = bytes(ord("w") if byte in _IN_WORD else ord(" ") for byte in range(256))


def find(text: str, lowered: str) -> Iterator[Span]:
    """Every token holds an unbroken run of 16 characters, so only those runs are looked at."""
    runs = text.encode("ascii", "replace").translate(_WORD_MAP) + b" "
    end = masked = 0
    while (start := runs.find(_LONG_RUN, max(end, masked))) >= 0:
        end = runs.find(b" ", start)
        if compiled(_PLAIN_NAME).fullmatch(text, start, end):
            continue
        if start and text[start - 1] in ".:|%=":
            start = max(lowered.rfind(" ", max(start - _LEAD, 0), start), start - _LEAD, masked)
        # What follows a dot may still be needed to recognise the shape.
        limit = end + 120 if text[end : end + 1] in (".", ":", "=", "|", "%") else end + 2
        for span in (*_prefixed(text, start, end, limit), *_detected(text, start, end, limit)):
            masked = max(masked, span[1])
            yield span


def _prefixed(text: str, start: int, end: int, limit: int) -> Iterator[Span]:
    while (found := compiled(_PREFIXED).search(text, start, limit)) and found.start() < end:
        start = found.end()
        if not found["body"] or values.is_generated(found["body"]):
            start = _end(_PREFIXED_REST, text, start)
            yield found.start(), start


def _detected(text: str, start: int, end: int, limit: int) -> Iterator[Span]:
    done = start
    for at in range(start, end, _WINDOW // 2):
        window = text[at : min(at + _WINDOW, limit)]
        if at < done - _WINDOW or not _may_hold_a_token(window):
            continue
        from rainman_core.redaction import detectors

        for token in set(detectors.tokens_in(window)):
            place = -1
            while (place := window.find(token, place + 1)) >= 0:
                first = at + place - 3 * text.endswith("bot", 0, at + place)  # in Telegram's URLs
                if compiled(_WORD_START).match(text, first) and not start <= first < done:
                    last = _end(_WORD_REST, text, at + place + len(token))
                    if last - first >= SHORTEST and not _is_a_name(text[first:last]):
                        start, done = first, last
                        yield first, last


def _is_a_name(word: str) -> bool:
    """Some detectors take any word that starts as their tokens do, such as `APACHEHTTPSERVER`."""
    return word.startswith(("AP", "AKC", "M", "N", "O")) and not values.is_generated(word)


def _may_hold_a_token(window: str) -> bool:
    """Names, paths, hashes and UUIDs fill a session, and none is worth the library's import."""
    parts = compiled(r"[A-Za-z0-9]{12,}").findall(compiled(_HASH).sub("", window))
    if any(part.isupper() or values.looks_random(part, 4.5) for part in parts):
        return True
    return values.looks_random(compiled(_HASH).sub("", window).partition(" ")[0], 3.6)


def _end(rest: str, text: str, known: int) -> int:
    found = compiled(rest).match(text, known)
    return found.end() if found else known
