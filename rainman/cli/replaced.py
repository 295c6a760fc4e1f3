"""rainman-memory's commands that have no counterpart. Each says what to use instead."""

from __future__ import annotations

import click

from rainman_core.system.programs import runnable

REPLACED = {
    "policy": "`rainman config list` replaces `policy`, and rainman-memory's safety settings"
    " stay in force.",
    "audit": "`rainman log` replaces `audit`; there is no hash chain to verify.",
    "migrate": "Nothing needs `migrate`: JSON and SQLite stores are picked up on first use, and"
    " the index is automatic.",
}


def replaced_command(name: str) -> click.Command:
    def explain() -> None:
        click.echo(runnable(REPLACED[name]))
        # A script must not take this for a verified chain.
        click.get_current_context().exit(int(name == "audit"))

    anything = {"ignore_unknown_options": True, "allow_extra_args": True}
    return click.Command(name, anything, explain, help=REPLACED[name], hidden=True)
