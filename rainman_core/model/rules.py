"""What a rule's record says beyond its text: where it holds, and the order that it gives."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.memory import Memory

# Keys. A rule with neither holds in its layer: this project, or all of them.
FOLDER = "folder:"
ONLY_IN_SESSION = "only-in:"
CANDIDATE = "candidate"  # it was inferred, so that these can be counted without being read
FACT = "noted-fact"  # the user told it, and the agent noted it. It is no rule, and it fades
SAID_OF_ALL = "all_projects"  # in metadata: it was global from the start, and not moved there
GUARD = "guard"  # in metadata: the check that is proposed for it
WRITTEN = "written"  # in metadata: the line of an instruction file that says the same
HOSTS_NOTE = "hosts_note"  # in metadata: the file of the host's own memory that holds that line


def folder_of(rule: Memory) -> str:
    return next((key[len(FOLDER) :] for key in rule.keys if key.startswith(FOLDER)), "")


def place_of(rule: Memory) -> tuple[str, bool]:
    """Rules for different places do not conflict: the narrower one is an exception."""
    return folder_of(rule), is_for_one_session(rule)


def is_for_one_session(rule: Memory) -> bool:
    return any(key.startswith(ONLY_IN_SESSION) for key in rule.keys)


def holds_in_session(rule: Memory, session: str) -> bool:
    return not is_for_one_session(rule) or f"{ONLY_IN_SESSION}{session}" in rule.keys


def is_candidate(memory: Memory) -> bool:
    """A possible rule, which waits in review and is never pushed."""
    return memory.form == "rule" and memory.provisional


def order_of(rule: Memory) -> str:
    """The order itself, without the words around it, unless the rule has been edited since."""
    order = str(rule.metadata.get("order") or rule.metadata.get("quote") or rule.content)
    was_said = rule.form == "rule" or FACT in rule.keys
    return order if was_said and order in rule.content else rule.content
