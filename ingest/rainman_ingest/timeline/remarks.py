"""What the agent and the user say around a failure."""

from __future__ import annotations

from rainman_core.language.markdown import unmarked
from rainman_core.language.reactions import is_short_answer
from rainman_core.language.sentences import is_question, split_sentences
from rainman_core.language.words import topic_words
from rainman_core.shell.error_kinds import named_words
from rainman_core.system.patterns import pattern

_READ = 2_000
_LONGEST_CAUSE = 240
_FEWEST_NEW_WORDS = 3
_ON_PURPOSE = pattern(
    r"(?i)\b(?:on purpose|(?:deliberately|intentionally) (?:br|fail|introd|wrong)\w*|red phase"
    r"|expect(?:ed|ing)? (?:\w+ ){0,3}to fail|fail(?:s|ed|ing)?,? as (?:expected|intended)"
    r"|negative (?:check|control)|temporarily (?:break|revert|remov|disabl|comment)\w*"
    r"|(?:confirm|verify|prove|sure|watch) (?:\w+ ){0,6}(?:fails|catches|goes red)"
    r"|should (?:now )?fail|without (?:the|my) fix|failing test first)\b"
)
_NEXT_STEP = pattern(r"(?i)\b(?:let me|let's|i'll|i will|i'm going|need to)\b|:$")
_ASKS_FOR_FIX = pattern(r"(?i)\b(?:fix|fail|error|brok|still|again|try|continue|pass|green)")


def is_on_purpose(text: str) -> bool:
    return _ON_PURPOSE.search(text[-_READ:]) is not None


def carries_on(prompt: str) -> bool:
    return _ASKS_FOR_FIX.search(prompt[:_READ]) is not None or is_short_answer(prompt)


def cause(text: str, message: str) -> str:
    """The agent's first statement that names what the error names, and adds to it."""
    own, names = topic_words(message), topic_words(" ".join(named_words(message)))
    for sentence in split_sentences(unmarked(text[:_READ]))[:3]:
        words = topic_words(sentence)
        is_about_it = bool(words & names) or len(words & own) > 2
        is_statement = not (is_question(sentence) or _NEXT_STEP.search(sentence))
        if is_about_it and is_statement and len(words - own) >= _FEWEST_NEW_WORDS:
            return sentence if len(sentence) <= _LONGEST_CAUSE else ""
    return ""
