"""The lines between the graph's memories. Each adds only a few, so there is never a hairball."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rainman_core.engine import Engine
from rainman_core.lifecycle.vectors import stored_vectors
from rainman_core.memory import Memory
from rainman_core.search.semantic import choice

Edge = tuple[int, int, str]  # two places among the memories, and a link type or what they share

_RELATED_PER_MEMORY = 2
_FILES_PER_MEMORY = 2
_BRANCHES = 12
_LARGEST_TAG_GROUP = 40  # a tag that more memories have says little about any two of them
_SIMILAR_PER_MEMORY = 2
_LEAST_COSINE = 0.6


def edges(memories: Sequence[Memory]) -> list[Edge]:
    """`memories` come strongest first."""
    by_file = [memory.file_refs for memory in memories]
    by_tag = [[tag.casefold() for tag in memory.tags] for memory in memories]
    found = [
        *_links(memories),
        *_shared("file", by_file, _FILES_PER_MEMORY, len(memories)),
        *_shared("tag", by_tag, 1, _LARGEST_TAG_GROUP),
    ]
    return list({(min(a, b), max(a, b), kind): (a, b, kind) for a, b, kind in found}.values())


def _links(memories: Sequence[Memory]) -> Iterator[Edge]:
    places = {memory.id: place for place, memory in enumerate(memories)}
    for place, memory in enumerate(memories):
        links = [(place, places[to], kind) for to, kind in memory.links.items() if to in places]
        yield from [link for link in links if link[2] == "related"][:_RELATED_PER_MEMORY]
        yield from (link for link in links if link[2] != "related")


def _shared(kind: str, names: list[list[str]], most: int, largest: int) -> Iterator[Edge]:
    """Those that share a name form a tree under the strongest. Each joins by its rarest names."""
    groups: defaultdict[str, dict[int, int]] = defaultdict(dict)  # name -> place -> rank
    for place, own in enumerate(names):
        for name in own:
            groups[name].setdefault(place, len(groups[name]))
    members = {name: list(group) for name, group in groups.items()}
    for place, own in enumerate(names):
        joinable = [name for name in own if groups[name][place] and len(groups[name]) <= largest]
        for name in sorted(joinable, key=lambda name: len(groups[name]))[:most]:
            yield place, members[name][(groups[name][place] - 1) // _BRANCHES], kind


def similar_edges(engine: Engine, memories: Sequence[Memory]) -> list[Edge] | None:
    """From the vectors that are stored; no model is loaded. None without the semantic extra."""
    try:
        model = choice.chosen(engine.dirs)
        if model is None:
            return None
        import numpy as np

        blobs = stored_vectors(engine, model, memories)
    except (choice.Unavailable, ImportError):
        return None
    places = list(blobs)
    if not places:
        return []
    rows = np.stack([np.frombuffer(blobs[place], np.int8) for place in places])
    units = rows.astype(np.float32)
    units /= np.linalg.norm(units, axis=1, keepdims=True).clip(min=1)
    cosines = np.tril(units @ units.T, -1)  # each looks only at stronger ones, so no pair repeats
    return [
        (places[row], places[other], "similar")
        for row, nearest in enumerate(np.argsort(-cosines, axis=1)[:, :_SIMILAR_PER_MEMORY])
        for other in nearest
        if cosines[row, other] >= _LEAST_COSINE
    ]
