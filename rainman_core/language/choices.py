"""Options that the agent offers, the one that the user picks, and choices given with a reason."""

from __future__ import annotations

import re

from rainman_core.language.markdown import blocks, leading_sentences, unmarked
from rainman_core.language.prompts import typed_paragraphs, typed_sentences
from rainman_core.language.rules import is_for_now
from rainman_core.language.sentences import is_question, plain, split_sentences, without_filler
from rainman_core.language.words import topic_words
from rainman_core.system.patterns import pattern

_OPTION_LENGTH = 380
_MOST_OPTIONS = 8
_ORDINALS = {"first": "1", "one": "1", "second": "2", "two": "2", "third": "3", "three": "3"}

_NAMED = pattern(r"[-* ]{0,4}(?:option|approach|alternative) (\d|[a-e])\b", re.IGNORECASE)
_NUMBERED = pattern(r"(?:- )?\(?(\d|[A-E])[.)] ")
_OFFERS = pattern(
    r"\b(?:options?|approaches|alternatives|either|ways (?:to|forward)|which (?:one|do|would))\b"
)
_PICK = pattern(
    r"\b(?:option|approach|alternative) #?(\d|[a-e]|one|two|three)\b"
    r"|^(?:(?:yes|yeah),? )?(?:let's |i'd |i )?(?:go with|go for|do|take|pick|prefer|like) #?(\d"
    r"|[b-e])\b|^#?(\d|[a-e])(?:[.!,)]|$| please| (?:is|does|seems|sounds|looks)\b)"
    r"|\bthe (first|second|third)(?: one| option| approach|[.!,]|$)"
)
_PICK_BY_NAME = pattern(
    r"\b(?:let's (?:do|use|go with|go for|try)|go with|go for|^do|^use) (?:the )?([^,.!]{2,40})"
)
# Steps of the session itself. Saying yes to one decides nothing about the project.
_HOUSEKEEPING = pattern(
    r"\b(?:commit\w*|push\w*|pr|pull request|merge|rebase|proceed|continue|go ahead|next|restart"
    r"|re-?run|kill|todo|work on|start(?:ing)? with|ready|review|discuss\w*|subagents?"
    r"|this session)\b"
)
_DESIGN = pattern(
    r"\b(?:i|we|me to|i'd) (?:use|store|keep) .{1,60} (?:for|as|in)\b|"
    r"\b(?:instead of|rather than|switch(?:ing)? (?:to|from|\S+ to)|replac\w+ .{1,60} with"
    r"|migrat\w+ .{0,40}to|mov\w+ .{1,60} (?:in)?to|adopt|drop support|i (?:recommend|propose"
    r"|suggest))\b"
)
_REASON = pattern(r"\b(?:because|since|so that|to avoid|as it|given that|otherwise|which avoids)\b")
_AGENT_CHOICE = pattern(
    r"\b(?:i|we) (?:\w+ly )?(?:chose|went with|opted|decided|picked|settled on)\b"
    r"|^(?:\w+ly )?(?:chose|went with|opted|decided|settled on)\b"
    r"|\b(?:deliberately|intentionally|on purpose)\b"
    r"|^(?:i |we )(?:used|kept|put|stored|switched)\b.{1,120}\b(?:instead of|rather than)\b"
)
_LABELLED_CHOICE = pattern(r"(?:design )?decision(?: made)?:")
_USER_CHOICE = pattern(
    r"(?:let's (?:go with|use|stick with|switch to)|we(?:'ll| will|'re going to| are going to) "
    r"(?:go with|use|stick with|switch to)|(?:we|i)(?:'ve| have)? (?P<firm>decided) (?:to|on"
    r"|against)|we're going with|i want to (?:use|go with)|(?P<label>decision):)"
)


def options(reply: str) -> dict[str, str]:
    """The alternatives that a reply lays out, by number or letter. Of several lists, the last."""
    named: dict[str, str] = {}
    numbered: dict[str, str] = {}
    offered = False
    lead = ""
    for block in blocks(reply):
        text = unmarked(block.text) if block.is_prose else ""
        if found := _NAMED.match(block.heading):
            key = found[1].lower()
            named[key] = f"{named.get(key) or block.heading + ':'} {text}"
        elif (found := _NAMED.match(text)) and not text[found.end() :].startswith(
            (" is", " would")
        ):
            named.setdefault(found[1].lower(), text)
        elif found := _NUMBERED.match(text):
            if found[1] in "1A":
                offered = _OFFERS.search(f"{plain(block.heading)} {plain(lead[-200:])}") is not None
                numbered = {} if offered else numbered
            if offered:
                numbered[found[1].lower()] = text[found.end() :]
        lead = text
    listed = list((named if len(named) > 1 else numbered).items())[:_MOST_OPTIONS]
    return {key: leading_sentences(text, _OPTION_LENGTH) for key, text in listed}


def picked(prompt: str, offered: dict[str, str]) -> tuple[str, str] | None:
    """The key of the option that the user takes, and the sentence in which they do."""
    opening = [sentence for part in typed_paragraphs(prompt)[:1] for sentence in part][:2]
    for sentence in opening:
        text = without_filler(plain(sentence))
        if is_question(sentence) or re.match(r"(?:don't|not|no|explain|compare|tell)\b", text):
            continue
        if found := _PICK.search(text):
            key = next(filter(None, found.groups()))
            if (key := _ORDINALS.get(key, key)) in offered:
                return key, sentence
        elif found := _PICK_BY_NAME.search(sentence.lower()):
            name = topic_words(found[1])
            keys = [key for key, option in offered.items() if name <= topic_words(option[:80])]
            if name and len(keys) == 1:
                return keys[0], sentence
    return None


def is_housekeeping(question: str) -> bool:
    return _HOUSEKEEPING.search(plain(question)) is not None


def proposes_design(proposal: str) -> bool:
    sentences = (line for line in split_sentences(proposal) if len(topic_words(line)) >= 3)
    return any(_DESIGN.search(plain(line)) and not is_housekeeping(line) for line in sentences)


def offers_alternative(proposal: str) -> bool:
    """A "yes" or "no" to "This? Or that?" does not say which was meant."""
    text = plain(proposal)
    return text.rstrip().endswith("?") and ("? or " in text or ", or " in text)


def agent_choices(reply: str) -> list[str]:
    """Sentences in which the agent says what it chose and why."""
    found = []
    for block in blocks(reply):
        for sentence in split_sentences(unmarked(block.text)) if block.is_prose else ():
            text = plain(sentence)
            reasoned = _AGENT_CHOICE.search(text) and _REASON.search(text)
            stands_alone = not text.startswith(("it ", "that ", "this ", "they ", "if "))
            if (reasoned or _LABELLED_CHOICE.match(text)) and stands_alone:
                found.append(sentence)
    return [sentence for sentence in found if len(topic_words(sentence)) >= 6]


def user_choices(prompt: str) -> list[str]:
    """Sentences in which the user settles something, and says why or calls it a decision."""
    found = []
    for sentence in typed_sentences(prompt):
        text = without_filler(plain(sentence))
        choice = _USER_CHOICE.match(text)
        if not choice or is_question(sentence) or is_for_now(sentence) or _PICK.search(text):
            continue
        if (choice.lastgroup or _REASON.search(text)) and len(topic_words(sentence)) >= 3:
            found.append(sentence)
    return found
