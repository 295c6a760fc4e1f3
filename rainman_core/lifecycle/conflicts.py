"""Which of the user's rules to withhold: those overridden, and those that a file gives already.

Rules also arrive by import, sync and review, and instruction files change at any time. So this is
decided when rules are served, and kept until a rule or a file changes. Waited hooks import this.

Of conflicting rules a pinned one is served, else this project's, else the newer.
"""

from __future__ import annotations

import zlib
from contextlib import suppress

from rainman_core.model import marks
from rainman_core.model.rules import WRITTEN, order_of, place_of
from rainman_core.project import notices, state_files
from rainman_core.project.describe import one_line
from rainman_core.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence

    from rainman_core.memory import Memory
    from rainman_core.project.environment import Environment

_VERSION = 2
_LONGEST_SENTENCE = 300
_MOST_SENTENCES = 1_500
_COMPARED = 12  # sentences of the files, for each rule
_QUOTED = 80


def ends_rule(new: Memory, old: Memory) -> bool:
    return _excludes(order_of(new), order_of(old))


def withheld(env: Environment, rules: Sequence[Memory], texts: Mapping[str, str]) -> set[str]:
    """The ids not to serve. `texts` are the instruction files. The user hears of each conflict."""
    if not rules or not (texts or rules[1:]):
        return set()
    facts = [(r.id, r.content, r.layer, r.pinned, r.keys, r.metadata.get(WRITTEN)) for r in rules]
    inputs = zlib.crc32(ascii((_VERSION, sorted(facts, key=str), texts)).encode())
    saved = _saved(env)
    if saved.get("inputs") == inputs:
        return last_withheld(env)
    reasons = _by_files(rules, texts) | _by_rules(rules)
    with suppress(OSError):  # a store that cannot be written can still speak
        path = state_files.path(env, state_files.WITHHELD, create=True)
        files.write_json(path, {"inputs": inputs, "ids": sorted(reasons)})
        for rule in rules:
            if reason := reasons.get(rule.id):
                said = f"Rainman has stopped serving the rule “{one_line(rule.content, _QUOTED)}”"
                keep = f"To keep serving it: `rainman pin {rule.id}`"
                notices.leave_once(env, f"conflict-{rule.id}", f"{said}, since {reason}. {keep}")
    return set(reasons)


def last_withheld(env: Environment) -> set[str]:
    ids = _saved(env).get("ids")
    return set(map(str, ids)) if isinstance(ids, list) else set()


def _saved(env: Environment) -> dict[str, object]:
    saved = files.read_json(state_files.path(env, state_files.WITHHELD))
    return saved if isinstance(saved, dict) else {}


def _by_rules(rules: Sequence[Memory]) -> dict[str, str]:
    """A pinned rule wins, then this project's own, then the one said last."""
    standing: list[Memory] = []
    reasons = {}
    for rule in sorted(rules, key=lambda r: (not r.pinned, r.layer == "global", -r.timestamp)):
        winner = next((other for other in standing if _conflict(other, rule)), None)
        if winner:
            reasons[rule.id] = f"it conflicts with “{one_line(winner.content, _QUOTED)}”"
        else:
            standing.append(rule)
    return reasons


def _conflict(one: Memory, other: Memory) -> bool:
    is_cleared = marks.has(one, marks.DECLINED, other.id) or marks.has(
        other, marks.DECLINED, one.id
    )
    if is_cleared or place_of(one) != place_of(other) or (one.pinned and other.pinned):
        return False
    old, new = sorted((one, other), key=lambda rule: rule.timestamp)
    return ends_rule(new, old)


def _by_files(rules: Sequence[Memory], texts: Mapping[str, str]) -> dict[str, str]:
    """With an empty reason for a rule that a file repeats."""
    from rainman_core.language.compare.orders import related_stems
    from rainman_core.language.compare.relation import REPEATS, relation
    from rainman_core.text.terms import terms

    read = zip(range(_MOST_SENTENCES), _sentences(texts), strict=False)
    sentences = [(path, text, set(terms(text))) for _, (path, text) in read]
    reasons = {}
    for rule in [rule for rule in rules if not rule.pinned]:
        order, written = order_of(rule), rule.metadata.get(WRITTEN)
        if isinstance(written, str) and written and any(written in t for t in texts.values()):
            reasons[rule.id] = ""
            continue
        stems = related_stems(order)
        near = [each for each in sentences if not stems.isdisjoint(each[2])]
        near.sort(key=lambda each: -len(stems & each[2]) / len(stems | each[2]))
        for path, text, _ in near[:_COMPARED]:
            if relation(order, text) == REPEATS and relation(text, order) == REPEATS:
                reasons[rule.id] = ""
                break
            if place_of(rule) == ("", False) and _excludes(text, order):
                reasons[rule.id] = f"{path} says “{one_line(text, _QUOTED)}”"
                break
    return reasons


def _sentences(texts: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    from rainman_core.language.sentences import split_sentences

    for path, text in texts.items():
        for sentence in split_sentences(text):
            is_name = sentence.isascii() and " " not in sentence  # as in a list of folders
            if len(sentence) <= _LONGEST_SENTENCE and sentence[0] not in "#|" and not is_name:
                yield path, sentence


def _excludes(new: str, old: str) -> bool:
    from rainman_core.language.compare.relation import CONFLICTS, CORRECTS, relation

    return relation(new, old) in (CORRECTS, CONFLICTS)
