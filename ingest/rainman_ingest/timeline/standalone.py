"""The commands in a command line, each in a form that runs by itself."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from rainman_core.shell import programs
from rainman_core.shell.runs import Run
from rainman_core.system.patterns import pattern
from rainman_ingest import paths

_LONGEST_FORM = 320

_KEYWORDS = pattern(r"(?:(?:if|then|else|elif|do|while|until|!|\{) +)*")
_VARIABLE = pattern(r"\$\{?(?:env:)?([A-Za-z_]\w{0,60})")
_ASSIGNED = pattern(r"\$?(?:env:)?([A-Za-z_]\w{0,60}) ?=")
_LOOP_VARIABLE = pattern(r"\b(?:for|foreach|read(?: -r)?) \(?\$?([A-Za-z_]\w{0,60})")
_INPUT = pattern(r" {0,3}<(?!<) {0,3}[^\s;&|]{1,200}")
_TEMPORARY = pattern(r"(?:^|[\s\"'=])(?:/private)?/tmp/|[\\/]Temp[\\/]|/var/folders/|\$\{?TE?MP")
_PROGRAM = pattern(r"(?!(?:get|set|new|test|start|stop|measure|convertto|write)-[a-z]+$)\w[\w.+-]*")
_NAMES_PROGRAM = pattern(r"(?:^|(?<=\d: )|(?<=sh: )|(?<=\(eval\):))([\w.-]{1,40}) ?:")
_MOST_SUSPECTS = 4
_GENERIC = programs.LOOKS | programs.CHANGES | programs.SETS_UP
_PREPARES_SHELL = ("export", "source", ".", "nvm", "pyenv", "activate")


@dataclass(frozen=True)
class Standalone:
    run: Run
    text: str  # empty if it cannot be given whole: it is too long, or needs a loop or a pipe
    folder: str


def standalone_commands(
    command: str, runs: list[Run], shell: str, cwd: str
) -> Iterator[Standalone]:
    """Each run that does real work, behind the `source` or `export` that it relied on."""
    preparations: list[str] = []
    for run in runs:
        text = run.text.replace("\\\n", " ")
        text = text[_KEYWORDS.match(text).end() :]  # type: ignore[union-attr]
        if run.program in _PREPARES_SHELL or run.name == "conda activate":
            preparations.append(text)
        elif _does_work(run):
            if redirect := _INPUT.match(command, command.find(run.text) + len(run.text)):
                text += redirect[0]
            whole = ("; " if shell == "PowerShell" else " && ").join(_needed(preparations, text))
            folder = folder_of(run, cwd)
            if "wsl" in command.split(None, 3)[:3]:  # only the whole line gets into that system
                whole, folder = command.strip(), paths.portable(cwd)
            usable = not (run.piped_into or "\n" in whole or len(whole) > _LONGEST_FORM)
            usable &= set(_LOOP_VARIABLE.findall(command)).isdisjoint(_VARIABLE.findall(whole))
            yield Standalone(run, whole if usable else "", folder)


def _does_work(run: Run) -> bool:
    """Not a look at a file or a change to one, which any agent can write again."""
    if run.program in _GENERIC or run.role == "scratch" or not _PROGRAM.fullmatch(run.program):
        return False
    return run.program != "git" or run.role not in ("look", "change")


def is_temporary(text: str) -> bool:
    """Whether it names a path in a temporary folder."""
    return _TEMPORARY.search(text) is not None


def folder_of(run: Run, cwd: str) -> str:
    """Where the shell stood. A folder that the command names itself (`make -C x`) is its own."""
    folder = run.folder
    for option, value in zip(run.arguments, [*run.arguments[1:], ""], strict=False):
        name, equals, given = option.partition("=")
        if name in programs.FOLDER_OPTIONS:
            own = paths.portable(given if equals else value)
            folder = folder.removesuffix(own).rstrip("/") if own else folder
    return paths.resolve(cwd, folder)


def _needed(preparations: list[str], text: str) -> list[str]:
    """A plain assignment is needed only by a command that reads the variable."""
    parts = [text]
    for preparation in reversed(preparations):
        assigned = None if preparation.lower().startswith("$env:") else _ASSIGNED.match(preparation)
        if not assigned or assigned[1] in _VARIABLE.findall(" ".join(parts)):
            parts.insert(0, preparation)
    return parts


def suspects(
    runs: list[Run], found: list[Standalone], error: str, recognised: bool
) -> list[Standalone]:
    """Which may be to blame. None if the fault lies with a `cd`, a `sed` or a fruitless `grep`."""
    working = [each for each in found if each.run.role != "look"]
    named = {name.lower() for name in _NAMES_PROGRAM.findall(error)}
    if named & {"cd", "set-location", *(run.program for run in runs)}:
        return [each for each in working if each.run.program in named][:1]
    if not recognised and working and runs[-1] is not working[-1].run:
        return []
    return [each for each in working if each.run.role == "check"][:_MOST_SUSPECTS] or working[-1:]
