"""A value near a telling word, whatever the grammar: prose, a login command or a test's code.

The more a word looks like a secret, the less its surroundings need to say.

A long random or mixed word needs nothing, unless the text calls it an id or a hash. A shorter one
needs a hint on its line, `Summer2024` a word for a password, and a common word a place that takes
only a password.
"""

import functools
from collections.abc import Callable, Iterator

from rainman_core.redaction import cues, values
from rainman_core.redaction.spans import Span, compiled
from rainman_core.redaction.surroundings import Surroundings

_Check = Callable[[Surroundings], bool]

_IN_WORD = r"[\w!#$%&*+./?@^~-]"
_WORD = (
    rf"(?<!{_IN_WORD})(?=[A-Za-z_./]{{0,160}}[\d!#$%&*+@^-]|(?:[a-z]{{0,8}}[A-Z]){{3}})"
    rf"{_IN_WORD}{{4,}}(?:={{1,2}}(?![\w$=]|[\"'][\w$]))?"
)
# A plain word can be a value only if it is long, is in quotes, or ends a clause or a command.
_PLAIN_WORD = (
    r"(?<![\w.$@{<-])[A-Za-z][a-z]{4,39}(?!'s\b)(?=[\"'`]|\*\*|[.,;!)]?(?:\s{0,4}$| [-#(|])"
    r"|[.,;!)] | ?[^\x00-\u024f]|(?<=[a-z]{9}) "
    r"| (?:now|today|this|last|btw|and|but|so|if|as|for|on|in|at|to|und|et|y|e)\b)"
)
_NEAR_A_PLAIN_WORD = (
    f"{cues.PASSWORD_WORDS}|pass:|, pass |pw|login|log in|logged in|logging in|sign in|signin"
    "|cred|auth(|auth=|connect(|connection(| -u |pass'|pass\"|crypt|argon| secret |security "
    "|pass is|psk|mdp|ssid|wifi|unlock|basic(|identified by|bind|locked|protected|clave"
).split("|")
# What only its place could mark as a secret must stand on its own, and not end a longer name.
_MUST_STAND_ALONE = (
    Surroundings.tell_of_plain_word,
    Surroundings.tell_of_digits,
    Surroundings.tell_of_odd_word,
    Surroundings.tell_of_passphrase,
)
_BEFORE_A_VALUE = r"(?:[\s\"'`*:=/(>]|[^\x00-\x7f]|-p|^)$"
_LEAD = r"\*\*|-[pP](?=[A-Z\d]|[a-z]+\d|(?:[a-z]+-){3})|[a-z]{2,20}/(?=[^/.]{6,24}\.?$)"
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_LONGEST_URL = 120


def find(text: str, lowered: str) -> Iterator[Span]:
    for found in compiled(_WORD).finditer(text):
        start, end = _trimmed(text, *found.span())
        word = text[start : min(end, start + values.SAMPLE)]
        if (check := _check_for(word)) and _passes(check, text, start, end):
            if check is Surroundings.tell_of_generated:
                from rainman_core.redaction import detectors  # slow to import, and rarely needed

                if not detectors.has_high_entropy(word):
                    continue
            yield start, end
    yield from _plain_words(text, lowered if text.isascii() else text.replace("İ", "i").lower())


def _plain_words(text: str, lowered: str) -> Iterator[Span]:
    """Too many to judge them all, so only those on a line with a telling word."""
    present = [word for word in _NEAR_A_PLAIN_WORD if word in lowered]
    start, above = 0, ""
    for line in lowered.split("\n") if present else ():
        asked = above if " " not in line.strip() else ""  # a lone word answers the line above
        if any(word in line or word in asked for word in present):
            for found in compiled(_PLAIN_WORD).finditer(text, start, start + len(line)):
                if _may_be_a_password(found[0].lower()) and _passes(
                    Surroundings.tell_of_plain_word, text, *found.span()
                ):
                    yield found.span()
        start, above = start + len(line) + 1, line.strip() or above


@functools.lru_cache(maxsize=4096)
def _may_be_a_password(word: str) -> bool:
    is_telling = any(telling in word for telling in _NEAR_A_PLAIN_WORD if len(telling) > 4)
    return not (is_telling or values.is_stand_in(word) or values.is_description(word))


def _trimmed(text: str, start: int, end: int) -> Span:
    """Without the sentence's punctuation, an escape or a flag before it, or an account's name."""
    word = text[start:end]
    if text[start - 1 : start] == "\\":
        start += word[0] in "nt"
    elif lead := compiled(_LEAD).match(word):
        start += lead.end()
    if "/" in word and compiled(r"://[^\s?]*$").search(text, start - _LONGEST_URL, start + 2):
        part = compiled(r"(?<=/)[\w-]{20,}(?![\w-]|\.\w)").search(text, start, end)
        return part.span() if part else (start, start)  # the rest of a URL's path is no secret
    if text[end : end + 1] == "=" and "&" in word:  # the next parameter of a URL
        end -= len(word) - word.rindex("&")
    return start, start + len(text[start:end].rstrip(".?").removesuffix("**"))


@functools.lru_cache(maxsize=4096)
def _check_for(word: str) -> _Check | None:
    """What to ask of the word's surroundings, going by its look. None if it is no secret."""
    if word.isdigit() and len(word) <= 12:
        return Surroundings.tell_of_digits
    if values.is_passphrase(word):
        return Surroundings.tell_of_passphrase
    if compiled(rf"(?i)(?:0x)?[0-9a-f]{{20,}}$|{_UUID}$").match(word):
        return Surroundings.tell_of_hex if not word.isdigit() and len(set(word)) > 6 else None
    if values.is_public(word):
        return None
    if values.is_generated(word):
        return Surroundings.tell_of_generated
    is_jumbled = len(word) < 20 and values.is_jumbled(word)
    if values.is_technical(word) or not (is_jumbled or values.looks_secret(word)):
        return None
    if len(word) >= 20 and word.isalnum() and values.looks_random(word):
        return Surroundings.tell_of_hex
    if values.is_unmistakable_password(word):
        return Surroundings.tell_of_unmistakable_password
    if values.is_strong_password(word) or (is_jumbled and compiled(r"[^_+-]{10,}$").match(word)):
        return Surroundings.tell_of_strong_password
    if is_jumbled or values.is_chosen_password(word):
        return Surroundings.tell_of_chosen_password
    return Surroundings.tell_of_odd_word


def _passes(check: _Check, text: str, start: int, end: int) -> bool:
    before = text[max(start - 2, 0) : start]
    if text[end : end + 1] in ("(", "[", "=") or before.endswith(("\\", "<")):
        return False  # a name in code, a Windows path or a tag
    if text.startswith((":~", ":/"), end) and "@" in text[start:end]:
        return False  # a shell's prompt or a remote path
    if check in _MUST_STAND_ALONE and not compiled(_BEFORE_A_VALUE).search(before):
        return False
    return check(Surroundings(text, start, end))
