"""A value near a telling word, whatever the grammar: prose, a login command or a test's code.

The more a word looks like a secret, the less its surroundings need to say.
"""

import functools
from collections.abc import Iterator

from rainman_core.redaction import cues, values
from rainman_core.redaction.spans import MASK, Span, compiled

# A passphrase or a PIN; `hunter2`; a hash or a hex key; `Summer2024`; a random run; `Xk9!mP2#vQ`.
_NONE, _PLAIN, _ODD, _HEX, _CHOSEN, _GENERATED, _UNMISTAKABLE = range(7)

_IN_WORD = r"[\w!#$%&*+./?@^~-]"
_WORD = (
    rf"(?<!{_IN_WORD})(?=[A-Za-z_./]{{0,160}}[\d!#$%&*+@^-]|(?:[a-z]{{0,8}}[A-Z]){{3}})"
    rf"{_IN_WORD}{{4,}}(?:={{1,2}}(?![\w$=]|[\"'][\w$]))?"
)
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_BEFORE, _AFTER, _CLOSE = 120, 60, 48
_LINES_BEFORE = 3


def find(text: str, lowered: str) -> Iterator[Span]:
    for found in compiled(_WORD).finditer(text):
        start, end = _trimmed(text, *found.span())
        word = text[start : min(end, start + values.SAMPLE)]
        if (look := _look(word)) and _is_told(text, start, end, word, look):
            if look == _GENERATED:
                from rainman_core.redaction import detectors  # slow to import, and rarely needed

                if not detectors.has_high_entropy(word):
                    continue
            yield start, end


def _trimmed(text: str, start: int, end: int) -> Span:
    """Without the sentence's punctuation, an escape or a flag before it, or an account's name."""
    word = text[start:end]
    if text[start - 1 : start] == "\\":
        start += word[0] in "nt"
    elif lead := compiled(r"\*\*|-[pP](?=[A-Z\d]|[a-z]+\d)|[a-z]{2,20}/(?=[^/.]{6,24}\.?$)").match(
        word
    ):
        start += lead.end()
    if text[end : end + 1] == "=" and "&" in word:  # the next parameter of a URL
        end -= len(word) - word.rindex("&")
    return start, start + len(text[start:end].rstrip(".?").removesuffix("**"))


@functools.lru_cache(maxsize=4096)
def _look(word: str) -> int:
    if compiled(r"\d{4,12}$|[A-Za-z]{3,12}(?:-[A-Za-z]{3,12}){2,7}$").match(word):
        return _PLAIN
    if compiled(rf"(?i)(?:0x)?[0-9a-f]{{20,}}$|{_UUID}$").match(word):
        return _HEX if not word.isdigit() and len(set(word)) > 6 else _NONE
    if values.is_generated(word):
        return _NONE if values.is_public(word) else _GENERATED
    if values.is_technical(word) or values.is_public(word):
        return _NONE
    if len(word) < 20 and values.is_jumbled(word):
        return _UNMISTAKABLE if values.is_unmistakable_password(word) else _CHOSEN
    if not values.looks_secret(word):
        return _NONE
    if len(word) >= 20 and word.isalnum() and values.looks_random(word):
        return _HEX
    if values.is_unmistakable_password(word):
        return _UNMISTAKABLE
    return _CHOSEN if values.is_chosen_password(word) else _ODD


