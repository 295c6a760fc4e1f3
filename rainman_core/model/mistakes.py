"""What sort of mistake a lesson is about, which decides when it is worth saying."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.memory import Memory

SORT = "sort"  # the key in a lesson's metadata

QUIRK = "quirk"  # of the shell: any command in any task can meet it
HIDDEN = "hidden"  # neither the error nor the repository shows what works
PLAIN = "plain"  # the error says as much, so little is lost by making it
LINT = "lint"  # rules that new code keeps breaking


def sort_of(mistake: Memory) -> str:
    """Release 0.2.0 noted none. Its lessons get theirs when they are next seen."""
    sort = mistake.metadata.get(SORT)
    return sort if sort in (QUIRK, HIDDEN, LINT) else PLAIN


def is_of_one_rule(mistake: Memory) -> bool:
    """One lint rule: what a formatter mends, or any that release 0.2.0 kept."""
    return any(key.startswith("rule:") for key in mistake.keys)
