"""The files that a command visibly changes. What a script or a build writes cannot be seen."""

from __future__ import annotations

import posixpath

from rainman_core.shell.options import Options
from rainman_core.shell.programs import names
from rainman_core.shell.runs import Command

_REMOVES = names("rm rmdir unlink del remove-item") | {"git rm"}
_MOVES = names("mv move move-item rename-item") | {"git mv"}
_COPIES = names("cp ln rsync copy copy-item")
_WRITES_ALL = names("tee touch truncate")
_WRITES_FIRST = names("set-content add-content clear-content out-file new-item")


def changed_paths(command: Command, options: Options) -> tuple[list[str], list[str]]:
    """Those that it writes, and those that it takes away with all that is in them, as typed."""
    name, flags = options.name, options.flags
    operands = options.operands[1:] if command.program == "git" else options.operands
    written, removed = list(command.step.writes), []
    if "--dry-run" in flags or "--cached" in flags:
        return written, []
    if name in _REMOVES:
        removed = operands
    elif name in _MOVES or name in _COPIES:
        into = flags.get("--target-directory")
        *sources, target = [*operands, f"{into}/"] if into else operands or [""]
        is_folder = target.endswith(("/", ".")) or len(sources) > 1
        for source in sources:
            written.append(f"{target}/{posixpath.basename(source)}" if is_folder else target)
        removed = sources if name in _MOVES else []
    elif name in _WRITES_ALL:
        written += operands
    elif name in _WRITES_FIRST:
        written += operands[:1]
    elif name == "dd":
        written += [word[3:] for word in operands if word.startswith("of=")]
    elif name in ("sed", "perl") and not flags.keys().isdisjoint(("--in-place", "-i")):
        has_script = not flags.keys().isdisjoint(("--expression", "-e", "-E", "-f"))
        written += [word for word in operands if word][0 if has_script else 1 :]  # macOS: -i ''
    return written, removed
