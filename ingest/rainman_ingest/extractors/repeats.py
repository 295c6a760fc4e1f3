"""Orders that the user has given before, kept as digests so that a repetition can be seen."""

from __future__ import annotations

from collections.abc import Collection

from rainman_core.engine import Engine
from rainman_core.language.compare.claims import claim
from rainman_core.language.compare.orders import sides
from rainman_core.memory import derive_id
from rainman_core.project import state_files
from rainman_core.system import files
from rainman_core.system.lock import locked

_VERSION = 1
_MOST = 1_000

Order = dict[str, str]


def note_order(engine: Engine, sentence: str, event: str, session: str) -> list[str]:
    """Note an order, and return the sessions in which other events gave it. A replay gets none."""
    wants, rejects, scope = sides(claim(sentence))
    digest = derive_id("+" if wants else "-", *sorted((wants or rejects) | scope))
    path = _path(engine)
    with locked(path):
        orders = _read(path)
        same = [order for order in orders if order["digest"] == digest]
        if any(order["event"] == event for order in same):
            return []
        _write(path, [*orders[-_MOST:], {"digest": digest, "event": event, "session": session}])
    return [order["session"] for order in same]


def drop_orders(engine: Engine, sessions: Collection[str]) -> None:
    path = _path(engine)
    with locked(path):
        _write(path, [order for order in _read(path) if order["session"] not in sessions])


def _path(engine: Engine) -> str:
    return state_files.path(engine.env, state_files.ORDERS, create=True)


def _read(path: str) -> list[Order]:
    saved = files.read_json(path)
    return saved["orders"] if isinstance(saved, dict) and saved.get("version") == _VERSION else []


def _write(path: str, orders: list[Order]) -> None:
    files.write_json(path, {"version": _VERSION, "orders": orders})
