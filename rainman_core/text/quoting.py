"""Putting text that anyone may have written before a model, so that it stays where it is put."""

from __future__ import annotations

import re

OPEN, CLOSE = "<rainman>\n", "\n</rainman>"
_QUOTATION_MARKS = dict.fromkeys(map(ord, "“”„‟〝〞〟❝❞＂"), '"')
_BRACKETS = "<＜﹤"  # the last two are the first once Unicode is normalised
# Hosts' markup and ours. Other angle brackets stay, so that commands and `List<User>` are whole.
_MARKUP = (
    rf"[{_BRACKETS}]"
    r"(?=[\s/\\]{20}|\|\w"
    r"|[\s/\\]{0,19}(?i:rainman|system|antml|function_|tool_|hook[_-]|ide_|bash-|pasted_"
    r"|persisted-|(?:local-)?command-|task-notif|session-start|user-prompt|user_query|scheduled-"
    r"|[a-z-]{1,20}-message|(?:invoke|parameter|channel)\s)"
    r"|(?:(?<!\w<)|(?![A-Z][a-z]))[\s/\\]{0,19}(?i:user|human|assistant|function|tool|hook)"
    r"(?:\s{0,19}>|\s{1,19}\w{1,30}=|\s{20})"
    # A name that hides behind an invisible or a look-alike letter.
    r"|(?:\s{0,19}/[\s/]{0,19})?[A-Za-z_-]{0,30}[^\x00-\x7f])"
)


def disarm(text: str) -> str:
    """The text, unable to open or close the tags that a host, or `wrap`, puts around it."""
    return re.sub(_MARKUP, "‹", text) if any(mark in text for mark in _BRACKETS) else text


def wrap(body: str) -> str:
    """Marks the text as ours: for the model, and for the learner, which skips it."""
    return OPEN + disarm(body) + CLOSE


def quote(text: str) -> str:
    """Between quotation marks that nothing in the text can close."""
    return f"“{text.translate(_QUOTATION_MARKS)}”"


def name(text: str, size: int = 120) -> str:
    """A path, an id or an author. It could be a sentence, so only one plain word is left bare."""
    text = " ".join(text[:size].split()) + "…" * (len(text) > size)
    return text if all(c.isalnum() or c in "._-/@+…" for c in text) else quote(text)


def without_blocks(text: str, tag: str = "rainman") -> str:
    """The text less each <tag>…</tag>: by default, less what `wrap` made."""
    kept, position = [], 0
    while (start := text.find(f"<{tag}", position)) >= 0:
        if (close := text.find(f"</{tag}", start)) < 0:
            break
        kept.append(text[position:start])
        position = text.find(">", close) + 1 or len(text)
    return "".join(kept) + text[position:]
