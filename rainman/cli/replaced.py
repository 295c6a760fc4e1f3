"""rainman-memory's commands that have no counterpart. Each says what to use instead."""

from __future__ import annotations

import click

_NO_SERVER = "Git replaces the sync server: `rainman share` a memory, and commit .rainman/."
REPLACED = {
    "policy": "`rainman config list` replaces `policy`, and rainman-memory's safety settings"
    " stay in force.",
    "audit": "`rainman log` replaces `audit`; there is no hash chain to verify.",
    "migrate": "Nothing needs `migrate`: JSON and SQLite stores are picked up on first use, and"
    " the index is automatic.",
    "remote": _NO_SERVER,
    "sync": _NO_SERVER,
}


def replaced_command(name: str) -> click.Command:
    def explain() -> None:
        click.echo(REPLACED[name])
        # A script must not take this for a verified chain, a saved remote or a finished sync.
        context = click.get_current_context()
        context.exit(int(name in ("audit", "sync") or (name == "remote" and "add" in context.args)))

    anything = {"ignore_unknown_options": True, "allow_extra_args": True}
    return click.Command(name, anything, explain, help=REPLACED[name], hidden=True)
