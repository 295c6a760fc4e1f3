"""Public names in JavaScript and TypeScript, from ES modules, CommonJS and plain scripts."""

from __future__ import annotations

import re
from collections.abc import Iterator

from rainman_core.system.patterns import pattern
from rainman_ingest.repository.outline.masking import Source
from rainman_ingest.repository.outline.names import Name

_JS_DECLARATION = pattern(
    r"\n(export )?(?:default |declare |abstract |async ){0,4}"
    r"(function|class|interface|type|(?:const )?enum|namespace|const|let|var)[ *]{1,4}"
    r"(?!extends\b)([\w$]+)"
)
_JS_EXPORTS = pattern(
    r"\n(?:(?:export(?: type| default)?|module\.exports ?=) ?\{([^{}]{0,4000})"
    r"|(?:module\.)?exports\.([\w$]+) ?="
    r"|(?:export default|export =|module\.exports ?=(?: exports =)?) ?(?:new |async )?"
    r"(?:(?:function|class)[ *]{1,4})?([\w$]+)(?![\w$.])(?:\(([A-Z][\w$]*)\))?)"
)
_JS_METHOD = pattern(
    r"\n([ \t]+)(?:(?:public|static|async|get|set|override|abstract) ){0,4}\*?"
    r"([A-Za-z$][\w$]*)(?:<[^()\n]{0,200}>)?\("
)
_JS_KEYWORDS = frozenset(
    {"default", "function", "class", "async", "constructor", "extends", "abstract", "interface"}
    | {"require", "if", "for", "while", "switch", "super", "return"}
)


def javascript_names(source: Source) -> Iterator[Name]:
    """In a script that exports nothing, every function is global."""
    code = source.code
    exported = dict.fromkeys(_javascript_exports(code))
    declarations = list(_JS_DECLARATION.finditer(code))
    is_script = not exported and not any(match[1] for match in declarations)
    ends = [match.start() for match in declarations[1:]] + [len(code)]
    for match, end in zip(declarations, ends, strict=False):
        if match[1] or match[3] in exported or (is_script and match[2] in ("function", "class")):
            yield Name(match[3], match.start() + 1)
            if match[2] == "class":
                yield from _javascript_methods(code, match.end(), end)
    yield from (Name(name, len(code)) for name in exported)


def _javascript_exports(code: str) -> Iterator[str]:
    for match in _JS_EXPORTS.finditer(code):
        for entry in (match[1] or match[2] or match[4] or match[3] or "").split(","):
            words = re.findall(r"[\w$]+", re.split(r"[:(]", entry)[0])
            names = [word for word in words if word not in _JS_KEYWORDS and word != "as"]
            if "..." not in entry:
                yield from names[-1:]


def _javascript_methods(code: str, start: int, end: int) -> Iterator[Name]:
    closing = code.find("\n}", start, end)
    body = code[start : end if closing < 0 else closing]
    # Members stand at the body's least indent; anything deeper is a call inside one of them.
    indent = min(map(len, re.findall(r"\n([ \t]+)[^\s]", body)), default=0)
    for method in _JS_METHOD.finditer(body):
        if len(method[1]) == indent and method[2] not in _JS_KEYWORDS:
            yield Name(method[2], start + method.end(1), member=True)
