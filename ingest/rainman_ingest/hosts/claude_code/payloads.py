"""Hook payloads as events, for a session that writes no transcript."""

from __future__ import annotations

from dataclasses import replace

from rainman_core.memory import derive_id
from rainman_core.system.untyped import as_dict, as_text
from rainman_ingest import events
from rainman_ingest.events import Event
from rainman_ingest.hosts import HookEvent
from rainman_ingest.hosts.claude_code.fields import block_texts
from rainman_ingest.hosts.claude_code.machine_text import without_added_text
from rainman_ingest.hosts.claude_code.tools import tool_event
from rainman_ingest.hosts.claude_code.user_text import user_event
from rainman_ingest.hosts.lines import bounded


def payload_events(hook: HookEvent, time: float, branch: str) -> list[Event]:
    payload, name = hook.payload, hook.name
    prompt, reply = as_text(payload.get("prompt")), as_text(payload.get("last_assistant_message"))
    # The same payload given twice is one event. Without an id, only its time tells it apart.
    handle = as_text(payload.get("tool_use_id") or payload.get("prompt_id")) or repr(time)
    uuid = derive_id(hook.session_id, name, handle, prompt, reply)
    at = Event(uuid=uuid, time=time, cwd=hook.cwd, branch=branch)
    match name:
        case "UserPromptSubmit":
            event = user_event([prompt], at, scripted=hook.is_scripted)
            return [event] if event else []
        case "PostToolUse" | "PostToolUseFailure":
            return [_tool_event(hook, at)]
        case "Stop" | "SubagentStop":
            reply = without_added_text(bounded(reply)).strip()
            end = events.TurnEnd(**vars(replace(at, uuid=f"{uuid}:end")), reply=reply)
            return [events.AgentText(**vars(at), text=reply), end] if reply else [end]
        case "PreCompact":
            return [events.Compaction(**vars(at), trigger=as_text(payload.get("trigger")))]
    return []


def _tool_event(hook: HookEvent, at: Event) -> Event:
    payload = hook.payload
    response = payload.get("tool_response", payload.get("tool_output"))
    details = as_dict(response) | ({"interrupted": True} if hook.interrupted else {})
    streams = [as_text(details.get(name)) for name in ("stdout", "stderr")]
    texts = [
        as_text(payload.get("error")),
        *streams,
        *block_texts(details.get("content", response)),
    ]
    tool, arguments = as_text(payload.get("tool_name")), as_dict(payload.get("tool_input"))
    return tool_event(at, tool, arguments, "\n".join(filter(None, texts)), hook.failed, details)
