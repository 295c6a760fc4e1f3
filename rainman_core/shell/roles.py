"""What a run was for: a check, a look, a change. `Run` lists the answers."""

from __future__ import annotations

from rainman_core.shell import programs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.shell.runs import Run


def task_of(run: Run) -> str:
    if run.program in ("git", "gh"):
        return ""
    if run.name in ("mvn install", "mvn verify", "cargo check"):
        return "build"
    checks_only = not {"--check", "--check-formatted", "--diff"}.isdisjoint(run.arguments)
    if run.subcommand.endswith(("fix", "format")) or {"--fix", "--write"} & set(run.arguments):
        return "lint" if checks_only else "format"
    script = run.program.rpartition(".")[0].replace("-", "_").split("_")
    verb = run.subcommand.partition(":")[0]
    own = run.program if run.program != "make" or not verb else ""
    for word in (verb, verb.partition("-")[0], own):
        if word in programs.TASKS:
            task = programs.TASKS[word]
            return "lint" if task == "format" and checks_only else task
    return next((programs.TASKS[word] for word in script if word in programs.TASKS), "")


def role_of(run: Run) -> str:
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


def is_bypass(run: Run) -> bool:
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
