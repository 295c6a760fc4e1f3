"""Every regular expression of the product, found in its source and by watching it run."""

import ast
import importlib
import re
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = ("rainman", "rainman_core", "rainman_ingest", "rainman_hooks", "rainman_mcp")
_MAKERS = {"compile": 0, "pattern": 0, "compiled": re.ASCII}
_GO_BETWEENS = ("patterns.py", "spans.py")  # they compile for their callers
_USES = {"match", "fullmatch", "search", "sub", "subn", "split", "findall", "finditer"}


@dataclass(eq=False)
class Found:
    source: str
    flags: int
    place: str
    uses: set[str] = field(default_factory=set)  # none known: as if it were searched for

    @property
    def use(self) -> str:
        return max(self.uses, key=len) if set() < self.uses <= {"match", "fullmatch"} else "findall"


class Patterns:
    """Make this before anything imports the product, so that eager patterns are watched too."""

    def __init__(self) -> None:
        self.found: dict[str, Found] = {}
        self.computed: set[str] = set()  # places that build a pattern as they run
        self.watched: set[str] = set()  # places that were seen to
        self.modules: list[ModuleType] = []
        self.used: dict[Found, None] | None = None  # where to note the patterns that run

    def add(self, source: str | bytes, flags: int, place: str) -> Found:
        text = source.decode("latin-1") if isinstance(source, bytes) else source
        found = self.found.setdefault(text, Found(text, flags, place))
        found.flags |= flags
        return found

    def watch(self) -> None:
        original = re._compile  # type: ignore[attr-defined]

        def compile_watched(source: Any, flags: int) -> Any:
            if isinstance(source, _Watched):
                return source
            compiled, frame = original(source, flags), sys._getframe(2)
            while frame.f_code.co_filename.endswith(_GO_BETWEENS) and frame.f_back:
                frame = frame.f_back
            if frame.f_globals.get("__name__", "").partition(".")[0] not in PACKAGES:
                return compiled
            place = _place(frame.f_code.co_filename, frame.f_lineno)
            self.watched.add(place)
            return _Watched(compiled, self.add(compiled.pattern, int(flags), place), self)

        re._compile = compile_watched  # type: ignore[attr-defined]

    def read_source(self) -> None:
        sys.path.append(str(ROOT / "scripts" / "launcher"))
        launcher = map(importlib.import_module, ("environment", "missed_hooks"))
        self.modules = [*modules(PACKAGES), *launcher]
        trees = {each: ast.parse(Path(str(each.__file__)).read_bytes()) for each in self.modules}
        for module, tree in trees.items():
            parents = {child: n for n in ast.walk(tree) for child in ast.iter_child_nodes(n)}
            is_maker = not str(module.__file__).endswith(_GO_BETWEENS)
            for node in ast.walk(tree):
                if isinstance(node, ast.Call) and node.args and is_maker:
                    self._read_call(module, node, parents)
        for module in trees:
            for name, value in vars(module).items():
                if name.lstrip("_").isupper() and isinstance(value, tuple | dict | list):
                    for source in filter(_looks_like_pattern, _strings(value)):
                        self.add(source, 0, f"{_place(str(module.__file__), 0)}{name}")

    def _read_call(self, module: ModuleType, call: ast.Call, parents: dict[Any, Any]) -> None:
        name = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
        owner = ast.unparse(call.func).rpartition(".")[0] if name in (*_MAKERS, *_USES) else "other"
        if not (name in _MAKERS and owner in ("", "re")) and not (owner == "re" and name in _USES):
            return
        place = _place(str(module.__file__), call.lineno)
        flags = [n for n in ast.walk(call) if re.fullmatch(r"re\.[A-Z]+", ast.unparse(n))]
        try:
            source, *values = (eval(ast.unparse(n), vars(module)) for n in (call.args[0], *flags))
            found = self.add(source, sum(set(values)) | _MAKERS.get(name, 0), place)
        except (NameError, TypeError):
            self.computed.add(place)
            return
        parent = parents[call]
        if name in _USES or isinstance(parent, ast.Attribute):
            found.uses.add(name if name in _USES else parent.attr)
        elif isinstance(parent, ast.Assign):
            variable = ast.unparse(parent.targets[0])
            for node, above in parents.items():
                if isinstance(node, ast.Name) and node.id == variable and above is not parent:
                    found.uses.add(above.attr if isinstance(above, ast.Attribute) else "search")


class _Watched:
    def __init__(self, compiled: re.Pattern[Any], found: Found, patterns: Patterns) -> None:
        self._compiled, self._found, self._patterns = compiled, found, patterns

    def __getattr__(self, name: str) -> Any:
        method = getattr(self._compiled, name)

        def watched(*arguments: Any, **options: Any) -> Any:
            self._found.uses.add(name)
            if self._patterns.used is not None:
                self._patterns.used[self._found] = None
            return method(*arguments, **options)

        return watched if name in _USES else method


def modules(packages: Iterable[str]) -> Iterator[ModuleType]:
    for package in packages:
        folder = Path(str(importlib.import_module(package).__file__)).parent
        for path in sorted(folder.rglob("*.py")):
            parts = path.relative_to(folder.parent).with_suffix("").parts
            if parts[-1] != "__main__" and parts[:2] != ("rainman", "hooks"):
                with suppress(ImportError):  # an extra that is not installed
                    yield importlib.import_module(".".join(parts).removesuffix(".__init__"))


def _place(path: str, line: int) -> str:
    return f"{Path(path).resolve().relative_to(ROOT).as_posix()}:{line or ''}"


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, tuple | list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _looks_like_pattern(text: str) -> bool:
    with suppress(re.error), warnings.catch_warnings(action="ignore"):
        return bool(re.search(r"\(\?|\\[wsdbS]|[\].)][*+{]", text) and re.compile(text))
    return False
