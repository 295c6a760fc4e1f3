"""What the import contracts in pyproject.toml cannot see."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

ROOT = Path(__file__).parents[2]
PACKAGES = ("rainman", "rainman_core", "rainman_ingest", "rainman_hooks", "rainman_mcp")


def test_no_front_end_touches_the_engines_store_or_writer():
    paths = [p for name in ("rainman", "hooks", "mcp_server") for p in (ROOT / name).rglob("*.py")]
    touching = [
        f"{path.relative_to(ROOT)}:{node.lineno}"
        for path in paths
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Attribute) and node.attr in ("store", "writer")
    ]
    assert paths and touching == []


def test_no_cycle_passes_through_a_packages_own_init():
    graph = grimp.build_graph(*PACKAGES, cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    TopologicalSorter(imports).prepare()  # raises CycleError, naming the modules
