"""The rules that hold in every session."""

from __future__ import annotations

from rainman_core.model.filters import Filter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.engine import Engine
    from rainman_core.memory import Memory

_MOST_READ = 60  # more than any brief has room for
_USER_RULES = Filter(forms=["rule"], trusts=["user"])


def standing_rules(engine: Engine) -> list[Memory]:
    """This user's stated or confirmed rules: pinned, then most repeated, then newest."""
    rules = list(engine.select(_USER_RULES, _MOST_READ, "last_used"))
    if engine.lagging:  # the first session after an upgrade must still know the rules
        found = [rule for rule in engine.scan("rule") if rule.trust == "user"]
        rules = [rule for rule in reversed(found) if rule.state == "active" and not rule.workspace]
    policy, now = engine.settings.policy, engine.now()
    allowed = [rule for rule in rules if policy.may_push(rule, now)]
    confirmed = [rule for rule in allowed if not (rule.provisional or rule.has_expired(now))]
    return sorted(confirmed, key=lambda rule: (not rule.pinned, -min(rule.recall_count, 3)))


def unread_rules(engine: Engine) -> int:
    """How many more there are than `standing_rules` looks at."""
    return max(engine.count(_USER_RULES) - _MOST_READ, 0)
