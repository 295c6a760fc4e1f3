"""What a sentence is about, for comparing two of them."""

from __future__ import annotations

from functools import lru_cache

from rainman_core.system.patterns import pattern
from rainman_core.text.stemmer import stem

_WORD = pattern(r"[^\W_]{2,40}|\d")
_CONTRACTION = pattern(r"n['’]t\b|['’](?:s|ll|re|ve|d|m)\b")
_EMPTY_WORDS = """
a about actually after again ahead all already also always am an and any anymore anything are as at
avoid be because been before being but by ca can could did do does doing done dont ever every
everything first for forward from get go going had has have he her here his how if in instead into
is it its just keep let like longer make may me might more must my need never no nor not nothing
now of ok okay on once one only or our out over please prefer project rather remember repo
repository said shall she should so some something still stop sure than thanks that the their them
then there these they thing things this those time to told too unless until up us use used uses
using ve want was we were what when whenever where which while who why will with without wo would
yes yet you your
"""
_EMPTY = frozenset(_EMPTY_WORDS.split())
_stem = lru_cache(maxsize=4_096)(stem)


def topic_words(text: str) -> set[str]:
    """Stems of the words that name a subject. Words that only frame an instruction are dropped."""
    words = _WORD.findall(_CONTRACTION.sub("", text.lower()))
    return {_stem(word) for word in words if word not in _EMPTY}
