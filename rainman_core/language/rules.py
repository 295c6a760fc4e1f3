"""Whether a sentence of the user's is meant to hold beyond the work in hand.

A false rule is repeated at the start of every session, so these tests lean towards no.
"""

from __future__ import annotations

import re
from typing import Literal

from rainman_core.language.sentences import (
    LONGEST_SENTENCE,
    clauses,
    is_question,
    plain,
    without_filler,
)
from rainman_core.language.words import topic_words
from rainman_core.system.patterns import pattern

# "stated" is a rule by its wording, and "likely" is worded as a habit or a taste. "possible" is an
# order that names no particular thing: a rule only if what happens next bears that out.
Strength = Literal["stated", "likely", "possible", ""]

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
_MUSING = pattern(
    r"\b(?:would be (?:to|nice|good|great)|maybe|perhaps|what if|how about|(?:we|you) (?:could"
    r"|might)|not sure|i wonder|the idea is|used to)\b"
)
_REMEMBER = pattern(
    r"(?:(?:i want you to|(?:can|could) you(?: please)?) )?"
    r"(?:(?:remember|keep in mind|bear in mind|don't forget)"
    r"(?: that\b| (?:this|these(?: \w+)?):|:|,| (?=we |i |our |the \S+ (?:\S+ )?(?:is|are) ))"
    r"|remember to (?:always|never)|for (?:future reference|next time)"
    r"|(?:(?:new|house|project|ground|standing) )rules?:|rule:)"
)
_FROM_NOW_ON = pattern(
    r"\b(?:from now on|from here on|going forward(?! with)|as a (?:general )?rule|in all future"
    r"|ever again|next time,? (?:please|don't|use|ask|run|just))\b"
    r"|^in (?:the )?future,? (?!we (?:might|may|could|will|can)|i\b|it\b|this\b|there\b)"
    r"|^(?:we )?(?:don't|stop) (?:use|using|support) .{1,80}\b(?:any ?more|in (?:the )?future)\b"
    r"|^we no longer (?:use|support|allow)\b"
)
# After "always" or "never" these describe what happens, or happened; they give no order.
_NOT_AN_ORDER = (
    r"(?!(?:mind|been|seen|heard|had|got|was|did|saw|thought|knew|said|ran|made|the|a|an|on|in|at"
    r"|here|there|i|we|to|should|being|full|right|too|true|false|null|empty|zero|good|nice|happy"
    r"|before|again|once|have to|get|see|end up|know|seem|forget to|hit|(?!embed|shed)\w+[^e\W]ed"
    r"|\w{3,}ing|(?!alias)\w+[^su\W]s)\b)(?=[a-z§])"
)
_ABSOLUTE = pattern(
    r"(?:(?:you|we) (?:should|must|need to|have to) |we |(?:make sure|be sure|remember) (?:to|you) "
    r"|i (?:want|need) you to |(?:can|could) you (?:please )?)?"
    rf"(?:always|never(?: ever)?|don't ever) {_NOT_AN_ORDER}"
    r"|i (?:always|never) want\b|under no circumstances"
)
# "Migrations must always be reversible". With "the" or "it" in front it specifies one thing.
_GENERAL_DUTY = pattern(
    r"(?!the |this |that |it |they |there |a |an |i )(?:\S+ ){1,4}must (?:always|never)\b"
    r"|(?:all (?:new )?|new )?(?:commits?|commit messages|prs?|pull requests|branch names|tests"
    r"|migrations|code|comments|docs) (?:here )?(?:should|must) (?:always|never)\b"
)
# "All handlers must return a Result" may also be one feature's specification.
_DUTY_OF_ALL = pattern(
    r"(?:all|every) (?!of |the |these |those )(?:\S+ ){1,4}(?:must|has to|have to) "
)
_DUTY = pattern(
    r"(?!the |this |that |it |they |there |a |an |i )(?:\S{1,120} ){1,5}(?:must|should)\b"
)
# What those who use the product may do is its specification, and tells the agent nothing.
_OF_THE_PRODUCT = pattern(
    r"(?:\S+ ){0,3}(?:(?:user|customer|visitor|guest|admin(?:istrator)?|member|tenant|player|buyer"
    r"|seller|subscriber|shopper|student|blocking|employee|viewer|operator|owner|manager)s?|people"
    r"|staff|nobody|no one)(?: (?:who|with|without|from|in|of|on) (?:\S+ ){0,3}\S+)?"
    r" (?:must|should|ha(?:s|ve) to)\b"
    r"|(?:\S+ ){1,4}(?:must|should) (?:always |never |not )?(?:see|view|pay"
    r"|(?:log|sign) (?:in|out|up)|be (?:able|allowed) to"
    r"|be (?:charged|billed|shown|displayed|visible))\b"
)
# A ban that only the user's word lifts, each time, is how they want the agent to work.
_ON_REQUEST = (
    r"(?:i (?:\w+ly )?(?:ask|tell you|say so|request)|(?:you(?:'re| are) )?(?:\w+ly )?(?:asked|told"
    r"|requested))\b"
)
_UNLESS_ASKED = pattern(
    rf"(?:don't|no|avoid|stop) .{{1,80}}\b(?:(?:unless|except when) {_ON_REQUEST}"
    r"|without (?:being (?:asked|told)|asking|checking with me|my (?:permission|approval|ok))\b)"
    rf"|(?:only \w+ .{{0,60}}|\w+ .{{0,60}}\bonly )(?:when|if) {_ON_REQUEST}"
)
_THING_AT_HAND = pattern(r"\b(?:the|this|that|these|those|it|them|anything|else|further)\b")
# The reason given is a fact about the project, and outlasts the task.
_BAN_WITH_LASTING_REASON = pattern(
    r"don't (?:edit|touch|modify|change|use|import|call) .{1,100}\b(?:it's|they're|that's|is|are) "
    r"(?:all )?(?:frozen|(?:auto-?)?generated|vendored|deprecated|read-only|third-party"
    r"|(?:owned|managed|maintained) by)\b"
)
_JOINT = pattern(r"(?:[,;:(—–]| --?) ?(?:(?:and|but|so|then) )?| (?:and|but|so|then) ")
_CASE = pattern(r"(?:when(?:ever)?|if|for|in|on|before|after|while) ")
_IMPERATIVE = pattern(
    r"(?:(?:can|could) you |let's |now |no\b|yes\b|don't |never |always |stop |remember|thanks|add"
    r"|fix|implement|create|build|make|change|update|remove|delete|rename|refactor|move|migrate"
    r"|finish|continue|write|set up|revert|commit|use|run|keep|go )"
)
_AGENTS_WORK = pattern(
    r"\b(?:always|never|ever) (?:use|run|edit|touch|modify|change|commit|push|merge|rebase|squash"
    r"|add|write|put|keep|ask|delete|install|import|mock|force|deploy|prefer|pin|update|check"
    r"|log)\b"
)
_HABIT_VERB = (
    r"(?:use|prefer|write|keep|put|name|follow|run(?! into| out)|squash|rebase|commit|push|merge"
    r"|deploy|allow|support|target|pin|mock|format|indent|store)"
)
_CUSTOM = pattern(
    rf"we (?:only )?{_HABIT_VERB} .{{1,80}}\b(?:not|never|instead of|rather than)\b"
    r"|(?:this|our|the) (?:project|repo|repository|codebase|team) (?:only )?uses .{1,80}\bnot\b"
    r"|(?:(?:our|my) (?:\w+ )?(?:convention|policy)|the convention) (?:here )?is\b|(?:our"
    r"|my) rule is\b|i (?:generally|usually|always) prefer\b"
)
_WHOLE_PROJECT = pattern(
    r"\b(?:in|for|across|throughout|on) (?:this|our|the whole|all|any|every|all my|my) "
    r"(?:projects?|repos?|repository|codebase|team)\b|\b(?:project|repo)-wide\b"
)
_EVERY_TIME = pattern(
    r"\b(?:whenever|every time|each time|any ?time) you\b(?! (?:need help|want|like|can|feel"
    r"|are ready))|\b(?:before|after|on|for|with) (?:every|each) (?:commit|change|edit|run|pr"
    r"|release|task)\b"
)
_ORDER = pattern(
    r"(?:(?:remember|don't forget) to |don't (?!worry|know|think|see|understand|mind|care|get\b"
    r"|have\b|forget|bother)|avoid |stop \w+ing|prefer |only \w+ |use |run |keep |write |put |add "
    r"|update |ask |make sure|no )"
)
# An object like these is one thing in the work in hand, where a rule names a kind of thing.
_A_KIND = (
    r"(?!(?:the|this|that|these|those|it|them|a|an|my|your|its|his|her|their|any(?:thing)?|all|both"
    r"|option|what|how|here|there|yet|now|so|too|me|more|one|\d+ for)\b)(?=[\w§@.-])"
)
_HABIT = pattern(
    rf"we (?:don't {_HABIT_VERB}|(?:only )?(?:use|prefer|follow)) {_A_KIND}.{{1,70}}$|i (?:prefer"
    rf"|don't like|hate|dislike) (?!not |being ){_A_KIND}|(?:this|our) (?:project|repo|repository"
    rf"|codebase|team) (?:only )?uses {_A_KIND}|prefer {_A_KIND}.{{1,60}} (?:over|to) "
    rf"|{_HABIT_VERB} {_A_KIND}.{{1,80}}\b(?:where|wherever|whenever) (?:possible|you can)"
    rf"|(?:i think )?(?:it'?s better (?:not to|to not)|we should(?:n't| not| never)) {_HABIT_VERB}"
    rf" (?:any )?{_A_KIND}"
)
_GENERAL_ORDER = pattern(
    r"(?:(?:don't|stop|you should(?:n't| not)|i don't want you(?: to)?|i (?:told"
    r"|asked) you not to) (?:us|add|writ|put|includ|run|creat|commit|push|mock|edit|mention|amend"
    r"|leav|mak|hardcod|skip|ask|touch|install|import|catch|squash|force.push)\w* (?:any )?"
    rf"|avoid |prefer |(?:i told you to |you should |don't forget to )(?:use|run|branch) ){_A_KIND}"
    rf"|stop \w+ing {_A_KIND}|(?:\w{{1,40}} )?\w{{1,40}}s (?:go|belong|live) (?:in|under"
    rf"|next to)\b.{{1,80}}\bnot\b|use {_A_KIND}.{{1,60}}\b(?:instead|not|rather than)\b"
    rf"|no (?:more )?\w+s? in \w+ \w+s\b"
)
# Said of one piece of work, however often.
_HOLD = pattern(
    r"don't (?:commit|push|edit|write|touch|run|make) (?:any )?(?:code|changes|files|edits)[.!]?$"
)
_USE = pattern(rf"(?:only )?use {_A_KIND}")
_THEN_DO = pattern(
    r"(?:whenever|every time|each time|any ?time) you [^,]{1,120}, (?!it|the|you|i\b|we|there|this"
    r"|that|my|some)"
)
_DESCRIBES_CHANGE = pattern(
    r"(?:from now on|going forward|in (?:the )?future),? (?:the \S+|it) (?!is\b)\w+s\b"
    r"|(?:from now on|going forward),? (?:the|this|that) (?:function|method|class|endpoint|button"
    r"|page|field|form|component|script|query) (?:should|must|will)\b"
    r"|(?:this|that|it) (?!(?:project|repo|is|should|must)\b)"
)
_REDIRECTION = pattern(
    rf"use (?:{_A_KIND}|the (?:\S+ ){{0,3}}(?:script|target|wrapper|command|helper|task)\b)"
    r"|run (?:it|them|that|\w+s) (?:with|through|via|in|from)\b"
    r"|don't (?:edit|touch|modify|change|run|use)\b.{0,80}\b(?:directly|by hand|manually"
    r"|generated)\b|(?:\S+ ){1,4}(?:is|are) (?:auto-?)?generated\b|(?:it's|that's"
    r"|they're) (?:auto-?)?generated\b"
)
_REQUEST = pattern(
    r"(?:(?:can|could) you |let's |i (?:want|need) (?:you )?to )?"
    r"(?:add|write|implement|create|build|make(?! sure)|change|generate|draft)\b"
)
# What a program does, and the agent does not.
_BEHAVIOUR = pattern(
    r"\b(?:always|never) (?:return|show|display|render|throw|raise|retry|redirect|default|send|hide"
    r"|respond|output|emit|print|exit|crash|block|sort|start|open|select|fall|round|be (?:visible"
    r"|shown|empty|null))\b"
)


