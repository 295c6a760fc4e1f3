"""What a command line ran, whatever it was wrapped in."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile

from rainman_core.shell import programs
from rainman_core.shell.shell import Step, split

ROLES = ("look", "change", "scratch", "setup", "other", "check")  # least telling first
_MAX_WRAPPERS = 8
_MAX_NESTING = 3
_MAX_WALKED_STEPS = 2_000


class Command:
    """One simple command, with its wrappers split off."""

    def __init__(self, step: Step, folder: str) -> None:
        self.step = step
        self.folder = folder  # where `cd` led before it, with forward slashes; "" if nowhere
        self.launch, self.wrappers, words = _unwrap(step.words)
        self.program = _program_name(words[0]) if words else ""
        self.arguments = words[1:]


class Run:
    """One program that a command line ran.

    `role` is "check" (tests, types, lint, build), "look" (reads only), "change" (alters files),
    "setup" (installs, environment), "scratch" (inline code) or "other".
    """

    def __init__(self, program: str, arguments: list[str], text: str, folder: str) -> None:
        self.program = program  # "pytest" for `uv run python -m pytest`; a script's file name
        self.arguments = arguments
        self.text = text  # as typed, with its wrappers, without `cd`, pipes and redirections
        self.folder = folder  # where `cd` led before it, with forward slashes; "" if nowhere
        self.subcommand = ""  # "test" for both `npm test` and `npm run test`
        self.targets: list[str] = []
        self.selection: list[str] = []  # options that pick among tests, such as "-k slow"
        self.launch: list[str] = []  # the variables and wrappers in front of it
        self.task = ""  # "test", "types", "lint", "build", "format", "install" or ""
        self.role = "other"
        self.writes: list[str] = []  # files that it is seen to change
        self.bypass = False  # it turns a check off
        self.masked = False  # its exit status is lost to a pipe, `;` or `||`
        self.filtered = False  # some of its output was dropped
        self.piped_into = False

    @property
    def name(self) -> str:
        """What was run, without its targets: "go test"."""
        return f"{self.program} {self.subcommand}".strip()

    @property
    def key(self) -> str:
        """What was run, with its targets: equal for two forms of one command."""
        return " ".join([self.name, *sorted(map(_last_part, self.targets))])

    def covers(self, other: Run) -> bool:
        """Whether a pass of this run shows that `other` would pass as well."""
        if self.name != other.name or not set(self.selection) <= set(other.selection):
            return False
        if self.role != "check":
            return self.key == other.key or not self.targets or not other.targets
        return not self.targets or (
            bool(other.targets)
            and all(any(_holds(mine, target) for mine in self.targets) for target in other.targets)
        )

    def __repr__(self) -> str:
        return f"Run({self.key!r}, role={self.role!r}, folder={self.folder!r})"


def parse(command: str, shell: str = "Bash") -> list[Run]:
    """Every program that `command` runs, in order. `shell` is the tool's name."""
    return _parse(command, shell.lower() == "powershell", "", nesting=0)


def main_run(runs: list[Run]) -> Run | None:
    """The run that the command line was written for: the last of the most telling role."""
    return max(reversed(runs), key=lambda run: ROLES.index(run.role), default=None)


@lru_cache(maxsize=256)
def parse_main(command: str, shell: str = "Bash") -> Run | None:
    """What a kept command ran. Each is compared with every later run."""
    return main_run(parse(command, shell))


def walk(line: str, powershell: bool = False, folder: str = "", nesting: int = 0) -> list[Command]:
    """Every command in `line`, also builtins and those in substitutions, `eval` and `bash -c`."""
    found: list[Command] = []
    for command in _commands(split(line, powershell, _MAX_WALKED_STEPS), folder):
        scripts = [(script, powershell) for script in command.step.substitutions]
        if command.program == "eval":
            scripts.append((" ".join(command.arguments), powershell))
        elif command.program in programs.SHELLS:
            from_stdin = all(word.startswith("-") for word in command.arguments)
            script = _inline_script(command) or (command.step.heredoc if from_stdin else "")
            scripts.append((script, command.program in programs.POWERSHELLS))
        found.append(command)
        if command.program == "find" and "-exec" in command.arguments:
            executed = Step(command.step.start, command.step.depth)
            words = command.arguments[command.arguments.index("-exec") + 1 :]
            executed.words = list(takewhile(lambda word: word not in (";", "+"), words))
            found.append(Command(executed, command.folder))
        for script, is_powershell in scripts if nesting < _MAX_NESTING else ():
            found += walk(script, is_powershell, command.folder, nesting + 1)
    return found


