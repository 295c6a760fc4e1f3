"""Finding and blanking what we hold of a memory that is being forgotten."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from rainman_core.memory import Memory
from rainman_core.model.cards import card_of
from rainman_core.project.traces import MARK, Traces, trace_of, words_of
from rainman_core.redaction import values
from rainman_core.shell.programs import INTERPRETERS, WRAPPERS
from rainman_core.text.common_words import common_terms
from rainman_core.text.terms import terms

# Identifiers and closed vocabularies: a short memory such as "local" must not rewrite them.
_NOT_QUOTATIONS = frozenset(
    {"op", "id", "kind", "category", "layer", "trust", "state", "sentiment", "form", "links"}
    | {"device", "reason", "blocks", "into", "source", "origin"}
)
# Between a learned memory's labels and the sentences that it quotes.
_BETWEEN_QUOTATIONS = r"\n|(?<=[.!?:])\s|[“”。！？]"
_FEWEST_WORDS = 4  # fewer turn up anywhere by chance
_MOST_EVERYDAY_WORDS = 8
_FEWEST_CHARACTERS = 12
_COMMAND = r"[`$ ]{0,3}(?P<program>[a-z./][\w./+-]*)(?: \S+){0,12}"
_PROGRAMS = INTERPRETERS | {wrapper.split()[0] for wrapper in WRAPPERS if " " in wrapper}
_PROGRAMS |= {"git", "docker", "kubectl", "cargo", "pytest", "dotnet", "mvn", "gradle"}
KEEP_ALL = "*"


class Eraser:
    """Blanks a memory's present and earlier texts, however a quotation wrapped their lines.

    A learned memory is made of sentences from a session, which that session's episodes and state
    hold singly. So there, each sentence is blanked too. Elsewhere a common phrase is no quotation.
    The memories whose ids are in `keep` stay as they are.
    """

    def __init__(self, memory: Memory, keep: Collection[str] = ()) -> None:
        texts = [memory.content, memory.metadata.get("quote")]
        texts += [revision.get("content") for revision in memory.history]
        # A quotation may leave off the full stop, or carry on with the sentence.
        cores = {text.strip().rstrip(".!") or text for text in texts if isinstance(text, str)}
        self._texts = sorted(filter(str.strip, cores), key=len, reverse=True)
        self._memory, self._keep = memory, keep
        self._sessions = {key for key in memory.keys if key.startswith("session:")}
        self._pattern = _any_of(self._texts)
        distinctive = [text for text in self._texts if not is_common_phrase(text)]
        self._distinctive = _any_of(distinctive)
        learned = self._sessions and memory.kind != "reference" and (memory.origin or distinctive)
        self.is_quotable = bool(learned or distinctive)
        runs = _sentences(memory, self._texts) if learned else []
        long = [text for text in self._texts if learned and len(text) >= _FEWEST_CHARACTERS]
        runs += map(words_of, dict.fromkeys(long + distinctive))
        self.traces = [trace_of(run) for run in runs if run]
        self._longest_words = {max(run, key=len) for run in runs if run}  # to pass over most text
        self._sentences = Traces(self.traces)
        # The ids of other memories: those it changed, and those that still hold some of the text.
        self.changed: list[str] = []
        self.kept: list[str] = []
        self.same_phrase: list[str] = []

    def is_in(self, text: str) -> bool:
        return self._distinctive.search(text) is not None

    def shares_words_with(self, text: str) -> bool:
        """Also by a common phrase."""
        return self._pattern.search(text) is not None

    def spares(self, memory_id: str) -> bool:
        return memory_id in self._keep or KEEP_ALL in self._keep

    def erase_state(self, value: Any) -> Any:
        """`value` with every quotation blanked: the same object if it held none."""
        return blank_texts(value, self._blank_sentences)

    def erase_entry(self, entry: dict[str, Any]) -> dict[str, Any]:
        """The same for a journal's entry."""
        if entry["op"] != "put":
            other: dict[str, Any] = blank_texts(entry, partial(self._distinctive.sub, MARK))
            return other
        record = entry["memory"]
        of_session = not self._sessions.isdisjoint(record.get("keys", ()))
        erased = entry if self.spares(record["id"]) else self._erase_put(entry, of_session)
        left = erased["memory"]["content"]
        if erased is not entry:
            self.changed.append(record["id"])
        if self.is_in(left.replace(MARK, "")) or (
            of_session and self._sentences.blank(left) != left
        ):
            self.kept.append(record["id"])
        elif erased is entry and self.shares_words_with(left):
            self.same_phrase.append(record["id"])
        return erased

    def _erase_put(self, entry: dict[str, Any], of_session: bool) -> dict[str, Any]:
        record = entry["memory"]
        erased: dict[str, Any]
        if of_session and record.get("kind") == "episode":
            erased = self.erase_state(entry)
        elif not of_session and self._was_seen_earlier(record):
            erased = entry
        else:
            erased = blank_texts(entry, partial(self._distinctive.sub, MARK))
            if erased is not entry and self._says_more(record):
                own = {name: record[name] for name in ("content", "metadata") if name in record}
                erased = erased | {"memory": erased["memory"] | own}
        return entry if erased == entry else erased

    def _was_seen_earlier(self, record: dict[str, Any]) -> bool:
        """An older card has its command and its error from a run, whoever repeated them later."""
        is_observed = (record.get("kind"), record.get("trust")) == ("lesson", "observed")
        return is_observed and record.get("timestamp", 0) < self._memory.timestamp

    def erase_raw(self, text: str) -> str:
        """For damaged JSON, where the text may be escaped, and may be cut short."""
        for plain in self._texts:
            for spelling in {plain, json.dumps(plain, ensure_ascii=False)[1:-1]}:
                text = text.replace(spelling, MARK)
        return self._blank(text)

    def _says_more(self, record: dict[str, Any]) -> bool:
        """A person's "Don't use tabs in YAML" is no quotation of "Use tabs", and must survive."""
        if record.get("kind") != "lesson" or record.get("trust") not in ("user", "team"):
            return False
        rest, quotations = self._pattern.subn("", record["content"])
        return bool(quotations) and any(map(str.isalnum, rest))

    def _blank(self, text: str) -> str:
        return self._pattern.sub(MARK, text)

    def _blank_sentences(self, text: str) -> str:
        text = self._blank(text)
        may_hold_one = any(map(text.casefold().__contains__, self._longest_words))
        return self._sentences.blank(text) if may_hold_one else text


