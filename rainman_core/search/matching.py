"""From a query to the documents that match it, at a cost that does not grow with the store.

The query's weightiest terms share a fixed number of list entries, strongest first. So in a large
store a memory that holds the query's words only weakly can be missed. An asked recall reads further
than a hook does.
"""

from __future__ import annotations

from itertools import islice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from rainman_core.memory import Memory
    from rainman_core.model.filters import Filter
    from rainman_core.search.query import Query
    from rainman_core.store.index import Facts
    from rainman_core.store.store import Layer, Store

MAX_TERMS = 20
_FEWEST_TERMS = 3
_WIDENING = 8
_OPENING_TERMS = 10
_REACH = 3  # the lists that share a budget are together about this many times as long
_EVIDENCE = {"key": 1.0, "file": 0.25}
_DOCS_PER_HANDLE = 500


class Match:
    """A document and its relevance, which is the sum of `parts`."""

    def __init__(self, layer: Layer, doc: int, facts: Facts, terms: dict[str, float]) -> None:
        self.layer = layer
        self.doc = doc
        self.timestamp, self.last_used, self.form, self.source = facts
        self.terms = terms  # what each query term that it holds contributes
        self.relevance = sum(terms.values())
        self.parts = {"terms": self.relevance}
        self.opening: list[str] = []  # its first terms
        self.length = 0  # how many different terms it has
        self.factors: dict[str, float] = {}  # see reranking.py
        self.memory: Memory | None = None  # see `with_memories`

    def add(self, part: str, amount: float) -> None:
        if amount:
            self.parts[part] = self.parts.get(part, 0.0) + amount
            self.relevance += amount


def with_memories(store: Store, matches: Sequence[Match]) -> list[tuple[Match, Memory]]:
    """Records are slow to load, so each is loaded at most once in a search."""
    unloaded = [match for match in matches if match.memory is None]
    for layer in {match.layer for match in unloaded}:
        own = {match.doc: match for match in unloaded if match.layer is layer}
        for doc, memory in store.load(layer, own).items():
            own[doc].memory = memory
    return [(match, match.memory) for match in matches if match.memory]


class Matches:
    """The documents looked at so far in one search."""

    def __init__(self, query: Query, where: Filter) -> None:
        self.query = query
        self.where = where
        self.found: dict[Layer, dict[int, Match]] = {layer: {} for layer in query.layers}

    def search(self, count: int, postings: int, *, thorough: bool) -> None:
        """Find `count` in each layer, within a budget of `postings`.

        A `thorough` search goes over budget if the filter leaves too few.
        """
        weights = self.query.lookups
        leading = sorted(weights, key=weights.__getitem__, reverse=True)[:MAX_TERMS]
        for layer, held in self.query.by_layer.items():
            evidence = self._evidence(layer)
            frequencies = {term: held[term] for term in leading if term in held}
            budget = max(postings, count * _WIDENING)
            while True:
                scores = layer.index.postings.tally(self._plan(frequencies, budget))
                for doc, amounts in evidence.items():
                    scores[doc] = scores.get(doc, 0.0) + sum(amounts.values())
                passing = self._first_passing(layer, scores, count)
                if len(passing) >= count or not thorough or budget >= sum(frequencies.values()):
                    break
                budget *= _WIDENING
            self._score(layer, passing)
            for doc in evidence.keys() & passing.keys():
                for part, amount in evidence[doc].items():
                    self.found[layer][doc].add(part, amount)

    def include(self, layer: Layer, docs: Iterable[int]) -> list[Match]:
        """The matches for those of `docs` that the filter allows, however little they hold."""
        known, wanted = self.found[layer], set(docs)
        if new := wanted - known.keys():
            self._score(layer, layer.index.passing(new, self.where))
        return [known[doc] for doc in sorted(wanted) if doc in known]

    def include_best(self, layer: Layer, scores: dict[int, float], count: int) -> None:
        """Take in the `count` best of documents that were scored some other way."""
        self.include(layer, self._first_passing(layer, scores, count))

    def best(self, count: int | None = None) -> list[Match]:
        matches = [match for found in self.found.values() for match in found.values()]
        matches.sort(key=lambda match: (match.relevance, match.timestamp), reverse=True)
        return [match for match in matches[:count] if match.relevance > 0]

    def _plan(self, frequencies: dict[str, int], budget: int) -> list[tuple[str, float, int]]:
        """Share the budget by squared weight. What a rare term leaves goes to the rest.

        The first sliver of a long list is mostly noise, so a light term with one gets no share.
        """
        weights = self.query.lookups
        claims: dict[str, float] = {}
        length = 0
        for term, frequency in frequencies.items():  # weightiest first
            fits = length + frequency <= _REACH * budget
            if fits or length < budget or len(claims) < _FEWEST_TERMS:
                claims[term] = weights[term] ** 2
                length += frequency
        unplanned = sum(claims.values())
        plan = []
        for term in sorted(claims, key=lambda term: frequencies[term] / claims[term]):
            share = round(budget * claims[term] / max(unplanned, claims[term]))
            limit = min(frequencies[term], share)
            plan.append((term, weights[term], limit))
            budget -= limit
            unplanned -= claims[term]
        return plan

    def _evidence(self, layer: Layer) -> dict[int, dict[str, float]]:
        evidence: dict[int, dict[str, float]] = {}
        for kind, values in (("key", self.query.keys), ("file", self.query.files)):
            for value in values:
                for doc in layer.index.docs_by_handle(f"{kind}:{value}", _DOCS_PER_HANDLE):
                    evidence.setdefault(doc, {})[kind] = _EVIDENCE[kind]
        return evidence

    def _first_passing(
        self, layer: Layer, scores: dict[int, float], count: int
    ) -> dict[int, Facts]:
        # Looking each one up is most of a prompt's time when few or none have the wanted form.
        if (few := layer.index.few_of_forms(self.where.forms, len(scores))) is not None:
            scores = {doc: score for doc, score in scores.items() if doc in few}
        ranked = iter(sorted(scores, key=scores.__getitem__, reverse=True))
        passing: dict[int, Facts] = {}
        step = count
        while len(passing) < count and (docs := list(islice(ranked, step))):
            passing |= layer.index.passing(docs, self.where)
            step *= 2
        return dict(islice(passing.items(), count))

    def _score(self, layer: Layer, passing: dict[int, Facts]) -> None:
        query = self.query
        for doc, (gains, terms) in layer.index.postings.scores_of(passing, query.lookups).items():
            match = Match(layer, doc, passing[doc], query.by_term(gains))
            match.opening, match.length = terms[:_OPENING_TERMS], len(terms)
            self.found[layer][doc] = match
