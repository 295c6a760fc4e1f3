"""Talk of how the product behaves, or must, as opposed to talk of the day's work on it."""

from __future__ import annotations

from rainman_core.language.reactions import (
    complaint,
    is_approval,
    is_errand,
    opens_with_no,
    sets_a_limit,
)
from rainman_core.language.sentences import is_question, plain, split_sentences, without_filler
from rainman_core.system.patterns import pattern
from rainman_core.text.subject_terms import subject_terms

_READ = 2_000
_LONGEST_SYMPTOM = 400
_WORDS_OF_A_CLAUSE = 7
_TERMS_OF_A_STORY = 4

_CONDITION = pattern(
    r"\d|\b(?:if|when(?:ever)?|while|until|till|as long as|once|one|two|three|before|after|first"
    r"|last|every\w*|each|all|any\w*|per|nobody|none|most|least|whoever|whatever|within|without"
    r"|stays?|keeps?|counts?|rest|otherwise|wenn|bis|ab|nach|alle|jede\w?|pro|si|quand|avant|après"
    r"|tou[st]|chaque|cuando|hasta|antes|después|tod[oa]s?|cada|se|quando|até|depois|quem|nem"
    r"|se[mn]|sin|sans|ohne|ogni|als|elke|если|после|все|кажд\w+)\b"
    r"|場合|から|まで|以[上下内]|如果|每|超[过過]"
)
# The speakers, their tools and the look of a page.
_SHOP_TALK = pattern(
    r"(?<![^\W_])(?:i|i'[mdv]e?|i'll|me|my|ich|je|j'ai|tu|eu|yo|я|let(?:'?s| me)"
    r"|(?:can|could|do) (?:you|we)|seems?|maybe|think|try|make sure|go (?:ahead|with)|proceed"
    r"|investigate|research|verify|fix(?:es)?|(?:the|this|an?|these|those) (?:issue|bug)s?|docs?"
    r"|readme|git\w*|install\w*|refactor\w*|renam\w+|lint\w*|implement\w*|analy[sz]e|scripts?"
    r"|functions?|dirs?|repos?|screenshots?|claude|mcp|skills?|sub-?agents?|phases?"
    r"|icons?|logos?|colou?rs?|padding|spacing|scroll\w*|css|ui|layout)(?![a-zà-ÿ])"
    r"|(?:commit|push|merge) (?:it|this|that|and|all)\b|\w\.md\b|[@`]|#\d|://|\[image"
    r"|我|是否|增加|[检檢]查"
)
_JOB = pattern(
    r"(?:now |then )?(?:add|create|build|change|update|remove|delete|move|migrate|finish|continue"
    r"|write|set up|revert|commit|push|merge|generate|draft|run|check|review|bump|close"
    r"|do (?:it|th\w+))\b"
)
# In the middle of a conversation these state a rule as often as they order a job.
_REQUEST = pattern(
    r"(?:make|use|implement|rename|show|let|allow|put|send|replace|enable|upgrade|convert"
    r"|translate|switch|document|(?:can|could) (?:we|you)|(?:i|we) (?:want|need|would)|i'd)\b|[/@]"
    r"|(?!is|are|was|has|did|does|why|how|wh|all|after|on|in|for|since)\w+ (?:the|an?|les?|el|la) "
)
_WISH = pattern(r"^(?:please|bitte|por favor|merci de)\b|てほしい|したい|追加して|^把|改成|주세요")
_FAULT = pattern(
    r"\b(?:fix|why|wrong|incorrect|bug|complain\w*|(?:mis|over|under)[a-z]{3,}ed"
    r"|investigate|look into|take a look|figure out|(?:can|could) you check"
    r"|too (?:high|low|much|many|few)|falsch|warum|faux|pourquoi|mal|por qué|errad[oa])\b"
    r"|почему|неверн|なぜ|間違|おかしい|为什么|為什麼|不对|不對"
)


def remarks(text: str) -> list[str]:
    """Its sentences on the product: no question, order, complaint or talk of the work."""
    return [*filter(_is_remark, split_sentences(text[:_READ]))]


def lays_down(text: str) -> bool:
    """It says how the product must behave, with a limit, a figure or a condition."""
    return any(sets_a_limit(each) or _CONDITION.search(each.lower()) for each in remarks(text))


def is_shop_talk(text: str) -> bool:
    return _SHOP_TALK.search(text[:_READ].lower().replace("’", "'")) is not None


def describes_a_symptom(prompt: str) -> bool:
    """It tells or asks how the product behaves, unlike an order, a reply or a paste."""
    if len(prompt) > _LONGEST_SYMPTOM or prompt.strip().count("\n") > 1:
        return False
    sentences, opening = split_sentences(prompt), without_filler(plain(prompt))
    if _JOB.match(opening) or _REQUEST.match(opening):
        return False
    if is_approval(prompt) or opens_with_no(prompt):
        return False
    if complaint(prompt) or _FAULT.search(opening):
        return True
    tells = any(_is_remark(sentence) or _is_story(sentence) for sentence in sentences)
    return tells and not _WISH.search(plain(prompt))


def _is_remark(sentence: str) -> bool:
    limits, is_long = sets_a_limit(sentence), len(sentence.split()) >= _WORDS_OF_A_CLAUSE
    if len(subject_terms(sentence)) + limits + is_long < 2:
        return False
    if is_question(sentence) or is_shop_talk(sentence) or complaint(sentence):
        return False
    return limits or not _JOB.match(without_filler(plain(sentence)))


def _is_story(sentence: str) -> bool:
    """A report may well be about "my order" or "a screenshot"."""
    is_full = len(subject_terms(sentence)) >= _TERMS_OF_A_STORY
    return is_full and not (is_question(sentence) or is_errand(sentence))
