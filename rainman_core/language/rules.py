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
    r"|for the moment|for the time being|temporar(?:y|ily)|meanwhile|until (?:i|we|you|the)"
    r"|(?:for|in|during|of|on) this (?:task|session|change|pr|fix|one|step|refactor|ticket|branch"
    r"|commit|conversation|chat|run|case|test|function|feature|round|phase|plan|review|issue))\b"
    r"|\bfor this[.,!]|\bfor this$"
    # A deadline, or where someone is at the moment.
    r"|\b(?:tomorrow|yesterday|this (?:morning|afternoon|evening|week)|until \d"
    r"|(?:by|until) (?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|noon|lunch|eod))\b"
)
_STATE = pattern(
    r"\b(?:currently|(?:is|are) (?:now|still|being)|(?:ha(?:s|ve) been|was|were) \w+ed)\b"
)
_MUSING = pattern(
    r"\b(?:would be (?:to|nice|good|great)|maybe|perhaps|what if|how about"
    r"|(?<!that )(?:we|you) (?:could|might)|not sure|i wonder|the idea is|used to)\b"
)
_REMEMBER = pattern(
    r"(?:(?:i want you to|(?:can|could) you(?: please)?) )?"
    r"(?:(?:remember|keep in mind|bear in mind|don't forget)"
    r"(?: that\b| (?:this|these(?: \w+)?):|:|,| (?=we |i |our |the \S+ (?:\S+ )?(?:is|are) ))"
    r"|remember to (?:always|never)|for (?:future reference|next time)"
    r"|(?:(?:new|house|project|ground|standing) )rules?:|rule:)"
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
_ABSOLUTE = (
    r"(?:(?:you|we) (?:should|must|need to|have to) |(?:make sure|be sure|remember) (?:to|you) "
    r"|i (?:want|need) you to |(?:can|could) you (?:please )?)?"
    rf"(?:always|never(?: ever)?|don't ever) {_NOT_AN_ORDER}"
)
_ON_REQUEST = r"(?:i (?:\w+ly )?(?:ask|tell you|say so)|(?:\w+ly )?(?:asked|told|requested))\b"
_ORDER = rf"(?:please )?(?:(?:remember|don't forget) to |we )?(?:don't |only )?{_WORK}"
_CUSTOM = rf"(?:please |we )?(?:don't {_WORK}|(?:only )?(?:use|prefer|follow) (?!the|this|that))"
_THE_PROJECT = (
    r"(?:in|for|across|not (?:just|only)) (?:this|our|all|any|every|all my)"
    r" (?:project|repo|codebase)\w*"
)
_EACH_TIME = r"(?:before|after|on|for|with) (?:every|each) (?:commit|change|edit|pr|release|task)"
# Each of these opens a sentence, or a clause after a pause.
_LASTING = pattern(
    rf"we (?:always|never) {_WORK}|i (?:always|never) want\b|under no circumstances"
    r"|(?:all )?(?:commits?|commit messages|prs?|branch names|tests|migrations|code|comments|docs)"
    r" (?:here )?(?:should|must) (?:always|never)\b"
    rf"|we (?:only )?{_WORK} .{{1,80}}\b(?:not|never|instead of|rather than)\b"
    r"|(?:our|my) (?:\w+ )?(?:convention|policy|rule) (?:here )?is\b"
    rf"|{_THE_PROJECT},? (?:{_CUSTOM}|.{{1,40}} must )|{_CUSTOM}.{{0,80}} {_THE_PROJECT}"
    rf"|{_ORDER}.{{0,80}} {_EACH_TIME}\b"
    r"|(?:whenever|every time|each time) you [^,]{1,120}, (?!it|the|you|i\b|we|there|this|that|my)"
    r"|in (?:the )?future,? (?!we (?:might|may|could|will|can)|i\b|it\b|this\b|there\b)"
    # A ban that only the user's word lifts, each time, unless it is about the thing at hand.
    r"|(?:don't|no) (?:(?!\b(?:the|this|that|these|it|them|anything)\b).){1,80}"
    rf"(?:unless {_ON_REQUEST}|without (?:being asked|asking|my permission))"
    rf"|only \w+ (?:when|if) {_ON_REQUEST}"
)
_FROM_NOW_ON = pattern(
    r"\b(?:from (?:now|here) on|going forward(?! with)|as a (?:general )?rule|in all future"
    r"|ever again)\b"
)
# It tells how the product, or someone else, behaves from now on.
_DESCRIBES = pattern(
    r"(?:from now on|going forward|in (?:the )?future),? (?:(?:the \S+|it) (?!is\b)\w+s\b"
    r"|(?:the|this|that) (?:function|method|class|endpoint|button|page|field|form|component"
    r"|script|query) (?:should|must|will)\b)"
    r"|(?:this|that|it) (?!(?:project|repo|is|should|must)\b)|.{0,80}\b(?:he|she|they) will\b"
)
_JOINT = pattern(r"(?:[,;:(—–]| --?) ?(?:(?:and|but|so|then) )?| (?:and|but|so|then) ")
_LEADS_TO_ORDER = pattern(
    rf"(?:(?:can|could) you |let's |no\b|yes\b|don't |never |always |fix|implement|make|{_WORK})"
    r"|(?:when(?:ever)?|if|for|in|on|before|after|while) [^,]*,"
)
_ABSOLUTE_ORDER = pattern(_ABSOLUTE)
_OF_WORK = pattern(rf"\b(?:always|never|ever) {_WORK}")
# Only the agent does these, and never the program that it is building.
_AGENTS_OWN = pattern(
    r"\b(?:you|me|commit|push|merg|rebas|branch|pr|deploy|test|lint|mock|install|edit|touch"
    r"|modify|ask|format|log)(?:e?s|e|t?ing|ers?)?\b"
)
_PICKS = pattern(r"\b(?:always|never|ever) (?:use|run|prefer) (?!(?:the|an?|its|this|that)\b)")
_REFERS_BACK = pattern(r"\b(?:it|them|one)\W*$|\bwithout it\b")
_NO_TASK = pattern(r"(?:yes|no)\W*$|(?:no, |yes, )?(?:don't|stop|avoid|use|prefer)\b")
_EVENT = pattern(r"(?:if|when(?:ever)?) (?:(?:the|an?|it|there|no|users?|someone)\b|§)")
# The order is about one thing that is at hand, or is the first step of a task.
_ONE_OCCASION = pattern(
    r"(?:always|never|don't ever) (?:\w+ (?:this|that) (?:branch|pr|commit|change|patch)\b"
    r"|.*\b(?:then|and) (?:tell|show) me (?:what|how|if|whether|the)\b"
    r"|(?:show|display|render|hide) th\w+ (?!diff|plan|output|command|full|result|test|changes))"
)


@lru_cache(maxsize=1_024)  # each prompt is held against every earlier constraint
def states_rule(sentence: str) -> bool:
    text = without_filler(plain(sentence))
    if len(sentence) > LONGEST_SENTENCE or is_for_now(sentence) or _ONE_OCCASION.match(text):
        return False
    if is_question(sentence) and not text.startswith(("can you", "could you")):
        return False
    if is_musing(sentence) and not _REMEMBER.match(text):
        return False
    is_absolute = gives_absolute_order(sentence) and not _may_be_requirement(sentence)
    return is_absolute or _is_marked_lasting(sentence)


def is_for_now(sentence: str) -> bool:
    return _FOR_NOW.search(plain(sentence)) is not None


def is_passing_state(sentence: str) -> bool:
    return is_for_now(sentence) or _STATE.search(plain(sentence)) is not None


def is_musing(sentence: str) -> bool:
    return _MUSING.search(plain(sentence)) is not None


def gives_absolute_order(sentence: str) -> bool:
    """In "it retries and never gives up", nobody is told anything."""
    return any(_absolute_orders(sentence))


def _may_be_requirement(sentence: str) -> bool:
    """Its "always" or "never" may only say how the thing being built is to behave.

    It carries on a task's own clause ("read both but always write the new one"), or answers an
    event in the program ("if the file is missing, always create it").
    """
    order = next(_absolute_orders(sentence), None)
    if not order:
        return False
    head, joint, clause = order
    if _AGENTS_OWN.search(clause) or _NO_TASK.match(head):
        return False
    return joint in (" and ", " then ") or "but" in joint or _EVENT.match(head) is not None


def may_specify(sentence: str, task: str) -> bool:
    """Beside a task, a bare "always" or "never" is about the thing to be built.

    That is, unless it is about the agent's own work, or picks a tool that the task does not name.
    """
    order = next(_absolute_orders(sentence), None)
    if not order or _is_marked_lasting(sentence):
        return False
    if _REFERS_BACK.search(order[2]):
        return True
    picks_a_tool = _PICKS.search(order[2]) and topic_words(sentence).isdisjoint(topic_words(task))
    return not (picks_a_tool or _AGENTS_OWN.search(plain(sentence)))


def _is_marked_lasting(sentence: str) -> bool:
    text = without_filler(plain(sentence))
    pauses = list(re.finditer(r"[,:;—–] ?| - ", text))[:3]
    tails = [text, *(without_filler(text[pause.end() :]) for pause in pauses)]
    is_lasting = _FROM_NOW_ON.search(in_english(text)) or any(map(_LASTING.match, tails))
    return bool(_REMEMBER.match(text) or (is_lasting and not _DESCRIBES.match(text)))


def _absolute_orders(sentence: str) -> Iterator[tuple[str, str, str]]:
    """Each as what leads up to it, the words that join them, and the order."""
    text = without_filler(plain(sentence))
    if _ABSOLUTE_ORDER.match(text):
        yield "", "", text
    for joint in _JOINT.finditer(text):
        clause = without_filler(text[joint.end() :])
        if not _ABSOLUTE_ORDER.match(clause):
            continue
        is_addressed = "and" not in joint[0] or clause.startswith("you ")
        if _LEADS_TO_ORDER.match(text[: joint.end()]) or (
            is_addressed and _OF_WORK.search(clause[:40])
        ):
            yield text[: joint.start()], joint[0], clause
