"""Whether a sentence of the user's is meant to hold beyond the work in hand.

A false rule is repeated at the start of every session, so these tests lean towards no.
"""

from __future__ import annotations

import re
from typing import Literal

from rainman_ingest.language.sentences import (
    LONGEST_SENTENCE,
    clauses,
    is_question,
    plain,
    without_filler,
)

# "stated" is a rule by its wording. "implied" may be one, if what happens next bears that out.
Strength = Literal["stated", "implied", ""]

_FOR_NOW = re.compile(
    r"\b(?:yet|for now|right now|just now|today|tonight|this time|this once|at the moment"
    r"|for the moment|for the time being|temporar(?:y|ily)|meanwhile|until (?:i|we|you|the)"
    r"|(?:for|in|during|of) this (?:task|session|change|pr|fix|one|step|refactor|ticket|branch"
    r"|commit|conversation|chat|run|case|test|function|feature|round|phase|plan))\b"
)
_REMEMBER = re.compile(
    r"(?:(?:i want you to|(?:can|could) you(?: please)?) )?"
    r"(?:(?:remember|keep in mind|bear in mind|don't forget)(?: that\b| this:|:|,| (?=we |i |the "
    r"|our ))|remember to (?:always|never)|for (?:future reference|the record|next time)|(?:new "
    r"|house )?rule:)"
)
_FROM_NOW_ON = re.compile(
    r"\b(?:from now on|from here on|going forward|in (?:the )?future(?=,| please| always| never"
    r"| don't| use|[.!]?$)|as a (?:general )?rule|next time,? (?:please|don't|use|ask|run|just)"
    r"|in all future|ever again)\b"
)
# After "always" or "never" these describe what happens, or happened; they give no order.
_NOT_AN_ORDER = (
    r"(?!(?:mind|been|seen|heard|had|got|was|did|saw|thought|knew|said|ran|made|the|a|an|on|in|at"
    r"|true|false|null|empty|zero|good|nice|happy|before|again|once|ending|have to|get|see|end up"
    r"|seem|\w+[^e\W]ed|\w{3,}ing|\w+[^su\W]s)\b)(?=[a-z§])"
)
_ABSOLUTE = re.compile(
    r"(?:(?:you|we) (?:should|must|need to|have to) |we |(?:make sure|be sure|remember) (?:to|you) "
    rf"|i (?:want|need) you to )?(?:always|never(?: ever)?|don't ever) {_NOT_AN_ORDER}"
    r"|i (?:always|never) want\b|under no circumstances"
)
_HABIT_VERB = (
    r"(?:use|prefer|write|keep|put|name|follow|run|squash|rebase|commit|push|merge|deploy|allow"
    r"|support|target|pin|mock|format|indent|store)"
)
_CUSTOM = re.compile(
    rf"we (?:only )?{_HABIT_VERB} .{{1,80}}\b(?:not|never|instead of|rather than)\b"
    r"|(?:this|our|the) (?:project|repo|repository|codebase|team) (?:only )?uses .{1,80}\bnot\b"
    r"|(?:our|the|my) (?:\w+ )?(?:convention|rule|policy|standard) (?:here )?is\b"
    r"|i (?:generally |usually |always )prefer\b"
)
_WHOLE_PROJECT = re.compile(
    r"\b(?:in|for|across|throughout) (?:this|our|the whole|all|any|every|all my|my) "
    r"(?:projects?|repos?|repository|codebase|team)\b|\b(?:project|repo)-wide\b"
)
_EVERY_TIME = re.compile(
    r"\b(?:whenever|every time|each time|any ?time) you\b"
    r"|\b(?:before|after|on|for|with) (?:every|each) (?:commit|push|change|edit|run|pr|release)\b"
)
_ORDER = re.compile(
    r"(?:don't (?!worry|know|think|see|understand|mind|care|get\b|have\b|forget|bother)|avoid "
    r"|stop \w+ing|prefer |only \w+ |use |run |keep |write |put |add |update |ask |make sure|no )"
)
_PREFERENCE = re.compile(
    rf"we (?:don't |only )?{_HABIT_VERB}\b|i (?:prefer|don't like|hate|dislike|don't want you)\b"
    r"|(?:don't|avoid|stop) (?:us|add|writ|put|includ|run|creat|commit|push|mock|edit|mention"
    r"|amend|leav|mak|hardcod|skip|ask)\w* |prefer |use .{1,60}\b(?:instead|not|rather than)\b"
    r"|you (?:should|must)(?:n't| not)\b|no (?:more )?\w+s in\b"
)


def rule_strength(sentence: str) -> Strength:
    text = without_filler(plain(sentence))
    if len(sentence) > LONGEST_SENTENCE or _FOR_NOW.search(text):
        return ""
    asks = text.startswith(("can you", "could you"))
    if is_question(sentence) and not asks:
        return ""
    if asks_to_remember(sentence) or _FROM_NOW_ON.search(text):
        return "stated"
    parts = clauses(sentence)
    if _CUSTOM.match(text) or gives_absolute_order(sentence):
        return "stated"
    prefers = any(_PREFERENCE.match(part) for part in [text, *parts])
    orders = prefers or any(_ORDER.match(part) for part in parts)
    if (orders and _EVERY_TIME.search(text)) or (prefers and _WHOLE_PROJECT.search(text)):
        return "stated"
    return "implied" if prefers else ""


def asks_to_remember(sentence: str) -> bool:
    return _REMEMBER.match(without_filler(plain(sentence))) is not None


def gives_absolute_order(sentence: str) -> bool:
    return any(_ABSOLUTE.match(part) for part in clauses(sentence))
