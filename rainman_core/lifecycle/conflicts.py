"""Which of the user's rules to withhold: the overridden, the unclear, and those that a file gives.

Rules also arrive by import, sync and review, and instruction files change at any time. So this is
decided when rules are served, and kept until a rule or a file changes. Waited hooks import this.

Of conflicting rules a pinned one is served, else this project's, else the newer.
"""

from __future__ import annotations

import zlib
from contextlib import suppress

from rainman_core.model import marks
from rainman_core.model.rules import CANDIDATE, HOSTS_NOTE, WRITTEN, order_of, place_of
from rainman_core.project import notices, state_files
from rainman_core.project.describe import one_line
from rainman_core.system import files
from rainman_core.system.untyped import as_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping, Sequence

    from rainman_core.memory import Memory
    from rainman_core.project.environment import Environment

_VERSION = 3
_LONGEST_SENTENCE = 300
_LONGEST_LINE = 600
_MOST_SENTENCES = 1_500
_COMPARED = 12  # sentences of the files, for each rule
_QUOTED = 80
_UNCLEAR = "it makes little sense without its conversation"
_TELLING = 4  # words; fewer are found together by chance
_MOST_OF = 0.7


def ends_rule(new: Memory, old: Memory) -> bool:
    return _excludes(order_of(new), order_of(old))


def withheld(env: Environment, rules: Sequence[Memory], texts: Mapping[str, str]) -> set[str]:
    """The ids not to serve. `texts` are the instruction files. The user hears of each conflict."""
    if not rules or not (texts or rules[1:] or _is_unchecked(rules[0])):
        return set()
    facts = [
        (r.id, r.content, r.layer, r.pinned, r.keys, r.metadata.get(WRITTEN), _is_unchecked(r))
        for r in rules
    ]
    inputs = zlib.crc32(ascii((_VERSION, sorted(facts, key=str), texts)).encode())
    saved = _saved(env)
    if saved.get("inputs") == inputs:
        return last_withheld(env)
    reasons = {rule.id: _UNCLEAR for rule in rules if _is_unchecked(rule) and _is_unclear(rule)}
    clear = [rule for rule in rules if rule.id not in reasons]
    reasons |= _by_files(clear, texts) | _by_rules(clear)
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


def _is_unchecked(rule: Memory) -> bool:
    """It was picked out of a conversation, and nobody has since vouched for it or used it."""
    is_picked = rule.source in ("session", "transcripts") and not rule.metadata.get("noted")
    is_vouched = rule.pinned or rule.uses or rule.history or CANDIDATE in rule.keys
    return is_picked and "quote" in rule.metadata and not is_vouched


def _is_unclear(rule: Memory) -> bool:
    """Earlier releases stored these as standing rules."""
    from rainman_core.language.standalone import stands_alone
    from rainman_core.language.written import shown_line

    line = shown_line(as_text(rule.metadata.get(WRITTEN)), rule.content)
    return not (line or stands_alone(order_of(rule)))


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
    from functools import cache

    from rainman_core.language.compare.orders import related_stems
    from rainman_core.language.compare.relation import REPEATS, relation
    from rainman_core.language.words import topic_words
    from rainman_core.text.terms import terms

    read = zip(range(_MOST_SENTENCES), _sentences(texts), strict=False)
    sentences = [(path, text, set(terms(text))) for _, (path, text) in read]
    words_of = cache(topic_words)  # each rule is held against the same lines
    reasons = {}
    for rule in [rule for rule in rules if not rule.pinned]:
        order = order_of(rule)
        if _is_written_in(rule, texts, words_of):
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


def _is_written_in(
    rule: Memory, texts: Mapping[str, str], words_of: Callable[[str], set[str]]
) -> bool:
    """The agent's line for it is there, though perhaps reworded, or an index lists that note."""
    written, note = (as_text(rule.metadata.get(key)) for key in (WRITTEN, HOSTS_NOTE))
    if not written:
        return False
    if any(written in text or (note and f"({note})" in text) for text in texts.values()):
        return True
    words = words_of(written)
    lines = (line[:_LONGEST_LINE] for text in texts.values() for line in text.splitlines())
    alike = (line for line in lines if len(words & words_of(line)) >= _MOST_OF * len(words))
    return len(words) >= _TELLING and any(not _excludes(line, written) for line in alike)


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
