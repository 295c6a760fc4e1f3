"""Dataclasses to and from plain JSON, for state that another release may have written."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import cache
from types import UnionType
from typing import Any, TypeVar, Union, cast, get_args, get_origin, get_type_hints

T = TypeVar("T")

_hints = cache(get_type_hints)


def dump(value: Any) -> Any:
    if is_dataclass(value):
        return {field.name: dump(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, dict):
        return {key: dump(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [dump(each) for each in value]
    return value


def load(kind: type[T], saved: object) -> T:
    """Unknown fields are ignored, and one that is missing or of another type takes its default.

    Raises TypeError if a field without a default is lacking, or `saved` has another shape.
    """
    return cast(T, _load(kind, saved))


def _load(kind: Any, saved: Any) -> Any:
    origin, parts = get_origin(kind) or kind, get_args(kind)
    if origin in (Union, UnionType):
        for part in parts:
            with suppress(TypeError):
                return _load(part, saved)
    elif is_dataclass(origin):
        if isinstance(saved, dict):
            return _instance(origin, saved)
    elif origin in (list, tuple):
        if isinstance(saved, list | tuple):
            return origin(map(_load, _item_types(origin, parts, len(saved)), saved))
    elif origin is Any or not isinstance(origin, type):
        return saved
    elif issubclass(origin, dict):  # a TypedDict is taken as it is
        if isinstance(saved, dict):
            return {key: _load(parts[1] if parts else Any, each) for key, each in saved.items()}
    elif isinstance(saved, (int, float) if origin is float else origin):
        return saved
    raise TypeError(f"expected {kind}, not {type(saved).__name__}")


def _instance(kind: Any, saved: dict[str, Any]) -> Any:
    values, hints = {}, _hints(kind)
    for field in fields(kind):
        if field.name in saved:
            with suppress(TypeError):
                values[field.name] = _load(hints[field.name], saved[field.name])
    return kind(**values)


def _item_types(origin: type, parts: tuple[Any, ...], length: int) -> tuple[Any, ...]:
    if origin is list or not parts or parts[-1] is ...:
        return (parts[:1] or (Any,)) * length
    if len(parts) != length:
        raise TypeError(f"expected {len(parts)} items, not {length}")
    return parts
