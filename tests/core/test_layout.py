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


# These open files themselves, and none that they open holds what Rainman has learned.
OPENING_OTHER_FILES = {
    "the home's own files, and the key": "system/files.py system/vault.py system/keys.py",
    "the home's databases": "store/database.py system/cipher.py",
    "pipes and devices": "system/streams.py cli/__init__.py worker/spawn.py repository/git.py"
    " listener.py",
    "a checksum of an event": "duplicate_hooks.py",
    "the repository": "project/project.py project/instructions.py project/staleness.py"
    " lifecycle/instructing.py repository/walk.py",
    "hosts' transcripts and settings": "hosts/ setup/ transcripts/catch_up.py"
    " transcripts/learner.py transcripts/past_sessions.py",
    "rainman-memory's store": "legacy/stores.py",
    "a remote's files": "sync/folder_storage.py sync/layer_sync.py",
    "models and the viewer's page": "semantic/choice.py viewer/routes.py",
    "throw-away trials": "doctor/ demo/ commands/demo.py",
}
OPENERS = {"open", "fdopen", "connect", "read_text", "read_bytes", "write_text", "write_bytes"}
OPENERS |= {"TemporaryFile", "NamedTemporaryFile", "SpooledTemporaryFile", "TemporaryDirectory"}
OPENERS |= {"mkstemp", "mkdtemp", "FileHandler", "mmap", "memmap", "tofile", "FileIO"}


def opens_a_file(call):
    owner, _, name = ast.unparse(call.func).rpartition(".")
    if name == "connect":
        return "sql" in owner
    if name == "open" and owner not in ("", "os", "io", "gzip"):
        return bool(call.args)  # as a path's mode
    return name in OPENERS and owner != "files" and bool(owner or "_" not in name)


def test_private_files_and_databases_are_opened_in_one_place():
    """Anything else would be left in clear in an encrypted home. Use `system/files.py`."""
    allowed = " ".join(OPENING_OTHER_FILES.values()).split()
    folders = ("rainman", "rainman_core", "ingest", "hooks", "mcp_server")
    opening = [
        f"{path.relative_to(ROOT).as_posix()}:{node.lineno}"
        for folder in folders
        for path in (ROOT / folder).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call) and opens_a_file(node)
    ]
    assert any("system/files.py" in place for place in opening)
    assert [place for place in opening if not any(f"/{name}" in place for name in allowed)] == []
