"""What the user asked, forbade, refused and chose, and what they have yet to answer."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypedDict

from rainman_ingest.language.constraints import constraints, lifts
from rainman_ingest.language.reactions import is_short_answer
from rainman_ingest.language.replies import proposal
from rainman_ingest.language.rules import rule_strength
from rainman_ingest.language.sentences import shorten
from rainman_ingest.transcripts import events
from rainman_ingest.transcripts.events import Event
from rainman_ingest.transcripts.fields import as_text

if TYPE_CHECKING:
    from rainman_core.redaction import Redactor

_LONGEST_REQUEST = 700
_LONGEST_CONSTRAINT = 700
_MOST_CONSTRAINTS = 60
_MOST_REQUESTS = 12
_MOST_REFUSALS = 10
_MOST_CHOICES = 10


class Request(TypedDict):
    text: str
    time: float
    exchange: int
    mid_turn: bool
    answers: str  # the proposal that a short answer refers to
    outcome: str  # "" while the agent works on it, then "answered" or "interrupted"


class Constraint(TypedDict):
    text: str
    time: float
    exchange: int
    standing: bool


class Refused(TypedDict):
    tool: str
    target: str
    reason: str
    explained: bool  # the reason came with the refusal, and is not just what was said next
    time: float
    exchange: int


class Chosen(TypedDict):
    question: str
    answer: str
    time: float
    exchange: int


@dataclass
class Conversation:
    exchange: int = 0  # how many there have been
    opening: Request | None = None
    requests: list[Request] = field(default_factory=list)
    constraints: list[Constraint] = field(default_factory=list)
    refusals: list[Refused] = field(default_factory=list)
    choices: list[Chosen] = field(default_factory=list)
    proposal: str = ""  # the agent's question or offer, until the user next speaks

    def feed(self, event: Event, redactor: Redactor) -> None:
        match event:
            case events.Prompt():
                self._hear(event)
            case events.Assignment():
                self._request(event, event.text, mid_turn=False)
                self._limit(event, event.text)
            case events.TurnEnd():
                self._close("interrupted" if event.interrupted else "answered")
                self.proposal = shorten(proposal(event.reply), 500) or self.proposal
            case events.Refusal():
                self._refuse(event, redactor)
            case events.Answers():
                self._choose(event, redactor)
            case events.Plan():
                self._approve(event)
            case events.ToolCall() if self.refusals and not event.is_error:
                self._allow(event, redactor)

    def _hear(self, prompt: events.Prompt) -> None:
        self._lift(prompt.text)
        for refusal in self.refusals:
            # With no reason given at the prompt, the next thing that the user says is the reason.
            if not refusal["reason"] and refusal["exchange"] == self.exchange:
                refusal["reason"] = shorten(prompt.own_words, 240)
        words = prompt.own_words.strip() or prompt.text
        self._request(prompt, f"{prompt.command} {words}", prompt.mid_turn)
        self._limit(prompt, prompt.text)

    def _request(self, event: Event, text: str, mid_turn: bool) -> None:
        if not mid_turn:
            self._close("interrupted")
            self.exchange += 1
        request = Request(
            text=shorten(text, _LONGEST_REQUEST),
            time=event.time,
            exchange=self.exchange,
            mid_turn=mid_turn,
            answers=self.proposal if is_short_answer(text) else "",
            outcome="",
        )
        self.proposal = ""
        if request["text"]:
            self.opening = self.opening or request.copy()
            self.requests = [*self.requests, request][-_MOST_REQUESTS:]

    def _close(self, outcome: str) -> None:
        for request in self.requests:
            request["outcome"] = request["outcome"] or outcome

    def _limit(self, event: Event, text: str) -> None:
        for sentence in constraints(text):
            words = shorten(sentence, _LONGEST_CONSTRAINT)
            standing = bool(rule_strength(sentence))
            self.constraints = [c for c in self.constraints if c["text"].lower() != words.lower()]
            self.constraints.append(
                Constraint(text=words, time=event.time, exchange=self.exchange, standing=standing)
            )
        while len(self.constraints) > _MOST_CONSTRAINTS:
            self.constraints.remove(min(self.constraints, key=lambda c: c["standing"]))

    def _lift(self, words: str) -> None:
        self.constraints = [c for c in self.constraints if not lifts(words, c["text"])]

    def _refuse(self, refusal: events.Refusal, redactor: Redactor) -> None:
        target = _target(refusal.target, redactor)
        self.refusals = [r for r in self.refusals if r["target"] != target][-_MOST_REFUSALS:]
        self.refusals.append(
            Refused(
                tool=refusal.tool,
                target=target,
                reason=shorten(refusal.reason, _LONGEST_CONSTRAINT),
                explained=bool(refusal.reason),
                time=refusal.time,
                exchange=self.exchange,
            )
        )

    def _allow(self, call: events.ToolCall, redactor: Redactor) -> None:
        """The same call went through after all."""
        if any(refusal["tool"] == call.tool for refusal in self.refusals):
            given = as_text(call.input.get("command") or call.input.get("file_path"))
            done = call.tool, _target(given, redactor)
            self.refusals = [r for r in self.refusals if (r["tool"], r["target"]) != done]

    def _choose(self, answers: events.Answers, redactor: Redactor) -> None:
        for choice in answers.choices:
            question, answer = (
                shorten(redactor.text(text), 240) for text in (choice.question, choice.answer)
            )
            self._lift(answer)
            self.choices.append(
                Chosen(question=question, answer=answer, time=answers.time, exchange=self.exchange)
            )
        del self.choices[:-_MOST_CHOICES]

    def _approve(self, plan: events.Plan) -> None:
        self._lift("Go ahead.")
        self.refusals = [refusal for refusal in self.refusals if refusal["tool"] != plan.tool]
        if not self.requests:  # the session began with a plan from an earlier one
            self._request(plan, "Implement the approved plan.", mid_turn=False)


def _target(text: str, redactor: Redactor) -> str:
    return shorten(redactor.text(text).strip().partition("\n")[0], 200)
