"""Orders that the user has given before, so that one given again in another session is seen."""

from __future__ import annotations

from collections.abc import Collection
from typing import TypedDict

from rainman_core.engine import Engine
from rainman_core.language.compare.claims import claim
from rainman_core.language.compare.relation import REPEATS, relation
from rainman_core.language.sentences import with_apostrophes
from rainman_core.language.wishes import agree, wish_in
from rainman_core.project import state_files
from rainman_core.system import files
from rainman_core.system.lock import locked
from rainman_core.text.terms import terms

_VERSION = 2
_MOST = 500
_ALIKE = 0.7


class Order(TypedDict):
    text: str
    prompt: str  # a digest of the whole prompt
    event: str
    session: str


def note_order(engine: Engine, order: Order) -> list[Order]:
    """Note an order, and return the same from other sessions that were read before it."""
    path = state_files.path(engine.env, state_files.ORDERS, create=True)
    with locked(path):
        orders = _read(path)
        own = (at for at, o in enumerate(orders) if (o["event"], o["text"]) == _identity(order))
        place = next(own, len(orders))
        if place == len(orders):
            _write(path, [*orders[-_MOST:], order])
    others = (each for each in orders[:place] if each["session"] != order["session"])
    return [each for each in others if asks_the_same(order["text"], each["text"])]


def asks_the_same(new: str, old: str) -> bool:
    return says_the_same(new, old) or agree(wish_in(new), wish_in(old))


def says_the_same(new: str, old: str) -> bool:
    """In much the same words of any language, and with the same numbers and denials."""
    mine, theirs = set(terms(with_apostrophes(new))), set(terms(with_apostrophes(old)))
    if mine.isdisjoint(theirs):
        return new == old
    verdict = relation(new, old)
    return verdict == REPEATS or (
        not verdict
        and len(mine & theirs) >= _ALIKE * len(mine | theirs)
        and (claim(new).denied, claim(new).values) == (claim(old).denied, claim(old).values)
        and (mine <= theirs or theirs <= mine)
    )


def drop_orders(engine: Engine, sessions: Collection[str]) -> None:
    path = state_files.path(engine.env, state_files.ORDERS, create=True)
    with locked(path):
        _write(path, [order for order in _read(path) if order["session"] not in sessions])


def _identity(order: Order) -> tuple[str, str]:
    return order["event"], order["text"]


def _read(path: str) -> list[Order]:
    saved = files.read_json(path)
    return saved["orders"] if isinstance(saved, dict) and saved.get("version") == _VERSION else []


def _write(path: str, orders: list[Order]) -> None:
    files.write_json(path, {"version": _VERSION, "orders": orders})
