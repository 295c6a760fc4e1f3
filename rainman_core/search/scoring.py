"""From relevance to a score, with the arithmetic kept.

Relevance is a sum of parts, which `--explain` prints under these names:

    terms        each query term's weight times its strength in the memory, from 0 to 1 in all
    key, file    the same error fingerprint; citing a file that was named
    neighbours   terms that a passage borrows from those stored just before and after it
    links        being linked to one of the best matches
    meaning      the cosine to the query, when recall by meaning is on

Boosts and factors order what is relevant, and are too small to lift what is not. `question` lowers
a short text that only asks. `repetition` keeps one manual or conversation from crowding out the
rest, and `second-hand` does the same for subagents' reports and for plans.
"""

from __future__ import annotations

import math

from rainman_core.search.activation import MAX_REHEARSAL, activation, trace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rainman_core.memory import Memory
    from rainman_core.search.matching import Match
    from rainman_core.search.query import Query

    Explanation = dict[str, Any]

ACTIVATION_WEIGHT = 0.5
# A stack trace names the code as it is today, so what is recent is likelier to explain it.
TRACE_URGENCY = 2.0
IMPORTANCE_WEIGHT = 0.1
FEEDBACK_WEIGHT = 0.3
NEAR_LAYER_FACTOR = 1.2
PERIOD_FACTOR = 1.75
QUESTION_FACTOR = 0.8
REPETITION_FACTOR = 0.85
SECOND_HAND_FACTOR = 0.55
_LONGEST_QUESTION = 300
_CLASSIC_WEIGHTS = {"keyword": 0.35, "recency": 0.25, "importance": 0.20, "associative": 0.20}
_CLASSIC_KEYWORD_REHEARSAL = 2.0
_SPREAD_PARTS = ("links", "neighbours")


def activation_weight(query: Query) -> float:
    return ACTIVATION_WEIGHT * (TRACE_URGENCY if query.is_trace else 1.0)


def actr(memory: Memory, match: Match, now: float, weight: float) -> Explanation:
    """score = relevance × (1 + boosts) × factors, so that what is irrelevant stays last."""
    boosts = {
        "activation": weight * math.log1p(activation(memory, now)),
        "importance": IMPORTANCE_WEIGHT * memory.importance,
    }
    if memory.helped or memory.misled:
        votes = memory.helped + memory.misled
        boosts["feedback"] = FEEDBACK_WEIGHT * (memory.helped - 2 * memory.misled) / (votes + 2)
    return {"parts": dict(match.parts), "boosts": boosts}


def classic(memory: Memory, match: Match, now: float, best: float) -> Explanation:
    """A plain weighted sum, in which a fresh memory can outrank a better match."""
    spread = sum(match.parts.get(part, 0.0) for part in _SPREAD_PARTS)
    uses = [at for at in memory.uses if at <= now]
    rehearsal = 1 + 0.5 * math.log1p(len(uses))
    values = {
        "keyword": (match.relevance - spread) / best * min(rehearsal, _CLASSIC_KEYWORD_REHEARSAL),
        "recency": trace(now - max([memory.timestamp, *uses])) * min(rehearsal, MAX_REHEARSAL),
        "importance": memory.importance,
        "associative": spread / best,
    }
    parts = {name: weight * values[name] for name, weight in _CLASSIC_WEIGHTS.items()}
    return {"parts": parts, "boosts": {}}


def estimate(match: Match, now: float, weight: float, *, in_period: bool) -> float:
    """Roughly the score, from what is known before the record is loaded."""
    recency = 1 + weight * math.log1p(trace(now - match.last_used))
    nearness = 1.0 if match.layer.name == "global" else NEAR_LAYER_FACTOR
    period = PERIOD_FACTOR if in_period else 1.0
    return match.relevance * recency * nearness * period * math.prod(match.factors.values())


def factors(memory: Memory, *, in_period: bool) -> dict[str, float]:
    only_asks = memory.content.endswith("?") and len(memory.content) <= _LONGEST_QUESTION
    found = {
        "layer": 1.0 if memory.layer == "global" else NEAR_LAYER_FACTOR,
        "period": PERIOD_FACTOR if in_period else 1.0,
        "question": QUESTION_FACTOR if only_asks else 1.0,
    }
    return {name: factor for name, factor in found.items() if factor != 1.0}


def total(explain: Explanation) -> float:
    boosted = sum(explain["parts"].values()) * (1 + sum(explain["boosts"].values()))
    return float(boosted * math.prod(explain["factors"].values()))
