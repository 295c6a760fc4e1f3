"""What belongs with a memory: the rest of its conversation, and what shares a file or a tag."""

from __future__ import annotations

import re
from collections.abc import Iterable

from rainman_core.engine import Engine
from rainman_core.memory import Memory, sessions_of
from rainman_core.model import conversation
from rainman_core.model.filters import ACTIVE, Filter

_MOST_PASSAGES = 500
_SHORTEST_SUBJECT = 25
_PER_SHARED_NAME = 6
_MOST_SHARED_NAMES = 3
_MOST_WORDS = 400
# Many rows would begin with these words.
_OPENING = re.compile(rf"^(Asked: |The user said: )?({conversation.PLANNED}(Plan: )?)?")
_ID = re.compile(r"\b[0-9a-f]{12}\b")


def conversation_key(memory: Memory) -> str:
    """Its subject; or its session, for a menu's answer or a passage of an earlier release."""
    sessions = [f"session:{session}" for session in sessions_of(memory)]
    keys = [*conversation.subject_keys(memory), *sessions] if memory.kind == "episode" else []
    return keys[0] if keys else ""


def subject_of(episode: Memory) -> str:
    """The request that began its conversation. One like "9" needs the answer beside it."""
    if conversation.subject_keys(episode) and episode.title:
        request = episode.title.partition(" › ")[0]
    elif answer_in(episode):
        request = episode.content.partition("\n")[0]
    else:
        return _OPENING.sub("", episode.content)
    subject = _OPENING.sub("", request)
    is_telling = len(subject) >= _SHORTEST_SUBJECT
    return subject if is_telling else f"{subject} → {answer_in(episode) or episode.content}"


def answer_in(passage: Memory) -> str:
    """Without the request, with which every passage of an exchange opens."""
    return passage.content.partition("\n\n")[2] if passage.form == "exchange" else ""


def by_conversation(memories: Iterable[Memory]) -> list[list[Memory]]:
    groups: dict[str, list[Memory]] = {}
    for memory in memories:
        groups.setdefault(conversation_key(memory) or memory.id, []).append(memory)
    return list(groups.values())


def conversation_of(engine: Engine, memory: Memory, where: Filter) -> list[Memory]:
    """The record of where it ended, if there is one, and then the passages from the first on."""
    key = conversation_key(memory)
    found = engine.select(where.but(key=key, kinds=["episode"]), _MOST_PASSAGES) if key else ()
    members = {each.id: each for each in (*found, memory) if conversation_key(each) == key}
    return sorted(members.values(), key=lambda m: (m.form != conversation.FORM, m.timestamp, m.id))


def neighbours(engine: Engine, memory: Memory) -> dict[str, list[Memory]]:
    """The latest others under each of its first files and tags."""
    served = engine.settings.policy.narrow(ACTIVE, engine.now())
    names = {f"file {p}": served.but(file=p) for p in memory.file_refs[:_MOST_SHARED_NAMES]}
    names |= {f"tag {tag}": served.but(tag=tag) for tag in memory.tags[:_MOST_SHARED_NAMES]}
    return {
        name: [other for other in engine.select(where, _PER_SHARED_NAME) if other.id != memory.id]
        for name, where in names.items()
    }


def ids_in(engine: Engine, *texts: str) -> list[str]:
    """Those of memories that exist. A commit's short hash looks the same."""
    return list(engine.find_many(_ID.findall(" ".join(texts))[:_MOST_WORDS]))
