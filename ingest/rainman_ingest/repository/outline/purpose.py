"""What a file, or one of its declarations, says that it is for."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable

from rainman_core.system.patterns import pattern
from rainman_ingest.repository.outline.masking import Source

_LONGEST_COMMENT = 6000
_LEADING_COMMENTS = 12

_MARKERS = pattern(r"^[ \t]*(?:/\*+!?|//[/!]?|#+!?|\*+(?!/))?[ \t]?", re.MULTILINE)
_LICENCE = pattern(
    r"copyright|\(c\) ?\d|©|all rights reserved|spdx-|@licen[sc]e|licen[sc]ed (?:under|to)\b"
    r"|\blicen[sc]e(?::| file| at\b| for\b|,? v)"
    r"|\b(?:mit|bsd|apache|isc|public)[- \w]{0,12}licen[sc]e"
    r"|permission is hereby|permission notice|redistribution|warrant(?:y|ies)|free software"
    r"|this file is part of|public domain|proprietary and confidential",
    re.IGNORECASE,
)
_LEGAL_TERMS = pattern(
    r"licen[sc]|software|provided|conditions|liab|notice|permission|patent|contribut|terms|rights"
    r"|endorse|foundation|://|\w@\w",
    re.IGNORECASE,
)
# Lines meant for a tool or a record keeper rather than a reader.
_NOT_PROSE = pattern(
    r"/(?:usr|bin)/|-\*-|(?:en)?coding[:=]|vim?:|go:\w|\+build|<reference|eslint|jshint"
    r"|globals? \w+[,:]"
    r"|(?:prettier|biome|deno)-|istanbul |pylint:|flake8|ruff:|mypy:|pyright:|noqa|type: |fmt: "
    r"|nolint|clang-format|resharper |#?(?:end)?region\b|todo\b|fixme\b|\$id\b"
    r"|[@\\]\w|:\w+:(?!`)|\.\. "
    r"|(?:authors?|created(?: by| on)?|date|file(?:name)?|version)(?::|(?<=by)|(?<=on))"
    r"|import [\w{*]|from [\w.]+ import |#?include [<\"]|(?:const|var) \w+ = |[\w./-]+$|\[?!\[",
    re.IGNORECASE,
)
_PURPOSE_TAG = pattern(r"[@\\](?:brief|file(?:overview)?|overview|description|desc|summary)\b")
_REFERENCE = pattern(
    r"\{@\w+\s([^{}]{0,200})\}|<(?:see|\w*paramref) \w+=\"([^\"]{0,200})\" ?/?>"
    r"|:\w+:`~?([^`]{0,200})`"
)
_MARKUP = pattern(r"</?(?:p|a|b|i|c|em|tt|see|code|para|strong|summary)\b[^<>]{0,200}>|``?")
_RULE = pattern(r"[-=~*#/_+^]{3,}")
_SENTENCE_END = pattern(r"(?<!\be\.g)(?<!\bi\.e)[.!?](?= [A-Z])")
_BETWEEN_COMMENT_AND_NAME = pattern(r"(?:\s|@[\w.]+\b(?:\([^()]*\))?|#?\[[^\[\]]*\])*")
_PREAMBLE = pattern(r"(?:\s|;|(?:package|namespace) [\w.]+\b|#!\[[^\[\]]*\])*")


def file_purpose(source: Source, language: str, first_name: int) -> str:
    """The docstring, or the first leading comment that is about the file."""
    comments: list[str] = []
    for start, end in source.blanks[:_LEADING_COMMENTS]:
        if start > _LONGEST_COMMENT * 2 or not _is_preamble(source.code[:start]):
            break
        blank = source.text[start:end]
        if language == "python" and blank[0] in "\"'":
            comments.insert(0, blank.strip("\"'"))
        elif language == "python" or _is_own_comment(source, (start, end), first_name):
            comments.append(blank)
    return next(filter(None, (_prose(comment, source.redact) for comment in comments)), "")


def name_purpose(source: Source, language: str, offset: int) -> str:
    """The documentation of the declaration at `offset`."""
    if language == "python":
        return _docstring(source, offset)
    span = source.blank_before(offset)
    while span and not source.text.startswith(("//", "/*"), span[0]) and offset - span[0] < 400:
        span = source.blank_before(span[0])  # a string inside an annotation
    if span and source.text[span[0]] == "/" and _documents(source, span, offset):
        return _prose(source.text[slice(*span)], source.redact)
    return ""


def first_sentences(text: str, limit: int) -> str:
    """As many whole sentences as fit, or else the start of the first."""
    if len(text) <= limit:
        return text
    ends = [match.end() for match in _SENTENCE_END.finditer(text, 0, limit)]
    return text[: ends[-1]] if ends else text[:limit].rpartition(" ")[0] + "…"


def first_sentence(text: str, limit: int) -> str:
    end = _SENTENCE_END.search(text, 0, limit)
    return text[: end.end()] if end else first_sentences(text, limit)


def _is_preamble(code: str) -> bool:
    code = " ".join(code.split())
    match = _PREAMBLE.match(code)
    return match is not None and code[match.end() :] in ("", "r", "u")


def _is_own_comment(source: Source, span: tuple[int, int], first_name: int) -> bool:
    is_comment = source.text.startswith(("//", "/*"), span[0])
    return is_comment and not _documents(source, span, first_name)


def _documents(source: Source, comment: tuple[int, int], offset: int) -> bool:
    """Whether the comment stands directly above the declaration at `offset`."""
    start, end = comment
    if not 0 <= offset - end < 400 or source.text.startswith(("//!", "/*!"), start):
        return False
    attached = "\n\n" not in source.text[end:offset]
    return attached and bool(_BETWEEN_COMMENT_AND_NAME.fullmatch(source.code, end, offset))


def _docstring(source: Source, offset: int) -> str:
    signature = re.compile(r":[ \t]*\n").search(source.code, offset, offset + 2000)
    span = source.blank_after(signature.end()) if signature else None
    if not signature or not span or source.code[signature.end() : span[0]].strip(" \t\nru"):
        return ""
    if source.code[offset] not in "([:" or not source.text.startswith(('"""', "'''"), span[0]):
        return ""
    return _prose(source.text[slice(*span)].strip("\"'"), source.redact)


