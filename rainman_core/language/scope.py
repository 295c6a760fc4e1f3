"""Where and how long the user says that a rule holds, and the words that end one."""

from __future__ import annotations

import re

from rainman_core.language.glossary import in_english
from rainman_core.language.sentences import is_question, plain
from rainman_core.language.words import topic_words
from rainman_core.system.patterns import pattern

_ALL_PROJECTS = pattern(
    r"\b(?:all|every|any|each)(?: of)?(?: my| our)?(?: other)? "
    r"(?:project|repo(?:sitor(?:y|ie))?)s?\b(?! (?:files?|folders?|(?:in|of) (?:this|the))\b)"
    r"|\bacross (?:my )?(?:projects|repos)|\b(?:whatever|no matter(?: which| what| the)) project"
    r"|\bnot (?:just|only) (?:in |for )?this (?:project|repo)"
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
_ON_THE_MOVE = r"on (?:my |a |the )?(?:phone|mobile|train|plane|bus|call|road|go)"
_CIRCUMSTANCE = pattern(
    rf"\bi(?:'?m| am) (?:{_ON_THE_MOVE}|in a (?:hurry|rush|meeting|call)|driving|travell?ing|away"
    r"|afk|tired(?! of)|busy)\b"
    # With no subject it is an aside, or the reason for a way of answering, and names no platform.
    rf"|(?:[,;.(—–]| -) ?(?:typing )?{_ON_THE_MOVE}(?: \w+)?[.!)]*$"
    rf"|^(?=.*\b(?:answer|repl(?:y|ies))).*\b{_ON_THE_MOVE}\b"
)
_THIS_SESSION = pattern(r"\b(?:this session|today)\b")
_FOLDER_IN_WORDS = pattern(
    r"(?i)\b(?:the )?`?([\w./-]{1,120}?)/?`? (?:folder|directory|dir|package)\b"
)
_FOLDER = r"`?((?:[\w.-]{1,60}/){1,8})`?"
_NAMED_FOLDER = pattern(
    rf"(?i)(?:^|\(|\bhere,? |\bworking |\bonly )(?:in|inside|within|under) {_FOLDER}(?![\w*])"
    rf"|^for {_FOLDER},"
    rf"|\b(?:use|using|run) (?:\S+ ){{1,5}}(?:in|inside|within|for) {_FOLDER}(?![\w*])"
)
_HERE = pattern(r"\b(?:here|hier|ici|aqu[ií]|this (?:folder|directory|package))\b")
_PERMITS = pattern(
    r"\b(?:(?:it's|is|are) (?:now )?(?:fine|ok|okay|allowed)"
    r"|(?:you|we) (?:can|may) (?!not|only|stop)|feel free)"
)
_AS_OF_NOW = pattern(r"\b(?:now|again)\b")
_EXCUSES = pattern(
    r"\b(?:no (?:more )?need (?:to|for)|(?:don't|no longer) (?:need|have) to|needn't"
    r"|(?:stop|quit) \w+ing|don't .{1,80} any ?more)\b"
)
_DONE_BY_ANOTHER = r"\b(?:does|handles|runs|covers|takes care of) (?:it|that|this|them)\b"
# "No need to run it again" or "stop running it" is about this once, unless a reason comes with it.
_FOR_GOOD = pattern(
    r"\b(?:any ?more|no longer|no more|can stop|from now on)\b|\bnow\b.{1,200}\b(?:need|stop)"
    r"|\b(?:stop|quit) .{1,120}(?:\b(?:because|since)|(?:[,;:—–]| -) ?(?:an?|the|it|they|we|ci))\b"
    rf"|{_DONE_BY_ANOTHER}"
)
_OFFERS_ANOTHER = pattern(r"\binstead\b|(?:[,;:]| and) (?:use|switch|run)\b")
_AWAITS_LEAVE = pattern(r"\b(?:unless|until|without|only (?:when|if))\b")
_BANS = pattern(r"\b(?:never|avoid)|n't\b")
_OCCASION = pattern(r"(?i)\b(?:before|after|when(?:ever)?) [^,]{1,80}(?:,|$)")
_RETRACTS = pattern(
    r"(?<!n't )\b(?:forget|drop|scrap|remove|ignore) (?:the|that|my) (?:\S+ ){0,3}rule\b"
    r"|\brule\b.{0,60}\b(?:no longer|doesn't) appl|(?<!n't )\b(?:forget|never ?mind) what i said\b"
)
ANY_CHANGE = topic_words("touch edit change modify")
_RETRACTING_WORDS = "forget drop scrap remove ignore mind rule apply earlier"


def names_all_projects(sentence: str) -> bool:
    return _ALL_PROJECTS.search(in_english(plain(sentence))) is not None


def may_name_all_projects(text: str) -> bool:
    """Enough when the agent, which understands the language, says that it does."""
    return _BEYOND_THIS_PROJECT.search(_THIS_PROJECT.sub(" ", text)) is not None


def is_for_this_session(sentence: str, prompt: str) -> bool:
    """It says so, or gives a passing reason: "answer briefly from now on, I'm on my phone"."""
    says_so = _THIS_SESSION.search(in_english(plain(sentence)))
    return bool(says_so or _CIRCUMSTANCE.search(plain(prompt)))


def named_folder(sentence: str) -> str:
    """The folder that it holds in, as in "In web/, use pnpm", and not one that it is about."""
    found = _NAMED_FOLDER.search(_FOLDER_IN_WORDS.sub(_as_path, sentence[:700]))
    return (found[1] or found[2] or found[3]).removeprefix("./").rstrip("/") if found else ""


def _as_path(found: re.Match[str]) -> str:
    return found[0] if found[1].lower() == "this" else f"{found[1]}/"


def says_here(sentence: str) -> bool:
    return _HERE.search(plain(sentence)) is not None


def may_withdraw(sentence: str, following: str = "") -> bool:
    """Its reason may be the `following` sentence, as "A hook does that" is."""
    text = plain(sentence)
    is_for_good = _FOR_GOOD.search(text) or re.search(_DONE_BY_ANOTHER, plain(following))
    lifts = (_PERMITS.search(text) and _AS_OF_NOW.search(text)) or (
        _EXCUSES.search(text) and is_for_good and not _OFFERS_ANOTHER.search(text)
    )
    return bool(lifts or _RETRACTS.search(text)) and not is_question(sentence)


def only_lifts(sentence: str) -> bool:
    """A leave, for once or for good, is no rule of its own."""
    text = plain(sentence)
    return bool(_PERMITS.search(text) or _EXCUSES.search(text)) and not _OFFERS_ANOTHER.search(text)


def withdraws(sentence: str, rule: str) -> bool:
    """For a sentence that `may_withdraw`: whether this is the rule that it means."""
    named, subject = topic_words(sentence) - topic_words(_RETRACTING_WORDS), topic_words(rule)
    if _RETRACTS.search(plain(sentence)):
        return bool(named) and named <= subject
    # "No need to" agrees with a ban, and only a permission lifts one.
    is_ban, permits = bool(_BANS.search(plain(rule))), bool(_PERMITS.search(plain(sentence)))
    if permits and _AWAITS_LEAVE.search(plain(rule)):
        return False  # the user gives the word that the rule waits for
    # Many rules share an occasion, such as "before committing".
    subject = topic_words(_OCCASION.sub(" ", rule)) or subject
    if named & ANY_CHANGE and subject & ANY_CHANGE:
        named |= ANY_CHANGE
    shared = len(named & subject)
    return is_ban == permits and shared >= min(2, len(subject) or 1) and 2 * shared >= len(subject)
