"""The agent's own sentence on why something failed."""

from __future__ import annotations

from rainman_core.language.diagnoses import diagnosis
from rainman_core.language.markdown import unmarked
from rainman_core.language.sentences import is_question, plain, split_sentences
from rainman_core.language.words import topic_words
from rainman_core.system.patterns import pattern

_SHORT_REMARK = 600
_FEWEST_WORDS = 4

_NO_STATEMENT = pattern(
    r"\b(?:let me|let's|i'll|i will|i(?:'m| am) going|need to (?:check|see|look|read|understand))\b"
    r"|\b(?:green|all pass\w*|committed|pushed)\b|:$"
    r"|^(?:now|next|perfect|great|good|all|done|fixed|running|checking|trying|try)\b"
)


def explanation(text: str) -> tuple[str, bool]:
    """What `text` offers as the cause, and whether it is given as a diagnosis.

    Between two tool calls agents seldom say "the cause is": they remark "The test config lacks a
    key", and then say what they will do.
    """
    if found := diagnosis(text):
        return found.text, not found.hedged
    if len(text) > _SHORT_REMARK:
        return "", False
    statements = [
        sentence
        for sentence in split_sentences(unmarked(text))[:2]
        if not is_question(sentence) and not _NO_STATEMENT.search(plain(sentence))
    ]
    remark = " ".join(statements)
    return (remark if len(topic_words(remark)) >= _FEWEST_WORDS else ""), False
