"""The table of checks, run so that one that breaks does not stop the rest."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from rainman.doctor import connections, installation, stores, trials
from rainman.doctor.finding import Finding, failure
from rainman_core.engine import Engine
from rainman_core.system.errors import RainmanError

Check = Callable[[Engine], Iterable[Finding]]

_CHECKS: dict[str, Check] = {
    "interpreter": installation.interpreter,
    "FTS5": installation.full_text_search,
    "rainman-memory": installation.name_clash,
    "settings": stores.settings,
    "stores": stores.stores,
    "encryption": stores.encryption,
    "index": stores.indexes,
    "redaction": trials.redaction,
    "hooks": trials.hooks,
    "MCP": trials.mcp_round_trip,
    "Claude Code": connections.claude_code,
    "agents": connections.other_agents,
    "hosts": connections.other_hosts,
    "git hook": connections.git,
    "sync": connections.remotes,
    "container": installation.container,
    "metrics": installation.exporter,
    "faults": installation.recent_faults,
}


def examine(engine: Engine, *, fix: bool = False) -> Iterator[tuple[str, Finding]]:
    for name, check in _CHECKS.items():
        for finding in run_check(check, engine, fix=fix):
            yield name, finding


def run_check(check: Check, engine: Engine, *, fix: bool = False) -> list[Finding]:
    """With `fix`, make the safe repairs and then check again."""
    findings: list[Finding] = []
    try:
        for finding in check(engine):
            findings.append(finding)
        repairs = [finding.fix for finding in findings if fix and finding.fix]
        for repair in repairs:
            repair()
    except Exception as error:
        return [*findings, _broken(error)]
    if not repairs:
        return findings
    return [
        replace(again, detail=f"{again.detail} (repaired)")
        if again.status == "pass" and again not in findings
        else again
        for again in run_check(check, engine)
    ]


def _broken(error: BaseException) -> Finding:
    while getattr(error, "exceptions", None):  # an exception group from the MCP client
        error = error.exceptions[0]  # type: ignore[attr-defined]
    if isinstance(error, RainmanError | OSError):
        return failure(str(error), "correct the file or folder named, and run this again")
    return failure(f"{type(error).__name__}: {error}", installation.REINSTALL)
