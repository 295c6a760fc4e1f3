"""Put the recovery brief together, for one session or one subagent. Nothing is written.

A summary keeps most requests and file names. It tends to lose exact commands, failed attempts,
refusals and what awaits approval, so those come first. Commands that no agent forgets (`ls`, `git
status`) and inline scripts are left out.
"""

from __future__ import annotations

from dataclasses import astuple
from typing import TYPE_CHECKING

from rainman_core.redaction.fingerprints import Fingerprints
from rainman_hooks.push.wording import host_length
from rainman_hooks.recovery import commands, layout, memories, words, work
from rainman_hooks.recovery.layout import Line, Section
from rainman_ingest.hosts import HookEvent
from rainman_ingest.transcripts.catch_up import catch_up

if TYPE_CHECKING:
    from rainman_core.engine import Engine

BUDGET = 3_800
_READING_SECONDS = 1.1  # of a hook's 1.8
_FOOTER_SIZE = 230  # and the transcript's path
_LONGEST_PATH = 300


def recovery_brief(engine: Engine, hook: HookEvent, spent: float = 0.0) -> str:
    """The brief, for the dispatcher to wrap; empty if there is nothing to say.

    `spent` is how long the hook took to get here. A machine that was slow then will be slow again
    after the reading, so it counts twice.
    """
    transcript, session_id, agent_id = hook.own_transcript, hook.session_id, hook.agent_id
    seconds = max(_READING_SECONDS - 2 * spent, 0.0)
    caught_up = catch_up(engine, hook, seconds)
    timeline, now = caught_up.state.timeline, engine.now()
    conversation = timeline.conversation
    topic = " ".join(request.text for request in conversation.requests[-2:])
    held = [c for c in conversation.constraints if words.holds(c, conversation)]
    quoted = [c["text"] for c in held if not c["pasted"]]
    asked_at = max((r.time for r in conversation.requests if not r.mid_turn), default=0.0)
    sections = [
        words.limits(conversation, now, bool(agent_id)),
        *commands.sections(timeline.commands, caught_up.state.root, hook.cwd),
        *memories.sections(engine, topic, session_id, quoted, hook.host),
        words.requests(conversation, now, bool(agent_id)),
        words.pasted_limits(conversation, now),
        work.in_hand(timeline.work, asked_at, now),
    ]
    secrets = Fingerprints(caught_up.state.secrecy.secrets)  # a memory may be older than they
    for section in sections:
        section.lines = [
            Line(*(_safe(engine, secrets.mask(text)) for text in astuple(line)))
            for line in section.lines
        ]
    place = _safe(engine, transcript) if len(transcript) < _LONGEST_PATH else ""
    layout.fit(sections, BUDGET - _FOOTER_SIZE - host_length(place))
    parts = [section.render() for section in sections if section.kept]
    if parts:
        parts.append(_footer(sections, caught_up.complete, place))
    return "\n\n".join(parts)


def _safe(engine: Engine, text: str) -> str:
    """One redacted line, so that stored text cannot pass for a heading. `wrap` disarms markup."""
    return " ".join(engine.redactor.text(text).splitlines())


def _footer(sections: list[Section], complete: bool, transcript: str) -> str:
    left_out = [layout.omissions(sections), "" if complete else "the session's earlier work"]
    listed = ", ".join(filter(None, left_out))
    if not listed:
        return "For more, ask Rainman's recall tool."
    search = f", or search {transcript}" if transcript else ""
    return f"Left out: {listed}. Ask Rainman's recall tool{search}"
