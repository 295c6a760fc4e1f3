"""Where and how long the user says that a rule holds, and the words that end one."""

from __future__ import annotations

from rainman_core.language.sentences import is_question, plain
from rainman_core.language.words import topic_words
from rainman_core.system.patterns import pattern

_ALL_PROJECTS = pattern(
    r"\b(?:all|every|any|each)(?: of)?(?: my| our)?(?: other)? "
    r"(?:project|repo(?:sitor(?:y|ie))?)s?\b(?! (?:files?|folders?|(?:in|of) (?:this|the))\b)"
    r"|\bacross (?:my )?(?:projects|repos)|\b(?:whatever|no matter(?: which| what| the)) project"
    r"|\b(?:allen?|jedem|todos|tous|tutti)(?: \w{1,7}){0,2} (?:proje[ckt]|proyect|proget)"
    r"|всех(?: моих)? проект|(?:所有|每[个個]|全部).{0,3}(?:项目|專案)"
    r"|(?:すべて|全て?|どの)の?プロジェクト|모든 프로젝트"
)
_BEYOND_THIS_PROJECT = pattern(
    r"(?i)proje[ckt]|proyect|proget|\brepo|проект|项目|專案|プロジェクト|프로젝트|\bglobal|(?:every|any)where"
)
_THIS_PROJECT = pattern(
    r"(?i)(?<!not just )(?<!not only )(?<!not just in )(?<!not only in )"
    r"\b(?:this|diese[ms]|es[st]e|ce|questo|этом) (?:pro[jyg]e|repo|проект)"
    r"|このプロジェクト|[这這][个個](?:项目|專案)"
)
# How the user is placed at the moment.
_CIRCUMSTANCE = pattern(
    r"\bi(?:'?m| am) (?:on (?:my |a |the )?(?:phone|mobile|train|plane|bus|call|road|go)"
    r"|in a (?:hurry|rush|meeting|call)|driving|travell?ing|away|afk|tired(?! of)|busy)\b"
)
_FOLDER = r"`?((?:[\w.-]{1,60}/){1,8})`?"
_NAMED_FOLDER = pattern(
    rf"(?i)(?:^|\(|\bhere,? |\bworking |\bonly )(?:in|inside|within|under) {_FOLDER}(?![\w*])"
    rf"|^for {_FOLDER},"
    rf"|\b(?:use|using) (?:\S+ ){{1,4}}(?:in|inside|within|for) {_FOLDER}(?![\w*])"
)
_HERE = pattern(r"\b(?:here|hier|ici|aqu[ií]|this (?:folder|directory|package))\b")
_LIFTS = pattern(
    r"\b(?:no (?:more )?need (?:to|for)|(?:don't|no longer) (?:need|have) to|needn't|you can stop"
    r"|(?:it's|is|are) (?:now )?(?:fine|ok|okay|allowed) (?:now|again)|now (?:fine|ok|allowed))\b"
)
# "No need to run it again", or "now", is about this once. "A hook does it now, no need to" is not.
_FOR_GOOD = pattern(r"\b(?:any ?more|no longer|no more|stop)\b|\bnow\b.{1,200}\bneed")
_PERMITS = pattern(r"\b(?:fine|ok|okay|allowed)\b")
_BANS = pattern(r"\b(?:never|avoid)|n't\b")
_OCCASION = pattern(r"(?i)\b(?:before|after|when(?:ever)?) [^,]{1,80}(?:,|$)")
_RETRACTS = pattern(
    r"(?<!n't )\b(?:forget|drop|scrap|remove|ignore) (?:the|that|my) (?:\S+ ){0,3}rule\b"
    r"|\brule\b.{0,60}\b(?:no longer|doesn't) appl|(?<!n't )\b(?:forget|never ?mind) what i said\b"
)
_RETRACTING_WORDS = "forget drop scrap remove ignore mind rule apply earlier"


def names_all_projects(sentence: str) -> bool:
    return _ALL_PROJECTS.search(plain(sentence)) is not None


def may_name_all_projects(text: str) -> bool:
    """Enough when the agent, which understands the language, says that it does."""
    return _BEYOND_THIS_PROJECT.search(_THIS_PROJECT.sub(" ", text)) is not None


def gives_passing_reason(text: str) -> bool:
    """As in "answer briefly from now on, I'm on my phone"."""
    return _CIRCUMSTANCE.search(plain(text)) is not None


def named_folder(sentence: str) -> str:
    """The folder that it holds in, as in "In web/, use pnpm", and not one that it is about."""
    found = _NAMED_FOLDER.search(sentence[:700])
    return (found[1] or found[2] or found[3]).removeprefix("./").rstrip("/") if found else ""


def says_here(sentence: str) -> bool:
    return _HERE.search(plain(sentence)) is not None


def may_withdraw(sentence: str) -> bool:
    text = plain(sentence)
    found = _LIFTS.search(text)
    lifts = found and (_PERMITS.search(found[0]) or _FOR_GOOD.search(text))
    return bool(lifts or _RETRACTS.search(text)) and not is_question(sentence)


def waives_once(sentence: str) -> bool:
    """As "no need to run the tests now" does, which leaves the rule standing."""
    return _LIFTS.search(plain(sentence)) is not None and not may_withdraw(sentence)


def withdraws(sentence: str, rule: str) -> bool:
    """For a sentence that `may_withdraw`: whether this is the rule that it means."""
    named, subject = topic_words(sentence) - topic_words(_RETRACTING_WORDS), topic_words(rule)
    if _RETRACTS.search(plain(sentence)):
        return bool(named) and named <= subject
    # "No need to" agrees with a ban, and only a permission lifts one.
    is_ban, permits = bool(_BANS.search(plain(rule))), bool(_PERMITS.search(plain(sentence)))
    # Many rules share an occasion, such as "before committing".
    subject = topic_words(_OCCASION.sub(" ", rule)) or subject
    shared = len(named & subject)
    return is_ban <= permits and shared >= min(2, len(subject) or 1) and 2 * shared >= len(subject)