@functools.lru_cache(maxsize=32)  # the same licence heads every file
def _prose(comment: str, redact: Callable[[str], str]) -> str:
    """The first paragraph that is neither a licence nor a tool's directive, as plain text."""
    # Redact first: a secret that is cut short or reflowed may no longer look like one.
    comment = redact(comment)[:_LONGEST_COMMENT]
    text = _MARKERS.sub("", comment.removesuffix("*/").rstrip("*"))
    text = _PURPOSE_TAG.sub("", text).partition("</summary>")[0]
    text = _REFERENCE.sub(lambda match: match[1] or match[2] or match[3] or "", text)
    lines = [line.strip() for line in _RULE.sub("", _MARKUP.sub("", text)).split("\n")]
    in_licence = False
    for paragraph in "\n".join(lines).split("\n\n"):
        paragraph = paragraph.strip()
        licence = _LICENCE.search(paragraph.replace("\n", " "))
        if licence:
            # A short header often gives the purpose on the line above the copyright.
            paragraph = "" if in_licence else paragraph[: licence.start()].rpartition("\n")[0]
            in_licence = True
        elif in_licence and _LEGAL_TERMS.search(paragraph):
            continue  # the terms of a long licence have paragraphs that name no licence
        words = _without_directives(paragraph.split("\n")).split()
        if len(words) > 1 or (words and words[0].endswith(".")) or not "".join(words).isascii():
            return " ".join(words)
    return ""


def _without_directives(lines: list[str]) -> str:
    kept: list[str] = []
    for line in lines:
        ends_sentence = line.endswith(".") or (bool(kept) and " " not in line and line[:1] != "@")
        if not _NOT_PROSE.match(line) or (ends_sentence and " " not in line):
            kept.append(line)
        elif kept or line.startswith(("@param", "@return", "@example", ":param")):
            break
    return " ".join(kept)
