"""Decisions, each with the proposal that it answers or the reason given for it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from rainman_core.language import choices
from rainman_core.language.reactions import is_approval, is_short_answer, takes_back
from rainman_core.language.sentences import shorten
from rainman_core.memory import Memory
from rainman_ingest import events
from rainman_ingest.extractors.base import Finding, Revision
from rainman_ingest.extractors.exchange import ExchangeExtractor, opens_exchange, supersede

_ANSWER_LENGTH = 240
_DECLINED_LENGTH = 70
_MOST_IN_A_REPLY = 2


class Decisions(ExchangeExtractor[dict[str, Any]]):
    name = "decisions"

    def see(self, event: events.Event) -> Iterator[Finding]:
        if self.exchange.private:
            self.state.update(offer={}, latest=[])
        elif isinstance(event, events.Prompt):
            yield from self._prompt(event)
        elif isinstance(event, events.Answers):
            yield from self._answers(event)
        elif isinstance(event, events.TurnEnd):
            yield from self._reply(event)

    def _prompt(self, event: events.Prompt) -> Iterator[Finding]:
        text = self.clean(event.text)
        offer, earlier = self.state.get("offer", {}), self.state.pop("latest", [])
        answer = self._answer(text, offer) if opens_exchange(event) else ""
        found = (
            [answer] if answer else map("The user decided: “{}”".format, choices.user_choices(text))
        )
        decisions = [self._decision(event, content, n) for n, content in enumerate(found)]
        if takes_back(text):
            for decision in decisions:
                decision.links = dict.fromkeys(earlier, "supersedes")
            yield from (Revision(old, supersede) for old in earlier)
        self.state["latest"] = [decision.id for decision in decisions]
        # A question about the options leaves them on the table, and a pick may be taken back.
        offer["age"] = offer.get("age", 0) + 1
        yield from decisions

    def _answer(self, prompt: str, offer: dict[str, Any]) -> str:
        options = offer.get("options", {})
        fresh = offer.get("age", 0) == 0 or (offer["age"] == 1 and "option" in prompt.lower())
        pick = choices.picked(prompt, options) if fresh or takes_back(prompt) else None
        if pick:
            key, words = pick
            others = [shorten(text, _DECLINED_LENGTH) for k, text in options.items() if k != key]
            lines = [
                f"Decided: {options[key]}",
                f"Rather than: {'; '.join(others)}" if others else "",
                f"About: {offer['subject']}" if offer["subject"] else "",
                f"The user: “{shorten(words, _ANSWER_LENGTH)}”",
            ]
            return "\n".join(filter(None, lines))
        proposal = self.exchange.answers
        if choices.offers_alternative(proposal):
            return ""
        if proposal and is_short_answer(prompt) and choices.proposes_design(proposal):
            verdict = "Agreed" if is_approval(prompt) else "Declined"
            return f"{verdict}: {proposal}\nThe user: “{shorten(prompt, _ANSWER_LENGTH)}”"
        return ""

    def _answers(self, event: events.Answers) -> Iterator[Finding]:
        lines = []
        for choice in event.choices:
            if not choices.is_housekeeping(f"{choice.question} {choice.answer}"):
                detail = f" ({choice.detail})" if choice.detail else ""
                declined = f" Rather than: {'; '.join(choice.declined)}." if choice.declined else ""
                lines.append(
                    f"{choice.question} The user chose: {choice.answer}{detail}.{declined}"
                )
        if lines:
            yield self._decision(event, self.about("\n".join(lines)), 0)

    def _reply(self, event: events.TurnEnd) -> Iterator[Finding]:
        reply = self.reply(event)
        if options := choices.options(reply):
            self.state["offer"] = {
                "options": options,
                "subject": self.exchange.recent_subject,
                "age": 0,
            }
        if self.exchange.files:  # otherwise it describes a choice, and has made none
            for number, sentence in enumerate(choices.agent_choices(reply)[:_MOST_IN_A_REPLY]):
                yield self._decision(event, self.about(sentence), number)

    def _decision(self, event: events.Event, content: str, number: int) -> Memory:
        files = self.files_named(content)
        return self.memory(
            event, content, number, category="decision", form="decision", file_refs=files
        )
