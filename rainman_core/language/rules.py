"""Whether a sentence of the user's says outright that it is to hold beyond the work in hand.

Few lasting statements do, and a false rule is repeated at the start of every session. So these
tests lean towards no, and the rest is left to the agent's notes and to evidence.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from rainman_core.language.glossary import in_english
from rainman_core.language.sentences import LONGEST_SENTENCE, is_question, plain, without_filler
from rainman_core.language.words import topic_words
from rainman_core.system.patterns import pattern

_FOR_NOW = pattern(
    r"\b(?:yet|for now|right now|just now|today|tonight|this time|this once|at the moment"
    r"|temporar(?:y|ily)|meanwhile|until (?:i|we|you|the)"
    r"|(?:for|in|during|of|on) this (?:task|session|change|pr|fix|one|step|refactor|ticket|branch"
    r"|commit|conversation|chat|run|case|test|function|feature|round|phase|plan|review|issue))\b"
    r"|\bfor this[.,!]|\bfor this$"
    r"|\b(?:tomorrow|yesterday|this week|until \d|(?:by|until) \w{3,6}day)\b"
)
_STATE = pattern(
    r"\b(?:currently|(?:is|are) (?:now|still|being)|(?:ha(?:s|ve) been|was|were) \w+ed)\b"
)
_MUSING = pattern(
    r"\b(?:would be (?:to|nice|good|great)|maybe|perhaps|what if|how about"
    r"|(?<!that )(?:we|you) (?:could|might)|not sure|i wonder|the idea is|used to)\b"
)
_REMEMBER = pattern(
    r"(?:(?:can|could) you )?(?:remember|keep in mind|don't forget)"
    r"(?: that\b| (?:this|these(?: \w+)?):|:|,| (?=we |i |our |the \S+ (?:\S+ )?(?:is|are) ))"
    r"|for future reference|(?:new )?rules?:"
)
# After "always" or "never" these describe what happens, or happened; they give no order.
_NOT_AN_ORDER = (
    r"(?!(?:mind|been|seen|heard|had|got|was|did|saw|thought|knew|said|ran|made|the|a|an|on|in|at"
    r"|here|there|i|we|to|should|being|full|right|too|true|false|null|empty|zero|good|nice|happy"
    r"|before|again|once|have to|get|see|end up|know|seem|forget to|hit|(?!embed|shed)\w+[^e\W]ed"
    r"|\w{3,}ing|(?!alias)\w+[^su\W]s)\b)(?=[a-z§])"
)
_WORK = (
    r"(?:use|run|edit|touch|modify|change|commit|push|merge|rebase|squash|add|write|put|keep|ask"
    r"|delete|install|import|mock|force|deploy|prefer|pin|update|check|log|format|follow)\b"
)
_ABSOLUTE = pattern(
    r"(?:(?:you|we) (?:should|must|need to) |(?:make sure|remember|i want you) (?:to|you) "
    r"|(?:can|could) you (?:please )?)?"
    rf"(?:always|never(?: ever)?|don't ever) {_NOT_AN_ORDER}"
)
_CUSTOM = rf"(?:we )?(?:don't {_WORK}|(?:only )?(?:use|prefer|follow) (?!the|this|that))"
_THE_PROJECT = r"(?:in|for|not just) (?:this|our|all|every|all my) (?:project|repo|codebase)\w*"
# Each of these opens a sentence, or a clause after a pause.
_LASTING = pattern(
    rf"we (?:always|never) {_WORK}|we {_WORK} .{{1,80}}\b(?:not|never|instead of)\b"
    rf"|{_THE_PROJECT},? (?:{_CUSTOM}|.{{1,40}} must )|{_CUSTOM}.{{0,80}} {_THE_PROJECT}"
    rf"|in (?:the )?future,? (?:please |you |don't |always |{_WORK})|under no circumstances"
    r"|our (?:convention|policy|rule) is\b|commits (?:should|must) (?:always|never)"
    r"|(?:the |our |all )?(?:commit messages|pr (?:titles|descriptions)|branch names)"
    r" (?:should|must)"
    rf"|(?:remember to )?{_WORK}.{{0,80}} (?:before|after) e(?:very|ach) (?:commit|change|edit|pr)"
    r"|(?:whenever|every time) you [^,]{1,120}, (?!it|the|you|i\b|we|there|this|that|my)"
    # A ban that only the user's word lifts, unless it is about the thing at hand.
    r"|(?:don't|no|only) (?:(?!\b(?:the|this|that|it|them|anything)\b).){1,80}"
    r" (?:(?:unless|when) (?:i ask|asked)|unless \w+ly|without asking)"
)
_FROM_NOW_ON = pattern(r"\b(?:from (?:now|here) on|going forward(?! with)|ever again)\b")
# It is about the product, someone else or the thing at hand.
_NO_RULE = pattern(
    r"(?:from now on|going forward),? (?:the \S+|it) (?:(?!is\b)\w+s|should return)\b"
    r"|(?:this|that|it) (?!(?:project|repo|is|should|must)\b)|.{0,80}\b(?:he|she|they) will\b"
    r"|(?:always|never) (?:\w+ (?:this|that) (?:branch|pr|commit|change)\b|.*\band tell me what\b"
    r"|(?:show|display|render|hide) th\w+ (?!diff|plan|output|command|full|result|test|changes))"
)
_JOINT = pattern(r"(?:[,;:(—–]| --?) ?(?:(?:and|but|so|then) )?| (?:and|but|so|then) ")
_LEADS_TO_ORDER = pattern(
    rf"no\b|yes\b|(?:(?:when|if|for|in|on) [^,]*, )?(?:don't |fix|make|{_WORK})"
)
# Only the agent does these, and never the program that it is building.
_AGENTS_OWN = pattern(
    r"\b(?:you|me|git|commit|push|merg|rebas|branch|pr|deploy|test|lint|mock|install|edit|touch"
    r"|modify|ask|format|log)(?:e?s|e|t?ing|ers?)?\b"
)
_PICKS = pattern(r"\b(?:always|never|ever) (?:use|run|prefer) (?!(?:the|an?|its|this|that)\b)")
_REFERS_BACK = pattern(r"\b(?:it|them|one)\W*$|\bwithout it\b")
_SETTING = pattern(r"(?:for|in|on) [^,]*,$|when(?:ever)? you ")


@lru_cache(maxsize=1_024)  # each prompt is held against every earlier constraint
def states_rule(sentence: str) -> bool:
    text = without_filler(plain(sentence))
    if len(sentence) > LONGEST_SENTENCE or is_for_now(sentence):
        return False
    if is_question(sentence) and not text.startswith(("can you", "could you")):
        return False
    if is_musing(sentence) and not _REMEMBER.match(text):
        return False
    # Behind another clause, an "always" may only say how the thing being built is to behave.
    is_absolute = any(
        not head or _SETTING.match(head) or _AGENTS_OWN.search(order) or _PICKS.search(order)
        for head, order in _absolute_orders(text)
    )
    return (is_absolute and not _NO_RULE.match(text)) or _is_marked_lasting(text)


def is_for_now(sentence: str) -> bool:
    return _FOR_NOW.search(plain(sentence)) is not None


def is_passing_state(sentence: str) -> bool:
    return is_for_now(sentence) or _STATE.search(plain(sentence)) is not None


def is_musing(sentence: str) -> bool:
    return _MUSING.search(plain(sentence)) is not None


def gives_absolute_order(sentence: str) -> bool:
    """In "it retries and never gives up", nobody is told anything."""
    return any(_absolute_orders(without_filler(plain(sentence))))


def may_specify(sentence: str, task: str) -> bool:
    """Beside a task, a bare "always" or "never" is about the thing to be built.

    That is, unless it is about the agent's own work, or picks a tool that the task does not name.
    """
    text = without_filler(plain(sentence))
    if not gives_absolute_order(sentence) or _is_marked_lasting(text):
        return False
    picks_a_tool = _PICKS.search(text) and topic_words(sentence).isdisjoint(topic_words(task))
    return bool(_REFERS_BACK.search(text)) or not (picks_a_tool or _AGENTS_OWN.search(text))


def _is_marked_lasting(text: str) -> bool:
    pauses = list(re.finditer(r"[,:;—–] ?| - ", text))[:3]
    tails = [text, *(without_filler(text[pause.end() :]) for pause in pauses)]
    is_lasting = _FROM_NOW_ON.search(in_english(text)) or any(map(_LASTING.match, tails))
    return bool(_REMEMBER.match(text) or (is_lasting and not _NO_RULE.match(text)))


def _absolute_orders(text: str) -> Iterator[tuple[str, str]]:
    """Each as what leads up to it, and the order."""
    if _ABSOLUTE.match(text):
        yield "", text
    for joint in _JOINT.finditer(text):
        head, order = text[: joint.end()].rstrip(), without_filler(text[joint.end() :])
        is_addressed = "and" not in joint[0] or _LEADS_TO_ORDER.match(head)
        if is_addressed and _ABSOLUTE.match(order):
            yield head, order