# The same, with no request beside it. "Always show me the diff" is for the agent.
_ON_SCREEN = pattern(
    r"(?:always|never) (?:show|display|render|hide|redirect) (?:the|this|that) (?!diff|plan|output"
    r"|command|full|result|test|changes|code|sql|query|error)"
)
# The order is about one thing that is at hand, or is the first step of a task.
_ONE_OCCASION = pattern(
    r"\b(?:always|never|ever) \w+ (?:this|that) (?:branch|pr|commit|change|patch)\b"
    r"|\b(?:then|and) (?:tell|show) me (?:what|how|if|whether|the)\b"
)
_RETRACTION = pattern(
    r"\b(?:forget|drop|scrap|remove|ignore) (?:the|that|my) (?:\S+ ){0,3}rule\b"
    r"|\brule\b.{0,60}\b(?:no longer|doesn't) appl|\bforget what i said\b"
)


def rule_strength(sentence: str) -> Strength:
    text = without_filler(plain(sentence))
    if _is_no_rule(sentence, text):
        return ""
    parts = [text, *clauses(sentence)]
    if _asks_to_remember(sentence) or gives_absolute_order(sentence) or _is_standing_duty(text):
        return "stated"
    if any(_CUSTOM.match(part) or _FROM_NOW_ON.search(part) for part in _tails(text)):
        return "" if _DESCRIBES_CHANGE.match(text) else "stated"
    # Inside a longer account, "we use X" sets the scene and asks for nothing.
    openings = _tails(text)[: 2 if text.startswith(("no", "stop")) else 1]
    habit = any(
        _HABIT.match(part)
        for part in [*openings, *parts]
        if part in openings or not part.startswith(("we use", "we don't"))
    )
    general = any(_GENERAL_ORDER.match(part) for part in [*parts, *_tails(text)])
    if _EVERY_TIME.search(text) and (habit or _is_order(sentence) or _THEN_DO.match(text)):
        return "stated"
    if place := _WHOLE_PROJECT.search(text):
        rest = text[place.end() :].lstrip(" ,") if place.start() == 0 else text
        if habit or general or any(s.match(rest) for s in (_HABIT, _GENERAL_ORDER, _USE, _DUTY)):
            return "stated"
    if _HOLD.match(text):
        return ""
    likely = habit or _DUTY_OF_ALL.match(text) or _BAN_WITH_LASTING_REASON.match(text)
    return "likely" if likely else "possible" if general else ""


