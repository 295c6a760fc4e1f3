"""Public names in the languages whose declarations can be told from their own line."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from rainman_core.system.patterns import pattern
from rainman_ingest.repository.outline.masking import Source


class Name(NamedTuple):
    text: str
    offset: int
    member: bool = False  # of a type, or otherwise minor: listed last


_PYTHON = pattern(
    r"\n([ \t]*)(?:(?:async )?(def|class)[ \t]+(\w+)|(?<=\n)(\w{3,}) ?(?:: \S|=(?!=)))"
)
_PYTHON_ALL = pattern(r"\n__all__[^=\n]{0,40}=\s{0,40}[\[(]([^\])]{0,20000})")
_PYTHON_REEXPORT = pattern(r" (\w+) as \1\b")
_PYTHON_TOP_LINE = pattern(r"\n(?:if|try|else|with)\b")


def python_names(source: Source) -> Iterator[Name]:
    declared = _PYTHON_ALL.search(source.code)
    listed = source.text[slice(*declared.span(1))] if declared else ""
    exported = dict.fromkeys(re.findall(r"[\"'](\w+)[\"']", listed))
    scopes: list[tuple[int, bool]] = []  # the indent of each, and whether it shows its members
    previous = 0
    for match in _PYTHON.finditer(source.code):
        indent, name = len(match[1]), match[3] or match[4]
        if _PYTHON_TOP_LINE.search(source.code, previous, match.start()):
            scopes.clear()
        previous = match.end()
        while scopes and scopes[-1][0] >= indent:
            scopes.pop()
        if scopes:
            public = scopes[-1][1] and not name.startswith("_")
        else:
            public = name in exported if exported else not name.startswith("_")
        if public:
            is_variable = not match[2] and not name.isupper()
            yield Name(name, match.end(), member=bool(scopes) or is_variable)
        if match[2]:
            scopes.append((indent, public and match[2] == "class"))
    names = exported or _PYTHON_REEXPORT.findall(source.code)
    yield from (Name(name, len(source.code)) for name in names)


_GO = pattern(
    r"\n(?:func (?:\((?:\w+ )?\*?(\w+)[^)\n]{0,100}\) )?(\w+)|(?:type|var|const) (?:(\w+)|(\()))"
)
_GO_GROUP_LINE = pattern(r"\n(?:\t([A-Z]\w*)|\S)")


def go_names(source: Source) -> Iterator[Name]:
    for match in _GO.finditer(source.code):
        name = match[2] or match[3]
        if name and name[0].isupper():
            yield Name(name, match.start() + 1, member=bool(match[1]))
        elif match[4]:
            for line in _GO_GROUP_LINE.finditer(source.code, match.end()):
                if not line[1]:
                    break
                yield Name(line[1], line.start(1), member=True)


_RUST = pattern(
    r"\n([ \t]*)(?:pub(?:\([\w: ]{1,60}\))? (?:(?:async|unsafe|const|extern) {1,20}){0,3}"
    r"(?:fn|struct|enum|trait|type|union|mod|const|static(?: mut)?)|(macro_rules!)) (?:r#)?(\w+)"
)


def rust_names(source: Source) -> Iterator[Name]:
    for match in _RUST.finditer(source.code):
        if (
            not match[2]
            or "#[macro_export]" in source.code[max(match.start() - 80, 0) : match.start()]
        ):
            yield Name(match[3], match.end(1), member=bool(match[1]))
