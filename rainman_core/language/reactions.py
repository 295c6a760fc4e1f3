"""How the user takes what the agent did or proposed."""

from __future__ import annotations

import re

from rainman_core.language.prompts import user_sentences
from rainman_core.language.sentences import is_question, plain, without_filler
from rainman_core.system.patterns import pattern

_OPENING_SENTENCES = 3
_SHORT_ANSWER_WORDS = 25

_YES = pattern(
    r"(?:yes|yeah|yep|yup|y|sure|agreed?|approved?|lgtm|go ahead|go for it|do it|do that|proceed"
    r"|please do|ship it|(?:that |this )?(?:sounds|looks) (?:good|great|right|fine)|makes sense"
    r"|let'?s (?:do (?:it|that|this)|go)|perfect|great|exactly|correct|👍)(?![\w'])"
    r"|(?:ok(?:ay)?|go|fine|good|alright)(?:[.!,]|$| go| do)"
)
_CHOICE = pattern(
    r"(?:(?:let'?s |i'd |i )?(?:go with|go for|do|use|take|pick|prefer|like) )?"
    r"(?:(?:option|approach|plan|alternative|number) #?(?:\d|[a-e]|one|two|three)\b"
    r"|the (?:first|second|third|last|former|latter)(?: one| option| approach|[.!,]|$)"
    r"|#?(?:\d|[a-e])(?:[.!,)]|$| please| and \d))"
)
_NO = pattern(r"(?:no|nope|nah)(?:[.!,:]|$| -| that| don't| i | we | it| you| use| not)")
_OBJECTION = pattern(
    r"\b(?:that|this|it)(?:'s| is| was) (?:not (?:what|right|correct|it|true|the|how)|wrong"
    r"|incorrect)|\byou(?:'re| are) wrong|\bi (?:already )?(?:told you|said|asked (?:you|for))\b"
    r"|\bi didn't (?:ask|say|want|mean)|\bwhy did you\b|\byou (?:broke|forgot|missed|ignored"
    r"|shouldn't have|keep|didn't)\b|^(?:stop|wrong|revert|undo|roll back)\b"
    r"|\b(?:revert|undo) (?:that|this|it)\b|\bnot what i\b"
)
_PERSISTS = pattern(
    r"\bstill (?:\w+ )?(?:fail|broken|break|crash|not\b|no\b|doesn't|don't|isn't|can't|get|see"
    r"|happen|wrong|the same|there|show|hang|error|throw|slow)"
    r"|^(?:i (?:get|see) )?(?:the )?same (?:error|problem|issue|result|failure|bug)\b"
    r"|^(?:no(?:pe)?, )?(?:(?:that|this|it|(?:the|your|that) (?:fix|change)) )?"
    r"(?:didn't|doesn't|did not|does not|not) (?:work|help|fix|change|solve)(?:ing)?"
    r"(?: it| anything| either| at all)?(?:$|[.,!:]| [:(-])"
    r"|\bno (?:change|difference|luck)\b|\b(?:error|bug|problem|it)(?:'s| is) back\b"
)
_BROKEN = pattern(
    r"\b(?:(?:doesn't|don't|does not|isn't|aren't|not|won't|didn't|no longer|stopped|can't|cannot"
    r"|never) (?:\w+ )?(?:work|load|render|show|open|start|build|compil|appear|appl|updat|sav|run"
    r"|connect|display|respond|fir|pass|log ?in)\w*|broken?|crash(?:es|ed|ing)|fail(?:s|ed|ing)"
    r"|hangs|freezes|times out|disappear(?:s|ed)|regress(?:ed|ion)|(?:a|this|the) bug\b"
    r"|(?:get|gets|getting|got|see|seeing|throws?|shows?|gives?|pops|returns) (?:\w+ ){0,3}"
    r"(?:errors?|exceptions?|warnings?|[45]\d\d)|(?:is|are|looks?) (?:wrong|missing|blank|off)"
    r"|we lost|nothing happens|bugged|buggy)\b"
)
_HYPOTHETICAL = pattern(r"(?:if|don't|never|make sure|ensure|add|write|create|implement)\b")
_NO_IN_ANY_LANGUAGE = pattern(
    r"(?:no|nope|nah|nein|nee|nö|non|não|nao|nie|nej|nei|hayır|нет|ні|아니[요오야]?)(?:[,.!:]| -|$)"
    r"|いや|いいえ|違[ういく]|そうじゃな|不[是对對行要用]"
)
_LIMIT = pattern(
    r"n't\b|\b(?:no|not|(?:do|does|is|are|wo|ca|should)nt|never|nothing|only|always|must|should"
    r"|instead|unless|except|nicht|kein\w{0,2}|nie|nur|immer|muss|statt"
    r"|pas|jamais|seulement|toujours|sauf|doit"
    r"|nunca|solo|sólo|siempre|debe|não|só|apenas|sempre|non|mai|niet|geen|alleen|tylko|zawsze"
    r"|не|нет|только|всегда|никогда)\b|ない|ません|だけ|のみ|必ず|ではなく|不[要是能用]|只|必[须須]|应该|應該|말고"
)
_ERRAND = pattern(
    r"(?<![^\W_])(?:commit\w*|push\w*|prs?|pull request|rebase|merge it|(?:new|this|a) branch"
    r"|review\w*|comments?|todos?|phases?|plans?|sub-?agents?|skills?|sessions?|proceed|continue"
    r"|go ahead|investigate|research|double check|verify|try again|let'?s|(?:can|could) you|please"
    r"|pls|bitte|por favor|s'il)(?![a-zà-ÿ])|https?://|\[image|ください|下さい|お願い|[请請]|[幫帮]我|[吗嗎]"
    r"|what do you think|^(?:[^。]{0,30}[，, ])?(?:增加|添加|新增|[调調]整|更新|同步|修改|追加)"
)
_OFFERS = pattern(
    r"\b(?:(?:i|we) (?:could|can|would|might|suggest|propose)|i'd|ich könnte|je (?:peux|pourrais)"
    r"|puedo|podría|posso|poderia)\b"
)
_YIELDS = pattern(
    r"^\W{0,3}(?:(?:oh|yeah|ok)\W{1,3})?(?:h+m+|ah|ih|true|fair|right|yikes|ouch|ugh|actually|wait"
    r"|stimmt|verdade|cierto|c'est vrai)\b"
)
_RETRACTS = pattern(
    r"^\W{0,3}(?:\w{1,8}\W{1,3})?(?:oops|whoops|my (?:bad|mistake)|you'?re right"
    r"|good (?:point|catch)|(?:scrap|scratch|forget|ignore|undo) (?:that|what i)|never ?mind"
    r"|on second thought|i was wrong|actually,? no|no,? wait|wait,? no"
    r"|vergiss das|olvida eso|oublie ça)\b"
)
_ORDER = pattern(
    r"^(?:add|make|use|support|implement|create|update|rename|show|let|allow|put|send|generate"
    r"|remove|replace|move|write|enable|bump|upgrade|translate)\b|\b(?:should|soll(?:en|te)?)\b"
    r"|てほしい|したい|^把|改成|주세요"
    r"|^(?!is|are|was|has|did|does|why|how|wh|all|after|on|in|for|since)\w+ (?:the|an?|les?|el|la) "
)
_WORKS = pattern(
    r"\b(?:(?:that|it|this) (?:works|worked|fixed it|did it|did the trick|solved it|was it)"
    r"|(?:works|working|fixed|passes|passing) now|now (?:it )?works|(?:it's|is) (?:fixed|solved))\b"
    r"|^(?:works|fixed|confirmed)\b"
)


