"""What the agent did between two runs, in few words."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable
from dataclasses import dataclass, field

from rainman_core.language.sentences import shorten
from rainman_core.redaction.paths import is_sensitive
from rainman_core.shell.hazards import hazards
from rainman_core.shell.programs import CHANGES
from rainman_core.shell.runs import Run
from rainman_core.system.patterns import pattern
from rainman_ingest.events import FileEdit, ShellRun
from rainman_ingest.paths import is_absolute, portable, relative_to
from rainman_ingest.timeline.standalone import folder_of

EDIT = "edit"
SETUP = "setup"  # installs, variables, cleared caches
COMMAND = "command"  # any other program: a fix only where nothing else changed
HOUSEKEEPING = "housekeeping"  # files moved or removed: a fix only if the error names them
TIDY = "tidy"  # a formatter
BYPASS = "bypass"
UNSEEN = "unseen"  # something may have changed, and we cannot say what

_LONGEST_EDIT = 20_000
_GIST = 90
_COMMAND = 140
_SHOWN = 3

_TURNS_CHECK_OFF = pattern(
    r"mark\.(?:skip|xfail)\b|pytest\.skip\(|unittest\.skip\b|\b(?:it|test|describe)\.skip\b"
    r"|\bx(?:it|describe)\(|\bt\.Skip(?:f|Now)?\(|#\[ignore|@Disabled|@Ignore|\(Skip ?=|@tag :skip"
    r"|type: ?ignore|# ?noqa|@ts-(?:ignore|nocheck)|eslint-disable|//nolint|biome-ignore"
    r"|continue-on-error: true|allow_failure: true|\|\| true\b|ignoreBuildErrors|--deselect"
)
_RESETS = pattern(r"^chmod |node_modules|cache|\.venv|\.next|\.lock\b|\b(?:dist|build|target)/?$")
PROSE = (".md", ".mdx", ".rst", ".adoc")
_CHANGES_NOTHING = ("git add", "git commit", "git push", "git fetch", "gh", "curl", "wget")


@dataclass
class Change:
    kind: str
    text: str = ""
    file: str = ""
    added: list[str] = field(default_factory=list)  # new lines, to notice them taken out again
    folder: str = ""  # where a command was run

    @property
    def command(self) -> str:
        return self.text.removeprefix("ran `").removesuffix("`")


def quote(root: str, text: str, limit: int = _COMMAND) -> str:
    """On one line, and without the checkout's own place on disk."""
    for place in sorted({root, portable(root), root.replace("/", "\\")} - {""}):
        text = text.replace(f"{place}/", "").replace(f"{place}\\", "")
    return shorten(text, limit)


def quote_run(root: str, run: Run, limit: int = _COMMAND) -> str:
    if run.name == "git commit":  # its message is beside the point
        flags = [word for word in run.arguments if word in ("--no-verify", "-n", "--amend")]
        return quote(root, " ".join([*run.launch, run.name, *flags]))
    return quote(root, run.text.replace("\\\n", " "), limit)


def of_edit(root: str, edit: FileEdit) -> Change:
    file = relative_to(root, edit.path)
    if file is None:
        return Change(UNSEEN)
    if edit.created or not edit.old:
        added = _longest(_code_lines(edit.new[:_LONGEST_EDIT]))
        return Change(EDIT, f"{'created' if edit.created else 'rewrote'} {file}", file, added)
    old, new = edit.old[:_LONGEST_EDIT], edit.new[:_LONGEST_EDIT]
    skips = len(_TURNS_CHECK_OFF.findall(new)) > len(_TURNS_CHECK_OFF.findall(old))
    added = _longest(line for line in _code_lines(new) if line not in old)
    return Change(BYPASS if skips else EDIT, f"edited {file}{_gist(old, new)}", file, added)


