"""The text in a transcript's messages and tool results."""

from __future__ import annotations

from typing import Any

from rainman_core.system.untyped import as_dicts, as_text

_LONGEST_OUTPUT = 60_000


def content_blocks(content: object) -> list[dict[str, Any]]:
    """A message's content, which is either a string or a list of blocks."""
    return [{"type": "text", "text": content}] if isinstance(content, str) else as_dicts(content)


def block_texts(content: object) -> list[str]:
    return [as_text(b.get("text")) for b in content_blocks(content) if b.get("type") == "text"]


def bounded(text: str) -> str:
    """The start and end of a very long text. Whole lines only, so that no secret is cut in two."""
    if len(text) <= _LONGEST_OUTPUT:
        return text
    half = _LONGEST_OUTPUT // 2
    head, tail, marker = text[:half], text[-half:], ""
    # What opens in the part that is dropped would go unnoticed in the end that is kept.
    if "<private" in text[half - len("<private") : -half + len("<private")].lower():
        tail, marker = "", "<private>"
    elif "-----END" in tail.partition("-----BEGIN")[0]:
        tail = tail.partition("-----END")[2]
    separator = "\n" if "\n" in head else " "
    return f"{head.rpartition(separator)[0]}\n…\n{tail.partition(separator)[2] or marker}"


def tagged(text: str, tag: str) -> str:
    """What stands between the first <tag> and the last </tag>."""
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0].strip()
