"""What a prompt is surely about: a note saved on purpose, or what a conversation settled."""

from __future__ import annotations

from rainman_core.model.filters import Filter
from rainman_core.model.forms import PROMPT_FORMS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from rainman_core.engine import Engine
    from rainman_core.memory import Memory

NOTES = Filter(kinds=["lesson"], forms=PROMPT_FORMS, trusts=["user", "team", "agent"])
_MOST_RIVALS = 2


def candidates(engine: Engine, prompt: str, opens_session: bool) -> Iterator[list[Memory]]:
    """Each is one record, with whatever disputes it. A note comes before a conversation."""
    hits = engine.sure_hits(prompt, NOTES)[:1]
    if hits and _is_news(hits[0].memory, prompt):
        yield [hit.memory for hit in engine.with_rivals(hits, 1, NOTES)[: 1 + _MOST_RIVALS]]
    conversation = engine.settled_conversation(prompt, opens_session=opens_session)
    if conversation and _is_news(conversation, prompt):
        yield [conversation]


def _is_news(memory: Memory, prompt: str) -> bool:
    is_in_prompt = " ".join(memory.content.split()).rstrip(".") in " ".join(prompt.split())
    return not (memory.provisional or is_in_prompt)
