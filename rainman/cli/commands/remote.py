from __future__ import annotations

import os
import shlex
import sys
from collections.abc import Callable
from typing import Any

import click

from rainman.caller import actor
from rainman.cli import options, output
from rainman_core.engine import Engine
from rainman_core.lifecycle.authority import require_user
from rainman_core.project.describe import age
from rainman_core.project.remotes import Remote, load_remotes
from rainman_core.sync.encryption import Key, Secret
from rainman_core.sync.joining import add_remote, remove_remote
from rainman_core.sync.syncing import last_outcome
from rainman_core.system.errors import InvalidInput
from rainman_core.system.streams import is_terminal

PASSPHRASE_VARIABLE = "RAINMAN_SYNC_PASSPHRASE"
_personal = click.option(
    "--personal", is_flag=True, help="The remote between your own machines, not the team's."
)


@click.group("remote")
def command() -> None:
    """Choose where `rainman sync` keeps memories.

    A team remote carries the project layer. A personal one carries your local and global layers.
    """


@command.command()
@click.argument("url")
@click.argument("workspace", required=False)
@_personal
@click.option(
    "--passphrase",
    "by_passphrase",
    is_flag=True,
    help=f"Encrypt. The passphrase is asked for, or read from {PASSPHRASE_VARIABLE}.",
)
@click.option(
    "--recipient",
    "recipients",
    metavar="KEY",
    multiple=True,
    help="Encrypt for this age or SSH public key. Repeat it for each person.",
)
@click.option(
    "--identity",
    type=click.Path(exists=True, dir_okay=False),
    help="Your age or SSH private key, to join a remote that has recipients.",
)
@click.option("--token", hidden=True)  # rainman-memory's flag, which is refused by name
def add(
    url: str,
    workspace: str | None,
    personal: bool,
    by_passphrase: bool,
    recipients: tuple[str, ...],
    identity: str | None,
    token: str | None,
) -> None:
    """Add a remote: a git URL or remote name, s3://, az://, gs:// or a folder.

    WORKSPACE keeps projects apart in one place, and by default comes from the repository's origin.
    Git's and each provider's usual credentials are used.

    \b
    Examples:
      rainman remote add origin
      rainman remote add s3://my-bucket/memories --personal --passphrase
    """
    require_user(actor(), "add a remote", "remote add URL")
    if token is not None:
        raise InvalidInput("no credential is taken as an argument; the provider's own are used")
    if by_passphrase and (recipients or identity):
        raise click.UsageError("Use --passphrase or keys, not both.")
    secret = Secret(_passphrase_asker() if by_passphrase else None, recipients, identity)
    engine = options.open_engine()
    remote = add_remote(engine, _scope(personal), url, workspace, secret)
    _describe(engine, remote)
    words = ["rainman", "remote", "add", remote.url, remote.workspace]
    words += ["--personal"] if personal else []
    kind = _encryption(remote)
    words += {"passphrase": ["--passphrase"], "recipients": ["--identity", "FILE"]}.get(kind, [])
    if personal and workspace is None and not engine.project.origin():
        output.tell(
            "this project has no origin to be known by; to join it from here, give the WORKSPACE"
            " that `rainman remote show` prints on the machine that has it"
        )
    others = "your other machines" if personal else "teammates"
    output.tell(f"run `rainman sync` now; {others} join with `{shlex.join(words)}`")


@command.command()
@_personal
@options.format_option
def show(personal: bool, style: str) -> None:
    """Show this project's remotes, and how the last sync went."""
    engine = options.open_engine()
    remotes = [
        each for each in load_remotes(engine.env) if each.scope == "personal" or not personal
    ]
    if style == "json":
        output.print_json([_facts(engine, remote) for remote in remotes])
        return
    for remote in remotes:
        _describe(engine, remote)
    if not remotes:
        output.advise("No remote, so no memory leaves this machine. `rainman remote add` adds one.")


@command.command()
@_personal
@click.option("--drop", is_flag=True, help="Also take the team's synced memories off this machine.")
def remove(personal: bool, drop: bool) -> None:
    """Stop syncing. The remote is left as it is, and what has arrived stays."""
    require_user(actor(), "remove a remote", "remote remove")
    if personal and drop:
        raise click.UsageError("--drop is for the team's remote.")
    remove_remote(options.open_engine(), _scope(personal), drop=drop)
    output.say(f"Removed the {_scope(personal)} remote")


def _scope(personal: bool) -> str:
    return "personal" if personal else "team"


def _passphrase_asker() -> Callable[[bool], str]:
    given = os.environ.get(PASSPHRASE_VARIABLE, "")

    def ask_once(is_new: bool) -> str:
        nonlocal given
        if not (given or is_terminal(sys.stdin)):
            raise InvalidInput(f"with no terminal to ask on, set {PASSPHRASE_VARIABLE}")
        given = given or click.prompt(
            "Passphrase", hide_input=True, confirmation_prompt=is_new, err=True
        )
        return given

    return ask_once


def _encryption(remote: Remote) -> str:
    return next((str(key["lock"]["kind"]) for key in remote.keys.values()), "")


def _facts(engine: Engine, remote: Remote) -> dict[str, Any]:
    outcome = last_outcome(engine, remote)
    return {
        "scope": remote.scope,
        "kind": remote.kind,
        "url": remote.url,
        "workspace": remote.workspace,
        "encryption": _encryption(remote) or None,
        "key_fingerprints": [Key(**key).fingerprint for key in remote.keys.values()],
        "synced_at": outcome.get("synced_at"),
        "failure": outcome.get("failure"),
    }


def _describe(engine: Engine, remote: Remote) -> None:
    facts = _facts(engine, remote)
    keys = f"by {facts['encryption']}, key {' and '.join(facts['key_fingerprints'])}"
    rows = {
        "Remote": f"{remote.url} ({remote.scope}, {remote.kind})",
        "Workspace": remote.workspace,
        "Encrypted": keys if remote.keys else "no",
        "Synced": age(facts["synced_at"], engine.now()) if facts["synced_at"] else "never",
        "Failed": facts["failure"],
    }
    for name, value in rows.items():
        if value:
            output.say(f"{name + ':':<11}{value}")
