"""What the user asked, forbade, refused and chose, and what they have yet to answer."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypedDict

from rainman_core.language.constraints import is_constraint, lifts
from rainman_core.language.prompts import has_paste, typed_words, unmarked_paste, user_sentences
from rainman_core.language.reactions import is_pushback, is_short_answer
from rainman_core.language.replies import proposal
from rainman_core.language.rules import states_rule
from rainman_core.language.sentences import clauses, plain, shorten
from rainman_core.shell.runs import parse
from rainman_core.system.patterns import pattern
from rainman_ingest import events
from rainman_ingest.events import Event

_LONGEST_REQUEST = 500
_LONGEST_CONSTRAINT = 700
_LONGEST_PROPOSAL = 500
_MOST_CONSTRAINTS = 60
_SUBSTANTIAL = 30
_MOST_REQUESTS = 12
_MOST_REFUSALS = 10
_MOST_CHOICES = 10
_MOST_LISTED = 6
_BAN = pattern(r"n't\b|\b(?:not|never|no|without|avoid|leave|alone|untouched|unchanged)\b")
_POINTS_BACK = pattern(r"\b(?:it|them|that|those|this|there)\b(?: \w+)?\W*$")


class Request(TypedDict):
    text: str
    time: float
    exchange: int
    mid_turn: bool
    pasted: bool  # some of it may be other people's words
    answers: str  # the proposal that a short answer refers to
    outcome: str  # "" while the agent works on it, then "answered", "interrupted" or just "over"


class Constraint(TypedDict):
    text: str
    time: float
    exchange: int
    pasted: bool  # it stands in or after pasted text, and so may not be the user's
    standing: bool  # worded as a rule for all time
    lasting: bool  # a ban, or a sentence that is all limit: it outlives the request it came with
    holds_work: bool  # "show me the plan first"
    overtaken: bool  # it held all work back, but work has gone on since the user spoke again


class Refused(TypedDict):
    tool: str
    action: str  # missing in state from version 1
    target: str
    reason: str
    lasting: bool  # a command that changes something, or any call refused with a reason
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
    last_words: str = ""  # how its latest reply ended
    resumed: bool = False  # background work woke the agent after it had replied

    def feed(self, event: Event) -> None:
        match event:
            case events.Prompt():
                self._hear(event)
            case events.Assignment():
                self._request(event, event.text, mid_turn=False)
                self._limit(event, event.text)
            case events.TurnEnd():
                self._close("interrupted" if event.interrupted else "answered")
                self.proposal = shorten(proposal(event.reply), _LONGEST_PROPOSAL) or self.proposal
                self.last_words = shorten(event.reply.rpartition("\n\n")[2], 240)
            case events.Refusal():
                self._refuse(event)
            case events.Answers():
                self._choose(event)
            case events.Plan():
                self._approve(event)
            case events.ToolCall():
                self._work(event)

    def _hear(self, prompt: events.Prompt) -> None:
        self._lift(prompt.text)
        if not is_pushback(prompt.text):
            self.constraints = [limit for limit in self.constraints if not limit["overtaken"]]
        for refusal in self.refusals[-1:]:
            # With no reason given at the prompt, the next thing that the user says is the reason.
            if not refusal["reason"] and refusal["exchange"] == self.exchange:
                refusal["reason"] = shorten(typed_words(prompt.text), 240)
        # A short prompt is given whole. Of a long one, what was pasted gives way.
        words = len(prompt.text) > _LONGEST_REQUEST and prompt.own_words.strip()
        working = bool(self.requests) and not self.requests[-1]["outcome"]
        mid_turn = prompt.mid_turn and (working or self.resumed)
        self._request(prompt, f"{prompt.command} {words or unmarked_paste(prompt.text)}", mid_turn)
        self._limit(prompt, prompt.text)

    def _request(self, event: Event, text: str, mid_turn: bool) -> None:
        if not mid_turn:
            self._close("over")
            self.exchange += 1
            self.resumed = False
        request = Request(
            text=shorten(text, _LONGEST_REQUEST),
            time=event.time,
            exchange=self.exchange,
            mid_turn=mid_turn,
            pasted=isinstance(event, events.Prompt) and has_paste(event.text),
            answers=(self.proposal or self.last_words) if is_short_answer(text) else "",
            outcome="",
        )
        self.proposal = self.last_words = ""
        if len(request["text"]) >= _SUBSTANTIAL:
            self.opening = self.opening or request.copy()
        if request["text"]:
            self.requests = [*self.requests, request][-_MOST_REQUESTS:]

    def _close(self, outcome: str) -> None:
        for request in filter(None, [self.opening, *self.requests]):
            request["outcome"] = request["outcome"] or outcome

    def _limit(self, event: Event, text: str) -> None:
        # An assignment is the parent agent's throughout, headings and all.
        typed = typed_words(text) if isinstance(event, events.Prompt) else text
        sure = dict(_limits(typed))
        for sentence, passage in (dict(_limits(text)) | sure).items():
            words, pasted = shorten(passage, _LONGEST_CONSTRAINT), sentence not in sure
            if pasted and any(c["text"].lower() == words.lower() for c in self.constraints):
                continue
            self.constraints = [c for c in self.constraints if c["text"].lower() != words.lower()]
            opens_with_it = any(map(is_constraint, clauses(sentence)[:1]))
            self.constraints.append(
                Constraint(
                    text=words,
                    time=event.time,
                    exchange=self.exchange,
                    pasted=pasted,
                    standing=not pasted and states_rule(sentence),
                    lasting=opens_with_it or bool(_BAN.search(plain(sentence))),
                    holds_work=lifts("Go ahead.", sentence),
                    overtaken=False,
                )
            )
        while len(self.constraints) > _MOST_CONSTRAINTS:
            self.constraints.remove(
                min(self.constraints, key=lambda c: (not c["pasted"], c["standing"], c["lasting"]))
            )

    def _lift(self, words: str) -> None:
        self.constraints = [c for c in self.constraints if not lifts(words, c["text"])]

    def _refuse(self, refusal: events.Refusal) -> None:
        target = _target(refusal.target)
        self.refusals = [r for r in self.refusals if r["target"] != target][-_MOST_REFUSALS:]
        self.refusals.append(
            Refused(
                tool=refusal.tool,
                action=refusal.action,
                target=target,
                reason=shorten(refusal.reason, _LONGEST_CONSTRAINT),
                lasting=bool(refusal.reason) or _has_effects(refusal),
                explained=bool(refusal.reason),
                time=refusal.time,
                exchange=self.exchange,
            )
        )

    def _work(self, call: events.ToolCall) -> None:
        self.resumed |= bool(self.requests and self.requests[-1]["outcome"])
        if isinstance(call, events.FileEdit) and not call.path.endswith(".md"):
            for limit in self.constraints:
                if limit["exchange"] < self.exchange and limit["holds_work"]:
                    limit["overtaken"] = True
        if isinstance(call, events.ShellRun | events.FileEdit) and self.refusals:
            done = _target(call.command if isinstance(call, events.ShellRun) else call.path)
            self.refusals = [refusal for refusal in self.refusals if refusal["target"] != done]

    def _choose(self, answers: events.Answers) -> None:
        for choice in answers.choices:
            question, answer = shorten(choice.question, 240), shorten(choice.answer, 240)
            self._lift(answer)
            self.choices.append(
                Chosen(question=question, answer=answer, time=answers.time, exchange=self.exchange)
            )
        del self.choices[:-_MOST_CHOICES]

    def _approve(self, plan: events.Plan) -> None:
        self.constraints = [limit for limit in self.constraints if not limit["holds_work"]]
        self.refusals = [refusal for refusal in self.refusals if refusal["tool"] != plan.tool]
        if not self.requests:  # the session began with a plan from an earlier one
            self._request(plan, "Implement the approved plan.", mid_turn=False)


def _limits(text: str) -> Iterator[tuple[str, str]]:
    """Each limiting sentence, and the same with whatever it needs to make sense."""
    sentences = user_sentences(text)
    for number, sentence in enumerate(sentences):
        if is_constraint(sentence):
            start, end = number, number + 1
            if sentence.endswith(":"):
                end += _MOST_LISTED
            elif len(sentence) < _SUBSTANTIAL and _POINTS_BACK.search(sentence):
                start = max(0, number - 1)
            yield sentence, " ".join(sentences[start:end])


def _has_effects(refusal: events.Refusal) -> bool:
    runs = parse(refusal.target, refusal.shell) if refusal.action == "run" else []
    return any(run.role != "look" for run in runs)


def _target(text: str) -> str:
    return shorten(text.strip().partition("\n")[0], 200)
