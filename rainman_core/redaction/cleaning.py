"""What goes before any matching: characters that could hide a secret, and private spans."""

from rainman_core.redaction.spans import compiled

# The standard allows spaces within one, but then a stray ESC would eat the start of the next word.
_ESCAPE = (
    r"(?:\x1b\[|\x9b)[0-?]{0,64}(?:[!-/]{0,4}[@-~]| q)"  # colours and cursor moves
    r"|\x1b[\]PX^_][^\x07\x1b\x9c\n]{0,4096}(?:\x07|\x9c|\x1b\\)"  # titles, links, clipboard
    r"|\x1b[!-/]{0,4}[0-~]"
)
_CONTROLS = bytes([*range(9), *range(11, 32), 127])
# Zero-width spaces, direction overrides and tag characters. The joiners stay: scripts need them.
_INVISIBLE = r"[\x80-\x9f\xad\u200b\u202a-\u202e\u2060\u2066-\u2069\ufeff\U000e0000-\U000e007f]"
_PRIVATE_TAG = r"(?i)<(/?)private(?:\s[^<>]{0,200})?>"


def printable(text: str) -> str:
    """The text without escapes and control characters, and safe to encode as UTF-8."""
    if "\x1b" in text or "\x9b" in text:
        text = compiled(_ESCAPE).sub("", text)
    text = text.encode("utf-8", "replace").translate(None, _CONTROLS).decode()
    return text if text.isascii() else compiled(_INVISIBLE).sub("", text)


def has_private(text: str) -> bool:
    """Whether the text opens a `<private>` span."""
    return "<" in text and _first_opening(printable(text)) is not None


def without_private(text: str) -> str:
    """The text without its private spans. They nest, and an unclosed one hides the rest."""
    if "<" not in text or _first_opening(text) is None:
        return text
    kept = []
    depth = position = 0
    for tag in compiled(_PRIVATE_TAG).finditer(text):
        if not depth:
            kept.append(text[position : tag.start()])
        depth = max(depth - 1, 0) if tag[1] else depth + 1
        position = tag.end()
    rest = "".join(kept) + ("" if depth else text[position:])
    # Removing a span can join its neighbours into a new tag.
    return rest[: _first_opening(rest)]


def _first_opening(text: str) -> int | None:
    return next((tag.start() for tag in compiled(_PRIVATE_TAG).finditer(text) if not tag[1]), None)
