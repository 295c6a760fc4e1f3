"""How background work ended, from a task notification or from the agent asking."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from rainman_core.system.patterns import pattern
from rainman_core.system.untyped import as_dict, as_text
from rainman_ingest.hosts.claude_code.fields import tagged
from rainman_ingest.hosts.lines import bounded

_EXIT_CODE = pattern(r"exit code (-?\d{1,10})")
_ENDED = ("completed", "failed", "killed", "stopped")


@dataclass(frozen=True)
class Ending:
    task_id: str
    status: str
    summary: str
    output: str
    exit_code: int | None


def task_id(details: dict[str, Any]) -> str:
    """The id under which a call went on in the background, if it did."""
    launched = details.get("agentId") if details.get("isAsync") else None
    return as_text(details.get("backgroundTaskId") or launched)


def notified_ending(notification: str) -> Ending | None:
    head = notification.partition("<result>")[0]
    status, summary = tagged(head, "status"), tagged(head, "summary")
    if status not in _ENDED:
        return None
    found = _EXIT_CODE.search(summary)
    code = int(found[1]) if found else None
    output = bounded(tagged(notification, "result"))
    return Ending(tagged(head, "task-id"), status, summary, output, code)


def polled_ending(details: dict[str, Any]) -> Ending | None:
    """From the result of TaskOutput, or of the older BashOutput."""
    task = as_dict(details.get("task")) or details
    identifier = as_text(task.get("task_id") or task.get("shellId"))
    if not identifier or task.get("status") not in _ENDED:
        return None
    output = "\n".join(filter(None, (as_text(task.get(n)) for n in ("output", "stdout", "stderr"))))
    code = task.get("exitCode")
    return Ending(
        identifier, task["status"], "", bounded(output), code if isinstance(code, int) else None
    )
