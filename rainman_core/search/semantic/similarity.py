"""How near in meaning each memory is to a query. A long-lived process keeps the matrices."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from rainman_core.search.semantic import embedding, encoder, vectors
from rainman_core.search.semantic.choice import Choice, Unavailable
from rainman_core.store.store import Store

if TYPE_CHECKING:
    from rainman_core.store.store import Layer

# A recall embeds this many new memories itself, which takes well under a second.
MOST_EMBEDDED_AT_RECALL = 32
_KEPT_MATRICES = 6


@dataclass(frozen=True)
class _Matrix:
    version: object
    docs: NDArray[np.int64]  # rising
    hashes: list[int]
    rows: NDArray[np.int8]
    lengths: NDArray[np.float32]


@dataclass(frozen=True)
class Similarities:
    docs: NDArray[np.int64]
    cosines: NDArray[np.float32]

    def above(self, least: float, most: int) -> dict[int, float]:
        near = np.flatnonzero(self.cosines >= least)
        nearest = near[np.argsort(-self.cosines[near])[:most]]
        return dict(zip(self.docs[nearest].tolist(), self.cosines[nearest].tolist(), strict=True))

    def of(self, doc: int) -> float:
        at = int(np.searchsorted(self.docs, doc))
        return float(self.cosines[at]) if at < len(self.docs) and self.docs[at] == doc else 0.0


_matrices: dict[tuple[str, str], _Matrix] = {}


def similarities(
    store: Store, choice: Choice, layers: list[Layer], text: str
) -> dict[Layer, Similarities]:
    asked = encoder.load(choice).encode(text)
    found = {}
    for layer in layers:
        if layer.index.postings.size():
            matrix = _matrix(store, choice, layer)
            # Unlike `@`, this makes no copy of the rows as floats, and starts no threads.
            products = np.einsum("ij,j->i", matrix.rows, asked)
            found[layer] = Similarities(matrix.docs, products / matrix.lengths)
    return found


def _matrix(store: Store, choice: Choice, layer: Layer) -> _Matrix:
    key = (layer.index.database.path, choice.key)
    version = layer.index.meta().get("revision")
    old = _matrices.get(key)
    if old and old.version == version:
        return old
    docs, hashes = zip(*layer.index.text_hashes(), strict=True)
    blobs = dict(zip(old.hashes, map(bytes, old.rows), strict=True)) if old else {}
    blobs |= _stored(store, choice, set(hashes) - blobs.keys())
    joined = b"".join([blobs[digest] for digest in hashes])
    rows = np.frombuffer(joined, dtype=np.int8).reshape(len(hashes), -1)
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows, dtype=np.float32)).clip(min=1)
    if len(_matrices) >= _KEPT_MATRICES:
        _matrices.clear()
    _matrices[key] = _Matrix(version, np.array(docs), list(hashes), rows, lengths)
    return _matrices[key]


def _stored(store: Store, choice: Choice, hashes: set[int]) -> dict[int, bytes]:
    with vectors.opened(vectors.path_for(store.env, choice.key)) as stored:
        blobs = stored.get(hashes)
        if 0 < len(hashes) - len(blobs) <= MOST_EMBEDDED_AT_RECALL:
            ids = embedding.lacking(store, choice)
            if len(ids) <= MOST_EMBEDDED_AT_RECALL:
                embedding.embed(store, choice, ids)
                blobs |= stored.get(hashes - blobs.keys())
    if len(blobs) < len(hashes):
        raise Unavailable("some memories have no vector yet; `rainman semantic build` makes them")
    return blobs
