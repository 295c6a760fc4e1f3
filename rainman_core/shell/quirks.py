"""Where a shell is not the bash that agents expect. Its message varies, and the advice does not."""

from __future__ import annotations

from re import Pattern

from rainman_core.system.patterns import pattern

# A glob that matches nothing says so itself, and quoting is often not the cure.
GLOB = (
    "The shell here is zsh: quote any argument with [ ], * or ?, or the whole command fails"
    ' with "no matches found".'
)


class Quirk:
    def __init__(
        self, advice: str, *, sign: Pattern[str], cause: Pattern[str], proof: Pattern[str]
    ) -> None:
        self.advice = advice
        self.sign = sign  # in the shell's complaint
        self.cause = cause  # in the command; without it, the complaint is from some log
        self.proof = proof  # starts a command that cannot pass where the quirk holds


_SED_IN_PLACE = pattern(r"""sed (?:-\w{1,4} ){0,3}-i (?!''|""|-)""")
_QUIRKS = (
    Quirk(
        GLOB,
        sign=pattern(r"(?:no matches found|bad pattern): \S"),
        cause=pattern(r"[*?\[]"),
        proof=pattern(r"""(?!noglob)[^'"\\\n]{1,300}(?:/\[\w{2,40}\]| --include=\*)"""),
    ),
    Quirk(
        "The shell here is zsh: quote a word that starts with =, as in echo '==='.",
        sign=pattern(r"(?:^|: )={2,80}\S{0,80} not found"),
        cause=pattern(r"\s=="),
        proof=pattern(r"echo =="),
    ),
    Quirk(
        "The shell here is zsh, where `status` is read-only: give the variable another name.",
        sign=pattern(r"read-only variable: (?:status|pipestatus)"),
        cause=pattern(r"status\b"),
        proof=pattern(r"status="),
    ),
    Quirk(
        "Commands do not run in fish here: write `&&`, `||` and `for …; do …; done`, not `and`,"
        " `or` and `end`.",
        sign=pattern(
            r"command not found: (?:and|or|end)$|(?:^|: )(?:and|or|end): command not found"
            r"|parse error near `end'"
        ),
        cause=pattern(r"(?m); ?(?:and|or) |(?:;|^) {0,20}end ?(?:$|[;|])"),
        proof=pattern(r"(?:and|or) "),
    ),
    Quirk(
        "sed here is BSD's: write `sed -i '' …` to edit in place.",
        sign=pattern(
            r"^sed: \d+: \".*(?:invalid command code|extra characters|undefined label|expects)"
        ),
        cause=_SED_IN_PLACE,
        proof=_SED_IN_PLACE,
    ),
)
# A parser's, so it shows in the whole line and not in one of its commands.
_CHAINING = Quirk(
    "PowerShell here has no `&&` or `||`: write `a; if ($?) { b }`.",
    sign=pattern(r"token '(?:&&|\|\|)' is not a valid statement separator"),
    cause=pattern(r"&&|\|\|"),
    proof=pattern(r"""[^'"\n]{1,300} && """),
)
_SPEAKERS = ("(eval):", "zsh:", "bash: ", "/bin/bash: ", "/usr/bin/bash: ", "sed: ", "The token ")
_LONGEST_LINE = 400


def quirk_advice(message: str) -> str:
    quirk = _quirk_of(message)
    return quirk.advice if quirk else ""


def complaints(command: str, output: str) -> list[str]:
    """The lines that show a quirk, whether or not the command went on and ended well."""
    lines = (line[:_LONGEST_LINE] for line in output.splitlines() if line.startswith(_SPEAKERS))
    return [line for line in lines if (quirk := _quirk_of(line)) and quirk.cause.search(command)]


def disproved(command: str, parts: list[str], shell: str) -> list[str]:
    """The advice that is untrue if this command, made of these parts, draws no complaint."""
    if shell == "PowerShell":
        return [_CHAINING.advice] if _CHAINING.proof.match(command) else []
    return [quirk.advice for quirk in _QUIRKS if any(map(quirk.proof.match, parts))]


def _quirk_of(message: str) -> Quirk | None:
    return next((quirk for quirk in (*_QUIRKS, _CHAINING) if quirk.sign.search(message)), None)
