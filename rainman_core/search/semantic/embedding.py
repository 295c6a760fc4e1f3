"""Giving vectors to the memories that lack one."""

from collections.abc import Callable

from rainman_core.search.semantic import vectors
from rainman_core.search.semantic.choice import Choice, require_packages
from rainman_core.store.index import searched_text, text_hash
from rainman_core.store.store import Store

BATCH = 64
# A vector is stored in one byte for each dimension, which changes a cosine by under 0.01.
_BYTE_RANGE = 127


def lacking(store: Store, choice: Choice) -> list[str]:
    """The id of one memory for each text that has no vector yet, newest first."""

    def ids() -> list[str]:
        found: dict[int, str] = {}
        for layer in store.layers:
            docs = {doc: digest for doc, digest in layer.index.text_hashes() if digest not in done}
            found |= {docs[doc]: name for doc, name in layer.index.ids_of(docs).items()}
        return list(reversed(found.values()))

    with vectors.opened(vectors.path_for(store.env, choice.key)) as stored:
        done = stored.hashes()
    return store.reading(ids)


def embed(
    store: Store, choice: Choice, ids: list[str], on_each: Callable[[], None] = lambda: None
) -> int:
    """Each batch is saved as it is done, so that an interrupted run loses little."""
    if not ids:
        return 0
    require_packages()
    from rainman_core.search.semantic import encoder

    model = encoder.load(choice)
    count = 0
    with vectors.opened(vectors.path_for(store.env, choice.key)) as stored:
        for start in range(0, len(ids), BATCH):
            memories = store.find_many(ids[start : start + BATCH]).values()
            texts = {text_hash(memory): searched_text(memory) for memory in memories}
            batch = {}
            for digest in texts.keys() - stored.get(texts).keys():  # another process may be ahead
                vector = model.encode(texts[digest])
                scaled = vector * (_BYTE_RANGE / (abs(vector).max() or 1))
                batch[digest] = scaled.round().astype("int8").tobytes()
                on_each()
            stored.put(batch)
            count += len(batch)
    return count
