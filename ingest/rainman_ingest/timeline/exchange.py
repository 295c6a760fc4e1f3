"""The exchange in progress: one prompt, and all that the agent does until the next."""

from __future__ import annotations

from dataclasses import dataclass, field

from rainman_core.language.choices import is_housekeeping
from rainman_core.language.constraints import is_constraint
from rainman_core.language.markdown import unmarked
from rainman_core.language.prompts import own_words, user_sentences
from rainman_core.language.reactions import is_short_answer
from rainman_core.language.replies import proposal
from rainman_core.language.sentences import shorten
from rainman_core.language.words import topic_words
from rainman_ingest import events, paths

_REQUEST_LENGTH = 600
_PROPOSAL_LENGTH = 500
_SUBJECT_LENGTH = 200
_SUBJECT_WORDS = 5
_SUBJECT_SENTENCES = 6
_MOST_FILES = 20


@dataclass
class Exchange:
    request: str = ""  # the user's own words, with those typed in mid-turn
    answers: str = ""  # the proposal that a short request answers
    subject: str = ""  # the latest request that makes sense alone: this one, or an earlier one
    subject_age: int = 0  # in prompts
    proposal: str = ""  # what the latest reply ended on
    files: list[str] = field(default_factory=list)
    calls: int = 0
    replies: int = 0  # more than one when background work wakes the agent
    used_rainman: bool = False
    private: bool = False

    @property
    def recent_subject(self) -> str:
        """An older subject still helps to find an episode, but may mislabel a lesson."""
        return self.subject if self.subject_age <= 1 else ""

    @property
    def repeats_us(self) -> bool:
        """Whether the agent can only be passing on what it recalled."""
        return self.used_rainman and not self.calls

    def feed(self, event: events.Event, root: str) -> None:
        match event:
            case events.Prompt():
                self._hear(event)
            case events.OwnTool():
                self.used_rainman = True
            case events.TurnEnd():
                self.private |= event.private
                self.replies += 1
                reply = "" if self.private or self.repeats_us else event.reply
                self.proposal = shorten(unmarked(proposal(reply)), _PROPOSAL_LENGTH)
            case events.Plan() if not self.request:
                title = event.text.strip().partition("\n")[0].lstrip("# ")
                self.request = self.subject = shorten(title, _SUBJECT_LENGTH)
            case events.ToolCall() if event.action != "meta":
                self.calls += 1
        if isinstance(event, events.FileEdit):
            path = paths.relative_to(root, event.path)
            if path and path not in self.files and len(self.files) < _MOST_FILES:
                self.files.append(path)

    def _hear(self, event: events.Prompt) -> None:
        text = "" if event.private else event.text
        words = f"{event.command} {own_words(text).strip() or text}".strip()
        if event.mid_turn:
            self.request = shorten(f"{self.request} / {words}", _REQUEST_LENGTH)
            self.private |= event.private
            return
        # "Have a subagent review the last commit" has many words, and still names no subject.
        needed = _SUBJECT_WORDS * (2 if is_housekeeping(words) else 1)
        stands_alone = len(topic_words(words[:_REQUEST_LENGTH])) >= needed
        fresh = Exchange(
            request=shorten(words, _REQUEST_LENGTH),
            answers=self.proposal if not stands_alone or is_short_answer(text) else "",
            subject=_subject(text, self.subject, stands_alone),
            subject_age=0 if stands_alone or not self.subject else self.subject_age + 1,
            private=event.private,
        )
        vars(self).update(vars(fresh))


def _subject(prompt: str, earlier: str, stands_alone: bool) -> str:
    """Lessons quote this, and must not bring an old "don't commit yet" back with them."""
    if earlier and not stands_alone:
        return earlier
    sentences = user_sentences(prompt)[:_SUBJECT_SENTENCES]
    return (
        shorten(" ".join(s for s in sentences if not is_constraint(s)), _SUBJECT_LENGTH) or earlier
    )
