"""How a shell event went. Several readers ask of each event, so the last answer is kept."""

from __future__ import annotations

from functools import lru_cache

from rainman_core.shell.verdict import Verdict, judge
from rainman_ingest.events import ShellRun

_judge = lru_cache(maxsize=1)(judge)


def verdict_of(event: ShellRun) -> Verdict:
    failed = event.is_error or event.hidden_failure
    return _judge(event.command, event.output, failed, event.shell, not event.unfinished)
