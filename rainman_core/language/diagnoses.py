"""Where the agent says why something went wrong."""

from __future__ import annotations

import re
from typing import NamedTuple

from rainman_core.language.markdown import Block, blocks, leading_sentences, unmarked
from rainman_core.language.prompts import user_sentences
from rainman_core.language.sentences import is_question, plain, split_sentences
from rainman_core.language.words import topic_words
from rainman_core.system.patterns import pattern

_LONGEST_REPLY = 30_000
_LENGTH = 750
_ENOUGH = 350
_FEWEST_WORDS = 4

_NAME = (
    r"(?:the )?(?:(?:real|actual|underlying|likely) )?(?:root[ -]causes?|cause|mechanism(?=:)"
    r"|diagnosis|culprit|bug|problem|what (?:broke|went wrong|happened|was (?:wrong|happening))"
    r"|what(?:'s| is) (?:wrong|happening|going on)|why it (?:broke|fail\w+|happen\w+))"
)
_HEADING = pattern(rf"{_NAME}(?: analysis| found| identified)?(?:$|[,:(—-]| [(—-])")
_LABEL = pattern(rf"(?:{_NAME}|(?:i )?found (?:it|the \w+))(?:[ ,][^.:§]{{0,24}})?(?:[:.!]| [—-])")
_BARE_LABEL = pattern(rf"^(?:actually,? )?{_NAME}(?: found(?: and fixed)?| confirmed)?[:.] ", re.I)
_STATEMENT = pattern(
    r"\b(?:(?P<root>root cause|(?:real|actual|underlying) (?:issue|problem|cause|bug)|the culprit)"
    r"|the (?:issue|problem|bug|cause|reason))(?: here)? (?:is|was|turned out)\b"
    r"(?! (?:now |already )?(?:fixed|resolved|solved|gone|closed|open|real|still|not|clear)\b)"
)
_EXPLANATION = pattern(
    r"(?<!not )\bcaused by\b|\b(?:fail|crash|broke|break|hang|hung|happen|occur|leak)\w*"
    r"\b[^.]{0,60} because\b|\b(?:which is|that's|that is) why\b|\bturn(?:s|ed) out\b"
)
_HEDGE = pattern(
    r"\b(?:likely|probably|might|may be|maybe|perhaps|possibly|could be|i (?:think|suspect|believe)"
    r"|seems?|appears? to|almost certainly|hypothesis|my guess|not (?:yet )?(?:confirmed"
    r"|verified))\b"
)
_INQUIRY = pattern(
    r"\bwhy (?:is|are|does|doesn't|isn't|won't|can't)\b.{0,120}\b(?:slow|fail|wrong|empty|null"
    r"|missing|twice|flaky|stuck|hang|crash)|\b(?:debug|diagnose|root cause|what(?:'s| is) causing"
    r"|flaky)\b|\bfix (?:\S+ ){0,5}(?:bug|error|crash|failure|leak|regression|race|hang)s?\b"
)
_PROOF = pattern(r"\b(?:confirmed|verified|reproduced|bisected|measured)\b")
_NO_PROOF = pattern(
    r"(?:n't|\bnot|\bno|\bnever|\bcannot) (?:\S+ ){0,3}(?:confirm|verif|repro)|\bun(?:confirm"
    r"|verif)"
)
_SLIP = pattern(
    r"\b(?:typo|(?:missing|unused|forgotten) (?:import|comma|semicolon|bracket|brace)"
    r"|lint (?:failure|error)|formatting (?:issue|error)|(?:wrong|other) (?:directory|folder)"
    r"|(?:issue|problem|cause|reason) (?:is|was) (?:that )?i|i forgot|my (?:test|script|command))\b"
)
_NEXT_STEP = pattern(r"(?:now |so )?(?:let me|let's|i'll|i need to|i will|we need to|want me)\b")


class Diagnosis(NamedTuple):
    text: str
    announced: bool  # given as the cause, rather than in passing
    hedged: bool


def cause(reply: str) -> str:
    """The agent's own sentences on the cause, or ""."""
    found = diagnosis(reply)
    return found.text if found else ""


def diagnosis(reply: str) -> Diagnosis | None:
    prose = [block for block in blocks(reply[:_LONGEST_REPLY]) if block.is_prose]
    for text, announced in [*_labelled(prose), *_stated(prose)]:
        if len(topic_words(text)) >= _FEWEST_WORDS:
            text = _BARE_LABEL.sub("", text)
            return Diagnosis(text, announced, _HEDGE.search(plain(text)) is not None)
    return None


def inquiry(prompt: str) -> str:
    """The sentence in which the user wants a fault explained or fixed, or ""."""
    return next((s for s in user_sentences(prompt[:2_000]) if _INQUIRY.search(plain(s))), "")


def is_slip(cause: str) -> bool:
    return _SLIP.search(plain(cause)) is not None


def claims_proof(reply: str) -> bool:
    """The agent says that it checked its account, and nowhere that it could not."""
    sentences = [plain(sentence) for sentence in split_sentences(reply[:_LONGEST_REPLY])]
    return any(map(_PROOF.search, sentences)) and not any(map(_NO_PROOF.search, sentences))


def _labelled(prose: list[Block]) -> list[tuple[str, bool]]:
    """What stands under a heading or after a label such as "Root cause:"."""
    headed, inline = [], []
    for index, block in enumerate(prose):
        opens_section = index == 0 or prose[index - 1].heading != block.heading
        if opens_section and _HEADING.match(plain(block.heading)):
            headed.append((_passage(prose, index, block.text), True))
        elif (label := _LABEL.match(plain(block.text))) and not _STATEMENT.match(label[0]):
            # "Found it." may lead to a file as well as to a cause.
            inline.append((_passage(prose, index, block.text), "found" not in label[0][:7]))
    return sorted(headed + inline, key=lambda found: not found[1])


def _passage(prose: list[Block], index: int, text: str) -> str:
    for block in prose[index + 1 : index + 4]:
        if block.heading != prose[index].heading or block.text.startswith("**"):
            break
        if len(text) < _ENOUGH or text.endswith(":"):
            text += "\n" + block.text
    return _without_plans(split_sentences(leading_sentences(text, _LENGTH)))


def _stated(prose: list[Block]) -> list[tuple[str, bool]]:
    stated, explained = [], []
    for block in prose:
        sentences = split_sentences(unmarked(block.text))
        for index, sentence in enumerate(sentences):
            text = plain(sentence)
            if is_question(sentence) or text.startswith("if "):
                continue
            if found := _STATEMENT.search(text):
                passage = _without_plans(sentences[index : index + 3])
                stated.append((leading_sentences(passage, _LENGTH), bool(found["root"])))
            elif _EXPLANATION.search(text):
                start = index - 1 if index and text.startswith(("that", "this", "it ")) else index
                explained.append((_without_plans(sentences[start : index + 1]), False))
    return sorted(stated, key=lambda found: not found[1]) + explained


def _without_plans(sentences: list[str]) -> str:
    kept = []
    for sentence in sentences:
        if _NEXT_STEP.match(plain(sentence)) or sentence.endswith("?"):
            break
        kept.append(sentence)
    return " ".join(kept)