def _commands(steps: list[Step], folder: str) -> Iterator[Command]:
    folders = [(0, folder)]  # each change of folder, with the depth of its subshell
    for step in steps:
        while folders[-1][0] > step.shallowest:
            folders.pop()
        command = Command(step, folders[-1][1])
        target = command.arguments[-1] if command.arguments else "~"
        if command.program in ("popd", "pop-location") or (command.program, target) == ("cd", "-"):
            folders.append((step.depth, folders[-2:][0][1]))
        elif command.program in programs.CHANGES_FOLDER:
            folders.append((step.depth, _join(command.folder, target)))
        yield command


def _parse(line: str, powershell: bool, folder: str, nesting: int) -> list[Run]:
    steps = split(line, powershell)
    runs: list[Run] = []
    for index, command in enumerate(_commands(steps, folder)):
        program = command.program
        if program in programs.CHANGES_FOLDER or program in programs.NO_PROGRAM:
            continue
        if not program and "=" not in "".join(command.launch):
            continue
        if nesting < _MAX_NESTING and (script := _inline_script(command)):
            found = _parse(script, program in programs.POWERSHELLS, command.folder, nesting + 1)
        else:
            found = [_describe(command, line)]
        for run in found:
            _note_plumbing(run, steps, index, "pipefail" in line)
        runs += found
    return runs


def _inline_script(command: Command) -> str:
    """The script of `bash -euo pipefail -c SCRIPT`, `pwsh -Command ...` or `cmd /c ...`."""
    if command.program not in programs.SHELLS:
        return ""
    takes_the_rest = command.program == "cmd" or command.program in programs.POWERSHELLS
    words = iter(command.arguments)
    for word in words:
        if takes_the_rest:
            if word.lower() in ("-c", "-command", "/c"):
                return " ".join(words)
        elif not word.startswith("-"):
            break
        elif not word.startswith("--") and "c" in word:
            return next(words, "")
        elif word.endswith("o"):
            next(words, "")
    return ""


def _unwrap(words: list[str]) -> tuple[list[str], list[str], list[str]]:
    """`CI=1 timeout 60 uv run`, the programs in that (timeout, uv), and the command itself."""
    at, wrappers = 0, []
    for _ in range(_MAX_WRAPPERS):
        while at < len(words) and _is_assignment(words[at]):
            at += 1
        if words[at + 1 : at + 2] == ["="] and words[at].startswith("$"):
            at = len(words) if words[at].lower().startswith("$env:") else at + 2
        length = _wrapper_length(words, at) if at < len(words) else 0
        if not length:
            break
        wrappers.append(_program_name(words[at]))
        at += length
    return words[:at], wrappers, words[at:]


def _wrapper_length(words: list[str], start: int) -> int:
    first = _program_name(words[start])
    second = words[start + 1] if start + 1 < len(words) else ""
    if first == "python" and "-m" in words[start + 1 : start + 4]:
        at = words.index("-m", start)
        return at + 1 - start if all(word[:1] == "-" for word in words[start + 1 : at]) else 0
    if first in ("pnpm", "yarn") and second in ("jest", "vitest", "tsc", "eslint", "playwright"):
        return 1
    wrapper = f"{first} {second}" if f"{first} {second}" in programs.WRAPPERS else first
    if wrapper not in programs.WRAPPERS or (first, second) == ("command", "-v"):
        return 0
    at = start + len(wrapper.split())
    while at < len(words) and (words[at][:1] == "-" or words[at][:1].isdigit()):
        at += 2 if words[at] in programs.WRAPPERS[wrapper] else 1
    return min(at, len(words)) - start


