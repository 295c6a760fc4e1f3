"""The product's functions that read text, each made to take one string."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from types import ModuleType
from typing import Any

Reader = Callable[[str], object]

# Every public function in these whose required arguments are all text.
_WHOLE = (
    "rainman_ingest.commands",
    "rainman_core.language",
    "rainman_ingest.extractors",
    "rainman_ingest.hosts.claude_code.background",
    "rainman_ingest.timeline",
    "rainman_ingest.hosts.claude_code.fields",
    "rainman_ingest.hosts.claude_code.machine_text",
    "rainman_ingest.hosts.lines",
    "rainman_ingest.hosts.patches",
    "rainman_ingest.paths",
    "rainman_core.redaction.cleaning",
    "rainman_core.text.sentiment",
    "rainman_core.text.terms",
    "rainman_core.project.traces",
    "rainman_hooks.push.wording",
    "rainman_mcp.listing",
)


def text_readers(modules: list[ModuleType]) -> dict[str, Reader]:
    found = dict(_with_other_arguments())
    for module in modules:
        for name, function in inspect.getmembers(module, inspect.isfunction):
            ours = function.__module__ == module.__name__ and module.__name__.startswith(_WHOLE)
            parameters = inspect.signature(function).parameters.values()
            required = [each.annotation for each in parameters if each.default is each.empty]
            if ours and name[0] != "_" and required and set(required) <= {"str", str}:
                found[f"{module.__name__}.{name}"] = partial(_call, function, len(required))
    return found


def _call(function: Callable[..., Any], count: int, text: str) -> object:
    result = function(*[text] * count)
    return list(result) if isinstance(result, Iterator) else result


def _with_other_arguments() -> Iterator[tuple[str, Reader]]:
    from rainman.setup.jsonc import JsonDocument
    from rainman_core.forget.quotations import Eraser
    from rainman_core.memory import Memory
    from rainman_core.model.sameness import essence
    from rainman_core.project.describe import one_line
    from rainman_core.redaction import Redactor
    from rainman_core.search.excerpts import excerpt
    from rainman_core.shell.runs import parse
    from rainman_core.shell.verdict import judge
    from rainman_ingest.repository import messages, sections
    from rainman_ingest.repository.log import Commit
    from rainman_ingest.repository.outline import outline
    from rainman_ingest.repository.walk import skip_by_content, skip_by_name

    def commit_message(text: str) -> None:
        for subject in (text, "Fix the cart"):
            commit = Commit("0" * 40, [], text, text, 0, subject, text, ["cart.py"])
            for read in (messages.skip_reason, messages.category, messages.body):
                read(commit)
            messages.reverted_shas(commit), messages.reverted_subject(commit)

    def document(name: str, text: str) -> object:
        return [list(sections.passages(s.text, 1500)) for s in sections.sections(name, text)]

    def host_settings(text: str) -> None:
        with suppress(ValueError, RecursionError):
            JsonDocument(text)

    redactor = Redactor()
    eraser = Eraser(Memory("a a a a a a a a b. The key is under the mat.", keys=["session:a"]))
    yield "redact", redactor.text
    yield "redact a field", lambda text: redactor.value({"password": text, text: "value"})
    yield "sensitive path", redactor.is_sensitive_path
    yield "sensitive command", redactor.prints_sensitive_file
    yield "PowerShell", lambda text: parse(text, "PowerShell")
    yield "verdict", lambda text: judge("pytest | tail", text)
    yield "commit message", commit_message
    yield "skipped file", lambda text: (skip_by_name(text, True), skip_by_content(text, False))
    yield "host settings", host_settings
    yield "erase", eraser.erase_state
    yield "essence", lambda text: essence(Memory(text))
    yield "excerpt", lambda text: excerpt(text, {"a": 1.0, "error": 2.0}, 300)
    yield "one line", lambda text: one_line(text, 300)
    for suffix in ("md", "rst"):
        yield f"sections of .{suffix}", partial(document, f"guide.{suffix}")
    for suffix in ("py", "ts", "go", "rs", "java", "h", "cs"):
        yield f"outline of .{suffix}", partial(outline, f"cart.{suffix}")
