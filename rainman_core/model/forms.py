"""A memory's form says what made it. This table says how a lesson of each form is treated."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.memory import Memory

# Keys of a lesson's metadata.
SESSIONS = "sessions"  # the ids of the latest in which it was seen
WRONG_FORM = "wrong"  # a command that fails, with its folder and its error
COMMAND = "command"  # the parts of a command that works


class Form:
    def __init__(
        self,
        *,
        claim: bool = False,
        warning: bool = False,
        on_error: bool = False,
        on_prompt: bool = False,
        shareable: bool = True,
        label: str = "",
        provisional: str = "unconfirmed",
        half_life: int = 0,
    ) -> None:
        self.claim = claim  # a later lesson can correct it, unlike the report of an incident
        self.warning = warning  # pushed when a file that it cites is opened
        self.on_error = on_error  # pushed when an error that it quotes comes back
        self.on_prompt = on_prompt  # saved on purpose, and so pushed when a prompt is about it
        self.shareable = shareable  # offered to the team, and to the user's other projects
        self.label = label  # what an offer to share calls it
        self.provisional = provisional  # said beside it while it is provisional
        self.half_life = half_life  # in days without a use; with 0 its category decides


FORMS = {
    "": Form(claim=True, warning=True, on_error=True, on_prompt=True),
    "rule": Form(
        claim=True,
        warning=True,
        on_error=True,
        on_prompt=True,
        label="a rule",
        provisional="inferred, not confirmed",
    ),
    "card": Form(on_error=True, label="a verified fix", provisional="fix not verified"),
    "mistake": Form(label="a recurring mistake", half_life=180),
    "command": Form(label="a command that works", half_life=90),
    "runbook": Form(label="a confirmed runbook", provisional="draft", half_life=180),
    "conversation": Form(shareable=False, half_life=180),
    # Only earlier releases made these. They are recalled when asked for, and never pushed.
    "decision": Form(claim=True, label="a decision"),
    "cause": Form(label="a diagnosis"),
    "dead_end": Form(label="a dead end"),
    "recurrence": Form(),
    "thread": Form(shareable=False, half_life=15),
}
CLAIM_FORMS = tuple(name for name, form in FORMS.items() if form.claim)
PROMPT_FORMS = tuple(name for name, form in FORMS.items() if form.on_prompt)
_OTHER = Form()  # an episode's, a reference's, or one from another release


def form_of(memory: Memory) -> Form:
    return FORMS.get(memory.form, _OTHER)


def seen_in(memory: Memory) -> set[str]:
    listed = memory.metadata.get(SESSIONS)
    return set(map(str, listed)) if isinstance(listed, list) else set()
