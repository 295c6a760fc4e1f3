"""The text in a transcript's messages and tool results."""

from __future__ import annotations

from typing import Any

from rainman_core.system.untyped import as_dicts, as_text


def content_blocks(content: object) -> list[dict[str, Any]]:
    """A message's content, which is either a string or a list of blocks."""
    return [{"type": "text", "text": content}] if isinstance(content, str) else as_dicts(content)


def block_texts(content: object) -> list[str]:
    return [as_text(b.get("text")) for b in content_blocks(content) if b.get("type") == "text"]


def tagged(text: str, tag: str) -> str:
    """What stands between the first <tag> and the last </tag>."""
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0].strip()
