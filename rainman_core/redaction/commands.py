"""Shell and PowerShell commands whose output, or own text, is likely to hold secrets."""

from collections.abc import Callable, Iterator

from rainman_core.redaction import names
from rainman_core.redaction.spans import compiled

_TOKEN = r"""\$\(|[\n;|&()`]|<<?|\d?>>?&?|(?:"[^"]*"|'[^']*'|[^\s;|&()`<>"'])+"""
_BREAKS = {"$(", "\n", ";", "|", "&", "(", ")", "`"}
_READERS = set(
    """cat bat batcat tac nl head tail less more most view strings xxd od hexdump base64 cut sort
    uniq tr paste column diff comm rev dd type gc get-content import-csv format-hex openssl gpg sops
    """.split()  # noqa: SIM905
)
# Their first argument is a pattern or a script, and not a file.
_SEARCHERS = {"grep", "egrep", "fgrep", "rg", "ag", "sed", "awk", "jq", "yq", "findstr"}
_WRITERS = {"tee", "add-content", "set-content", "out-file"}
_SHELLS = {"sh", "bash", "zsh", "dash", "pwsh", "powershell", "cmd", "eval"}
_REMOTES = {"ssh", "docker", "podman", "kubectl", "docker-compose", "wsl"}
_WRAPPERS = {"sudo", "doas", "time", "command", "nice", "nohup", "xargs", "timeout", "exec", "env"}
_WRAPPERS |= {"then", "do", "else", "if", "{", "!"}
_PRINTS_SECRETS = (
    r"(?:env|printenv|set|export|(?:export|declare|typeset) -[px]+)$"
    r"|(?:get-childitem|gci|dir|ls|get-item|gi) (?:-path )?env:[\\/*]*$|.*::getenvironmentvariables"
    r"|gh auth token|gcloud auth .*print-|gcloud secrets versions access|vault (?:kv get|read)"
    r"|aws (?:configure (?:get|export)|secretsmanager get|ecr get-login|sts get-session)"
    r"|kubectl .{0,200}get secrets? .{0,200}-o|kubectl config view .*--raw"
    r"|az account get-access-token|docker[ -]compose config|heroku config|git credential fill"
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
    return any(_prints(words, is_sensitive, depth) for words in _simple_commands(command))


def _without_heredocs(command: str) -> str:
    kept = []
    closing = None
    for line in command.replace("\\\n", " ").split("\n"):
        if closing is None:
            kept.append(line)
            opening = compiled(r"(?<!<)<<-? ?['\"]?([A-Za-z_]\w{0,40})").search(line)
            closing = opening[1] if opening else None
        elif line.strip() == closing:
            closing = None
    return "\n".join(kept)


def _simple_commands(command: str) -> Iterator[list[str]]:
    words: list[str] = []
    for token in compiled(_TOKEN).findall(_without_heredocs(command)):
        if token in _BREAKS:
            yield words
            words = []
            continue
        words.append(token[1:-1] if token[0] == token[-1] in "\"'" else token.replace('"', ""))
        if token.startswith('"') and "$(" in token:
            yield from _simple_commands(token[token.index("$(") :].replace('"', " "))
    yield words


def _program(word: str) -> str:
    return word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")


def _unwrapped(words: list[str]) -> list[str]:
    """The command without `sudo`, leading assignments and the like. A lone `env` stays."""
    for index, word in enumerate(words):
        is_option = compiled(r"\w+=|-|\d").match(word) or (index and words[index - 1] == "-u")
        if not is_option and _program(word) not in _WRAPPERS:
            return words[index:]
    return [word for word in words if _program(word) == "env"][:1]


def _prints(words: list[str], is_sensitive: Callable[[str], bool], depth: int) -> bool:
    pairs = list(zip(["", *words], words, strict=False))
    if any(before == "<" and is_sensitive(word) for before, word in pairs):
        return True
    # What follows `>` is written, not read.
    redirection = compiled(r"\d?>").match
    words = _unwrapped([w for before, w in pairs if not (redirection(w) or redirection(before))])
    if not words:
        return False
    program, arguments = _program(words[0]), words[1:]
    # A command that fills such a file has the contents in its own text.
    if program in _WRITERS and any(map(is_sensitive, arguments)):
        return True
    fills = program in ("echo", "printf") or "<<" in arguments
    if fills and any(redirection(before) and is_sensitive(word) for before, word in pairs):
        return True
    if compiled(_PRINTS_SECRETS).match(" ".join([program, *arguments])[:200].lower()):
        return True
    if program in _SHELLS or program in _REMOTES:
        # Which argument starts the inner command depends on the tool, so try the first few.
        tails = (" ".join(arguments[at : at + 12]) for at in range(min(len(arguments), 10)))
        return any(prints_secrets(tail, is_sensitive, depth + 1) for tail in tails)
    if program in ("echo", "printf", "printenv", "write-host", "write-output") or (
        program.startswith("$env:") and "=" not in "".join(words)
    ):
        sign = "" if program == "printenv" else r"(?:\$(?:env:|\{)?|%)"
        variables = compiled(rf"(?i){sign}(\w{{1,80}})").findall(" ".join(words))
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
