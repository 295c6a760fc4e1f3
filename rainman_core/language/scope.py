"""Where and how long the user says that a rule holds, and the words that end one."""

from __future__ import annotations

from rainman_core.language.sentences import is_question, plain
from rainman_core.language.words import topic_words
from rainman_core.system.patterns import pattern

_ALL_PROJECTS = pattern(
    r"\b(?:all|every|any|each)(?: of)?(?: my| our)?(?: other)? (?:project|repo)"
    r"|\bacross (?:my )?(?:projects|repos)|\b(?:whatever|no matter(?: which| what| the)) project"
    r"|\b(?:allen?|jedem|todos|tous|tutti)(?: \w{1,7}){0,2} (?:proje[ckt]|proyect|proget)"
    r"|всех(?: моих)? проект|(?:所有|每[个個]|全部).{0,3}(?:项目|專案)"
    r"|(?:すべて|全て?|どの)の?プロジェクト|모든 프로젝트"
)
_BEYOND_THIS_PROJECT = pattern(
    r"(?i)proje[ckt]|proyect|proget|\brepo|проект|项目|專案|プロジェクト|프로젝트|\bglobal|(?:every|any)where"
)
# How the user is placed at the moment.
_CIRCUMSTANCE = pattern(
    r"\bi(?:'?m| am) (?:on (?:my |a |the )?(?:phone|mobile|train|plane|bus|call|road|go)"
    r"|in a (?:hurry|rush|meeting|call)|driving|travell?ing|away|afk|tired|busy)\b"
)
_FOLDER = r"`?((?:[\w.-]{1,60}/){1,8})`?"
_NAMED_FOLDER = pattern(
    rf"(?i)(?:^|\(|\bhere,? |\bworking |\bonly )(?:in|inside|within|under) {_FOLDER}(?![\w*])"
    rf"|\b(?:use|using) (?:\S+ ){{1,4}}(?:in|inside|within|for) {_FOLDER}(?![\w*])"
)
_HERE = pattern(r"\b(?:here|hier|ici|aqu[ií]|this (?:folder|directory|package))\b")
_LIFTS = pattern(
    r"\b(?:no (?:more )?need (?:to|for)|(?:don't|no longer) (?:need|have) to|needn't|you can stop"
    r"|(?:it's|is|are) (?:now )?(?:fine|ok|okay|allowed) (?:now|again)|now (?:fine|ok|allowed))\b"
)
_FOR_GOOD = pattern(r"\b(?:any ?more|no longer|no more|now|again|stop)\b")
_RETRACTS = pattern(
    r"(?<!n't )\b(?:forget|drop|scrap|remove|ignore) (?:the|that|my) (?:\S+ ){0,3}rule\b"
    r"|\brule\b.{0,60}\b(?:no longer|doesn't) appl|(?<!n't )\b(?:forget|never ?mind) what i said\b"
)
_RETRACTING_WORDS = "forget drop scrap remove ignore mind rule apply earlier"


def names_all_projects(sentence: str) -> bool:
    return _ALL_PROJECTS.search(plain(sentence)) is not None


def may_name_all_projects(text: str) -> bool:
    """Enough when the agent, which understands the language, says that it does."""
    return _BEYOND_THIS_PROJECT.search(text) is not None


def gives_passing_reason(text: str) -> bool:
    """As in "answer briefly from now on, I'm on my phone"."""
    return _CIRCUMSTANCE.search(plain(text)) is not None


def named_folder(sentence: str) -> str:
    """The folder that it holds in, as in "In web/, use pnpm", and not one that it is about."""
    found = _NAMED_FOLDER.search(sentence[:700])
    return (found[1] or found[2]).removeprefix("./").rstrip("/") if found else ""


def says_here(sentence: str) -> bool:
    return _HERE.search(plain(sentence)) is not None


def may_withdraw(sentence: str) -> bool:
    text = plain(sentence)
    lifts = _LIFTS.search(text) and _FOR_GOOD.search(text)
    return bool(lifts or _RETRACTS.search(text)) and not is_question(sentence)


def withdraws(sentence: str, rule: str) -> bool:
    """For a sentence that `may_withdraw`: whether this is the rule that it means."""
    named, subject = topic_words(sentence) - topic_words(_RETRACTING_WORDS), topic_words(rule)
    if _RETRACTS.search(plain(sentence)):
        return bool(named) and named <= subject
    # "No need to" agrees with a ban, and only a permission lifts one.
    is_ban = any(word in plain(rule) for word in ("never", "n't", "avoid"))
    permits = any(word in plain(sentence) for word in ("fine", "ok", "allowed"))
    shared = len(named & subject)
    return is_ban <= permits and shared >= min(2, len(subject) or 1) and 2 * shared >= len(subject)
