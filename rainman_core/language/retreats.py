"""Where the agent gives up an approach, or takes back what it said."""

from __future__ import annotations

from rainman_core.language.markdown import blocks, leading_sentences, unmarked
from rainman_core.language.sentences import is_question, plain, split_sentences
from rainman_core.language.words import topic_words
from rainman_core.system.patterns import pattern

_LENGTH = 600
_FEWEST_WORDS = 7

_REVERTED = pattern(
    r"(?:^|\b(?:i|i've|i have|we|so|and) )(?:reverted|rolled back|backed out|undid|abandoned"
    r"|(?:rolled|backed) (?:it|that|this) (?:back|out))\b"
)
_TRIED = pattern(
    r"(?:^|\b(?:i|we) )(?:(?:first|initially|also|originally) )?tried (?!to (?:run|push|commit|read"
    r"|open))|\bmy (?:first|initial|original|earlier) (?:\w+ )?(?:attempt|approach|idea)\b"
)
_FAILED = pattern(
    r"\b(?:but|however|didn't|doesn't|failed|fails|broke|broken|breaks|worse|no effect"
    r"|no difference|reverted)\b"
)
_RULED_OUT = pattern(
    r"\b(?:dead end|ruled out|red herring)\b"
    r"|\b(?:won't|can't|cannot|doesn't|does not|didn't) (?:work|help)\b.{0,40}(?:\bbecause\b"
    r"|\bsince\b|:)"
)
_RULED_OUT_HEADING = pattern(
    r"why .{1,80} (?:won't|can't|cannot|doesn't|does not|didn't) (?:work|help)"
    r"|what (?:didn't|did not|doesn't) work|dead ends?$|(?:rejected|failed) (?:approaches|attempts)"
)
_RETRACTION = pattern(
    r"\bi was wrong\b|\bi misdiagnosed\b|\bmy (?:earlier|previous|first|original|initial) "
    r"(?:diagnosis|theory|explanation|analysis|hypothesis|claim|guess)\b.{0,60}"
    r"\b(?:wrong|incorrect|mistaken|off|doesn't hold)\b|^correction\b|\bnot what (?:i|we) thought\b"
    r"|\bthe (?:real|actual) (?:root )?(?:cause|issue|problem|culprit)\b|\bred herring\b"
    r"|\b(?:wasn't|was not) the (?:real |root )?(?:cause|problem|issue)\b"
)


def says_reverted(reply: str) -> str:
    """The sentence in which the agent reports taking a change back, or ""."""
    sentences = split_sentences(unmarked(reply))
    return next((s for s in sentences if _REVERTED.search(plain(s)) and not is_question(s)), "")


def retracts_diagnosis(reply: str) -> bool:
    return any(_RETRACTION.search(plain(sentence)) for sentence in split_sentences(reply))


def dead_ends(reply: str) -> list[str]:
    """Passages that name an approach and say that it does not work."""
    sections: dict[str, str] = {}
    found = []
    for block in blocks(reply):
        if not block.is_prose:
            continue
        if _RULED_OUT_HEADING.match(plain(block.heading)):
            sections[block.heading] = f"{sections.get(block.heading, '')}\n{block.text}"
        elif passage := _in_paragraph(split_sentences(unmarked(block.text))):
            found.append(passage)
    found += [f"{title}: {leading_sentences(text, _LENGTH)}" for title, text in sections.items()]
    return [passage for passage in found if len(topic_words(passage)) >= _FEWEST_WORDS]


def _in_paragraph(sentences: list[str]) -> str:
    for index, sentence in enumerate(sentences):
        text = plain(sentence)
        if is_question(sentence) or text.startswith(("if ", "let me")):
            continue
        tried = _TRIED.search(text) and _FAILED.search(
            plain(" ".join(sentences[index : index + 2]))
        )
        if tried or _RULED_OUT.search(text):
            names_it = text[:1].isalpha() and not text.startswith(("it ", "that ", "this "))
            start = index if names_it or text.startswith("§") else max(0, index - 1)
            return leading_sentences(" ".join(sentences[start : index + 3]), _LENGTH)
    return ""
