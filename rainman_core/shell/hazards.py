"""Commands that destroy data or override a safeguard. That one helped once is no advice.

No list knows every tool. This one errs towards a hazard, which only costs a lesson.
"""

from __future__ import annotations

from rainman_core.shell.options import Options
from rainman_core.shell.runs import Run
from rainman_core.system.patterns import pattern

# The patterns read bare words, so that `db:reset`, `db-reset` and `DB_RESET` are one.
_WORD = pattern(r"[a-z\d]+")
_OVERRIDES = pattern(
    r"(?:ssl|tls|verify|unauthorized|keychecking|gpgsign|sumdb|\block|setenforce)"
    r" (?:false|0|no|off)\b|\b(?:no ?(?:verify|gpg)|no check certificate|insecure|trusted host"
    r"|allow (?:unauthenticated|unrelated)|break system packages|accept data loss"
    r"|force (?:reset|unlock|with lease)|set executionpolicy|(?:ufw|firewall) disable"
    r"|safe directory|pre commit uninstall|chmod (?:r )?0?777)"
)
_STORE = r"(?:db|database|schema|table|migrate|ecto|volume|pvc|system)"
_EMPTIES = r"(?:drop|reset|fresh|refresh|wipe|purge|truncate|prune|delete|rm)"
_DESTROYS = pattern(
    rf"\b(?:{_STORE} {_EMPTIES}|{_EMPTIES} {_STORE}|dropdb|flush(?:all|db)?|destroy|delete from"
    r"|schema load|downgrade base|flyway clean|(?:minikube|kind) delete|s3 r[mb])\b"
)
_DATA = pattern(r"\b(?:sqlite3?|db|(?:pg)?data)\b")
# To most other programs `--force` only means not to trust a cache.
_DRASTIC_FLAGS = {
    "git": ("--force", "-f", "-D", "--hard", "--mirror"),
    "gh": ("--force", "--admin"),
    "npm audit": ("--force",),
    "curl": ("-k",),
    "rsync": ("--delete",),
}


def hazards(run: Run) -> set[str]:
    """What is drastic about it; usually nothing."""
    words = [*run.launch, run.program, *run.arguments]
    if run.program in ("git", "gh"):  # a message may speak of anything
        words = [word for word in words if " " not in word]
    text = " ".join(_WORD.findall(" ".join(words).lower()))
    options = Options(run.program, run.arguments)
    flags = _DRASTIC_FLAGS.get(run.name) or _DRASTIC_FLAGS.get(run.program, ())
    flags += ("-v", "--volumes") if "down" in options.operands else ()
    found = {flag for flag in flags if flag in options.flags} | set(_OVERRIDES.findall(text))
    # A check may be named for anything, and a test database is there to be emptied.
    if run.role != "check" and "test" not in text.split():
        found.update(_DESTROYS.findall(text))
    return found | set(_DATA.findall(text) if run.program in ("rm", "remove-item") else ())
