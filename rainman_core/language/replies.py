"""What the agent's closing reply asks of the user, or concedes."""

from __future__ import annotations

from rainman_core.language.diagnoses import cause
from rainman_core.language.sentences import is_bullet, plain, split_sentences
from rainman_core.language.words import topic_words
from rainman_core.system.patterns import pattern

_ENDING = 3_000
_CLOSING_PARAGRAPHS = 2
_WORDS_OF_A_PROPOSAL = 3

_OFFER = pattern(
    r"\b(?:say the word|say which|tell me (?:which|whether|if|what|how)|let me know (?:which"
    r"|whether|how you|what you|if you(?:'d| would)? (?:want|like|prefer))|if you(?:'d like| want"
    r"| agree| approve| prefer),? i(?:'ll| can| will)|your call|(?:awaiting|waiting for|need) your"
    r"|please confirm|once you (?:confirm|approve)|i (?:propose|suggest|recommend))\b"
)
_PLEASANTRY = pattern(
    r"\b(?:anything else|something else|any (?:other |further )?questions|how can i help"
    r"|what would you like (?:me )?to (?:do|work on)|what's next|does (?:that|this) (?:help"
    r"|make sense))"
)
_CONCESSION = pattern(
    r"\byou(?:'re| are| were) (?:\w+ )?(?:right|correct)\b|\b(?:good|fair) (?:point|catch|call)\b"
    r"|\bmy (?:mistake|bad|apologies|fault)\b|\bi apologi[sz]e\b|\bi should(?:n't| not)? have\b"
    r"|^(?:sorry|apologies|point taken)\b"
)
_RECEIPT = pattern(r"(?:understood|noted|got it|agreed|will do|right|of course|makes sense)\b")
_NARRATION = pattern(
    r"(?:(?:now|next|first|then|so|ok|good|great|perfect|finally|also),? )?(?:let me|let's|i'll"
    r"|i will|i need to|i'm going to|i should|now |\w+ing (?:the|a|it|for|on|with|now|to)\b)"
)
_WORDS_OF_A_FINDING = 10
_PROMISE = pattern(
    r"\bi(?:'ll| will| won't)\b.{0,120}\b(?:from now on|going forward|in (?:the )?future"
    r"|next time)\b|\b(?:from now on|going forward|in (?:the )?future|next time),? i(?:'ll| will"
    r"| won't)\b|\bi(?:'ll| will) (?:remember|keep (?:that|this) in mind|always|never)\b"
    r"|\bi won't .{1,60}\b(?:again|anymore)\b"
)


def proposal(reply: str) -> str:
    """The question or offer that a reply ends on, with the options listed beside it, or ""."""
    paragraphs = [part for part in reply[-_ENDING:].replace("\r", "").split("\n\n") if part.strip()]
    for index in reversed(range(len(paragraphs))[-_CLOSING_PARAGRAPHS:]):
        sentences = split_sentences(paragraphs[index])
        first = next((n for n, sentence in enumerate(sentences) if _asks(sentence)), None)
        if first is None:
            continue
        lists = [part for part in paragraphs[index + 1 :] if is_bullet(part)]
        if any(is_bullet(line) for line in paragraphs[index].splitlines()):
            return "\n".join([paragraphs[index].strip(), *lists])
        # "Want me to delete them?" needs the sentence before it.
        asked = " ".join(sentences[max(0, first - 1) :])
        if index and not lists and len(topic_words(asked)) < _WORDS_OF_A_PROPOSAL:
            asked = " ".join([*split_sentences(paragraphs[index - 1])[-2:], asked])
        return "\n".join([asked, *lists])
    return ""


def _asks(sentence: str) -> bool:
    text = plain(sentence)
    asks = text.rstrip(")_ ").endswith("?") or _OFFER.search(text) is not None
    return asks and not _PLEASANTRY.search(text)


def concedes(reply: str, corrected: bool = False) -> bool:
    """The reply opens by accepting a correction. After a plain one, "understood" is enough."""
    opening = [plain(line) for line in split_sentences(reply[:600])[:2]]
    return any(_CONCESSION.search(text) or (corrected and _RECEIPT.match(text)) for text in opening)


def promises(reply: str) -> bool:
    """The agent says that it will keep to something from now on."""
    return any(_PROMISE.search(plain(line)) for line in split_sentences(reply[:1_000])[:4])


def findings(remark: str) -> str:
    """What a remark between tool calls reports, without its "let me…"; "" if that is little."""
    sentences = split_sentences(remark[:_ENDING])
    text = " ".join(sentence for sentence in sentences if not _NARRATION.match(plain(sentence)))
    return text if len(topic_words(text)) >= _WORDS_OF_A_FINDING or cause(text) else ""
