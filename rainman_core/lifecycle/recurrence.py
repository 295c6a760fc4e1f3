"""Episodes and cards that keep recurring become one lesson, made only of their own sentences."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from rainman_core.engine import Engine
from rainman_core.memory import TRUST_LEVELS, Memory, derive_id, sessions_of
from rainman_core.model.filters import Filter
from rainman_core.store.uses import add_use
from rainman_core.text.terms import terms
from rainman_core.write.duplicates import shared_part

_FORM = "recurrence"
EPISODES = Filter(kinds=["episode"], layers=["local"])
INCIDENTS = Filter(
    kinds=["lesson"],
    forms=["", "card", "cause"],
    categories=["failure", "solution"],
    layers=["local"],
)
_OCCASIONS = 3
_MOST_SOURCES = 8
_LIKENESS = 0.45
_SENTENCE_LIKENESS = 0.6
_FEWEST_TERMS = 4
_MOST_QUOTES = 3
_LONGEST_QUOTE = 400
# An episode opens with the request, and an old request must not come back as a lesson.
_REQUEST = re.compile(r"\A(?:Asked|In answer to|After): .*?(?:\n\n|\Z)", re.DOTALL)


class Recurrence(NamedTuple):
    """`lesson` is already stored if `sources` only add to it."""

    lesson: Memory
    sources: list[Memory]
    is_new: bool


def find(engine: Engine, seeds: Iterable[Memory]) -> Iterator[Recurrence]:
    taken: set[str] = set()
    for seed in seeds:
        if seed.id in taken or not _is_evidence(seed) or _lesson_of(engine, [seed]):
            continue
        group = [memory for memory in _group(engine, seed) if memory.id not in taken]
        known = _lesson_of(engine, group)
        quotes = _quotes(group) if len(group) >= _OCCASIONS and not known else []
        if known:
            yield Recurrence(known, [seed], is_new=False)
        elif quotes:
            taken.update(memory.id for memory in group)
            yield Recurrence(_lesson(group, quotes), group, is_new=True)


def store(engine: Engine, recurrence: Recurrence) -> Memory | None:
    """None if the user has forgotten this lesson before."""

    def gather(memory: Memory) -> None:
        memory.links |= {source.id: "related" for source in sources[:_MOST_SOURCES]}
        for source in () if recurrence.is_new else sources:
            add_use(memory, source.timestamp)

    lesson = recurrence.lesson
    if recurrence.is_new:
        saved = engine.learn([lesson])
        if not saved:
            return None
        lesson = saved[0].memory
    sources = [source for source in recurrence.sources if source.id != lesson.id]
    engine.update_many([m.id for m in sources], lambda m: m.links.update({lesson.id: "supports"}))
    return engine.update(lesson.id, gather)


def _is_evidence(memory: Memory) -> bool:
    return memory.trust != "ingested" and (memory.form == "card" or not memory.provisional)


def _lesson_of(engine: Engine, group: list[Memory]) -> Memory | None:
    supported = [to for memory in group for to, kind in memory.links.items() if kind == "supports"]
    return next(iter(engine.store.find_many(supported).values()), None)


def _group(engine: Engine, seed: Memory) -> list[Memory]:
    """The seed and its like, newest first, one for each session."""
    error = next((key for key in seed.keys if key.startswith("error:")), "")
    if seed.form == "card" and error:
        alike = list(engine.select(INCIDENTS.but(key=error), 2 * _MOST_SOURCES))
    else:
        where, own = EPISODES if seed.kind == "episode" else INCIDENTS, _terms(_body(seed))
        hits = engine.recall(_body(seed), _MOST_SOURCES, where, track=False, forgiving=False)
        alike = [h.memory for h in hits if shared_part(own, _terms(_body(h.memory))) >= _LIKENESS]
    occasions: dict[str, Memory] = {}
    for memory in filter(_is_evidence, [seed, *alike]):
        session = next(iter(sessions_of(memory)), memory.id)
        occasions.setdefault(session, memory)
    return sorted(occasions.values(), key=lambda memory: -memory.timestamp)[:_MOST_SOURCES]


def _quotes(group: list[Memory]) -> list[tuple[str, Memory]]:
    """The sentences that most of the group bears out; for cards, the error and each fix."""
    if all(memory.form == "card" for memory in group):
        fixed = [m for m in group if m.category == "solution" and not m.provisional]
        lines = [(line, m) for m in fixed for line in m.content.split("\n") if line[:4] == "Fix "]
        return [(group[0].content.split("\n")[0], group[0]), *lines[:_MOST_QUOTES]] if lines else []
    wholes = [_terms(_body(memory)) for memory in group]
    for memory in group:
        borne_out = [
            (sentence, memory)
            for sentence in re.split(r"\n|(?<=[.!?]) ", _body(memory))
            if len(sentence) <= _LONGEST_QUOTE
            and len(own := _terms(sentence)) >= _FEWEST_TERMS
            and sum(len(own & whole) >= _SENTENCE_LIKENESS * len(own) for whole in wholes)
            >= max(_OCCASIONS, len(group) / 2)
        ]
        if borne_out:
            return borne_out[:_MOST_QUOTES]
    return []


def _lesson(group: list[Memory], quotes: list[tuple[str, Memory]]) -> Memory:
    # No one said these sentences together, so even the user's own do not stand as their word.
    trust = max(["agent", *(source.trust for _, source in quotes)], key=TRUST_LEVELS.index)
    in_all = set.intersection(*(set(memory.file_refs) for memory in group))
    return Memory(
        "\n".join(dict.fromkeys(text.strip() for text, _ in quotes)),
        id=derive_id(_FORM, group[-1].id),
        category="pattern",
        form=_FORM,
        trust=trust,
        source="consolidate",
        file_refs=sorted(in_all),
        keys=[f"quotes:{source.id}" for _, source in quotes],
        metadata={"recurrence": len(group)},
    )


def _body(memory: Memory) -> str:
    return _REQUEST.sub("", memory.content)


@lru_cache(maxsize=256)
def _terms(text: str) -> frozenset[str]:
    return frozenset(terms(text))
