"""A hit's explanation, as lines for people."""

from collections.abc import Mapping

from rainman_core.search.hit import Hit

_SHOWN_TERMS = 8


def arithmetic(hit: Hit) -> list[str]:
    explain = hit.explain
    parts, boosts, factors = explain["parts"], explain["boosts"], explain["factors"]
    product = [f"{sum(parts.values()):.3f}"]
    if boosts:
        product.append(f"(1 + {_listed(boosts, ' + ')})")
    if factors:
        product.append(_listed(factors, " × "))
    lines = [
        f"score {hit.score:.3f} = {' × '.join(product)}",
        f"{product[0]} = {_listed(parts, ' + ')}",
    ]
    ranked = sorted(explain["terms"].items(), key=lambda item: -item[1])
    shown = dict(ranked[:_SHOWN_TERMS])
    if rest := ranked[_SHOWN_TERMS:]:
        shown[f"{len(rest)} more"] = sum(amount for _, amount in rest)
    if shown:
        lines.append(f"terms: {_listed(shown, ' + ')}")
    guesses = explain.get("guesses", {})
    return lines + [f"read {word!r} as {term!r}" for word, term in guesses.items()]


def _listed(values: Mapping[str, float], sign: str) -> str:
    return sign.join(f"{value:.3f} {name}" for name, value in values.items())
