"""Open threads: work that was parked, left failing or left awaiting an answer."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

from rainman_core.language.loose_ends import (
    claims_success,
    finished_parts,
    is_chore,
    is_routine_offer,
    left_undone,
    parked,
)
from rainman_core.language.sentences import shorten
from rainman_core.language.words import topic_words
from rainman_core.memory import Memory
from rainman_core.model.filters import Filter
from rainman_core.shell.runs import parse
from rainman_ingest import events
from rainman_ingest.extractors.base import Finding, Revision
from rainman_ingest.extractors.exchange import ExchangeExtractor, archive, opens_exchange
from rainman_ingest.timeline.verdicts import verdict_of

_OPEN = Filter(forms=["thread"], layers=["local"])
_MOST_COMPARED = 60
_MOST_ITEMS = 5
_LINE_LENGTH = 160
_SHARE_DONE = 0.5
_WORDS_DONE = 10  # a long item is not repeated whole
_FEWEST_WORDS_DONE = 3
# A thread is asked for by what it is, in words that its text need not hold.
_TAGS = ("unfinished", "open", "pending", "todo", "left", "leave")
_NOT_THE_WORK = topic_words(
    "left leave open later tomorrow next week come back park remain still yet want say word"
)


class Threads(ExchangeExtractor[dict[str, Any]]):
    name = "threads"

    def see(self, event: events.Event) -> Iterator[Finding]:
        if isinstance(event, events.Prompt):
            yield from self._prompt(event)
        elif isinstance(event, events.ShellRun):
            yield from self._run(event)
        elif isinstance(event, events.TaskChange) and not self.exchange.private:
            self.state.update(unticked=False, tasks_age=0)
        elif isinstance(event, events.TurnEnd):
            yield from self._reply(event)

    def finish(self, last: events.Event) -> Iterator[Finding]:
        """What stands open as the session ends. It is dropped if the session is taken up again."""
        if self.session.agent_id:
            return
        threads = []
        for key, (command, error) in self.state.get("failing", {}).items():
            failing = f"`{command}` was still failing{': ' if error else ''}{error}"
            threads.append(self._thread(last, [failing], key, command=command))
        tasks = [
            task["subject"]
            for task in self.session.timeline.work.tasks.values()
            if (task["status"] == "pending" or not self.state.get("unticked"))
            and not is_chore(task["subject"])
        ]
        if tasks and self.state.get("tasks_age", 0) <= 1 and not self.state.get("listed"):
            threads.append(self._thread(last, tasks[:_MOST_ITEMS], "tasks"))
        proposal = self.exchange.proposal
        if proposal and not is_routine_offer(proposal) and not self.state.get("listed"):
            threads.append(
                self._thread(last, [proposal], "answer", "Unfinished, awaiting an answer")
            )
        self.state["at_end"] = [thread.id for thread in threads]
        yield from threads

    def _prompt(self, event: events.Prompt) -> Iterator[Finding]:
        if opens_exchange(event):
            yield from (Revision(thread, archive) for thread in self.state.pop("at_end", []))
            self.state["tasks_age"] = self.state.get("tasks_age", 0) + 1
        if not event.private and (sentence := parked(self.clean(event.text))):
            vague = len(topic_words(sentence) - _NOT_THE_WORK) < 2
            subject = self.exchange.answers or self.state.get("subject", "") if vague else ""
            if subject or not vague:
                item = f"“{sentence}” {subject}".strip()
                yield self._thread(event, [item], "parked", "Unfinished, parked by the user")
                self.state["parked"] = True
        elif opens_exchange(event):
            self.state["parked"] = False
        self.state["subject"] = self.exchange.subject

    def _run(self, event: events.ShellRun) -> Iterator[Finding]:
        verdict = verdict_of(event)
        failing = self.state.setdefault("failing", {})
        checks = [run for run in verdict.runs if run.role == "check" and not run.bypass]
        if verdict.errors and verdict.run in checks:
            if verdict.run and verdict.run.task in ("test", "build", "types"):
                command = shorten(verdict.run.text, _LINE_LENGTH)
                failing[verdict.run.task] = [command, shorten(verdict.errors[0].text, _LINE_LENGTH)]
        elif verdict.status == "passed" and checks:
            # Any passing run of the same kind is taken as the end of the matter: a wrong form of
            # the command is far more common than a failure that is walked away from.
            for run in checks:
                failing.pop(run.task, None)
            for thread in self._open(event):
                earlier = parse(thread.metadata.get("command", ""), event.shell)
                if any(run.covers(other) for run in checks for other in earlier):
                    yield Revision(thread.id, archive)

    def _reply(self, event: events.TurnEnd) -> Iterator[Finding]:
        reply = self.reply(event)
        if self.exchange.files and (done := finished_parts(reply)):
            asked = " ".join([self.exchange.request, self.exchange.answers, *self.exchange.files])
            yield from self._close(event, [topic_words(f"{asked} {part}") for part in done])
        items = left_undone(reply) if self.exchange.calls and not self.state.get("parked") else []
        self.state["listed"] = bool(items)
        if claims_success(reply):
            # The agent knows best whether a failure was meant, or a task was left unticked.
            self.state.update(failing={}, unticked=True)
        if items:
            named = self._failing_in(" ".join(items))
            yield self._thread(event, items[:_MOST_ITEMS], "reply", **named)

    def _failing_in(self, text: str) -> dict[str, str]:
        """The failing check that the reply itself reports, which then needs no second thread."""
        failing = self.state.pop("failing", {}) if "fail" in text.lower() else {}
        return {"command": next(iter(failing.values()))[0]} if failing else {}

    def _close(self, event: events.Event, done: list[set[str]]) -> Iterator[Finding]:
        if self.state.get("parked"):
            return
        for thread in self._open(event):
            items = _items(thread)
            left = [item for item in items if not _is_done(item, done)]
            if left != items:
                yield Revision(thread.id, partial(_keep, left) if left else archive)

    def _open(self, event: events.Event) -> list[Memory]:
        return list(self.engine.select(_OPEN.but(before=event.time), _MOST_COMPARED))

    def _thread(
        self,
        event: events.Event,
        items: list[str],
        part: str,
        label: str = "Unfinished",
        **metadata: str,
    ) -> Memory:
        listed = "".join(f"\n- {' '.join(item.split())}" for item in items)
        content, files = self.about(f"{label}:{listed}"), self.files_named(listed)
        return self.memory(
            event, content, part, form="thread", tags=_TAGS, file_refs=files, metadata=metadata
        )


def _items(thread: Memory) -> list[str]:
    return [line for line in thread.content.splitlines() if line.startswith("- ")]


def _is_done(item: str, done: list[set[str]]) -> bool:
    """Whether one paragraph shares much of the item's wording, or some and a name from its code."""
    words = topic_words(item) - _NOT_THE_WORK
    names = [name for code in item.split("`")[1::2] if len(name := topic_words(code)) > 1]
    for part in done:
        named = any(name <= part for name in names)
        needed = min(_SHARE_DONE * len(words), _WORDS_DONE / 2 if named else _WORDS_DONE)
        if words and len(words & part) >= max(needed, min(len(words), _FEWEST_WORDS_DONE)):
            return True
    return False


def _keep(left: list[str], thread: Memory) -> None:
    lines = thread.content.splitlines()
    thread.content = "\n".join(line for line in lines if line in left or not line.startswith("- "))
