"""`rainman setup`: what it takes to connect one host, or to disconnect it."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path

from rainman.setup import claude, git_hook, program, user_path
from rainman.setup.agents import AGENTS
from rainman.setup.changes import Change
from rainman.setup.hosts import HOSTS
from rainman_core.system.errors import InvalidInput


@dataclass
class Outcome:
    steps: list[str] = field(default_factory=list)  # none if all was as wanted already
    advice: list[str] = field(default_factory=list)


def connect(
    host: str, root: Path, *, for_user: bool = False, remove: bool = False, dry_run: bool = False
) -> Outcome:
    if host == "git":
        if for_user:
            raise InvalidInput("the git hook is set up for each repository; leave out --global")
        return Outcome((git_hook.remove if remove else git_hook.install)(root, dry_run=dry_run))
    changes = list(filter(None, _plan(host, root, for_user=for_user, remove=remove)))
    outcome = Outcome()
    for change in {change.path: change for change in changes}.values():
        if dry_run:
            outcome.steps.append("\n    ".join([str(change), *change.diff()]))
        else:
            change.apply()
            outcome.steps.append(str(change))
    if not (remove or dry_run):
        outcome.advice = _advice(host, is_shared=bool(HOSTS[host].project_file) and not for_user)
    return outcome


def _plan(host: str, root: Path, *, for_user: bool, remove: bool) -> list[Change]:
    if host in AGENTS:
        return AGENTS[host].plan(remove=remove)
    if host != "claude":
        return [HOSTS[host].plan(None if for_user else root, remove=remove)]
    shim = program.shim()
    return claude.plan(root, remove=remove) + (user_path.plan(shim, remove=remove) if shim else [])


def _advice(host: str, *, is_shared: bool) -> list[str]:
    advice = []
    if is_shared and not shutil.which("rainman"):
        advice.append(
            "that file is meant to be committed, so it starts `rainman` from PATH, where there is"
            f" none. Put it there, or use `rainman setup --host {host} --global` instead."
        )
    if host in AGENTS:
        if AGENTS[host].has_plugin():
            advice.append("the plugin provides the hooks and the MCP server.")
        advice.append(AGENTS[host].approval)
    if host == "claude" and claude.plugin_is_enabled():
        advice.append("the plugin provides Claude Code's hooks and MCP server.")
    if host == "claude" and program.shim():
        found = shutil.which("rainman")
        if found and Path(found).parent != user_path.folder():
            advice.append(f"another `rainman` comes first on PATH: {found}")
        elif not user_path.is_ours():
            advice.append(f"{user_path.folder() / 'rainman'} is another program's, and was kept.")
        elif not user_path.is_on_path():
            advice.append(f"{user_path.folder()} will be on PATH in a new terminal.")
    return advice
