"""The outline of a source file: its purpose and its public names, and none of its code."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from rainman_ingest.repository.outline.javascript import javascript_names
from rainman_ingest.repository.outline.masking import Source, mask
from rainman_ingest.repository.outline.names import Name, go_names, python_names, rust_names
from rainman_ingest.repository.outline.purpose import (
    file_purpose,
    first_sentence,
    first_sentences,
    name_purpose,
)
from rainman_ingest.repository.outline.scopes import c_names, managed_names

_C_HEADERS = (".h", ".hh", ".hpp", ".hxx")
_SUFFIXES = {
    "python": (".py", ".pyi"),
    "javascript": (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"),
    "go": (".go",),
    "rust": (".rs",),
    "java": (".java",),
    "c": (".c", ".cc", ".cpp", ".cxx", *_C_HEADERS),
    "csharp": (".cs",),
}
LANGUAGES = {suffix: language for language, suffixes in _SUFFIXES.items() for suffix in suffixes}

_MAX_NAMES = 60
_MAX_PURPOSE = 400
_DOCUMENTED_NAMES = 4  # how many declarations speak for a file that does not speak for itself


@dataclass(frozen=True)
class Outline:
    purpose: str
    names: list[str]


def outline(path: str, text: str, redact: Callable[[str], str] = str) -> Outline:
    """Outline `text`, whose language is told by the suffix of `path`."""
    stem, suffix = posixpath.splitext(posixpath.basename(path).lower())
    language = LANGUAGES[suffix]
    # Patterns start at a line break, which a regex finds far faster than the start of a line.
    source = mask("\n" + text, language, redact)
    names: dict[str, Name] = {}
    for name in _public_names(source, language, suffix):
        names.setdefault(name.text, name)
    ordered = sorted(names.values(), key=lambda name: name.member)[:_MAX_NAMES]
    first = min((name.offset for name in ordered), default=-1)
    purpose = first_sentences(file_purpose(source, language, first), _MAX_PURPOSE)
    purpose = purpose or _borrowed(source, language, stem, ordered)
    return Outline(purpose, [name.text for name in ordered])


def _public_names(source: Source, language: str, suffix: str) -> Iterable[Name]:
    if language == "c":
        return c_names(source, header=suffix in _C_HEADERS)
    readers = {
        "python": python_names,
        "javascript": javascript_names,
        "go": go_names,
        "rust": rust_names,
    }
    return readers.get(language, managed_names)(source)


def _borrowed(source: Source, language: str, stem: str, names: list[Name]) -> str:
    """The documentation of the file's namesake, or else a line on its first few declarations."""
    stem = stem.replace("_", "").replace("-", "")
    for name in names:
        is_namesake = name.text.lower().replace("_", "") == stem and not name.member
        if is_namesake and (purpose := name_purpose(source, language, name.offset)):
            return first_sentences(purpose, _MAX_PURPOSE)
    found = []
    for name in names:
        if not name.member and (purpose := name_purpose(source, language, name.offset)):
            sentence = first_sentence(purpose, _MAX_PURPOSE // 2).rstrip(".:") + "."
            found.append(sentence if name.text in sentence else f"{name.text}: {sentence}")
            if len(found) == _DOCUMENTED_NAMES:
                break
    return " ".join(found)
