"""Public names in the languages where that depends on the enclosing braces."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from rainman_core.system.patterns import pattern
from rainman_ingest.repository.outline.masking import Source
from rainman_ingest.repository.outline.names import Name

_LONGEST_HEAD = 600
_BOUNDARY = pattern(r"[{};]")
_BRACE = pattern(r"[{}]")
_CALLED = pattern(r"(?<![\w$])([A-Za-z_$][\w$]*)\s{0,4}(?:<[^()<>]{0,80}>)?\(")
_WORD = pattern(r"[A-Za-z_]\w*")


@dataclass
class Scope:
    """A file, namespace or type. Its members are public `by_default` when they do not say."""

    is_type: bool
    by_default: bool


@dataclass
class Statement:
    """What stands before a `{` or a `;`. Set `inner` to read the braces rather than skip them."""

    head: str
    offset: int
    opens: bool
    scope: Scope
    inner: Scope | None = None


def _statements(code: str) -> Iterator[Statement]:
    scopes = [Scope(is_type=False, by_default=True)]
    position = 0
    while boundary := _BOUNDARY.search(code, position):
        head = code[position : boundary.start()].lstrip()
        position = boundary.end()
        if boundary[0] == "}":
            if len(scopes) > 1:
                scopes.pop()
            continue
        offset = boundary.start() - len(head)
        head = " ".join(head.split())[:_LONGEST_HEAD]
        statement = Statement(head, offset, boundary[0] == "{", scopes[-1])
        yield statement
        if statement.opens and statement.inner:
            scopes.append(statement.inner)
        elif statement.opens:
            position = _block_end(code, position)


def _block_end(code: str, start: int) -> int:
    """Just past the brace that closes the block whose inside begins at `start`."""
    depth = 1
    for brace in _BRACE.finditer(code, start):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return brace.end()
    return len(code)


_ANNOTATION = pattern(r"@(?!interface)[\w.]+(?:\([^()]*\))?|\[[^\[\]]*\]")
_MANAGED_TYPE = pattern(r"\b(class|interface|enum|struct|record(?: class| struct)?) (\w+)")
_NOT_A_METHOD = frozenset({"public", "static", "async", "override", "virtual", "operator", "new"})


def managed_names(source: Source) -> Iterator[Name]:
    """Java and C#. A top-level type counts whatever its access, as the file is there for it."""
    for statement in _statements(source.code):
        head, scope = _ANNOTATION.sub(" ", statement.head).partition("=")[0], statement.scope
        words = _WORD.findall(head.partition("(")[0])
        public = "public" in words or (scope.by_default and "private" not in words)
        if words[:1] == ["namespace"]:
            statement.inner = scope
        elif public and (declared := _MANAGED_TYPE.search(head.partition("(")[0])):
            statement.inner = Scope(is_type=True, by_default=declared[1] == "interface")
            yield Name(declared[2], statement.offset, scope.is_type)
        elif public and scope.is_type and len(words) > 1 - ("(" in head):
            called = (name for name in _CALLED.findall(head) if name not in _NOT_A_METHOD)
            name = next(called, words[-1])
            if name not in _NOT_A_METHOD and "operator" not in words:
                yield Name(name, statement.offset, member=True)


_ACCESS = pattern(r".*\b(public|protected|private)(?: slots)? ?:(?!:) ?")
_TEMPLATE = pattern(r"template ?<(?:[^<>]|<[^<>]*>)*> ?")
_C_TYPE = pattern(
    r"\b(enum class|enum struct|class|struct|union|enum) (?:[A-Z][A-Z_]+ )?(?!final)(\w+)"
    r"(?: final)? ?(?::(?!:)[^()=]*)?$"
)
_C_POINTER_TYPE = pattern(r"\( ?(?:\w+ )?\* ?(\w+) ?\)")
_C_CALLED = pattern(r"(?<![\w~])([A-Za-z_]\w*) ?\((?! ?\*)")
_C_NOT_A_FUNCTION = frozenset(
    {"static_assert", "decltype", "alignas", "sizeof", "if", "while", "for", "switch", "void"}
)


def c_names(source: Source, header: bool) -> Iterator[Name]:
    """C and C++. Outside a header, what is `static` or only declared is the file's own affair."""
    closing_typedef: Scope | None = None
    for statement in _statements(source.code):
        head, scope = statement.head, statement.scope
        if access := _ACCESS.match(head):
            scope.by_default, head = access[1] == "public", head[access.end() :]
        head = _TEMPLATE.sub("", head)
        words = _WORD.findall(head)
        if closing_typedef is scope and words:
            closing_typedef = None
            yield Name(words[0], statement.offset)
        elif statement.opens and ("namespace" in words[:-1] or words[-1:] == ["extern"]):
            statement.inner = scope
        elif words and scope.by_default:
            if statement.opens and "typedef" in words:
                closing_typedef = scope
            if name := _c_name(statement, head, words, header):
                yield Name(name, statement.offset, scope.is_type)


def _c_name(statement: Statement, head: str, words: list[str], header: bool) -> str:
    if statement.opens and (declared := _C_TYPE.search(head)):
        statement.inner = Scope(is_type=True, by_default=declared[1] != "class")
        return declared[2]
    if "typedef" in words:
        pointer = _C_POINTER_TYPE.search(head)
        return "" if statement.opens or not header else pointer[1] if pointer else words[-1]
    if {"operator", "friend", "using"}.intersection(words):
        return ""
    if not header and not statement.scope.is_type and ("static" in words or not statement.opens):
        return ""
    head = head.partition("=")[0]
    for called in _C_CALLED.finditer(head):
        name = called[1]
        is_macro = name.isupper() or name.startswith("_") or not called.start()
        if not is_macro and name not in _C_NOT_A_FUNCTION:
            return name
    return ""