def _is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.removeprefix("$env:").isidentifier()


def _is_inline(words: list[str]) -> bool:
    for word in words[1:]:
        if word.lower() in programs.INLINE_OPTIONS:
            return True
        if not word.startswith("-"):
            break
    return False


def _program_name(word: str) -> str:
    name = _last_part(word).lower().partition("@")[0] or word
    if name.endswith((".exe", ".cmd", ".bat")):
        name = name[:-4]
    if name.rstrip("0123456789.") in ("python", "pip"):
        name = name.rstrip("0123456789.")
    return programs.ALIASES.get(name, name)


def _describe(command: Command, line: str) -> Run:
    program, arguments, step = command.program or "export", command.arguments, command.step
    run = Run(program, arguments, line[step.start : step.end], command.folder)
    run.launch, run.writes = command.launch, list(step.writes)
    plain = _read_options(run)
    inline = program in programs.INTERPRETERS and (
        _is_inline([program, *arguments]) or (not plain and bool(step.heredoc))
    )
    if program == "node" and "--test" in arguments:
        run.subcommand = "test"
    elif program in programs.INTERPRETERS and plain and not inline:
        run.program = _program_name(plain.pop(0))
    if run.program in programs.HAS_SUBCOMMANDS:
        run.subcommand = _take_subcommand(run.program, plain)
    if not inline:
        run.targets = [path for word in plain if (path := _target(word))]
    run.task = _task_of(run)
    run.role = "scratch" if inline else _role_of(run)
    run.bypass = _is_bypass(run)
    if run.role == "change" and run.program != "git" and not run.writes:
        run.writes = run.targets[-1:] if run.program in ("sed", "perl", "cp") else run.targets
    return run


def _read_options(run: Run) -> list[str]:
    """Note the options that matter, and return the other arguments."""
    plain = []
    takes_values = run.program not in programs.LOOKS and run.program not in programs.CHANGES
    words = iter(run.arguments)
    for word in words:
        if not word.startswith("-"):
            plain.append(word)
            continue
        option, equals, value = word.partition("=")
        names_file = option in programs.FILE_OPTIONS and (
            (plain[-1] if plain else run.program) in programs.TAKES_A_FILE
        )
        if not equals and takes_values and (names_file or option in programs.VALUE_OPTIONS):
            value = next(words, "")
        if option in programs.FOLDER_OPTIONS and takes_values:
            run.folder = _join(run.folder, value)
        elif option in programs.SELECTING_OPTIONS and run.program != "git":
            run.selection.append(f"{option} {value}")
    return plain


def _take_subcommand(program: str, plain: list[str]) -> str:
    plain[:] = [word for word in plain if word[:1] != "+" and not _is_assignment(word)]
    if len(plain) > 1 and (
        (program in programs.SCRIPT_RUNNERS and plain[0] in ("run", "run-script", "task"))
        or (program in programs.TASK_RUNNERS and plain[0] == "clean")
        or (program, plain[0]) == ("uv", "pip")
    ):
        del plain[0]
    if len(plain) > 1 and (program == "gh" or plain[0] == "compose"):
        return f"{plain.pop(0)} {plain.pop(0)}"
    subcommand = plain.pop(0) if plain else ""
    if program in programs.SCRIPT_RUNNERS:
        return {"t": "test", "i": "install"}.get(subcommand, subcommand)
    return subcommand.rpartition(":")[2] if program == "gradle" else subcommand


def _note_plumbing(run: Run, steps: list[Step], index: int, pipefail: bool) -> None:
    run.piped_into = index > 0 and steps[index - 1].then == "|"
    run.filtered |= steps[index].silenced
    end = index
    while steps[end].then == "|" and end + 1 < len(steps):
        end += 1
        run.filtered |= _program_name(steps[end].words[0]) in programs.FILTERS
    run.masked |= (end > index and not pipefail) or any(
        step.then in (";", "||", "&") for step in steps[end:]
    )