def _is_told(text: str, start: int, end: int, word: str, look: int) -> bool:
    before = text[max(start - _BEFORE, 0) : start]
    if _is_part_of_something(before, word, text[end : end + 1]):
        return False
    if look <= _ODD and not compiled(r"[\s\"'`*:=\x80-\U0010ffff]$").search(before[-1:]):
        return False
    # Not looking past a mask keeps a second pass from reaching further than the first.
    before = before.rpartition(MASK)[2].replace("PASS:", "")  # a test's verdict
    before = compiled(r"(?<=[A-Za-z])(?=[A-Z][a-z])").sub(" ", before).lower()
    before = "\n".join(before.split("\n")[-_LINES_BEFORE - 1 :])
    if look <= _ODD:
        return _follows_its_name(before[-_CLOSE:], word, text[end : end + _CLOSE].lower())
    is_answer = _has(rf"(?:{cues.PASSWORD})[^\n]{{0,60}}\?\n[^\n]{{0,20}}$", before)
    if look != _HEX and (is_answer or _has(cues.ACCOUNT, before)):
        return True
    if _has(cues.PUBLIC, before[-_CLOSE:]):
        return False
    if look == _UNMISTAKABLE:
        return "://" not in before.rpartition(" ")[2] or _has(cues.PASSWORD, before)
    line = before.rpartition("\n")[2]
    if not line.strip(" \t`\"'"):  # a value alone on its line belongs to the one above
        line = before.rstrip(" \t\n`\\\"'").rpartition("\n")[2] + " "
    after = text[end : end + _AFTER].partition("\n")[0].partition(MASK)[0].lower()
    if look == _HEX:
        return _is_hex_key(line, word, after)
    if _is_a_product(line, word, after):
        return _has(rf"(?:{cues.PASSWORD})\w*(?: [\w ]{{0,30}}to)? $", line)
    if _has(cues.PASSWORD, f"{before} {after}"):
        return True
    if look == _GENERATED:
        near = f"{before[-80:]} {after}"
        return _has(cues.TOKEN, near) or _has(cues.LOGIN, near) or _has(cues.TOKEN, line)
    named = rf"(?:{cues.TOKEN})(?:(?:[^\n.,]{{0,30}}{cues.LINK})|(?: \d)?\W{{1,4}}$)"
    return _has(cues.LOGIN, f"{line} {after[:30]}") or _has(named, line)


def _is_part_of_something(before: str, word: str, next_character: str) -> bool:
    """A name in code, a Windows path, a tag, or the rest of a URL's path."""
    if next_character in ("(", "[", "=") or before.endswith(("\\", "<")):
        return True
    return "/" in word and bool(compiled(r"://[^\s?]*$").search(before))


def _follows_its_name(before: str, word: str, after: str) -> bool:
    """As in "das Passwort ist hunter2", where any other word would go on with the sentence."""
    password = f"(?:{cues.PASSWORD})"
    is_passphrase = word.count("-") > 2
    if is_passphrase and _has(cues.ACCOUNT, before) and _has(cues.LOGIN, before):
        return True
    if is_passphrase and _has(rf"^\W? (?:as|is) (?:\w+ ){{1,2}}{password}", after):
        return True
    if not _has(password, before):
        return False
    if word.isdigit():
        is_count = _has(r"\bpass\W*$", before) or _has(r"^[-:,.]\d|^ (?:ch|by|bit|sec|ms)", after)
        return not is_count and _has(rf"{password}(?: code| for [\w ]{{1,24}})?{cues.LINK}", before)
    if is_passphrase:
        return _has(rf"{password}(?:\w* \W?$|[^\n.,]{{0,30}}{cues.LINK})", before)
    is_adjective = "-" in word and word.islower() and not _has(r"\d", word)  # "case-sensitive"
    return not is_adjective and _has(password + cues.LINK, before)


def _is_a_product(line: str, word: str, after: str) -> bool:
    """`Chrome120` or `user42` in the middle of a sentence, which names a thing and no password."""
    if not _has(r"^i?[A-Za-z][a-z]+\d{1,3}$", word):
        return False
    is_described = _has(r"^ (?!(?:as|is|for|to|and|but|if|on|in)\b)[a-z]{3,20}(?:[ ,]|\.?$)", after)
    is_placed = _has(r"(?:^|\b(?:on|in|as|for|by|or|of|from|the|an?|than) )$", line) and bool(
        after or line
    )
    return is_placed or (is_described and not _has(cues.LINK, line[-20:]))


def _is_hex_key(line: str, word: str, after: str) -> bool:
    """Hashes and UUIDs are everywhere, so the word must be close and must not be about one."""
    close = line[-_CLOSE - 20 :]
    if _has(r"\b(?:in|at|by|of|from|see|since|after)\W{1,3}$|\bgit |sha\d|commit|[/@]$", close):
        return False
    if _has(cues.ACCOUNT, line) or _has(
        r"\blogin (?:-\S+ )?$|[?&]appid=$|curl .*-u $|\s-k $", close
    ):
        return True
    is_commit_or_id = len(word) == 40 or "-" in word
    names = r"secret|token(?!i[sz])|(?:api|access|licen[sc]e|auth|signing).?key|\bpat\b"
    if not is_commit_or_id:
        names = f"{cues.TOKEN}|{cues.PASSWORD}|{cues.LOGIN}"
    follows = rf"^\W{{0,4}} ?(?:#|//|as|is|for|<-+|>)[\w './]{{0,24}}(?:{names})"
    return _has(names, close) or _has(follows, after)


def _has(pattern: str, text: str) -> bool:
    return cues.compiled(pattern).search(text) is not None
