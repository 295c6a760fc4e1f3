"""A hook in an encrypted home whose key is missing or wrong."""

from __future__ import annotations

from rainman_core.project import missed_sessions
from rainman_hooks.call import for_the_user
from rainman_hooks.outages import is_news
from rainman_ingest import hosts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.system.errors import Locked
    from rainman_ingest.hosts import HookEvent


def answer(data: str, hook: HookEvent, why: Locked) -> str:
    """Nothing for the agent, and one line in each session for the user."""
    missed_sessions.note(data, hook.session_id, ended=hook.kind == "session_end")
    is_read = hook.shows_notices and not hook.is_scripted
    if not (is_read and is_news(data, f"{hook.session_id} locked")):
        return ""
    notice = f"Rainman is off: {why}. This session is learned once the key is back."
    return hosts.named(hook.host).render(hook, notice=for_the_user(notice))
