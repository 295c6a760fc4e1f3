"""Texts that make a regular expression work hard, built from its own parse tree.

A backtracking matcher is slow where a repeat can be entered many times, or can trade characters
with another, and the match then fails. So each text leads up to a repeat, pumps it, and breaks off.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any

_ALPHABET = " a0A\n.-_/\\\"'`:,*=(<[{#\t>é語!@$%&+;?|~)]}"
_CHOICES = 4  # characters tried for a class, and ways to spell a sequence
_REPEATS = ("MAX_REPEAT", "MIN_REPEAT", "POSSESSIVE_REPEAT")
_SHORT_REPEAT = 8


@dataclass(frozen=True, order=True)
class Recipe:
    head: str
    pump: str
    tail: str = "\x01!"

    def text(self, size: int) -> str:
        return self.head + self.pump * (size // len(self.pump) + 1) + self.tail


def recipes(source: str, flags: int = 0) -> list[Recipe]:
    tree = _parser.parse(source, flags)
    found = {Recipe("", word + gap) for word in examples(source, flags) for gap in ("", " ", "\n")}
    for head, earlier, pump in _pumps(tree, "", (), tree.state.flags):
        found |= {Recipe(head, pump), Recipe("", head + pump), Recipe("", f"{head}{pump} ")}
        found |= {Recipe(head[:at], head[at:] + pump) for at in earlier[-3:]}
    return sorted(recipe for recipe in found if recipe.pump)


@cache
def examples(source: str, flags: int = 0) -> list[str]:
    """Short texts that match, lookarounds aside."""
    tree = _parser.parse(source, flags)
    return _spellings(tree, tree.state.flags)


def _pumps(
    nodes: Any, head: str, earlier: tuple[int, ...], flags: int
) -> Iterator[tuple[str, tuple[int, ...], str]]:
    """For each long repeat: the text before it, where earlier repeats stand in that, and a body."""
    for operation, value in nodes:
        if operation.name in _REPEATS and value[1] > _SHORT_REPEAT:
            bodies = _spellings(value[2], flags)[: 3 * _CHOICES]
            mixed = [a + b for a, b in product(bodies[:3], repeat=2) if a != b]
            yield from ((head, earlier, body) for body in (*bodies, *mixed))
            earlier = (*earlier, len(head))
        for child in _children(operation.name, value):
            yield from _pumps(child, head, earlier, flags)
        head += _node_spellings(operation, value, flags)[0]


def _children(name: str, value: Any) -> list[Any]:
    if name == "BRANCH":
        return list(value[1])
    if name == "ATOMIC_GROUP":
        return [value]
    return [value[-1]] if name in (*_REPEATS, "SUBPATTERN", "ASSERT", "ASSERT_NOT") else []


def _spellings(nodes: Any, flags: int) -> list[str]:
    parts = [_node_spellings(operation, value, flags) for operation, value in nodes]
    widest = max(map(len, parts), default=1)
    spelled = ("".join(part[way % len(part)] for part in parts) for way in range(widest))
    return list(dict.fromkeys(spelled))


def _node_spellings(operation: Any, value: Any, flags: int) -> list[str]:
    name = operation.name
    if name == "LITERAL":
        return [chr(value)]
    if name in ("IN", "ANY", "NOT_LITERAL"):
        return _members(operation, tuple(value) if name == "IN" else value, flags)
    if name in ("AT", "ASSERT", "ASSERT_NOT"):
        return [""]
    words = [word for child in _children(name, value) for word in _spellings(child, flags)]
    if name in _REPEATS:
        return [word * value[0] for word in words] + ([] if value[0] else words)
    return words or [""]


@cache
def _members(operation: Any, value: Any, flags: int) -> list[str]:
    state = _parser.State()
    state.flags = flags
    node = _compiler.compile(_parser.SubPattern(state, [(operation, value)]), re.NOFLAG)
    items = value if operation.name == "IN" else ()
    named = [chr(v if o.name == "LITERAL" else v[0]) for o, v in items if o.name in _NAMING]
    fitting = [char for char in dict.fromkeys([*_ALPHABET, *named]) if node.match(char)]
    return list(dict.fromkeys(fitting[:_CHOICES] + fitting[_CHOICES:][-2:])) or ["x"]


_NAMING = ("LITERAL", "RANGE")