def of_run(root: str, event: ShellRun, run: Run) -> Change | None:
    if (run.role == "check" and run.task != "build") or run.role == "look":
        return None
    if run.name in _CHANGES_NOTHING or run.program in _CHANGES_NOTHING:
        return None
    text, folder = f"ran `{quote_run(root, run)}`", folder_of(run, event.cwd)
    if run.role != "scratch" and hazards(run):
        return Change(BYPASS, text, folder=folder)
    if run.task == "format":
        return Change(TIDY, text, folder=folder)
    if run.role == "scratch" or (run.role, run.program) == ("change", "git"):
        return Change(UNSEEN, text if run.program == "git" else "")
    if run.role == "other" and event.shell == "PowerShell" and _is_expression(run):
        return Change(UNSEEN)
    if run.role != "change":
        return Change(SETUP if run.role == "setup" else COMMAND, text, folder=folder)
    if run.program in CHANGES and not run.program.endswith("-content"):
        return Change(SETUP if _RESETS.search(run.text) else HOUSEKEEPING, text, folder=folder)
    # `Set-Content` and its kin take the path first, then the value and the encoding.
    path = run.writes[0 if run.program.endswith("-content") else -1] if run.writes else ""
    parts = [path] if is_absolute(path) else [event.cwd, run.folder, path]
    file = relative_to(root, posixpath.join(*map(portable, parts))) if path else None
    if not file or "$" in file or is_sensitive(file, ()):
        return Change(UNSEEN)
    return Change(EDIT, text if run.program in ("sed", "perl") else f"wrote to {file}", file)


def telling(changes: list[Change], error: str = "") -> list[Change]:
    """Those of the changes that can have a bearing on `error`."""

    def is_named(change: Change) -> bool:
        name = (change.file or change.text.rstrip("`/")).rpartition(" ")[2].rpartition("/")[2]
        return len(name) > 2 and name in error

    def of_kind(*kinds: str) -> list[Change]:
        return [change for change in changes if change.kind in kinds]

    direct = [c for c in of_kind(EDIT, SETUP) if not c.file.endswith(PROSE) or is_named(c)]
    return direct or list(filter(is_named, of_kind(HOUSEKEEPING))) or of_kind(COMMAND)[-2:]


def subjects(changes: list[Change]) -> set[str]:
    return {change.file or change.text for change in changes}


def describe(changes: list[Change], shown: int = 2) -> str:
    """One phrase a file or command. Of several edits to a file, the fullest speaks for all."""
    phrases: dict[str, str] = {}
    for change in changes:
        subject = change.file or change.text
        phrases[subject] = max(phrases.get(subject, ""), change.text, key=len)
    rest = [subject if " " in subject else f"edited {subject}" for subject in list(phrases)[shown:]]
    return "; ".join(list(phrases.values())[:shown] + rest[:_SHOWN])


def _is_expression(run: Run) -> bool:
    """A piece of a script, which says nothing when quoted alone."""
    is_named = run.program[:1].isalpha() and all(c.isalnum() or c in "._-" for c in run.program)
    return not is_named or run.text.startswith(("{", "$", "["))


def _gist(old: str, new: str) -> str:
    before, after = _code_lines(old), _code_lines(new)
    removed = " ".join(line for line in before if line not in after)
    added = " ".join(line for line in after if line not in before)
    # Start a little before the first difference, or a long line would hide it.
    same = next((at for at, c in enumerate(removed) if added[at : at + 1] != c), len(removed))
    start = removed.rfind(" ", 0, same - _GIST // 4) + 1 if same > _GIST // 2 else 0
    removed, added = (shorten("…" * bool(start) + text[start:], _GIST) for text in (removed, added))
    if removed and added:
        return f" (`{removed}` → `{added}`)"
    return f" (added `{added}`)" if added else f" (removed `{removed}`)" if removed else ""


def _code_lines(text: str) -> dict[str, None]:
    lines = (line.strip() for line in text.splitlines())
    return dict.fromkeys(line for line in lines if not line.startswith(("# ", "//", "* ", "/*")))


def _longest(lines: Iterable[str]) -> list[str]:
    """Their starts, up to any redaction: those can be looked for in the file."""
    starts = (line[:_GIST].partition("[REDACTED")[0] for line in lines)
    return sorted(filter(None, starts), key=len, reverse=True)[:_SHOWN]
