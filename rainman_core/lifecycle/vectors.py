"""Keeping a project's vectors in step with its memories, for recall by meaning."""

from collections.abc import Callable, Sequence

from rainman_core.engine import Engine
from rainman_core.memory import Memory
from rainman_core.search.semantic import embedding, vectors
from rainman_core.search.semantic.choice import Choice, chosen
from rainman_core.store.index import text_hash

_BACKGROUND_LIMIT = 2_000


def lacking(engine: Engine, choice: Choice) -> list[str]:
    return embedding.lacking(engine.store, choice)


def embed(engine: Engine, choice: Choice, ids: list[str], on_each: Callable[[], None]) -> int:
    return embedding.embed(engine.store, choice, ids, on_each)


def stored_vectors(engine: Engine, choice: Choice, memories: Sequence[Memory]) -> dict[int, bytes]:
    """By place among `memories`, for those that have one."""
    hashes = list(map(text_hash, memories))
    with vectors.opened(vectors.path_for(engine.env, choice.key)) as stored:
        blobs = stored.get(hashes)
    return {place: blobs[digest] for place, digest in enumerate(hashes) if digest in blobs}


def embed_in_background(engine: Engine) -> int:
    """A worker's share of the embedding. It does nothing if recall by meaning is off."""
    choice = chosen(engine.dirs)
    if choice is None:
        return 0
    with vectors.opened(vectors.path_for(engine.env, choice.key)) as stored:
        stored.erase(stored.hashes() - vectors.wanted_hashes(engine.store))
    return embedding.embed(engine.store, choice, lacking(engine, choice)[:_BACKGROUND_LIMIT])
