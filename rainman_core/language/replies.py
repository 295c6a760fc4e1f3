"""What the agent's closing reply asks of the user, or reports."""

from __future__ import annotations

from rainman_core.language.markdown import blocks, unmarked
from rainman_core.language.notes import without_notes
from rainman_core.language.sentences import is_bullet, plain, split_sentences
from rainman_core.language.words import topic_words
from rainman_core.system.patterns import pattern
from rainman_core.text.subject_terms import subject_terms

_ENDING = 3_000
_LONGEST_READ = 8_000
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
_CAUSE = pattern(
    r"\b(?:root[ -]cause|culprit|what went wrong|caused by|turn(?:s|ed) out|that(?:'s| is) why)\b"
    r"|\bthe (?:\w+ )?(?:issue|problem|bug|cause|reason) (?:is|was)\b(?! (?:now )?(?:fix|resolv))"
    r"|\b(?:fail|crash|broke|break|hang|hung|happen|occur|leak)\w{0,4}\b[^.]{0,60} because\b"
)
_NARRATION = pattern(
    r"(?:(?:now|next|first|then|so|ok|good|great|perfect|finally|also),? )?(?:let me|let's|i'll"
    r"|i will|i need to|i'm going to|i should|now |\w+ing (?:the|a|it|for|on|with|now|to)\b)"
)
_WORDS_OF_A_FINDING = 5
_WORDS_OF_A_DECISION = 10  # so long an "I'll…" says how or why, and not only what is next
_REMAINING = pattern(
    r"^(?:what(?:'s)? )?(?:remain(?:s|ing)|still (?:to do|open|missing)|left to do|next steps?"
    r"|not (?:yet )?done)\b|\b(?:still needs?|not yet (?:been )?\w+ed"
    r"|have(?:n't| not) \w+ .{0,60}yet|(?:is|are) still (?:to do|missing|failing)|remains? to be"
    r"|(?:is|are)(?:n't| not) \w+ yet)\b"
)
_CONCEDES = pattern(
    r"(?i)\W*(?:you'?re (?:\w+ly )?right|good (?:call|point|catch)|got it|understood|agreed|fair\b"
    r"|right\b|makes sense|sorry|my (?:bad|mistake)|du hast recht|tu as raison|tienes razón"
    r"|(?:você )?tem razão|entendido|verstanden|おっしゃる|承知|你[说說]得[对對]|明白)"
)
_NONE_LEFT = pattern(r"\b(?:none|nothing|pre-existing|unrelated)\b")


def proposal(reply: str) -> str:
    """The question or offer that a reply ends on, with the options listed beside it, or ""."""
    ending = without_notes(reply[-_ENDING:])
    paragraphs = [part for part in ending.replace("\r", "").split("\n\n") if part.strip()]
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


def concedes(reply: str) -> bool:
    """It opens with "you're right" or "got it". Models word this far more alike than people do."""
    return _CONCEDES.match(reply[:200].replace("’", "'")) is not None


def names_a_cause(reply: str) -> bool:
    return any(_CAUSE.search(plain(line)) for line in split_sentences(reply[:_LONGEST_READ]))


def findings(remark: str) -> str:
    """A remark between tool calls, or "" if it says little beyond "let me…"."""
    sentences = split_sentences(remark[:_LONGEST_READ])
    found = " ".join(filter(_reports, sentences))
    is_news = len(topic_words(found)) >= _WORDS_OF_A_FINDING or names_a_cause(found)
    return " ".join(sentences) if is_news else ""


def _reports(sentence: str) -> bool:
    announces = _NARRATION.match(plain(sentence))
    return not announces or len(topic_words(sentence)) >= _WORDS_OF_A_DECISION


def gist(reply: str, subject: str, size: int) -> str:
    """The whole sentences that bear most on `subject` and fit in `size`, in their own order."""
    prose = (unmarked(block.text) for block in blocks(reply[:_LONGEST_READ]) if block.is_prose)
    sentences = [s for text in prose for s in split_sentences(text) if not s.endswith((":", "："))]
    if sum(len(sentence) + 1 for sentence in sentences) <= size:
        return " ".join(sentences)
    wanted = subject_terms(subject)
    # With little to tell them apart, a reply's first sentences hold its point.
    worth = [
        len(subject_terms(sentence) & wanted) + 1.5 / (1 + place)
        for place, sentence in enumerate(sentences)
    ]
    kept: list[int] = []
    for place in sorted(range(len(sentences)), key=lambda place: -worth[place]):
        if len(sentences[place]) < size and (worth[place] >= 0.75 or not kept):
            kept.append(place)
            size -= len(sentences[place]) + 1
    return " ".join(sentences[place] for place in sorted(kept))


def left_to_do(reply: str) -> list[str]:
    """What a reply lists as remaining, or says that it has not done."""
    found = []
    for block in blocks(reply):
        if block.is_prose and block.text:
            text = unmarked(block.text)
            listed = _REMAINING.search(plain(block.heading))
            found += [s for s in split_sentences(text) if listed or _REMAINING.search(plain(s))]
    return [s for s in found if not (s.endswith((":", "?")) or _NONE_LEFT.search(plain(s)))]
