"""The record of where a conversation ended: the user's corrections first, what they overruled last.

It is an episode, and shares a "subject:" key with the passages of each exchange that it sums up.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.memory import Memory

FORM = "conversation"
SETTLED = "decision"  # the category of one that is short and firm enough to be pushed
SAID = "The user said (later lines override earlier ones):"
ENDED = "The agent ended with: "
OVERRULED = "Before that, and rejected where it differs from the above:"
ASKED = "The user first asked: "
IDEA = "The agent's earlier idea: "
PLANNED = "Implement the approved plan: "  # the request of a session that begins with a plan
BEFORE = "The user had said: "
TAKEN_BACK = "The user took back: "
_KEY = "subject:"


def subject_key(event_id: str) -> str:
    return _KEY + event_id


def subject_keys(memory: Memory) -> list[str]:
    return [key for key in memory.keys if key.startswith(_KEY)]


def render(said: list[str], ended: str, overruled: list[str]) -> str:
    lines = [SAID, *(f"- {line}" for line in said), ended and ENDED + ended]
    lines += [OVERRULED, *(f"- {line}" for line in overruled)] if overruled else []
    return "\n".join(filter(None, lines))


def listed(memory: Memory) -> tuple[list[str], list[str]]:
    """What `render` was given as said, and as overruled."""
    said, _, overruled = memory.content.partition(f"\n{OVERRULED}\n")
    return _items(said), _items(overruled)


def users_lines(memory: Memory) -> list[str]:
    """All that the user said to settle it, in earlier sessions too."""
    said, overruled = listed(memory)
    return [line.removeprefix(BEFORE) for line in overruled if line.startswith(BEFORE)] + said


def point(memory: Memory) -> str:
    """The user's last word in a conversation's record; empty for any other memory."""
    return "".join(listed(memory)[0][-1:]) if memory.form == FORM else ""


def outcome(memory: Memory) -> str:
    """The record without its labels, and without the first request."""
    text = "\n".join(line for line in memory.content.split("\n") if ASKED not in line)
    for label in (SAID, ENDED, OVERRULED, IDEA, BEFORE, TAKEN_BACK):
        text = text.replace(label, "")
    return text


def abridged(memory: Memory) -> Memory:
    """A copy with only the user's words, to stand beside another record."""
    from copy import copy

    said, overruled = listed(memory)
    short = copy(memory)
    short.content = render(said, "", [line for line in overruled if not line.startswith(IDEA)])
    return short


def _items(text: str) -> list[str]:
    return [line[2:] for line in text.split("\n") if line.startswith("- ")]
