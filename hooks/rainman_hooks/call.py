"""One run of a hook: what it was told, and what it has decided to say and to start.

Being pushed does not count as a use, or popular memories would feed themselves.
"""

from __future__ import annotations

import os
import time

from rainman_core.project import notices
from rainman_core.project.activity import CUED, REPLIES, SessionLog, safe_name
from rainman_core.system import files
from rainman_hooks import NO_DEADLINE
from rainman_hooks.outages import untold_faults
from rainman_ingest import hosts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any, Literal

    from rainman_core.engine import Engine
    from rainman_core.lifecycle.guards import Guard
    from rainman_core.memory import Memory
    from rainman_ingest.hosts import HookEvent

    JobName = Literal["learn", "remember", "maintenance", "brief"]

PENDING_BRIEF = ".pending"
VISITS = ".visits"
BUDGETS = {
    "startup": 2_000,
    "recovery": 4_000,
    "prompt": 2_000,
    "error": 1_200,
    "file": 600,
    "subagent": 800,
}


class Call:
    def __init__(self, engine: Engine, hook: HookEvent, deadline: float = NO_DEADLINE) -> None:
        self.engine = engine
        self.deadline = deadline  # by the monotonic clock, in a process that cannot just exit
        self.hook = hook
        self.host = hosts.named(hook.host)
        self.settings = engine.settings
        self.agent = hook.agent_id
        self.is_scripted = hook.is_scripted
        self.log = SessionLog(engine.env, hook.session_id)
        self.jobs: list[JobName] = []  # for the worker
        self.waits_for_worker = False
        self._needs_index = False
        self._context = ""
        self.closing = ""  # our own fixed paragraph, after whatever else is said
        self._stop = ""
        self._told: list[str] = []  # for the user

    def may_push(self, why: str) -> bool:
        return bool(self.settings[f"push.{why}"])

    def is_late(self) -> bool:
        return time.monotonic() > self.deadline

    def has_transcript(self) -> bool:
        return os.path.isfile(self.hook.transcript)

    def visited(self) -> list[str]:
        """The repositories inside this project that the session has worked in, the latest last."""
        roots = [str(entry.get("root")) for entry in files.read_json_lines(self.log.path(VISITS))]
        return [root for root in dict.fromkeys(reversed(roots)) if os.path.isdir(root)][::-1]

    def learn(self) -> None:
        if self.settings["learn"] and "learn" not in self.jobs:
            self.jobs.append("learn")

    def unseen(self, memories: Iterable[Memory], *, own_too: bool = False) -> list[Memory]:
        """Those that may be pushed, and that the agent does not have in its context already.

        What was learned from this very context is in it, and only `own_too` repeats it.
        """
        candidates: dict[str, Memory] = {}
        for memory in memories:  # a teammate's may have taken the id of one of the user's rules
            if memory.id not in candidates or memory.trust == "user":
                candidates[memory.id] = memory
        if not candidates:
            return []
        from rainman_core.project import staleness
        from rainman_core.search.disputes import without_copies
        from rainman_hooks.push.rules import may_serve

        pushed, since = self.log.window(self.agent)
        own = "" if own_too or self.agent else f"session:{self.hook.session_id}"
        return [
            memory
            for memory in without_copies(list(candidates.values()))
            if memory.id not in pushed
            and not self._is_outdated(memory)
            and not memory.has_expired(self.engine.now())
            and self.settings.policy.may_push(memory, self.engine.now())
            and not (own in memory.keys and memory.timestamp >= since)
            and (
                may_serve(self.engine, memory, self.hook.session_id)
                if memory.form == "rule"
                else memory.pinned or staleness.check(memory, self.engine.project).pushable
            )
        ]

    def best(self, memories: list[Memory]) -> list[Memory]:
        """The first that may be pushed; none if the agent has been given the best already.

        Only the user's word or an observed fix counts: another's note may just name the error.
        """
        sure = next((m for m in memories if m.trust in ("user", "observed")), None)
        is_told = sure and sure.id in self.log.window(self.agent)[0]
        return [] if is_told else self.unseen(memories, own_too=True)[:1]

    def _is_outdated(self, memory: Memory) -> bool:
        """After an edit in place or a large checkout, the worker has a shared file to read."""
        outdated = self.engine.is_outdated(memory)
        self._needs_index |= outdated
        return outdated

    def push(self, why: str, memories: list[Memory], heading: str = "", omitted: int = 0) -> None:
        if memories:
            from rainman_hooks.push.rules import extra_room
            from rainman_hooks.push.wording import listing

            budget = BUDGETS[why] + (extra_room(memories) if why in ("startup", "subagent") else 0)
            body, ids = listing(self.engine, memories, budget, heading, omitted)
            if ids or why not in CUED:  # a bare count is not worth interrupting for
                self.say(why, body, ids, [memory for memory in memories if memory.id in ids])

    def say(self, why: str, body: str, ids: Iterable[str], memories: Sequence[Memory] = ()) -> None:
        if body and self.hook.reaches_model:
            from rainman_core.text.quoting import wrap

            text = wrap(body)
            self._context = f"{self._context}\n{text}".lstrip()
            cause = ""
            if why in CUED:
                from rainman_hooks.push.announcing import ANNOUNCED, cause_of, push_line

                cause = cause_of(self.hook, self.engine.project, memories) if memories else ""
                if self.settings["announce"] and why in ANNOUNCED:
                    self.tell(push_line(self.hook, memories))
            kept = None if why in REPLIES else self._kept(text, cause, memories)
            self.record("push", why=why, ids=list(ids), chars=len(text), kept=kept)

    def _kept(self, text: str, cause: str, memories: Iterable[Memory]) -> dict[str, Any] | None:
        """With learning off, nothing of the conversation is stored.

        Nor is a guest's text: it would lie in another project's folder, where `forget` misses it.
        """
        if not self.settings["learn"] or self.hook.visiting_from:
            return None
        return {"text": text, "cause": cause, "memories": {m.id: m.content for m in memories}}

    def has_spoken(self) -> bool:
        return bool(self._context)

    def tell(self, text: str) -> None:
        """To the user alone, if one reads along."""
        if self.hook.shows_notices and not self.is_scripted:
            self._told.append(text)

    def pass_on(self, guest: Call, folder: str) -> None:
        """Add what a repository inside this project's folder has to say."""
        self._told, guest._told = self._told + guest._told, []
        self.deadline = max(self.deadline, guest.deadline)
        if guest._context:
            from rainman_core.text.quoting import OPEN, disarm, name

            heading = disarm(f"Only for the repository in {name(folder)}/:\n")
            said = OPEN + heading + guest._context.removeprefix(OPEN)
            self._context, guest._context = f"{self._context}\n{said}".lstrip(), ""

    def may_give_pending_brief(self) -> bool:
        return (
            self.hook.reaches_model
            and not self._context
            and os.path.exists(self.brief_path(PENDING_BRIEF))
        )

    def brief_path(self, suffix: str) -> str:
        return self.log.path(f".next-{safe_name(self.agent or 'main')}{suffix}")

    def say_plainly(self, why: str, text: str) -> None:
        """Our own fixed words, which need no wrapper."""
        if self.hook.reaches_model:
            self._context = text
            self.record("push", why=why, chars=len(text))

    def stop(self, reason: str, broken: Sequence[Guard], *, ask: bool) -> None:
        """Keep the tool call from running, or with `ask` leave that to the user."""
        from rainman_hooks.push.announcing import stop_line

        is_read = self.settings["announce"] and not (ask or self.is_scripted)  # a question shows
        notice = for_the_user(stop_line(self.hook, broken[0])) if is_read else ""
        self._stop = self.host.render_stop(self.hook, reason, ask=ask, notice=notice)
        rules = [guard.rule for guard in broken]
        cause = "the call matched " + " and ".join(f"`{guard.check}`" for guard in broken)
        self.record(
            "guard",
            why="asked" if ask else "denied",
            ids=[rule.id for rule in rules],
            chars=0 if ask else len(reason),
            kept=self._kept(reason, cause, rules),
        )

    def record(self, event: str, **details: Any) -> None:
        if self.is_late():
            return  # nobody hears the reply, so what it holds is still due
        self.deadline = NO_DEADLINE  # what is logged as said must be sent
        try:
            self.log.record(event, agent=self.agent, **details)
        except OSError as error:  # a store that cannot be written can still speak
            from rainman_core.system import faults

            faults.log(self.hook.name, error)

    def needs_worker(self) -> bool:
        return bool(self.jobs) or self._needs_index or self.engine.lagging

    def finish(self) -> str:
        """What to print."""
        if self._stop:
            return self._stop
        is_read = self.hook.shows_notices and not self.is_scripted
        waiting = (
            notices.take(self.engine.env) + untold_faults(self.engine.dirs.data, self.hook)
            if is_read
            else []
        )
        lines = self._told + waiting
        notice = for_the_user("\n".join(lines)) if lines else ""
        context = self._context
        if self.closing:
            from rainman_core.text.quoting import CLOSE, OPEN

            opening = f"{context.removesuffix(CLOSE)}\n\n" if context else OPEN
            context = opening + self.closing + CLOSE
        return self.host.render(self.hook, context, notice)


def for_the_user(notice: str) -> str:
    from rainman_core.system.programs import runnable

    if runnable(notice) != notice:
        notice = notice.replace(": rainman forget ", ": /rainman:forget ")
    return runnable(notice)
