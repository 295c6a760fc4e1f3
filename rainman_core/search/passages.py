"""Which of the passages that a search found in past sessions add least to those above them.

A passage is long, so two can hold the same words of a query and still say different things. It
takes their texts to tell.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from rainman_core.memory import Memory
    from rainman_core.search.hit import Hit

# How the answer opens in a passage that is not the agent's own.
FINDINGS = "A subagent's findings"
PLAN = "The plan that was approved"
_FORMS = ("exchange", "conversation")
_ALIKE = 0.5
_MOST_COMPARED = 12


def second_hand(hits: Sequence[Hit]) -> list[Hit]:
    """Reports and plans touch on everything, and come before the agent's own conclusion.

    The best may be the only answer, and so may one that holds more of the query than any other
    kind of hit. These are the rest.
    """
    reports = [hit for hit in hits if _is_report(hit.memory)]
    most = max((len(hit.explain["terms"]) for hit in hits if hit not in reports), default=0)
    return [hit for hit in reports[1:] if len(hit.explain["terms"]) <= most]


def repeats(hits: Sequence[Hit]) -> Iterator[tuple[Hit, int]]:
    """Each passage, and how many above it hold all that it matched and most of what it says."""
    above: list[tuple[set[str], set[str]]] = []
    for hit in hits:
        if hit.memory.form in _FORMS:
            terms = set(hit.explain["terms"])
            words = set(_answer(hit.memory).lower().split())
            shared = (words & said for held, said in above[:_MOST_COMPARED] if terms <= held)
            yield hit, sum(len(each) >= _ALIKE * len(words) for each in shared)
            above.append((terms, words))


def _is_report(memory: Memory) -> bool:
    return memory.form == "exchange" and _answer(memory).startswith((FINDINGS, PLAN))


def _answer(memory: Memory) -> str:
    """Without the request, with which every passage of an exchange opens if there was one."""
    if memory.content.startswith((FINDINGS, PLAN)):
        return memory.content
    return memory.content.partition("\n\n")[2] or memory.content
