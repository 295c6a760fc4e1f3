"""Recognising an error where its fingerprint cannot: quoted in a note, or seen only in part."""

from __future__ import annotations

from rainman_core.model.cards import card_of
from rainman_core.shell.error_kinds import mistake_key, rule_key
from rainman_core.shell.fingerprint import MAX_LINE, fingerprint, normalize

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.memory import Memory
    from rainman_core.model.cards import StoredCard
    from rainman_core.shell.errors import ErrorLine

_REDACTED = "[REDACTED]"
_FEWEST_LETTERS = 12
_FEWEST_WORDS_ALONE = 4  # for a message to be recognised without its type or code


def keys_of(error: ErrorLine) -> list[str]:
    """Those under which a lesson about this error is filed."""
    return [
        f"mistake:{mistake_key(error.message)}",
        error.key,
        f"failing:{error.fingerprint}",
        *([f"failing:{fingerprint(error.message)}"] if error.test else []),
        f"rule:{rule_key(error.message)}",
    ]


def is_about(memory: Memory, error: ErrorLine, pasted: bool) -> bool:
    if not set(keys_of(error)).isdisjoint(memory.keys):
        return True
    if card := card_of(memory):
        return is_same_error(error, card, pasted)
    return memory.form != "mistake" and is_quoted_in(error, memory.content)


def is_quoted_in(error: ErrorLine, text: str) -> bool:
    """Whether `text` holds this error's own words, and not merely its type."""
    if error.cut_short or (error.is_assertion and not (error.test and error.test in text)):
        return False
    message = error.message.rpartition(" [")[0] if error.message[-1] == "]" else error.message
    whole, detail = normalize(message), normalize(message.partition(": ")[2])
    wanted = detail if len(detail.split()) >= _FEWEST_WORDS_ALONE else whole
    step = MAX_LINE // 2
    return _is_specific(wanted) and any(
        f" {wanted} " in f" {normalize(text[at : at + MAX_LINE])} "
        for at in range(0, max(1, len(text) - step), step)
    )


def is_same_error(error: ErrorLine, card: StoredCard, pasted: bool) -> bool:
    """Whether a card is for this error, of which one of the two shows only a part."""
    message, test = card.message, card.test
    if _REDACTED in message:  # the card was learned without a secret that the live error shows
        return _fills_in(error.message, message.removesuffix("…"))
    known, seen = normalize(message), normalize(error.message)
    if error.cut_short or message.endswith("..."):
        start, whole = (seen, known) if error.cut_short else (known, seen)
        return bool(test) and test == error.test and " " in start and whole.startswith(start)
    # A pasted message may lack its file, and run on into the sentence around it.
    return (
        pasted
        and not (error.subject or error.is_assertion)
        and _is_specific(known)
        and f"{seen} ".startswith(f"{known} ")
    )


def is_for_another_error(memory: Memory, errors: list[ErrorLine]) -> bool:
    """Whether it is the fix for an error that is none of these, if there are any."""
    if memory.form == "mistake":
        return bool(errors) and not any(
            is_about(memory, error, pasted=True) or is_quoted_in(error, memory.content)
            for error in errors
        )
    card = card_of(memory)
    keys = {key for key in memory.keys if key.startswith("error:")}
    if not errors or not (card.error if card else memory.form == "card" and keys):
        return False
    return not any(
        error.key in keys
        or is_quoted_in(error, card.error if card else memory.content)
        or (card and is_same_error(error, card, pasted=True))
        for error in errors
    )


def _fills_in(text: str, redacted: str) -> bool:
    parts = [normalize(part) for part in redacted.split(_REDACTED)]
    seen = normalize(text)
    return _is_specific(" ".join(parts).strip()) and all(part in seen for part in parts)


def _is_specific(words: str) -> bool:
    return " " in words and len(words) >= _FEWEST_LETTERS
