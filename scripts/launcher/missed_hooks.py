"""What hooks could not do while the install ran, kept so that it can be done afterwards."""

import json
import os
import re
import subprocess
from pathlib import Path
from typing import Any

from environment import START, Environment, write_atomically

Payload = dict[str, Any]

# Enough to find the transcript again. Prompts and replies are never written here.
_KEPT_FIELDS: "tuple[str, ...]" = (
    "hook_event_name",
    "session_id",
    "transcript_path",
    "cwd",
    "source",
    "reason",
)
_KEPT_FIELDS += ("timestamp",)  # which tells other hosts' payloads from Claude Code's
_LEARNING_EVENTS = ("Stop", "SessionEnd")
_CONTEXT_EVENTS = ("UserPromptSubmit", "PostToolUse", "PostToolUseFailure")


def note(environment: Environment, payload: Payload) -> None:
    session, event = _session(payload), payload.get("hook_event_name")
    if not session:
        return
    kept = {field: payload[field] for field in _KEPT_FIELDS if field in payload}
    text = json.dumps({"payload": kept, "project": os.environ.get("CLAUDE_PROJECT_DIR", "")})
    if environment.is_encrypted():  # nothing can be sealed yet, so no path is written
        text = json.dumps(
            {"payload": {f: kept[f] for f in ("hook_event_name", "source") if f in kept}}
        )
    if event == "SessionStart" and payload.get("source") != "resume":
        write_atomically(environment.folder / "pending_brief" / session, text)
    if event in _LEARNING_EVENTS and environment.is_encrypted():
        # As rainman_core/project/missed_sessions.py names it.
        name = re.sub("[^A-Za-z0-9]", "-", session) + ".ended" * (event == "SessionEnd")
        write_atomically(environment.data / "missed" / name, "")
    elif event in _LEARNING_EVENTS:
        write_atomically(environment.folder / "unlearned" / session, text)
    if event == "SessionEnd":
        (environment.folder / "pending_brief" / session).unlink(missing_ok=True)


def learn(environment: Environment) -> None:
    """Learn from the sessions that stopped or ended before the install did."""
    for path in (environment.folder / "unlearned").glob("[!.]*"):
        _replay(environment, path)


def answer_with_pending_brief(environment: Environment, payload: Payload) -> str:
    """This hook's own reply, with the brief that SessionStart could not give put in front."""
    session, event = _session(payload), payload.get("hook_event_name")
    pending = environment.folder / "pending_brief" / session
    brief = ""
    if session and event in _CONTEXT_EVENTS:
        brief = _context(_replay(environment, pending, payload))
    elif session and event in ("SessionStart", "SessionEnd"):
        pending.unlink(missing_ok=True)
    reply = _run_hook(environment, payload, os.environ.get("CLAUDE_PROJECT_DIR", ""))
    if not brief:
        return reply
    context = f"{brief}\n{_context(reply)}".strip()
    return json.dumps(
        {"hookSpecificOutput": {"hookEventName": event, "additionalContext": context}}
    )


def _session(payload: Payload) -> str:
    """The session's id if it can name a file. Subagents share it, so they get none."""
    session = str(payload.get("session_id"))
    is_usable = re.fullmatch(r"[\w-]{1,100}", session) and not payload.get("agent_id")
    return session if is_usable else ""


def _replay(environment: Environment, path: Path, later: "Payload | None" = None) -> str:
    """A `later` hook of the same session gives what the note leaves out."""
    try:
        noted = json.loads(path.read_bytes())
        path.unlink()  # of two processes that got this far, one fails here
    except (OSError, ValueError):
        return ""
    known = {field: value for field, value in (later or {}).items() if field in _KEPT_FIELDS}
    project = noted.get("project", os.environ.get("CLAUDE_PROJECT_DIR", ""))
    return _run_hook(environment, {**known, **noted["payload"]}, project)


def _run_hook(environment: Environment, payload: Payload, project: str) -> str:
    done = subprocess.run(
        [environment.python, "-I", START, "hook"],
        input=json.dumps(payload),
        env={**os.environ, "CLAUDE_PROJECT_DIR": project},
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    return done.stdout


def _context(reply: str) -> str:
    try:
        return str(json.loads(reply)["hookSpecificOutput"]["additionalContext"])
    except ValueError:
        return reply.strip()  # plain text is context too
    except (KeyError, TypeError):
        return ""
