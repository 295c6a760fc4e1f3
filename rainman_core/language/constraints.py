"""Limits that the user puts on the work in hand, and the words that lift them.

Missing a constraint costs more than repeating a doubtful one, so these tests lean towards yes,
and `lifts` towards no.
"""

from __future__ import annotations

import re
from functools import lru_cache

from rainman_core.language.prompts import typed_words
from rainman_core.language.reactions import is_approval
from rainman_core.language.rules import gives_absolute_order, is_for_now, states_rule
from rainman_core.language.scope import ANY_CHANGE, may_withdraw, named_folder, withdraws
from rainman_core.language.sentences import clauses, is_question, plain, split_sentences
from rainman_core.language.words import topic_words
from rainman_core.system.patterns import pattern

_NOT_A_LIMIT = r"(?!worry|know|think|see|understand|mind|care|remember|get\b|have\b|hesitate)"
_LIMITING_CLAUSE = pattern(
    rf"(?:(?:you|we) |let'?s )?(?:don't {_NOT_A_LIMIT}|avoid |only |(?:must|shouldn't|mustn't)\b"
    r"|stop \w+ing|stick (?:to|with)|stay |hold off|make sure|be (?:sure|careful)"
    r"|keep (?!going|working|on\b|it up))|(?:let'?s|you|try|(?:can|could) you(?: please)?) not "
    r"|no (?:new|more|other|extra|need|\w+ing\b|(?:\w+ )?(?:changes|edits|commits|mocks))"
    r"|(?:ask|check with|wait for) (?:me|my|first|before)|use .{1,60} (?:instead|rather than)"
)
_LIMITING_PHRASE = pattern(
    r"\bi (?:don't|never) want\b|\bi(?:'d| would) (?:rather|prefer)\b|\bleave .{1,60}\b(?:alone"
    r"|as[ -]is|untouched|unchanged|to me|for now|for later)|\bwithout (?:\w+ing|my|any|new)\b"
    r"|\b(?:must|should) (?:not|never|only|stay|remain)\b|\b(?:out of scope|not allowed|not yet)\b"
    r"|\b(?:has|have|needs?) to (?:stay|remain|keep)\b|\bbefore e(?:very|ach)\b|\bmust have\b"
)
# The work stops at a point until the user has had their say.
_AWAITS_USER = pattern(
    r"\b(?:show|tell|ask|let|give|check with) me\b.{0,80}\b(?:before|first)\b|\bwait for m[ey]\b"
    r"|\b(?:until|unless|once) (?:i|we) (?:say|tell|approv|confirm|agree)"
    r"|\b(?:just|only) (?:plan|propose|analy[sz]e|investigate|explain|research)\b"
    r"|\b(?:plan|propose|discuss|analy[sz]e|explain)\b.{0,60}\b(?:first|before)\b"
)
_NO_WORK_YET = pattern(
    r"\b(?:don't|no|without) (?:\w+ )?(?:implement|cod|edit|chang|writ|start|fix|do)\w*"
    r"(?: (?:any\w*|it|the|code|changes|files)){0,4}(?: just)?(?: yet| for now|[.!]?$)"
)
_FOR_NOW = pattern(r"\b(?:yet|for now|right now|until|for the moment|hold off)\b")
_PERMISSION = pattern(
    r"\b(?:(?:you|we) (?:can|may)(?!'| not| only)|feel free|go ahead|(?:fine|ok|okay|safe|allowed)"
    r" (?:to|now)|(?:forget|ignore|scratch) (?:what i said|that|the rule)|never ?mind)\b"
)
_START_WORK = pattern(r"(?:now )?(?:go ahead|proceed|implement|start|do it|apply|build it)\b")
_NEGATION = pattern(r"n't\b|\b(?:not|never|no|without|avoid|before)\b")
_FORBIDDEN = pattern(r"\b(?:don't|never|not|no|avoid|without|hold off(?: on)?) (.{1,80})")
_ANY_CHANGE = ANY_CHANGE | topic_words("leave alone file files")


def is_constraint(sentence: str) -> bool:
    text = plain(sentence)
    if is_question(sentence) and not re.search(r"\b(?:can|could|would) (?:you|we)\b", text):
        return False
    return bool(
        any(_LIMITING_CLAUSE.match(clause) for clause in clauses(sentence))
        or _LIMITING_PHRASE.search(text)
        or _AWAITS_USER.search(text)
        or gives_absolute_order(sentence)
        or states_rule(sentence)
    )


def lifts(prompt: str, constraint: str) -> bool:
    """Whether a later prompt ends an earlier constraint."""
    limit = plain(constraint)
    standing = states_rule(constraint)
    later = _typed_statements(prompt)
    if not standing and _holds_all_work(limit):
        starts = any(_START_WORK.match(part) for line in later for part in clauses(line))
        if (starts or is_approval(prompt)) and not any(_holds_all_work(plain(s)) for s in later):
            return True
    if any(_ends_rule(sentence, constraint) for sentence in later if standing):
        return True
    subject = _subject(constraint)
    for sentence in later:
        if _PERMISSION.search(plain(sentence)) and not is_constraint(sentence):
            if subject and len(subject & topic_words(sentence)) * 2 >= len(subject):
                return True
        elif not standing and _orders(sentence, subject, bool(_FOR_NOW.search(limit))):
            return True
    return False


@lru_cache(maxsize=4)  # one prompt is held against every constraint
def _typed_statements(prompt: str) -> list[str]:
    """A pasted "you can push now" lifts nothing."""
    return [each for each in split_sentences(typed_words(prompt)) if not is_question(each)]


def _ends_rule(sentence: str, rule: str) -> bool:
    if may_withdraw(sentence):
        return withdraws(sentence, rule) and not is_for_now(sentence)
    if not states_rule(sentence) or named_folder(sentence):
        return False
    from rainman_core.language.compare.relation import CONFLICTS, CORRECTS, relation

    return relation(sentence, rule) in (CORRECTS, CONFLICTS)


def _holds_all_work(limit: str) -> bool:
    if _NO_WORK_YET.search(limit):
        return True
    # "Don't push until I say so" waits for a word about pushing, not for any yes.
    return bool(_AWAITS_USER.search(limit)) and not re.search(
        r"\b(?:commit|push|merg|deploy|delet|releas|publish|install)", limit
    )


def _subject(constraint: str) -> set[str]:
    text = constraint[:700].lower().replace("’", "'").replace("do not", "don't")
    found = _FORBIDDEN.search(text) or re.search(r"\bbefore (.{1,80})", text)
    words = re.split(
        r"[,;]| (?:until|unless|because|yet|before|without) ", found[1] if found else text
    )
    return topic_words(words[0]) - _ANY_CHANGE


def _orders(sentence: str, subject: set[str], for_now: bool) -> bool:
    """Whether the sentence asks for the very thing that was held back."""
    for clause in clauses(sentence):
        words = topic_words(clause)
        verb = topic_words(clause.removeprefix("now ").removeprefix("let's ").partition(" ")[0])
        if verb & subject and not _NEGATION.search(clause):
            return subject <= words or (for_now and len(subject) == 1)
    return False
