"""What a rule is for and against, to tell a repetition from a correction from another rule."""

from __future__ import annotations

import re
from typing import NamedTuple

from rainman_core.language.sentences import LONGEST_SENTENCE, plain
from rainman_core.language.words import topic_words
from rainman_core.system.patterns import pattern

_AGAINST = r"never|don'?t|do not|shouldn't|mustn't|not|no longer|no more|avoid|stop"
_TURN = pattern(rf"\b({_AGAINST}|instead of|rather than|over|no(?= \w))\b|[,;:—–]|\.\s| - | but ")
_REASON = pattern(r"\b(?:because|since|so that|otherwise)\b")
_SCOPE = pattern(r"\b(?:for|in|on|when|before|after|under|inside|against|with|is|are)\b")
_CORRECTION = pattern(
    r"\b(?:actually|instead|any ?more|no longer|now|from here on|switch(?:ed|ing)?|moved|migrated"
    r"|changed my mind|scratch that|correction|going forward)\b|^no[,.]"
)
_PURPOSE = pattern(r"\buse\b.{1,80}\bfor\b|\b(?:is|are)\b|\binstead\b")
_RETRACTION = pattern(
    r"\b(?:forget|drop|scrap|remove|ignore) (?:the|that|my) (?:\S+ ){0,3}rule\b"
    r"|\brule\b.{0,60}\b(?:no longer|doesn't) appl|\bforget what i said\b"
)
# A project picks one of each, so that asking for one is asking to stop using the others.
_RIVALS = tuple(
    topic_words(names)
    for names in (
        "npm pnpm yarn bun",
        "pip uv poetry pipenv pdm conda",
        "tabs spaces",
        "jest vitest mocha",
        "pytest unittest",
        "maven gradle",
        "docker podman",
        "single double",
        "camelcase snake kebab",
        "british american",
    )
)
_FRAME = topic_words("here everywhere codebase team switched moved future rule please asked")


class Stance(NamedTuple):
    wants: set[str]
    rejects: set[str]
    scope: set[str]  # where, when or what for

    @property
    def words(self) -> set[str]:
        return self.wants | self.rejects | self.scope


def stance(sentence: str) -> Stance:
    text = _REASON.split(sentence[:LONGEST_SENTENCE].lower().replace("’", "'"))[0]
    found = Stance(set(), set(), set())
    parts = _TURN.split(re.sub(r"don't forget|from (?:now|here) on", "", text))
    for turn, part in zip([None, *parts[1::2]], parts[::2], strict=True):
        head, *scope = _SCOPE.split(part, maxsplit=1)
        (found.rejects if turn else found.wants).update(topic_words(head) - _FRAME)
        found.scope.update(topic_words("".join(scope)) - _FRAME)
    return found


def repeats(new: str, old: str) -> bool:
    """Whether a sentence asks for what an earlier one did, and for nothing else of note."""
    first, second = stance(new), stance(old)
    if not first.words or first.wants & second.rejects or first.rejects & second.wants:
        return False
    if first.scope != second.scope and first.words != second.words:
        return False
    if first.wants and second.wants:
        return first.wants == second.wants
    return first.rejects == second.rejects and bool(first.rejects)


def contradicts(new: str, old: str) -> bool:
    """Whether both cannot hold. A narrower rule is an exception to a wider one, not its end."""
    first, second = stance(new), stance(old)
    if _differs_in_value(first, second, corrects(new) and bool(_PURPOSE.search(plain(new)))):
        return True
    if first.scope - second.words and not (corrects(new) and not second.scope and first.rejects):
        return False
    if first.wants and first.wants <= second.rejects and not first.rejects & second.rejects:
        return True
    if first.rejects and first.rejects <= second.wants and not first.wants & second.wants:
        return True
    mine, theirs = first.wants - second.wants, second.wants - first.wants
    return any(mine & family and theirs & family for family in _RIVALS)


def _differs_in_value(first: Stance, second: Stance, corrected: bool) -> bool:
    """The same frame around another number, or around another word if this is a correction."""
    mine, theirs = first.words - second.words, second.words - first.words
    shared = first.words & second.words
    if not (mine and theirs and shared) or first.rejects or second.rejects:
        return False
    if all(word.isdigit() for word in mine | theirs):
        return True
    # One tool "for" a purpose takes the place of another; one more step "before" a commit need not.
    return corrected and bool(first.scope) and first.scope == second.scope and len(mine) == 1


def corrects(sentence: str) -> bool:
    return _CORRECTION.search(plain(sentence)) is not None


def retracts(sentence: str, rule: str) -> bool:
    """As in "forget the rule about vendor"."""
    if not _RETRACTION.search(plain(sentence)) or re.search(r"n't (?:forget|ig|dr|rem)", sentence):
        return False
    named = topic_words(sentence) - topic_words(
        "forget drop scrap remove ignore rule applies apply"
    )
    return bool(named) and named <= topic_words(rule)
