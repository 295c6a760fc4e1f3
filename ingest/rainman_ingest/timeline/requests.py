"""One thing that the user said, and what came of it."""

from __future__ import annotations

from dataclasses import dataclass, field

NO_SUBJECT = -1  # of a step such as "commit", which belongs to whatever work is in hand


@dataclass
class Request:
    text: str
    time: float
    exchange: int
    id: str = ""  # the event's
    # Or in a form a "choice" or a typed "answer", the reason for a "refusal", an approved "plan".
    via: str = "prompt"
    mid_turn: bool = False
    pasted: bool = False  # some of it may be other people's words
    typed: str = ""  # then, the part that is surely the user's
    private: bool = False
    scripted: bool = False
    answers: str = ""  # the question or proposal that it refers to
    # "" while the agent works on it, then "answered", "interrupted" or just "over".
    outcome: str = ""
    subject: int = 0  # the exchange that began it
    reply: str = ""  # the agent's sentences that bear on it most
    files: list[str] = field(default_factory=list)  # edited in its exchange
    delivered: bool = False  # its exchange committed or published the work

    def __post_init__(self) -> None:
        self.subject = self.subject or self.exchange

    @property
    def words(self) -> str:
        return self.typed if self.pasted else self.text
