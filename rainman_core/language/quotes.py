"""Pick the user's outright rules out of a prompt, each with the sentences that complete it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from rainman_core.language.cues import asks_to_record
from rainman_core.language.prompts import typed_paragraphs
from rainman_core.language.reactions import is_pushback
from rainman_core.language.rules import is_for_now, may_specify, states_rule
from rainman_core.language.sentences import is_question, plain, without_filler
from rainman_core.language.words import topic_words
from rainman_core.system.patterns import pattern

_MOST_LISTED = 12
_LONGEST_QUOTE = 600
_WORDS_OF_A_SUBJECT = 3

# An exception, a reason or the alternative: the rule is wrong or lame without it.
_COMPLETES = pattern(
    r"(?:except|unless|but |(?:the )?(?:only )?exception|only (?:if|when|for)|because|otherwise"
    r"|if you (?:must|have to)|instead|(?:it|they)(?:'s|'re| is| are| \w+s\b))"
    r"|.{1,120}\b(?:instead|(?:is|are) fine)\W?$"
)
_TASK = pattern(
    r"(?:(?:can|could) you (?:please )?|let's |now |i (?:want|need) (?:you )?to )?(?:add|fix"
    r"|implement|create|build|make(?! sure)|change|update|remove|delete|rename|refactor|move"
    r"|migrate|finish|continue|write|set up|revert|commit|generate|draft)\b"
)
_REQUEST = pattern(r"(?:tell|show|give) me\b|you can (?:make|add|change|remove|go ahead)\b")
_PAUSE = pattern(r"(?:[,;]| [—–-])\s(?:(?:and|but)\s)?|\s(?:and|but)\s")
_BARE_REMEMBER = pattern(
    r"(?:yes,? )?(?:please )?remember (?:that|this|it)(?:,? (?:please|for next time))?[.!]?"
)
_DICTATION = pattern(r"(.{1,80}?(?:\.md|memory|rules?)`?)(?::| that) (.+)", re.IGNORECASE)
_POINTS_BACK = pattern(
    r"\b(?:do|use|run|touch|edit|change|call|delete|remove|skip|commit|push|update) "
    r"(?:it|them|(?:that|this|those|these)(?! (?:project|repo|codebase)))\b"
    r"|\b(?:like (?:that|this)|(?:that|this) way)\b"
)


class Quote(NamedTuple):
    text: str  # word for word
    sentence: str  # the one in it that gives the order
    dangling: bool = False  # it refers to something that the agent did


def rule_quotes(prompt: str) -> list[Quote]:
    paragraphs = typed_paragraphs(prompt)
    whole = [sentence for paragraph in paragraphs for sentence in paragraph]
    if whole and is_for_now(whole[0]) and whole[0].endswith(":"):
        return []
    quotes = [quote for paragraph in _joined(paragraphs) for quote in _quotes(paragraph)]
    # Whatever else a prompt says sets a task, unless it objects to what the agent has done.
    rest = [each for each in whole if not any(each in quote.text for quote in quotes)]
    rest = [each for each in rest if not asks_to_record(each)]
    task = " ".join(
        filter(_sets_a_subject if quotes and not is_pushback(prompt) else is_task, rest)
    )
    return [
        q for q in quotes if not (task and may_specify(q.sentence, task.replace(q.sentence, "")))
    ]


def says_remember(sentence: str) -> bool:
    """A bare "remember that", about what was said before it."""
    return _BARE_REMEMBER.fullmatch(without_filler(plain(sentence))) is not None


def is_task(sentence: str) -> bool:
    return _TASK.match(without_filler(plain(sentence))) is not None


def _sets_a_subject(sentence: str) -> bool:
    return is_task(sentence) or len(topic_words(sentence)) >= _WORDS_OF_A_SUBJECT


def _joined(paragraphs: list[list[str]]) -> list[list[str]]:
    """A list belongs with the line that introduces it."""
    joined: list[list[str]] = []
    for paragraph in paragraphs:
        if joined and joined[-1][-1].endswith(":"):
            joined[-1] += paragraph
        else:
            joined.append(list(paragraph))
    return joined


def _quotes(sentences: list[str]) -> Iterator[Quote]:
    listed = taken = 0
    for index, sentence in enumerate(sentences):
        if index < taken:
            continue
        if says_remember(sentence):
            if index > taken and not is_for_now(sentences[index - 1]):
                yield Quote(sentences[index - 1], sentences[index - 1])
            continue
        is_rule = states_rule(sentence)
        if sentence.endswith(":") and (is_rule or asks_to_record(sentence)):
            if is_rule and len(topic_words(sentence) - topic_words("rule following future")) > 1:
                taken = len(sentences)
                yield Quote("\n".join(sentences[index:])[:_LONGEST_QUOTE], sentence)
            listed = index + _MOST_LISTED
            continue
        if (dictated := _DICTATION.match(sentence)) and asks_to_record(dictated[1]):
            sentence, is_rule = dictated[2], True
        is_rule |= 0 < index <= listed and not (is_question(sentence) or is_for_now(sentence))
        if is_rule and (topic_words(sentence) or _POINTS_BACK.search(plain(sentence))):
            dangling = _points_back(sentence)
            has_subject_before = dangling and index > taken and not _asks(sentences[index - 1])
            start = index - 1 if has_subject_before else index
            taken = end_of_thought(sentences, index)
            order = sentence if dangling else _without_request(sentence)
            text = " ".join([*sentences[start:index], order, *sentences[index + 1 : taken]])
            yield Quote(text, order, dangling and len(topic_words(text)) < 4)


def _without_request(sentence: str) -> str:
    """A rule must not carry today's task into every later session."""
    if _asks(sentence):
        for pause in reversed(list(_PAUSE.finditer(sentence))):
            head, tail = sentence[: pause.start()], sentence[pause.end() :]
            if states_rule(tail) and not (states_rule(head) or _points_back(tail)):
                return tail
    return sentence


def _asks(sentence: str) -> bool:
    return is_task(sentence) or _REQUEST.match(without_filler(plain(sentence))) is not None


def _points_back(sentence: str) -> bool:
    text = plain(sentence)
    found = _POINTS_BACK.search(text)
    return bool(found and len(topic_words(text[: found.start()])) < 2)


def end_of_thought(sentences: list[str], index: int) -> int:
    """The index after this sentence and any exception or reason that follows it."""
    end = index + 1
    for sentence in sentences[end : end + 2]:
        text = plain(sentence)
        completes = _COMPLETES.match(text) or _COMPLETES.match(without_filler(text))
        if not completes or is_question(sentence) or len(sentence) > _LONGEST_QUOTE // 2:
            break
        end += 1
    return end
