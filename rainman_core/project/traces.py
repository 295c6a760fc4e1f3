"""Recognising forgotten text without holding it, by hashes of its runs of words.

A transcript outlives `forget`, and a fork or an ingest reads it again from its start.
"""

from __future__ import annotations

import json
import os
import re
import zlib
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from rainman_core.memory import derive_id
from rainman_core.project import state_files
from rainman_core.project.environment import Environment
from rainman_core.system import files

MARK = "[forgotten]"
# Among a tombstone's `blocks`, for the user's other machines.
TEXT_BLOCK = "erased:"  # and then the fingerprint of a text that is to be erased everywhere
COPIES_BLOCK = "forget:copies"  # of its text too. A forget of the first release promised less
KEEP_BLOCK = "keep-others"  # the user chose which other memories change, and those are synced
_VERSION = 1
# Markup and punctuation fall between words. Chinese and Japanese have a word in each character.
_WORD = r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+"


class Trace(NamedTuple):
    opening: int  # too few bits of the first word to tell it, and enough to skip most others
    length: int  # in words
    digest: str


def words_of(text: str) -> list[str]:
    return [word.casefold() for word in re.findall(_WORD, text)]


def trace_of(words: list[str]) -> Trace:
    return Trace(_opening(words[0]), len(words), derive_id(*words))


class Traces:
    def __init__(self, traces: Iterable[Trace]) -> None:
        self._digests: dict[int, dict[int, set[str]]] = {}
        for opening, length, digest in sorted(traces, key=lambda trace: -trace.length):
            self._digests.setdefault(opening, {}).setdefault(length, set()).add(digest)

    def __bool__(self) -> bool:
        return bool(self._digests)

    def blank(self, text: str) -> str:
        found = list(re.finditer(_WORD, text)) if self._digests else []
        words = [match[0].casefold() for match in found]
        kept: list[str] = []
        end = 0
        for place, word in enumerate(words):
            for length, digests in self._digests.get(_opening(word), {}).items():
                run = words[place : place + length]
                if found[place].start() >= end and derive_id(*run) in digests:
                    kept += [text[end : found[place].start()], MARK]
                    end = found[place + len(run) - 1].end()
        return "".join([*kept, text[end:]])


class ForgottenTexts:
    """All that was forgotten in this project, or from the global layer."""

    def __init__(self, env: Environment, *others: Environment) -> None:
        states = (each.state_dir(create=False) for each in (env, *others))
        entries = [
            entry
            for folder in dict.fromkeys([env.dirs.data, *states])
            for entry in files.read_json_lines(os.path.join(folder, state_files.FORGOTTEN))
            if entry.get("version") == _VERSION
        ]
        self._entries = [(e["at"], [Trace(*trace) for trace in e["traces"]]) for e in entries]
        self.kept = {id for entry in entries for id in entry.get("kept", ())}  # as the user chose
        self._by_count: dict[int, Traces] = {}

    def after(self, moment: float) -> Traces:
        """What was forgotten after `moment`. Words said again since then are not a re-reading."""
        later = [traces for at, traces in self._entries if at >= moment]
        if len(later) not in self._by_count:
            self._by_count[len(later)] = Traces(trace for traces in later for trace in traces)
        return self._by_count[len(later)]


def leave_traces(
    env: Environment, traces: list[Trace], at: float, kept: list[str], *, everywhere: bool
) -> None:
    folder = env.dirs.data if everywhere else env.state_dir()
    entry = {"version": _VERSION, "at": at, "traces": traces} | ({"kept": kept} if kept else {})
    files.append_line(os.path.join(folder, state_files.FORGOTTEN), json.dumps(entry), durable=True)


@lru_cache(maxsize=20_000)
def _opening(word: str) -> int:
    return zlib.crc32(word.encode("utf-8", "replace")) & 0x3FF