def is_common_phrase(text: str) -> bool:
    """A few words or a short command, which others write without quoting anyone."""
    words = [word.strip("`'\".,;:()") for word in text.split()]
    if any(values.looks_secret(word) and not values.is_technical(word) for word in words[:20]):
        return False
    count = len(words_of(text))
    if count < _FEWEST_WORDS or (count <= _MOST_EVERYDAY_WORDS and _is_everyday(text)):
        return True
    command = re.fullmatch(_COMMAND, text)
    if not command:
        return False
    program = command["program"]
    return "/" in program or program in _PROGRAMS or _has_option(words) or _is_shell(words)


def _is_everyday(text: str) -> bool:
    """Such as "all tests pass now"."""
    return not any(map(str.isdigit, text)) and common_terms().issuperset(terms(text))


def _is_shell(words: list[str]) -> bool:
    is_on_a_path = len(words) == 2 and "/" in words[1] and "://" not in words[1]
    return is_on_a_path or not {"&&", "||", "|"}.isdisjoint(words)


def _has_option(words: list[str]) -> bool:
    return any(re.fullmatch(r"--?[A-Za-z][\w=.-]*", word) for word in words[1:4])


def _any_of(texts: list[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(_quotation, texts)) or "(?!)", re.IGNORECASE)


def _sentences(memory: Memory, texts: list[str]) -> list[list[str]]:
    pieces = {piece for text in texts for piece in re.split(_BETWEEN_QUOTATIONS, text)}
    # "Asked: It fails. Why?" is also quoted whole, where each sentence is too short to tell.
    pieces |= {line.partition(": ")[2] for text in texts for line in text.split("\n")}
    runs = [run for run in map(words_of, pieces) if len(run) >= _FEWEST_WORDS]
    card = card_of(memory)
    if card and len(card.error) >= _FEWEST_CHARACTERS:
        runs.append(words_of(card.error))
    return runs


def blank_texts(value: Any, blank: Callable[[str], str], *, in_names: bool = False) -> Any:
    """`blank` applied to each text in `value`: the same object if that changed nothing.

    A secret, unlike a quotation, may also be `in_names`: a counted word's key, or a source.
    """
    erased: Any = value
    if isinstance(value, str):
        erased = blank(value)
    elif isinstance(value, list):
        erased = [blank_texts(item, blank, in_names=in_names) for item in value]
    elif isinstance(value, dict):
        erased = {
            key if _is_field(key, in_names) else blank(key): (
                item
                if _is_label(key, item) and not (in_names and key in ("source", "origin"))
                else blank_texts(item, blank, in_names=in_names)
            )
            for key, item in value.items()
        }
    return value if erased == value else erased


def _is_field(key: str, strictly: bool) -> bool:
    return key.isidentifier() and not (strictly and re.search("[^a-z_]", key))


def _is_label(key: str, value: object) -> bool:
    return key in _NOT_QUOTATIONS and not (isinstance(value, str) and " " in value)


def _quotation(text: str) -> str:
    """Whole words only: forgetting "tests" must not turn "attests" into nonsense."""
    start = r"(?<![A-Za-z0-9])" if text[0].isascii() and text[0].isalnum() else ""
    end = r"(?![A-Za-z0-9])" if text[-1].isascii() and text[-1].isalnum() else ""
    return start + r"\s+".join(map(re.escape, text.split())) + end