def _is_no_rule(sentence: str, text: str) -> bool:
    if len(sentence) > LONGEST_SENTENCE or is_for_now(sentence):
        return True
    if is_question(sentence) and not text.startswith(("can you", "could you")):
        return True
    if (_MUSING.search(text) or _OF_THE_PRODUCT.match(text)) and not _asks_to_remember(sentence):
        return True
    return bool(_ONE_OCCASION.search(text)) and text.startswith(("always", "never", "don't ever"))


def _is_standing_duty(text: str) -> bool:
    bans = filter(None, map(_UNLESS_ASKED.match, _tails(text)))
    return bool(_GENERAL_DUTY.match(text)) or any(not _THING_AT_HAND.search(b[0]) for b in bans)


def _tails(text: str) -> list[str]:
    """The sentence, and what is left of it after each of its first pauses: "No, we use…"."""
    pauses = list(re.finditer(r"[,:;—–] ?| - ", text))[:3]
    return [text, *(without_filler(text[pause.end() :]) for pause in pauses)]


def is_for_now(sentence: str) -> bool:
    return _FOR_NOW.search(plain(sentence)) is not None


def _is_order(sentence: str) -> bool:
    return not is_question(sentence) and any(_ORDER.match(part) for part in clauses(sentence))


def redirects(sentence: str) -> bool:
    """Whether a sentence names the proper tool or way, as in "use make for that"."""
    parts = [without_filler(plain(sentence)), *clauses(sentence)]
    return not is_question(sentence) and any(_REDIRECTION.match(part) for part in parts)