def _opening(prompt: str) -> list[str]:
    return user_sentences(prompt[:4_000])[:_OPENING_SENTENCES]


def _first_words(prompt: str) -> list[str]:
    """The first sentence with and without its filler, since "ok" can be either."""
    first = _opening(prompt)[:1]
    if not first or is_question(first[0]):
        return []
    return [plain(first[0]), without_filler(plain(first[0]))]


def is_approval(prompt: str) -> bool:
    """A yes: "go ahead", "sounds good", "option 2"."""
    agrees = any(_YES.match(text) or _CHOICE.match(text) for text in _first_words(prompt))
    return agrees and not is_pushback(prompt)


def is_short_answer(prompt: str) -> bool:
    """A yes, a no or a pick, which means nothing without the proposal that it answers."""
    if len(prompt[:1_000].split()) > _SHORT_ANSWER_WORDS:
        return False
    return is_approval(prompt) or any(_NO.match(text) for text in _first_words(prompt))


def is_pushback(prompt: str) -> bool:
    """The user rejects what the agent just did or said, or reports that it did not help."""
    if any(_NO.match(text) for text in _first_words(prompt)) or says_still_broken(prompt):
        return True
    return any(_OBJECTION.search(without_filler(plain(line))) for line in _opening(prompt))


def says_still_broken(prompt: str) -> bool:
    return any(_PERSISTS.search(without_filler(plain(line))) for line in _opening(prompt))


def says_it_works(prompt: str) -> bool:
    statements = (plain(line) for line in _opening(prompt) if not is_question(line))
    works = any(
        _WORKS.search(text) and not re.search(r"\b(?:if|sure|until|how)\b", text)
        for text in statements
    )
    return works and not is_pushback(prompt)


def complaint(prompt: str) -> str:
    """The sentence in which the user reports that something is broken, or ""."""
    for sentence in user_sentences(prompt[:4_000])[: _OPENING_SENTENCES * 2]:
        text = without_filler(plain(sentence))
        if not _HYPOTHETICAL.match(text) and (_BROKEN.search(text) or _PERSISTS.search(text)):
            return sentence
    return ""


def opens_with_no(prompt: str) -> bool:
    return _NO_IN_ANY_LANGUAGE.match(prompt[:20].strip().lower()) is not None


def sets_a_limit(text: str) -> bool:
    """It holds a "not", an "only", an "always" or a "must", in one of the commoner languages."""
    return _LIMIT.search(text[:2_000].lower().replace("’", "'")) is not None


def is_errand(text: str) -> bool:
    """It asks for a job or steers the session, and so says nothing of how the project should be."""
    return _ERRAND.search(text[:2_000].lower().replace("’", "'")) is not None


def is_offer(sentence: str) -> bool:
    """The agent asks or suggests, and the user may yet say no."""
    return is_question(sentence) or _OFFERS.search(plain(sentence)) is not None


def hesitates(prompt: str) -> bool:
    """The user gives way to an objection, so what they last said may not stand."""
    return _YIELDS.search(plain(prompt[:80])) is not None


def retracts(prompt: str) -> bool:
    """The user takes back what they last said."""
    return _RETRACTS.search(plain(prompt[:80])) is not None


def orders_new_work(prompt: str) -> bool:
    return _ORDER.search(without_filler(plain(prompt))) is not None or is_errand(prompt)
