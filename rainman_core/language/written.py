"""The line that an agent has made of the user's words, in an instruction file or a note."""

from __future__ import annotations

from rainman_core.language.grounding import adds_an_address
from rainman_core.system.patterns import pattern

_LONGEST_SHOWN = 240
_DESCRIPTION = pattern(r"(?m)^description: (.{1,600})$")
_ASIDE = pattern(r" \([^()]{1,200}\)")
_CLAUSE_END = pattern(r"[.;] ")
_FRONT_MATTER = 2_000


def description_in(note: str) -> str:
    """The summary in a note's front matter, or ""."""
    found = _DESCRIPTION.search(note[:_FRONT_MATTER])
    value = found[1].strip() if found else ""
    is_quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "\"'"
    return value[1:-1].replace('\\"', '"') if is_quoted else value


def shown_line(written: str, words: str) -> str:
    """The line as it may stand beside the user's `words`; "" if it adds nothing, or too much."""
    line = " ".join((description_in(written) or written).split()).lstrip("-* ")
    # Its examples and its later clauses are where a path or a command usually stands.
    plainer = _ASIDE.sub("", line)
    for each in (line, plainer, _CLAUSE_END.split(plainer, maxsplit=1)[0]):
        is_telling = len(words) < len(each) <= _LONGEST_SHOWN and not each.startswith("name:")
        if is_telling and not adds_an_address(each, words):
            return each
    return ""
