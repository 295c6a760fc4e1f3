"""Snowball's stems for English and Russian, and the irregular forms that it leaves alone."""

from Stemmer import Stemmer

_IRREGULAR = {
    "began": "begin", "begun": "begin", "bought": "buy", "broke": "break", "broken": "break",
    "brought": "bring", "built": "build", "came": "come", "caught": "catch", "children": "child",
    "chose": "choose", "chosen": "choose", "felt": "feel", "forgot": "forget", "found": "find",
    "froze": "freeze", "frozen": "freeze", "gave": "give", "given": "give", "gone": "go",
    "got": "get", "held": "hold", "hid": "hide", "hidden": "hide", "hung": "hang",
    "indices": "index", "kept": "keep", "knew": "know", "known": "know", "lost": "lose",
    "made": "make", "met": "meet", "paid": "pay", "ran": "run", "said": "say", "saw": "see",
    "seen": "see", "sent": "send", "shown": "show", "spent": "spend", "taken": "take",
    "taught": "teach", "thought": "think", "threw": "throw", "thrown": "throw", "told": "tell",
    "took": "take", "went": "go", "won": "win", "written": "write", "wrote": "write",
}  # fmt: skip
# Without their caches: the tokenizer has its own.
_ENGLISH, _RUSSIAN = Stemmer("english", 0), Stemmer("russian", 0)


def stem(word: str) -> str:
    """The stem of a lower-case word whose accents are folded."""
    if not word.isalpha():
        return word
    stemmer = _ENGLISH if word.isascii() else _RUSSIAN
    found: str = stemmer.stemWord(_IRREGULAR.get(word, word))
    return found
