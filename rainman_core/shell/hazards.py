"""Commands that destroy data or override a safeguard. That one helped once is no advice."""

from __future__ import annotations

from rainman_core.shell.options import Options
from rainman_core.shell.runs import Run
from rainman_core.system.patterns import pattern

_OVERRIDES = pattern(
    r"(?i)(?<!\S)(?:--(?:force-with-lease|force-reset|accept-data-loss|insecure|no-gpg-sign"
    r"|no-check-certificate|break-system-packages|allow-unrelated-histories)\b"
    r"|(?:\S{1,20}\.(?:sslverify|gpgsign)|(?:--)?strict-ssl)[= ]false"
    r"|NODE_TLS_REJECT_UNAUTHORIZED=0|GIT_SSL_NO_VERIFY=)"
)
_DESTROYS = pattern(
    r"(?<!\S)(?:(?:db|database|migrate|ecto|schema)[ :.](?:drop|reset|fresh|wipe|purge)|dropdb"
    r"|(?:volume|system) (?:rm|prune)|(?:terraform|tofu|pulumi|cdk) destroy)\b"
)
_DRASTIC_FLAGS = {
    "git": ("--force", "-f", "-D", "--hard"),
    "gh": ("--force", "--admin"),
    "curl": ("-k",),
}


def is_drastic(run: Run) -> bool:
    """To most other programs `--force` only means not to trust a cache."""
    words = " ".join(w for w in (*run.launch, run.program, *run.arguments) if " " not in w)
    options = Options(run.program, run.arguments)
    flags = _DRASTIC_FLAGS.get(run.program, ())
    if "compose" in (run.program, *options.operands[:1]) and "down" in options.operands:
        flags = ("-v", "--volumes")
    is_flagged = any(flag in options.flags for flag in flags)
    return is_flagged or bool(_OVERRIDES.search(words) or _DESTROYS.search(words))
