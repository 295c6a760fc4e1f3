"""A memory's mood and urgency, from the words that developers use."""

from __future__ import annotations

from itertools import compress, count

# The stronger moods come first, and win a tie.
_WORDS = {
    "frustrated": """annoying annoyed frustrating frustrated ugh argh wtf damn hate stuck nightmare
        wasted painful infuriating ridiculous stupid hacky kludge spaghetti maddening""",
    "anxious": """worried worry afraid scared scary nervous risky risk fragile brittle careful
        dangerous unsure uncertain deadline untested beware concerned irreversible""",
    "excited": """excited exciting amazing awesome fantastic brilliant breakthrough wow yay love
        thrilled incredible hooray shipped launched""",
    "negative": """bug bugs buggy broken broke breaks fail fails failed failing failure error errors
        crash crashes crashed regression leak leaks flaky slow timeout deadlock hangs corrupt
        corrupted outage wrong bad segfault panic exception vulnerable""",
    "positive": """fixed fixes works working solved resolved passes passing passed green clean fast
        faster stable good great nice improved success successful succeeded reliable lgtm""",
}
_MOOD_OF = {word: mood for mood, words in _WORDS.items() for word in words.split()}
_STRONG_MOODS = ("frustrated", "anxious", "excited")
_OPPOSITE = {"positive": "negative", "excited": "negative", "negative": "positive"}
_NEGATIONS = frozenset({"not", "no", "never", "without", "cannot", "nothing"})
_NEGATION_REACH = 2
_URGENT = frozenset(
    {"critical", "urgent", "important", "security", "production", "outage", "never", "always"}
    | {"must", "breaking", "dangerous", "vulnerability", "corruption", "irreversible"}
)
_NOTABLE = _URGENT.union(_MOOD_OF)
# Translating and splitting is several times quicker than finding the words with a pattern.
_ONLY_WORDS = bytes(byte if byte in b"abcdefghijklmnopqrstuvwxyz'" else 32 for byte in range(256))


def read_mood(text: str) -> tuple[str, bool]:
    """The text's sentiment, and whether it has an urgent word."""
    letters = text.lower().replace("’", "'").encode("ascii", "replace").translate(_ONLY_WORDS)
    words = letters.decode().split()
    notable = _NOTABLE.intersection(words)
    if not notable:
        return "neutral", False
    votes = dict.fromkeys(_WORDS, 0)
    for position in compress(count(), map(notable.__contains__, words)):
        mood = _MOOD_OF.get(words[position])
        if mood and _is_negated(words[max(position - _NEGATION_REACH, 0) : position]):
            mood = _OPPOSITE.get(mood)
        if mood:
            # A feeling outweighs the plain word for what caused it, and a fix the bug it names.
            votes[mood] += 5 if mood in _STRONG_MOODS else 3 if mood == "positive" else 2
    winner = max(votes, key=votes.__getitem__)
    return winner if votes[winner] else "neutral", not _URGENT.isdisjoint(notable)


def _is_negated(before: list[str]) -> bool:
    return any(word in _NEGATIONS or word.endswith("n't") for word in before)
