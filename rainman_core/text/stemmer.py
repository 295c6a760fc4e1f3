"""Suffix stripping: Porter's algorithm (1980) for English, and case endings for Russian.

The stemming libraries cost more to import than a hook may spend in all.
"""

from __future__ import annotations

_DERIVED = {
    "ational": "ate", "ization": "ize", "iveness": "ive", "fulness": "ful", "ousness": "ous",
    "tional": "tion", "biliti": "ble", "entli": "ent", "ousli": "ous", "ation": "ate",
    "alism": "al", "aliti": "al", "iviti": "ive", "enci": "ence", "anci": "ance", "izer": "ize",
    "alli": "al", "ator": "ate", "logi": "log", "bli": "ble", "eli": "e",
}  # fmt: skip
_DERIVED_AGAIN = {
    "icate": "ic", "ative": "", "alize": "al", "iciti": "ic", "ical": "ic", "ness": "", "ful": "",
}  # fmt: skip
_FINAL = {
    "ement": "", "ance": "", "ence": "", "able": "", "ible": "", "ment": "", "sion": "s",
    "tion": "t", "ant": "", "ent": "", "ism": "", "ate": "", "iti": "", "ous": "", "ive": "",
    "ize": "", "al": "", "er": "", "ic": "", "ou": "",
}  # fmt: skip
# Each step: its suffixes (longest first), their replacements, and the syllables that must remain.
_STEPS = [
    (tuple(table), table, least)
    for table, least in ((_DERIVED, 1), (_DERIVED_AGAIN, 1), (_FINAL, 2))
]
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
_RUSSIAN_ENDINGS = (
    "иями", "ями", "ами", "ого", "его", "ому", "ему", "ыми", "ими", "иях", "иям", "ать", "ять",
    "ить", "ает", "ая", "яя", "ое", "ее", "ые", "ие", "ыи", "ии", "ои", "еи", "ую", "ых", "их",
    "ом", "ем", "ам", "ям", "ах", "ях", "ов", "ев", "ия", "ию", "а", "я", "о", "е", "ы", "и", "у",
    "ю", "ь",
)  # fmt: skip
_SHAPES = str.maketrans("aeioubcdfghjklmnpqrstvwxz", "v" * 5 + "c" * 20)


def stem(word: str) -> str:
    """The stem of a lower-case word whose accents are folded."""
    if len(word) < 3 or not word.isalpha():
        return word
    if word.isascii():
        return _english(_IRREGULAR.get(word, word))
    if word.endswith(_RUSSIAN_ENDINGS):
        for ending in _RUSSIAN_ENDINGS:
            if word.endswith(ending) and len(word) - len(ending) >= 3:
                return word[: -len(ending)]
    return word


def _english(word: str) -> str:
    word = _strip_inflection(word)
    if word.endswith("y") and "v" in _shape(word[:-1]):
        word = word[:-1] + "i"
    for suffixes, table, least in _STEPS:
        if word.endswith(suffixes):
            suffix = next(filter(word.endswith, suffixes))
            root = word[: -len(suffix)]
            if _measure(root) >= least:
                word = root + table[suffix]
    if word.endswith("e"):
        measure = _measure(word[:-1])
        if measure > 1 or (measure == 1 and not _ends_short(word[:-1])):
            word = word[:-1]
    if word.endswith("ll") and _measure(word) > 1:
        return word[:-1]
    return word


def _strip_inflection(word: str) -> str:
    if word.endswith(("sses", "ies")):
        word = word[:-2]
    elif word.endswith("s") and not word.endswith("ss") and "v" in _shape(word[:-2]):
        word = word[:-1]  # "dns", "tls" and "ios" are no plurals
    if word.endswith("eed"):
        return word[:-1] if _measure(word[:-3]) else word
    if not word.endswith(("ed", "ing")):
        return word
    root = word[: -2 if word.endswith("ed") else -3]
    if "v" not in _shape(root):
        return word
    if root.endswith(("at", "bl", "iz")) or (_measure(root) == 1 and _ends_short(root)):
        return root + "e"
    if len(root) > 3 and root[-1] == root[-2] and root[-1] not in "aeioulsz":
        return root[:-1]
    return root


def _shape(word: str) -> str:
    """Each letter as consonant or vowel; y is a vowel after a consonant."""
    return word.translate(_SHAPES).replace("cy", "cv").replace("y", "c")


def _measure(word: str) -> int:
    return _shape(word).count("vc")


def _ends_short(word: str) -> bool:
    return _shape(word).endswith("cvc") and word[-1] not in "wxy"