def _last_part(path: str) -> str:
    return path.replace("\\", "/").rstrip("/").rpartition("/")[2]


def _join(folder: str, path: str) -> str:
    path = path.replace("\\", "/").removeprefix("./").rstrip("/") or "/"
    if path == ".":
        return folder
    if path == "..":
        parent, _, last = folder.rpartition("/")
        if last in ("", "..") or last[0] in "~$":  # there is no known name to take off
            return f"{folder.rstrip('/')}/.." if folder else ".."
        return parent or ("/" if folder[0] == "/" else "")
    return path if not folder or path[0] in "/~$" or path[1:2] == ":" else f"{folder}/{path}"


def _target(word: str) -> str:
    path = word.replace("\\", "/").removesuffix("...").removeprefix("./").rstrip("/")
    return "" if path == "." else path


def _holds(outer: str, inner: str) -> bool:
    """Whether target `inner` is `outer` or lies in it, though either may carry a longer prefix."""
    outer, inner = (f"/{path.replace('::', '/').strip('/')}/" for path in (outer, inner))
    if outer in inner:
        return True
    parts = outer.split("/")[1:-1]
    return any(inner.startswith(f"/{'/'.join(parts[at:])}/") for at in range(len(parts)))


def _task_of(run: Run) -> str:
    if run.program in ("git", "gh"):
        return ""
    if run.name in ("mvn install", "mvn verify", "cargo check"):
        return "build"
    checks_only = not {"--check", "--check-formatted", "--diff"}.isdisjoint(run.arguments)
    mends = programs.MENDING_OPTIONS | programs.OWN_MENDING_OPTIONS.get(run.program, frozenset())
    if run.subcommand.endswith(("fix", "format")) or not mends.isdisjoint(run.arguments):
        return "lint" if checks_only else "format"
    script = run.program.rpartition(".")[0].replace("-", "_").split("_")
    verb = run.subcommand.partition(":")[0]
    own = run.program if run.program != "make" or not verb else ""
    for word in (verb, verb.partition("-")[0], own):
        if word in programs.TASKS:
            task = programs.TASKS[word]
            return "lint" if task == "format" and checks_only else task
    if run.program.endswith("lint"):
        return "lint"
    return next((programs.TASKS[word] for word in script if word in programs.TASKS), "")


def _role_of(run: Run) -> str:
    options = {word for word in run.arguments if word.startswith("-")}
    if options & {"--version", "--help", "--collect-only"} or run.program.startswith(("get-", "$")):
        return "look"
    in_place = run.program in ("sed", "perl") and any(o[:2] == "-i" or o == "-pi" for o in options)
    if in_place or run.program in programs.CHANGES or run.task == "format":
        return "change"
    if run.program in programs.LOOKS or " " in run.program:
        return "change" if run.writes or (run.program == "tee" and run.targets) else "look"
    if run.program == "git" and run.subcommand in programs.GIT_CHANGES:
        return "change"
    if run.task in programs.CHECK_TASKS:
        return "check"
    if run.program == "export" and not run.arguments and not run.text.startswith("$env:"):
        return "look"  # a shell variable, gone when the command ends
    if run.task == "install" or run.program in programs.SETS_UP:
        return "setup"
    looks = run.subcommand.rpartition(" ")[2] in programs.LOOKING_SUBCOMMANDS
    return "look" if looks else "other"


def _is_bypass(run: Run) -> bool:
    words = [word.lower() for word in run.arguments]
    pairs = set(zip(words, words[1:], strict=False))  # noqa: RUF007
    return (
        any(word.startswith(programs.BYPASS_VARIABLES) for word in run.launch)
        or not programs.BYPASS_OPTIONS.isdisjoint(words)
        or any(
            word.startswith(("--deselect=", "--ignore=")) for word in words if run.task == "test"
        )
        or any(option.startswith("-k not ") for option in run.selection)
        or (run.name == "git commit" and "-n" in words)
        or (run.program == "gradle" and ("-x", "test") in pairs)
    )
