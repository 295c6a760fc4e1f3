"""Finding and blanking what we hold of a memory that is being forgotten."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from typing import Any

from rainman_core.memory import Memory
from rainman_core.model.cards import card_of
from rainman_core.project.traces import MARK, Traces, trace_of, words_of

# Identifiers and closed vocabularies: a short memory such as "local" must not rewrite them.
_NOT_QUOTATIONS = frozenset(
    {"op", "id", "kind", "category", "layer", "trust", "state", "sentiment", "form", "links"}
    | {"device", "reason", "blocks", "into", "source", "origin"}
)
# Between a learned memory's labels and the sentences that it quotes.
_BETWEEN_QUOTATIONS = r"\n|(?<=[.!?:])\s|[“”。！？]"
_FEWEST_WORDS = 4  # fewer turn up anywhere by chance
_FEWEST_CHARACTERS = 12


class Eraser:
    """Blanks a memory's present and earlier texts, however a quotation wrapped their lines.

    A learned memory is made of sentences from a session, which that session's episodes and state
    hold singly. So there, each sentence is blanked too.
    """

    def __init__(self, memory: Memory) -> None:
        texts = [memory.content, memory.metadata.get("quote")]
        texts += [revision.get("content") for revision in memory.history]
        # A quotation may leave off the full stop, or carry on with the sentence.
        cores = {text.strip().rstrip(".!") or text for text in texts if isinstance(text, str)}
        self._texts = sorted(filter(str.strip, cores), key=len, reverse=True)
        self._pattern = re.compile("|".join(map(_quotation, self._texts)), re.IGNORECASE)
        self._sessions = {key for key in memory.keys if key.startswith("session:")}
        learned = self._sessions and memory.kind != "reference"
        runs = _sentences(memory, self._texts) if learned else []
        runs += [words_of(text) for text in self._texts if len(text) >= _FEWEST_CHARACTERS]
        self.traces = [trace_of(run) for run in runs if run]
        self._longest_words = {max(run, key=len) for run in runs if run}  # to pass over most text
        self._sentences = Traces(self.traces)
        self.kept: list[str] = []  # the ids of memories that still hold some of it

    def is_in(self, text: str) -> bool:
        return self._pattern.search(text) is not None

    def erase_state(self, value: Any) -> Any:
        """`value` with every quotation blanked: the same object if it held none."""
        return blank_texts(value, self._blank_sentences)

    def erase_entry(self, entry: dict[str, Any]) -> dict[str, Any]:
        """The same for a journal's entry."""
        record = entry["memory"] if entry["op"] == "put" else {"content": ""}
        content, of_session = record["content"], self._sessions & set(record.get("keys", ()))
        if of_session and record.get("kind") == "episode":
            episode: dict[str, Any] = self.erase_state(entry)
            return episode
        erased: dict[str, Any] = blank_texts(entry, self._blank)
        if erased is not entry and self._says_more(record):
            own = {name: record[name] for name in ("content", "metadata") if name in record}
            erased = erased | {"memory": erased["memory"] | own}
        left = erased["memory"]["content"] if content else ""
        if self.is_in(left.replace(MARK, "")) or (
            of_session and self._sentences.blank(left) != left
        ):
            self.kept.append(record["id"])
        return erased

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


def _sentences(memory: Memory, texts: list[str]) -> list[list[str]]:
    pieces = {piece for text in texts for piece in re.split(_BETWEEN_QUOTATIONS, text)}
    # "Asked: It fails. Why?" is also quoted whole, where each sentence is too short to tell.
    pieces |= {line.partition(": ")[2] for text in texts for line in text.split("\n")}
    runs = [run for run in map(words_of, pieces) if len(run) >= _FEWEST_WORDS]
    card = card_of(memory)
    if card and len(card.error) >= _FEWEST_CHARACTERS:
        runs.append(words_of(card.error))
    return runs


def blank_texts(value: Any, blank: Callable[[str], str]) -> Any:
    """`blank` applied to each text in `value`: the same object if that changed nothing."""
    erased: Any = value
    if isinstance(value, str):
        erased = blank(value)
    elif isinstance(value, list):
        erased = [blank_texts(item, blank) for item in value]
    elif isinstance(value, dict):
        erased = {
            key if key.isidentifier() else blank(key): (
                item if _is_label(key, item) else blank_texts(item, blank)
            )
            for key, item in value.items()
        }
    return value if erased == value else erased


def _is_label(key: str, value: object) -> bool:
    return key in _NOT_QUOTATIONS and not (isinstance(value, str) and " " in value)


def _quotation(text: str) -> str:
    """Whole words only: forgetting "tests" must not turn "attests" into nonsense."""
    start = r"(?<![A-Za-z0-9])" if text[0].isascii() and text[0].isalnum() else ""
    end = r"(?![A-Za-z0-9])" if text[-1].isascii() and text[-1].isalnum() else ""
    return start + r"\s+".join(map(re.escape, text.split())) + end
