"""What the user asked, forbade, refused and chose, and what they have yet to answer."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypedDict

from rainman_core.language.constraints import is_constraint, lifts
from rainman_core.language.notes import without_notes
from rainman_core.language.prompts import has_paste, typed_words, unmarked_paste, user_sentences
from rainman_core.language.reactions import is_pushback, is_short_answer
from rainman_core.language.replies import gist, proposal
from rainman_core.language.rules import states_rule
from rainman_core.language.sentences import clauses, plain, shorten
from rainman_core.model.conversation import PLANNED
from rainman_core.shell.runs import parse
from rainman_core.system.patterns import pattern
from rainman_core.text.quoting import without_blocks
from rainman_ingest import events
from rainman_ingest.events import Event
from rainman_ingest.timeline import subjects
from rainman_ingest.timeline.exchange import Exchange
from rainman_ingest.timeline.requests import Request

_SHORT_PROMPT = 500
_LONGEST_REQUEST = 2_000
_LONGEST_REPLY = 400
_LONGEST_ANSWER = 240
_LAST_REPLY = 1_500
_LONGEST_CONSTRAINT = 700
_LONGEST_PROPOSAL = 500
_MOST_CONSTRAINTS = 60
_SUBSTANTIAL = 30
_MOST_REQUESTS = 24
_MOST_REFUSALS = 10
_MOST_LISTED = 6
_BAN = pattern(r"n't\b|\b(?:not|never|no|without|avoid|leave|alone|untouched|unchanged)\b")
_POINTS_BACK = pattern(r"\b(?:it|them|that|those|this|there)\b(?: \w+)?\W*$")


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


@dataclass
class Conversation:
    exchange: int = 0  # how many there have been
    requests: list[Request] = field(default_factory=list)
    constraints: list[Constraint] = field(default_factory=list)
    refusals: list[Refused] = field(default_factory=list)
    proposal: str = ""  # the agent's question or offer, until the user next speaks
    last_reply: str = ""
    asked: bool = False  # the latest prompt came after a question or an offer
    resumed: bool = False  # background work woke the agent after it had replied

    @property
    def current(self) -> list[Request]:
        """The latest prompt, and all that the user has added while the agent worked on it."""
        return [request for request in self.requests if request.exchange == self.exchange]

    @property
    def task(self) -> list[Request]:
        """The request that began the latest subject, and all that followed it up."""
        return subjects.members(self.requests, subjects.latest_subject(self.requests))

    def feed(self, event: Event, exchange: Exchange) -> None:
        match event:
            case events.Prompt():
                self._hear(event)
            case events.Assignment():
                self._request(event, event.text, mid_turn=False)
                self._limit(event, event.text)
            case events.TurnEnd():
                self._answered(event, exchange)
            case events.Refusal():
                self._refuse(event)
            case events.Answers():
                self._choose(event)
            case events.Plan():
                self._approve(event)
            case events.ToolCall():
                self._work(event)
        for request in self.current:
            request.private |= exchange.private
            request.files, request.delivered = exchange.files, exchange.delivered

    def _hear(self, prompt: events.Prompt) -> None:
        self._lift(prompt.text)
        if not is_pushback(prompt.text):
            self.constraints = [limit for limit in self.constraints if not limit["overtaken"]]
        for refusal in self.refusals[-1:]:
            # With no reason given at the prompt, the next thing that the user says is the reason.
            if not refusal["reason"] and refusal["exchange"] == self.exchange:
                refusal["reason"] = shorten(typed_words(prompt.text), 240)
        # A short prompt is given whole. Of a long one, what was pasted gives way.
        words = len(prompt.text) > _SHORT_PROMPT and prompt.own_words.strip()
        working = bool(self.requests) and not self.requests[-1].outcome
        mid_turn = prompt.mid_turn and (working or self.resumed)
        text = f"{prompt.command} {words or unmarked_paste(prompt.text)}"
        request = self._request(prompt, text, mid_turn)
        request.scripted, request.pasted = prompt.scripted, has_paste(prompt.text)
        if request.pasted:
            request.typed = shorten(typed_words(prompt.text), _LONGEST_REQUEST)
        self._limit(prompt, prompt.text)

    def _request(self, event: Event, text: str, mid_turn: bool, via: str = "prompt") -> Request:
        if not mid_turn:
            self._close("over")
            self.exchange += 1
            self.resumed, self.asked = False, bool(self.proposal)
        text = shorten(without_blocks(text), _LONGEST_REQUEST)
        request = Request(text, event.time, self.exchange, event.uuid, via, mid_turn)
        if is_short_answer(text):
            ending = self.last_reply.rpartition("\n\n")[2]
            request.answers = self.proposal or shorten(ending, _LONGEST_ANSWER)
        elif len(text) < _SUBSTANTIAL:
            request.answers = self.proposal
        self.proposal = ""
        if text:
            self.requests.append(request)
            self._place()
        # The prompts that began this exchange and its subject are the last to go.
        for old in self.requests[:-_MOST_REQUESTS]:
            if old.mid_turn or old.exchange not in (self.exchange, request.subject):
                self.requests.remove(old)
        return request

    def _place(self) -> None:
        if current := self.current:
            earlier = self.requests[: -len(current)]
            subject = subjects.subject_of(current[0], earlier, self.last_reply, self.asked)
            for request in current:
                request.subject = subject

    def _answered(self, end: events.TurnEnd, exchange: Exchange) -> None:
        self._close("interrupted" if end.interrupted else "answered")
        self.proposal = shorten(proposal(end.reply), _LONGEST_PROPOSAL) or self.proposal
        reply = "" if exchange.repeats_us else without_notes(without_blocks(end.reply))
        current = self.current
        if current and (exchange.replies == 1 or not current[0].reply):
            said = " ".join(f"{request.text} {request.answers}" for request in current)
            current[0].reply = gist(reply, said, _LONGEST_REPLY)
            self._place()
        self.last_reply = reply[-_LAST_REPLY:]

    def _close(self, outcome: str) -> None:
        for request in self.requests:
            request.outcome = request.outcome or outcome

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
        if refusal.reason:
            self._request(refusal, typed_words(refusal.reason), mid_turn=True, via="refusal")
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
        self.resumed |= bool(self.requests and self.requests[-1].outcome)
        if isinstance(call, events.FileEdit) and not call.path.endswith(".md"):
            for limit in self.constraints:
                if limit["exchange"] < self.exchange and limit["holds_work"]:
                    limit["overtaken"] = True
        if isinstance(call, events.ShellRun | events.FileEdit) and self.refusals:
            done = _target(call.command if isinstance(call, events.ShellRun) else call.path)
            self.refusals = [refusal for refusal in self.refusals if refusal["target"] != done]

    def _choose(self, answers: events.Answers) -> None:
        for choice in answers.choices:
            self._lift(choice.answer)
            request = self._request(answers, choice.answer, mid_turn=True, via="answer")
            request.answers = shorten(choice.question, _LONGEST_ANSWER)
            request.via = "answer" if choice.typed else "choice"

    def _approve(self, plan: events.Plan) -> None:
        self.constraints = [limit for limit in self.constraints if not limit["holds_work"]]
        self.refusals = [refusal for refusal in self.refusals if refusal["tool"] != plan.tool]
        if not self.requests:  # the session began with a plan from an earlier one
            title = plan.text.strip().partition("\n")[0].lstrip("# ")
            self._request(plan, PLANNED + title, False, via="plan")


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
