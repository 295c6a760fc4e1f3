"""Shell and PowerShell commands whose output, or own text, is likely to hold secrets."""

from collections.abc import Callable

from rainman_core.redaction import names
from rainman_core.redaction.spans import compiled
from rainman_core.shell.runs import Command, walk

_READERS = set(
    """cat bat batcat tac nl head tail less more most view strings xxd od hexdump base64 cut sort
    uniq tr paste column diff comm rev dd type gc get-content import-csv format-hex openssl gpg sops
    """.split()  # noqa: SIM905
)
# Their first argument is a pattern or a script, and not a file.
_SEARCHERS = {"grep", "egrep", "fgrep", "rg", "ag", "sed", "awk", "jq", "yq", "findstr"}
_WRITERS = {"tee", "add-content", "set-content", "out-file"}
_REMOTES = {"ssh", "docker", "podman", "kubectl", "compose"}
_PRINTS_SECRETS = (
    r"(?:env|printenv|set|export|(?:export|declare|typeset) -[px]+)$"
    r"|(?:get-childitem|gci|dir|ls|get-item|gi) (?:-path )?env:[\\/*]*$|.*::getenvironmentvariables"
    r"|gh auth token|gcloud auth .*print-|gcloud secrets versions access|vault (?:kv get|read)"
    r"|aws (?:configure (?:get|export)|secretsmanager get|ecr get-login|sts get-session)"
    r"|kubectl .{0,200}get secrets? .{0,200}-o|kubectl config view .*--raw"
    r"|az account get-access-token|(?:docker )?compose config|heroku config|git credential fill"
    r"|op read|security find-\w+-password"
)
_READ_BY_SCRIPT = (
    r"(?:\bopen|readFileSync|ReadAll(?:Text|Lines))\(\\?['\"]([^'\"\n]{1,255}?)\\?['\"]"
)
_MAX_NESTING = 2


def prints_secrets(command: str, is_sensitive: Callable[[str], bool], depth: int = 0) -> bool:
    if depth > _MAX_NESTING:
        return False
    if not depth and any(map(is_sensitive, compiled(_READ_BY_SCRIPT).findall(command))):
        return True
    return any(_prints(each, is_sensitive, depth) for each in walk(command))


def _prints(command: Command, is_sensitive: Callable[[str], bool], depth: int) -> bool:
    program, arguments, step = command.program, command.arguments, command.step
    if any(map(is_sensitive, step.reads)):
        return True
    if not program:  # with nothing to start, `env` prints the environment
        return any(word.rpartition("/")[2] == "env" for word in command.launch)
    # A command that fills such a file has the contents in its own text.
    if program in _WRITERS and any(map(is_sensitive, arguments)):
        return True
    if (program in ("echo", "printf") or step.heredoc) and any(map(is_sensitive, step.writes)):
        return True
    words = " ".join([program, *arguments])
    if compiled(_PRINTS_SECRETS).match(words[:200].lower()):
        return True
    if program in _REMOTES:
        # Which argument starts the inner command depends on the tool, so try the first few.
        tails = (" ".join(arguments[at : at + 12]) for at in range(min(len(arguments), 10)))
        return any(prints_secrets(tail, is_sensitive, depth + 1) for tail in tails)
    if program in ("echo", "printf", "printenv", "write-host", "write-output") or (
        program.startswith("$env:") and "=" not in words
    ):
        sign = "" if program == "printenv" else r"(?:\$(?:env:|\{)?|%)"
        variables = compiled(rf"(?i){sign}(\w{{1,80}})").findall(words)
        return any(names.strength(name) >= names.TOKEN for name in variables if name != "PWD")
    return any(map(is_sensitive, _files_read(program, arguments)))


def _files_read(program: str, arguments: list[str]) -> list[str]:
    operands = [word.rpartition("=")[2] for word in arguments if word[:1] != "-" or "=" in word]
    if program in _READERS or program in ("select-string", "sls"):
        return operands
    if program in _SEARCHERS:
        return operands[1:]
    if program == "git" and {"show", "diff", "cat-file", "blame", "grep", "-p"} & set(arguments):
        return [word.rpartition(":")[2] for word in operands]
    return []
