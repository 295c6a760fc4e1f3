"""Signs that a sentence may be meant to last. None makes a rule without other evidence."""

from __future__ import annotations

from rainman_core.language.rules import is_for_now, is_musing, may_be_requirement
from rainman_core.language.sentences import is_question, plain, without_filler
from rainman_core.system.patterns import pattern

WORTH_REVIEW = 1.5

_LONGEST = 400
_CLAUSE = r"(?:^|[,;:] |\b(?:and|but|please|so) )"
_RECORD = pattern(
    r"\b(?:add|put|write|include|record|note|save)\b.{0,40}\b(?:to|in|into|as) (?:the |your |an? )?"
    r"(?:claude\.md|agents\.md|memor(?:y|ies)|rules?\b)|\bmemori[sz]e\b"
    r"|(?:ルール|claude\.md|agents\.md).{0,40}(?:追加|追記)|(?:加|写|寫)[到进進入].{0,4}(?:claude|agents)"
)
_RECORD_WORDS = pattern(
    r"(?:claude|agents)\.md|\b(?:memor|rule|record|note|save)\w*|ルール|追[加記]"
)
_REPROACH = pattern(
    r"why (?:aren't|don't|didn't|are you still|do (?:we|you) (?:only|keep|still))"
    r"|any reason (?:to not|not to|(?:we|you) (?:don't|didn't))"
)
_AT_HAND = pattern(
    r"\b(?:for|in|during) this (?!project|repo|codebase|team|app|folder|dir|pack)"
    # These hold back one piece of work, however often they are said.
    r"|\bdon't \w+(?: (?:any\w*|the|code|changes|files|edits|it|this|that|them)){0,3}[.!]?$"
)
_A_WAY = pattern(r"\b(?:use|through|via|instead|directly|by hand|generated)\b")
# Each kind of sign counts once.
_SIGNS = tuple(
    (weight, pattern(source))
    for weight, source in (
        # A reminder, a custom, or how the agent itself should work.
        (2.0, r"\b(?:remember to|don't forget|keep in mind|i (?:already )?told you)\b|^again\b"),
        (2.0, r"\bwe (?:don't (?!need|have|know|want|see|get)|never|only use|usually|always)"),
        (2.0, r"\byou (?:need to|have to|should(?:n't)?|must|can always) (?!be\b|have\b|see\b)"),
        (2.0, r"\bbefore (?:you |we )?(?:commit|push|merg|deploy|releas|delet)"),
        (2.0, r"\b(?:all|every|any) (?!of\b|the)(?:\S+ ){1,3}(?:should|must|has to|have to)\b"),
        (2.0, r"\b(?:must|should) (?:always|never)\b|\bwhere(?:ver)? possible\b"),
        # A fact about the project or its surroundings.
        (2.0, r"\b(?:this|our) (?:project|repo\w*|codebase|team) (?:is|has|uses|was)\b"),
        (2.0, r"\b(?:is|are|lives?|located)(?: in| at|:) (?:~|\.\.)?/\w|\bis on port\b"),
        (1.0, rf"{_CLAUSE}(?:don't (?!just|know|think|see|worry|understand)|stop \w+ing|avoid )"),
        (1.0, r"\b(?:always|never|ever|(?:every|each) (?:time|run)|whenever|in (?:the )?future)\b"),
        (1.0, r"\b(?:make sure|ensure|must)\b"),
        (1.0, r"\b(?:i prefer|i'd rather|(?:it'?s|is) better)\b|^prefer |^use .{1,60}\bnot\b"),
        (1.0, r"\b(?:convention|policy|on purpose|deliberate\w*|by design)\b"),
        (0.5, r"\bshould|\bbetter (?:not )?to\b|\bwe (?:don't|use|prefer)\b"),
        (0.5, r"\b(?:because|so that|otherwise|as that)\b"),
        (0.5, r"\b(?:any|all|every|here)\b"),
        # "Always", "never" and "don't" in some other languages.
        (1.0, r"\b(?:immer|niemals|siempre|nunca|sempre|toujours|jamais|всегда|никогда)\b"),
        (1.0, r"每次|一律|永[远遠]|必[须須]|不[要能]|常に|必ず|ないで|やめて|항상|절대"),
    )
)


def weight(sentence: str) -> float:
    """0 for most sentences, and `WORTH_REVIEW` or more for about one prompt in thirty."""
    if len(sentence) > _LONGEST or is_for_now(sentence) or is_musing(sentence):
        return 0.0
    if asks_to_record(sentence):
        return 3.0
    text = plain(sentence)
    if _AT_HAND.search(text):
        return 0.0
    if _REPROACH.search(text):
        return 2.0
    if is_question(sentence) and not without_filler(text).startswith(("can you", "could you")):
        return 0.0
    signs = sum(worth for worth, sign in _SIGNS if sign.search(text))
    return max(signs, WORTH_REVIEW) if may_be_requirement(sentence) else signs


def names_a_way(sentence: str) -> bool:
    """As "use make for that" does, which after a refusal may hold for more than that call."""
    return _A_WAY.search(plain(sentence)) is not None


def without_request(sentence: str) -> str:
    """What is left to record. Of "add this to AGENTS.md", nothing that names a subject."""
    return _RECORD_WORDS.sub(" ", sentence.lower()) if asks_to_record(sentence) else sentence


def asks_to_record(sentence: str) -> bool:
    """As "add this to AGENTS.md" does."""
    return _RECORD.search(plain(sentence.replace("`", ""))) is not None
