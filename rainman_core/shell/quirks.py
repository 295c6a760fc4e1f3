"""Where a shell is not the bash that agents expect. Its message varies, and the advice does not."""

from __future__ import annotations

from rainman_core.system.patterns import pattern

# A glob that matches nothing says so itself, and quoting is often not the cure.
GLOB = (
    "The shell here is zsh: quote any argument with [ ], * or ?, or the whole command fails"
    ' with "no matches found".'
)
_QUIRKS = (
    (pattern(r"(?:no matches found|bad pattern): (?P<word>\S{1,200})"), GLOB),
    (
        pattern(r"(?:^|: )(?P<word>={2,}\S{0,80}?):? not found"),
        "The shell here is zsh: quote a word that starts with =, as in echo '==='.",
    ),
    (
        pattern(r"read-only variable: (?P<word>status|pipestatus)"),
        "The shell here is zsh, where `status` is read-only: give the variable another name.",
    ),
    (
        pattern(
            r"command not found: (?:and|or|end)$|(?:^|: )(?:and|or|end): command not found"
            r"|parse error near `end'"
        ),
        "Commands do not run in fish here: write `&&`, `||` and `for …; do …; done`, not `and`,"
        " `or` and `end`.",
    ),
    (
        pattern(
            r"^sed: \d+: \".*(?:invalid command code|extra characters|undefined label|expects)"
        ),
        "sed here is BSD's: write `sed -i '' …` to edit in place.",
    ),
)
_SPEAKERS = ("(eval):", "zsh:", "bash: ", "/bin/bash: ", "/usr/bin/bash: ", "sed: ")


def quirk_advice(message: str) -> str:
    return next((advice for sign, advice in _QUIRKS if sign.search(message)), "")


def complaints(output: str) -> list[str]:
    """The lines that show a quirk, whether or not the command went on and ended well."""
    return [
        line[:400]
        for line in output.splitlines()
        if line.startswith(_SPEAKERS) and quirk_advice(line[:400])
    ]


def offending_word(message: str) -> str:
    """The part of the command that the shell objects to, if it says."""
    found = next(filter(None, (sign.search(message) for sign, _ in _QUIRKS)), None)
    return found.groupdict().get("word", "") if found else ""
