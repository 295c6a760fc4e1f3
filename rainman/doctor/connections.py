"""Checks that the hosts, the git hook and the remotes are still connected."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from rainman.doctor import trials
from rainman.doctor.finding import Finding, failure, passed, warning
from rainman.doctor.installation import REINSTALL
from rainman.setup import claude, git_hook
from rainman.setup.agents import AGENTS, Agent
from rainman.setup.changes import read
from rainman.setup.connect import connect
from rainman.setup.hook_entries import installed_hooks
from rainman.setup.hosts import HOSTS, SERVER, is_over_http
from rainman_core.engine import Engine
from rainman_core.project.describe import age
from rainman_core.project.remotes import load_remotes
from rainman_core.sync.syncing import last_outcome
from rainman_core.system.errors import InvalidInput
from rainman_hooks import heartbeat
from rainman_ingest.hosts import TITLES, UNKNOWN

_STRANGER_DAYS = 7


def claude_code(engine: Engine) -> Iterator[Finding]:
    root = Path(engine.project.root)
    settings = claude.open_settings()
    hooks, server = installed_hooks(settings), HOSTS["claude"].installed_entry(None)
    repair = partial(claude.repair, root)
    if settings.get(["disableAllHooks"], object):
        yield failure("all hooks are turned off", f"delete disableAllHooks from {settings.path}")
    elif claude.plugin_is_enabled() and (hooks or server):
        detail = "both the plugin and settings start Rainman, which wastes time and context"
        yield warning(detail, "`rainman setup` keeps only the plugin", repair)
    elif claude.plugin_is_enabled(root):
        yield _connected(engine, "the plugin is enabled")
    elif not (hooks or server):
        yield warning("not connected", "if you use it, install the plugin or run `rainman setup`")
    elif any(claude.plan(root)):
        detail = "its hooks or MCP server are missing, outdated or start another installation"
        yield failure(detail, "`rainman setup`", repair)
    else:
        yield _connected(engine, f"{len(hooks)} hooks and the MCP server are set up")


def _connected(engine: Engine, how: str) -> Finding:
    if heartbeat.last_worked(engine.dirs.data):
        return passed(how)
    remedy = "start a new session; if this stays, look for Rainman under /hooks there"
    return warning(f"{how}, but no hook has run yet", remedy)


def other_agents(engine: Engine) -> Iterator[Finding]:
    """Those that are connected, and any that has run our hooks without being understood."""
    for agent in AGENTS.values():
        try:
            yield from _agent(engine, agent)
        except InvalidInput as error:
            if SERVER in (read(HOSTS[agent.name].user_file()) or ""):
                yield failure(
                    str(error), f"correct it, then run `rainman setup --host {agent.name}`"
                )
    for at in heartbeat.last_worked(engine.dirs.data, UNKNOWN).values():
        if engine.now() - at < _STRANGER_DAYS * 86_400:
            yield warning(
                f"an unknown host, such as Cursor or VS Code, ran a hook {age(at, engine.now())}",
                "hooks do nothing there; `rainman setup --host` can give it the MCP server",
            )


def _agent(engine: Engine, agent: Agent) -> Iterator[Finding]:
    title, setup = TITLES[agent.name], f"`rainman setup --host {agent.name}`"
    hooks, has_plugin = installed_hooks(agent.open()), agent.has_plugin()
    if not (hooks or has_plugin):
        if HOSTS[agent.name].installed_entry(None):
            yield passed(f"{title} has the MCP server alone; {setup} adds the hooks")
        return
    last = max(heartbeat.last_worked(engine.dirs.data, agent.name).values(), default=0)
    repair = partial(connect, agent.name, Path(engine.project.root))
    if has_plugin and any(agent.plan()):
        detail = f"in {title}, both the plugin and settings start Rainman"
        yield warning(detail, f"{setup} keeps only the plugin", repair)
    elif any(agent.plan()):
        detail = (
            f"{title}'s hooks or MCP server are missing, outdated or start another installation"
        )
        yield failure(detail, setup, repair)
    elif fault := trials.agent_fault(agent):
        yield failure(f"for {title}, {fault}", REINSTALL)
    elif agent.awaits_approval():
        yield warning(f"{title} skips the hooks, which await your approval", "open /hooks there")
    elif last:
        yield passed(f"{title}'s hooks work; last in a session: {age(last, engine.now())}")
    else:
        yield warning(f"{title}'s hooks work, but it has run none yet", "start a new session there")


def other_hosts(engine: Engine) -> Iterator[Finding]:
    root = Path(engine.project.root)
    for name, host in HOSTS.items():
        if name != "claude":
            yield from _host(name, root, host.user_file(), for_user=True)
        if host.project_file:
            yield from _host(name, root, root / host.project_file, for_user=False)


def _host(name: str, root: Path, path: Path, *, for_user: bool) -> Iterator[Finding]:
    if not path.is_file() or SERVER not in (read(path) or ""):
        return
    flag = " --global" if for_user and HOSTS[name].project_file else ""
    setup = f"`rainman setup --host {name}{flag}`"
    try:
        entry = HOSTS[name].installed_entry(None if for_user else root)
    except InvalidInput as error:
        yield failure(str(error), f"correct it, then run {setup}")
        return
    if entry is None or is_over_http(entry):
        return
    command = entry.get("command")
    if isinstance(command, str) and shutil.which(command):
        yield passed(f"{path} starts {command}")
    elif for_user:
        repair = partial(connect, name, root, for_user=True)
        yield failure(f"{path} starts {command}, which is not there", setup, repair)
    else:  # a committed file is not changed unasked
        remedy = f"put it on PATH, or run `rainman setup --host {name} --global`"
        yield failure(f"{path} starts {command}, which is not on PATH", remedy)


def git(engine: Engine) -> Iterator[Finding]:
    status = git_hook.status(engine.project.root)
    if status.problem:
        repair = partial(git_hook.install, engine.project.root)
        yield failure(status.problem, "`rainman setup --host git`", repair)
    else:
        yield passed("runs after each commit" if status.installed else "not set up (optional)")


def remotes(engine: Engine) -> Iterator[Finding]:
    """From the last sync's outcome. No remote is contacted."""
    for remote in load_remotes(engine.env):
        if failed := last_outcome(engine, remote).get("failure"):
            yield warning(f"the last sync failed: {failed}", "`rainman sync` tries again")
        else:
            yield passed(f"the {remote.scope} remote is {remote.url}")
