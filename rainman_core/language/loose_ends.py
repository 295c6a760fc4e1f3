"""Work that somebody says is left for later."""

from __future__ import annotations

import re

from rainman_core.language.markdown import blocks, leading_sentences, unmarked
from rainman_core.language.prompts import typed_sentences
from rainman_core.language.sentences import (
    is_bullet,
    is_question,
    plain,
    split_sentences,
    without_filler,
)
from rainman_core.language.words import topic_words
from rainman_core.system.patterns import pattern

_ITEM_LENGTH = 400
_FEWEST_WORDS = 5

_HEADING = pattern(
    r"(?:loose ends?(?: left\b.{0,20})?|(?:what's |still )?(?:left|remaining)(?: to do| work| tasks"
    r"| issues)?|(?:still )?(?:open|outstanding|unresolved)(?: items| issues| work)?|still (?:to do"
    r"|failing)|not (?:yet )?(?:done|fixed|addressed|implemented)|unfinished|deferred|skipped"
    r"|follow-ups?|the remaining (?:\w+ ){1,2}are)(?:$|[:,(]| \()"
)
_UNDONE = pattern(
    r"\b(?:left (?:open|unfixed|unfinished|failing|for (?:later|a follow-up))|(?:flagged|noted"
    r"|found) (?:but|and) (?:\w+ )?not (?:fixed|addressed)|not yet (?:implemented|fixed|wired"
    r"|migrated|handled)|still (?:fails?|failing|broken|needs? to be|to do|unresolved|outstanding)"
    r"|remains? (?:open|unfixed|unresolved|to be done|broken)"
    r"|i (?:haven't|have not|didn't|did not|couldn't|could not) (?:yet )?(?:fix|implement|finish"
    r"|get to|migrat|resolv)\w*)\b"
)
_NOT_WORK = pattern(
    r"\b(?:not|nothing|haven't|un)[ -]?(?:yet )?(?:been )?(?:committed|pushed)\b|^(?:none|nothing"
    r"|no )|\b(?:if|whether|would|should)\b.{0,40}\bstill\b|\bpre-existing\b.{0,80}\bunrelated\b"
)
_PARKS = pattern(
    r"\b(?:(?:let's|we'll|we can|i'll|we will|we should) (?:\S+ ){1,12}?(?:later|tomorrow|next week"
    r"|another (?:time|day)|in a (?:later|future|separate|follow-up) \w+)|(?:leave"
    r"|save) .{1,80} for (?:later|tomorrow|another)|(?:come|get|circle) back to .{1,80}(?:later"
    r"|tomorrow|next)|(?:^|let's )(?:park|shelve|postpone|defer) |on hold\b|remind me to )"
)
_ROUTINE_OFFER = pattern(
    r"\b(?:commit\w*|push\w*|pr|pull request|merge|squash|restart|re-?run|try|test it|delete (?:it"
    r"|them)|what would you like|also|any other)\b"
)
_AWAITS_CHOICE = pattern(r"\b(?:which|or|approv\w+|your (?:call|go)|fix|implement|proceed)\b")
_ADMISSION = pattern(r"\b(?:still|now|currently|is|are) (?:fails?|failing|broken|red)\b")
_EXCUSE = pattern(r"\b(?:pre-?existing|unrelated|expected|on purpose|by design|before my)\b")
_PASSING = pattern(r"\b(?:pass(?:es|ed|ing)?|green|clean|verified|committed|success\w*)\b")
_DONE = pattern(
    r"\b(?:fixed|done|implemented|added|finished|completed?|resolved|migrated|closed|landed"
    r"|now (?:pass|work)\w*)\b"
)


def left_undone(reply: str) -> list[str]:
    """The items that the agent's reply reports as not done."""
    found = []
    listing = False
    for block in blocks(reply):
        if not block.is_prose:
            continue
        listing = listing and is_bullet(block.text)
        if listing or (is_bullet(block.text) and _HEADING.match(plain(block.heading))):
            found.append(leading_sentences(block.text, _ITEM_LENGTH))
        elif label := _HEADING.match(plain(block.text)):
            listing = block.text.rstrip("*").endswith(":")
            if label[0].endswith(":") and not listing:
                found.append(leading_sentences(block.text, _ITEM_LENGTH))
        else:
            found += _undone_in(split_sentences(unmarked(block.text)))
    real = (item for item in found if not _NOT_WORK.search(plain(item)))
    return [item for item in real if len(topic_words(item)) >= _FEWEST_WORDS]


def _undone_in(sentences: list[str]) -> list[str]:
    for index, sentence in enumerate(sentences):
        if _UNDONE.search(plain(sentence)) and not is_question(sentence):
            leans = plain(sentence).startswith(("it ", "that ", "this ", "they "))
            start = max(0, index - 1) if leans else index
            return [leading_sentences(" ".join(sentences[start : index + 2]), _ITEM_LENGTH)]
    return []


def parked(prompt: str) -> str:
    """The sentence in which the user puts work off, or ""."""
    for sentence in typed_sentences(prompt):
        text = without_filler(plain(sentence))
        routine = re.search(
            r"\b(?:commit|push|merge|review|test|check|look at) (?:it |that )?later", text
        )
        if _PARKS.search(text) and not is_question(sentence) and not routine:
            return sentence
    return ""


def finished_parts(reply: str) -> list[str]:
    """The paragraphs of a reply that reports work as done, without those on what is left."""
    undone = [item[:40] for item in left_undone(reply)]
    texts = (" ".join(unmarked(block.text).split()) for block in blocks(reply))
    kept = [text for text in texts if not any(item in text for item in undone)]
    opening = split_sentences(unmarked(reply[:1_500]))
    done = any(_DONE.search(plain(s)) and not re.search(r"n't|\bnot\b", plain(s)) for s in opening)
    return kept if done else []


def is_routine_offer(proposal: str) -> bool:
    """An offer of the usual next step or of extras, on which no work depends."""
    text = plain(proposal)
    needed = _AWAITS_CHOICE.search(text) and len(topic_words(proposal)) >= 3
    return not needed or _ROUTINE_OFFER.search(text) is not None


def claims_success(reply: str) -> bool:
    """The reply reports the work as done or passing, and owns up to no failure of its own."""
    sentences = [plain(sentence) for sentence in split_sentences(reply)]
    admitted = any(_ADMISSION.search(text) and not _EXCUSE.search(text) for text in sentences)
    signs = (_DONE, _PASSING, _EXCUSE)
    return not admitted and any(sign.search(text) for text in sentences for sign in signs)


def is_chore(task: str) -> bool:
    """A step that ends any piece of work, and means nothing a day later."""
    return plain(task).startswith(("test ", "verify", "run ", "commit", "push", "check ", "review"))
