"""Signs in a sentence's grammar that it may be meant to last. None alone makes a rule.

Each is a small class of words, and not a phrase that somebody once typed.
"""

from __future__ import annotations

from rainman_core.language.glossary import in_english
from rainman_core.language.rules import gives_absolute_order, is_for_now, is_musing
from rainman_core.language.sentences import is_question, plain
from rainman_core.system.patterns import pattern

_RECORD = pattern(
    r"\b(?:add|put|write|include|record|note|save)\b.{0,40}\b(?:to|in|into|as) (?:the |your |an? )?"
    r"(?:claude\.md|agents\.md|memor(?:y|ies)|rules?\b)|\bmemori[sz]e\b"
    r"|(?:ルール|claude\.md|agents\.md).{0,40}(?:追加|追記)|(?:加|写|寫)[到进進入].{0,4}(?:claude|agents)"
)
_RECORD_WORDS = pattern(
    r"(?:claude|agents)\.md|\b(?:memor|rule|record|note|save)\w*|ルール|追[加記]"
)
_CLASSES = {
    "always": pattern(
        r"\b(?:always|never|ever|whenever|(?:every|each) ?time|future|from (?:now|here) on|anymore"
        r"|by default|in general|generally|usually)\b"
    ),
    "ban": pattern(
        r"(?:^|[,;:] |\b(?:and|but|please|pls|so|also|just|we|you|let's) )"
        r"(?:don't(?! (?:know|think|see|understand|get|have|worry))|never|stop \w+ing|avoid"
        r"|no need|not to)\b"
    ),
    "preference": pattern(r"\b(?:prefer|i'd rather|better (?:not )?to)\b"),
    # The user points out what the agent should have known: a reminder, a reproach, a place.
    "reminder": pattern(
        r"\b(?:remember to|don't forget|in mind|told you|fyi)\b|^again\b|\bwhy (?:are|do)n't\b"
        r"|\b(?:is|are|lives?) (?:in|at) (?:~|\.\.)?/\w"
    ),
    "absolute": pattern(r"\bmust (?:always|never)\b"),
    "every": pattern(r"\b(?:all|every\w*|any|each|only)\b"),
    "you": pattern(r"(?<!can )(?<!could )(?<!did )(?<!do )\byou\b"),
    "way": pattern(r"\b(?:us(?:e|es|ing)|follow|keep|stay|stick|via|through)\b"),
    "workflow": pattern(r"\b(?:commit|push|test|branch|pr|doc|comment|lint)(?:e?s|t?ing)?\b"),
}
FIRM = {"always", "ban", "preference", "reminder", "absolute"}
_MUST = pattern(r"\b(?:should|must|ha(?:ve|s) to|needs? to|make sure|ensure|supposed to)")
_AT_HAND = pattern(
    r"\b(?:for|in|during) this (?!project|repo|codebase|team|app|folder|dir|pack)"
    r"|\bthe (?:issue|task|ticket|job) (?:is|has|was) (?!(?:done|closed|finished|complete)\w*\b)"
    # These hold back one piece of work, however often they are said.
    r"|\bdon't \w+(?: (?:any\w*|the|code|changes|files|edits|it|this|that|them)){0,3}[.!]?$"
)
_TERSE = 64  # bytes, so that a Chinese sentence counts for what it says


def may_last(sentence: str) -> bool:
    """Not if it is only for now, or only thinks aloud."""
    text = in_english(plain(sentence))
    return not (is_for_now(text) or is_musing(text) or _AT_HAND.search(text))


def signs(sentence: str) -> set[str]:
    if not may_last(sentence):
        return set()
    text = in_english(plain(sentence))
    found = {name for name, words in _CLASSES.items() if words.search(text)}
    if asks_to_record(sentence):
        found.add("reminder")
    if not found & FIRM and _MUST.search(text):
        found.add("only a must")  # as most of a task's requirements have
    if is_question(sentence) and "reminder" not in found:
        return found | {"question"}
    # Where the grammar is not known, a short sentence with an "always" is most often an order.
    is_foreign_order = (
        text != plain(sentence)
        and "always" in found
        and len(sentence.encode("utf-8", "replace")) <= _TERSE
    )
    return found | ({"absolute"} if is_foreign_order or gives_absolute_order(sentence) else set())


def without_request(sentence: str) -> str:
    """What is left to record. Of "add this to AGENTS.md", nothing that names a subject."""
    return _RECORD_WORDS.sub(" ", sentence.lower()) if asks_to_record(sentence) else sentence


def asks_to_record(sentence: str) -> bool:
    """As "add this to AGENTS.md" does."""
    return _RECORD.search(plain(sentence.replace("`", ""))) is not None
