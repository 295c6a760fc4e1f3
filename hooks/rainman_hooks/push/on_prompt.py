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
_CLOSE = 0.6


def candidates(engine: Engine, prompt: str, opens_session: bool) -> Iterator[list[Memory]]:
    """Each is one record, with whatever rivals it. A note comes before a conversation."""
    hits = engine.sure_hits(prompt, NOTES)[:1]
    if hits and _is_news(hits[0].memory, prompt):
        yield [hit.memory for hit in engine.with_rivals(hits, 1, NOTES)[: 1 + _MOST_RIVALS]]
    conversation = engine.settled_conversation(prompt, opens_session=opens_session)
    if conversation and _is_news(conversation, prompt):
        yield [conversation, *(_runner_up(engine, prompt, conversation) if opens_session else ())]


def _runner_up(engine: Engine, prompt: str, best: Memory) -> list[Memory]:
    """A conversation that fits a symptom nearly as well. The agent can tell, where words cannot."""
    from rainman_core.model.conversation import FORM, SETTLED, abridged

    where = Filter(forms=[FORM], categories=[SETTLED])
    hits = engine.recall(prompt, 2, where, track=False, forgiving=False)
    close = [hit.memory for hit in hits if hit.score >= _CLOSE * hits[0].score]
    return [abridged(each) for each in close if each.id != best.id and _is_news(each, prompt)][:1]


def _is_news(memory: Memory, prompt: str) -> bool:
    is_in_prompt = " ".join(memory.content.split()).rstrip(".") in " ".join(prompt.split())
    return not (memory.provisional or is_in_prompt)
