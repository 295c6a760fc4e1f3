"""The clause of a sentence that says how to work, and whether it is said of more than one task.

    wish_in("looks good, but don't amend commits") == "don't amend commits"

Most lasting wishes are such a clause on a task. Its grammar tells how far it reaches: "don't amend
commits" is about a kind of thing, and "don't amend the commit" about the one at hand.
"""

from __future__ import annotations

from rainman_core.language.sentences import LONGEST_SENTENCE, is_question, plain
from rainman_core.language.words import topic_words
from rainman_core.system.patterns import pattern

_NOT = r"(?:do not|don['’]?t)"
_INSISTS = rf"(?:make sure|ensure|remember to|{_NOT} forget to)"
_ORDER = pattern(
    r"(?i)(?:^\W{0,3}|[,;:—–] {1,3}| - |\b(?:and|but|so|also|please|pls|just|let['’]?s) )"
    rf"(?=(?:{_INSISTS}|{_NOT}(?! (?:know|think|see|understand|get|have|worry|need))"
    r"|never|always|stop \w+ing|avoid|prefer|use)\b)"
)
# What stands before such a clause may limit it.
_SETTING = pattern(
    r"\b(?:if|when\w*|unless|until|before|after|once|while|otherwise)\b"
    r"|(?:^|[,;:] )(?:in|for|on|with)\b|\b(?:we|i|you|they|it|which|that) (?:also |just )?$"
)
_ASIDE = pattern(r"[,;(\[]|\.\s| [-—–] | (?:as|because|since|so|but) ")
_OCCASION = pattern(r"^(?:before|after) [^,]{1,60}, ")
_AT_HAND = pattern(
    r"\b(?:it|this|that|these|those|them|here|there|now|again|first|anything|until|then|other|following)\b"
    r"|(?<![a-z\d])\d"
)
# What to run or skip depends on the occasion, unless the user says "never".
_ANY_OF_A_KIND = pattern(
    r"(?:don't(?! forget| (?:re-?)?run)|never|stop(?! (?:re-?)?running)) \w+ "
    r"(?:(?!(?:the|an?|my|your|our|any|all|me|to|too)\b)[\w-]+ ){0,3}"
    r"(?!(?:changes|edits|files)\b)[\w-]{2,}[^\Wsui]s\b"
    r"|(?:avoid(?! \w+ing)|prefer) (?!(?:the|an?|any)\b)"
)
_HABIT = pattern(
    r"\b(?:before|after|when) (?:you )?(?:(?:commit|push|merg|test|deploy|releas)(?:e|t?ing)?"
    r"|mak(?:e|ing) (?:any )?changes)\b(?! \w)"
    r"|\bwhere(?:ver)? (?:possible|applicable)\b|\bwhenever possible\b"
)
_REASON = pattern(r"\b(?:because|since)\b|(?:\bas|,| [-—–]) (?:it|that|they)\b")
_BANS = pattern(
    r"(?:don't(?! forget)|never|stop|avoid)\b|.{0,60}\b(?:should|must|does|do)(?:n't| not)"
)
_CHECKS = pattern(
    r"(?:do (?:we|you)|does it) (?:also )?(?:need|have) to (?:add|update|write|run|bump)\b"
    r"|(?:should|shouldn't) (?:we|you) (?:also )?(?:add|update|write|run|bump)\b|did you \w"
)
_CHORE = pattern(r"\b(?:test|doc|documentation|readme|changelog|lint|review|version)s?\b")
_FRAME = topic_words("ensure forget important possible applicable explicitly needed")
_FEWEST_SHARED = 2
_TERSE = 5  # words of a subject


def wish_in(sentence: str) -> str:
    """From where its first order starts, word for word, or "". Checking on a chore asks for it."""
    if checks_on_a_chore(sentence):
        return sentence
    found = _ORDER.search(sentence[:LONGEST_SENTENCE])
    if not found or is_question(sentence):
        return ""
    head = sentence[: found.end()]
    is_quoted = any(head.count(mark) % 2 for mark in '"`') or head.count("(") > head.count(")")
    if is_quoted or "“" in head:
        return ""
    return sentence if _SETTING.search(f"{plain(head)} ") else sentence[found.end() :]


def is_general(wish: str) -> bool:
    """It names a subject, and nothing that only the task in hand has."""
    order = _order(wish)
    return len(_subject(order)) >= _FEWEST_SHARED and not _AT_HAND.search(order)


def is_about_a_kind(wish: str) -> bool:
    """A ban on a bare plural, or a preference."""
    return _ANY_OF_A_KIND.match(_order(wish)) is not None


def is_a_habit(wish: str) -> bool:
    """It names an occasion that every task has, such as "before pushing"."""
    return _HABIT.search(plain(wish)) is not None


def gives_a_reason(wish: str) -> bool:
    return _REASON.search(plain(wish)) is not None


def only_picks_a_tool(wish: str) -> bool:
    """As many a single task does."""
    return plain(wish).startswith("use ")


def is_terse(wish: str) -> bool:
    """It leaves no room for the task that it came with."""
    text = plain(wish)
    has_a_purpose = only_picks_a_tool(wish) and " to " in text
    return len(_subject(text)) <= _TERSE and not has_a_purpose


def checks_on_a_chore(sentence: str) -> bool:
    """As "do we need to update the docs?" does, when the agent has left that out."""
    text = plain(sentence)
    return bool(_CHECKS.match(text) and _CHORE.search(text))


def agree(one: str, other: str) -> bool:
    """Whether two wishes ask for much the same. A word in another's place makes two wishes."""
    orders = _order(one), _order(other)
    fewer, more = sorted(map(_subject, orders), key=len)
    bans = {bool(_BANS.match(order)) for order in orders}
    return len(fewer) >= _FEWEST_SHARED and fewer <= more and len(bans) == 1


def _order(wish: str) -> str:
    """Without its reason or its alternative."""
    text = plain(wish.replace("`", "")).replace("sure that", "sure")
    return _ASIDE.split(_OCCASION.sub("", text), maxsplit=1)[0]


def _subject(order: str) -> set[str]:
    return topic_words(order) - _FRAME
