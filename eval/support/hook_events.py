"""Claude Code's payloads, parsed, for benchmarks that call a part of a hook."""

from __future__ import annotations

from rainman_ingest.hosts import HookEvent, parse_hook


def hook_event(name: str, **fields: str) -> HookEvent:
    hook = parse_hook({"hook_event_name": name} | fields)
    assert hook, name
    return hook
