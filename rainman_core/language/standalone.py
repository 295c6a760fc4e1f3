"""Whether the user's words can be given to a session that never saw their conversation.

This errs towards no: what fails waits in review, whereas what passes opens every later session.
"""

from __future__ import annotations

from rainman_core.language.rules import gives_absolute_order, states_rule
from rainman_core.language.sentences import plain, without_filler
from rainman_core.system.patterns import pattern

_LEAD_IN = pattern(
    r"(?:(?:yes|yeah|yep|no|nope|nah|remember|keep in mind|don't forget|for future reference)\b"
    r"(?: that\b)?[\s,:.!-]{0,4}){0,2}"
)
_ANSWER = pattern(
    r"(?:yes|yeah|yep|y|nope|nah|sure|agreed?)\b"
    r"|(?:no|not (?:really|quite|exactly|yet)|(?:kind|sort) of|maybe|exactly|correct)[,.!:]"
)
_THE_PROJECT = r"project|repo|codebase|team|app|folder|dir|pack|machine|mac|laptop|computer"
# These point at something that only the conversation names.
_UNNAMED_SUBJECT = pattern(
    r"(?:it|they)(?:'s|'re)? (?!(?:is )?(?:better|best|important|fine|ok|safer)\b)"
    rf"|(?:this|that|these|those)\b(?! (?:is an? |{_THE_PROJECT}))"
)
_POINTS_AWAY = pattern(
    r"\b(?:option|approach|alternative|point|step|phase|task) #?\d"
    r"|^(?:\S+ ){0,4}(?:all|both|each) of (?:them|these|those)\b"
    r"|\b(?:the|as) (?:above|former|latter)\b|\bour (?:previous|last|earlier)\b"
)
# A hope, an imagined case, or the next piece of work.
_NO_ORDER = pattern(
    r"^\W{0,2}(?:(?:i |we )?hope|hopefully|imagine|suppose|(?:for )?example|scenario|e\.g)\b"
    r"|\bthere (?:might|may|could) be\b|\balso (?:needs?|have) to\b"
)
_PROPOSES = pattern(r"let'?s (?!(?:not|always|never|keep|stick|use|avoid|stop|only)\b)")
# Unlike "remember", these mostly draw attention to something for the task in hand.
_POINTS_OUT = pattern(r"keep in mind|don't forget(?! to\b)")
_NORM = pattern(
    r"n't\b|\b(?:should|must|always|never|only|not|no|needs?|ha(?:ve|s) to|uses?|is|are)\b"
)


def stands_alone(words: str) -> bool:
    """For words that a rule was inferred from, or that were worded as one."""
    text = without_filler(plain(words))
    lead_in = _LEAD_IN.match(text)
    point = without_filler(text[lead_in.end() :]) if lead_in else text
    if _NO_ORDER.search(point) or _POINTS_AWAY.search(point):
        return False
    if _UNNAMED_SUBJECT.match(point) and not gives_absolute_order(words):
        return False
    if _POINTS_OUT.match(text):
        return bool(_NORM.search(point))
    return states_rule(words) or not (_ANSWER.match(text) or _PROPOSES.match(point))