def _asks_to_remember(sentence: str) -> bool:
    return _REMEMBER.match(without_filler(plain(sentence))) is not None


def gives_absolute_order(sentence: str) -> bool:
    """In "it retries and never gives up" or "we always hit a timeout", nobody is told anything."""
    text = without_filler(plain(sentence))
    for joint in [None, *_JOINT.finditer(text)]:
        clause = without_filler(text[joint.end() :]) if joint else text
        if not _ABSOLUTE.match(clause):
            continue
        of_work = _AGENTS_WORK.search(clause[:40]) is not None
        if clause.startswith(("we always", "we never")):
            ordered = of_work and not (joint and text.startswith(("when", "if ")))
        elif joint and not _leads_to_order(text, joint[0]):
            ordered = of_work and ("and" not in joint[0] or clause.startswith(("you ", "we ")))
        else:
            ordered = True
        if ordered:
            return True
    return False


def _leads_to_order(text: str, joint: str) -> bool:
    """Before an order may stand another order, or the case that it is for."""
    return bool(_IMPERATIVE.match(text) or (_CASE.match(text) and joint.strip() == ","))


def specifies(sentence: str, prompt: list[str]) -> bool:
    """Whether "always" or "never" describes the thing that this prompt asks to have built."""
    asks = any(_REQUEST.match(without_filler(plain(other))) for other in prompt)
    text = plain(sentence)
    return bool((asks and _BEHAVIOUR.search(text)) or _ON_SCREEN.match(without_filler(text)))


def retracts(sentence: str, rule: str) -> bool:
    """As in "forget the rule about vendor"."""
    if not _RETRACTION.search(plain(sentence)) or re.search(r"n't (?:forget|ig|dr|rem)", sentence):
        return False
    named = topic_words(sentence) - topic_words("forget drop scrap remove ignore rule apply")
    return bool(named) and named <= topic_words(rule)
