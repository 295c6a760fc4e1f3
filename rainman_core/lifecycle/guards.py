"""Guards: checks on tool calls that rules carry. Anyone may propose one; only the user turns it on.

The hook before a tool call imports this, so what only a change needs is imported there.
"""

from __future__ import annotations

from rainman_core.model.filters import EVERYTHING, Filter
from rainman_core.model.rules import GUARD
from rainman_core.project import activations, notices
from rainman_core.project.activations import Activation
from rainman_core.shell.checks import Check
from rainman_core.system.errors import InvalidInput

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.engine import Engine
    from rainman_core.memory import Memory

_MOST_RULES_READ = 200


class Guard:
    def __init__(self, rule: Memory, check: str, *, is_on: bool, is_global: bool = False) -> None:
        self.rule = rule
        self.check = check
        self.is_on = is_on
        self.is_global = is_global


def active(engine: Engine) -> list[Guard]:
    """The guards that are on. One whose rule has ended or changed is turned off here, for good."""
    guards = []
    for activation in activations.load(engine.env):
        versions = _versions(engine, activation.memory_id)
        current = (rule for rule in versions if _is_current(engine, rule))
        rule = next((rule for rule in current if _seal(rule) == activation.seal), None)
        if rule:
            guards.append(Guard(rule, activation.check, is_on=True, is_global=activation.is_global))
        # A shared rule may be missing from one branch, and a global one hidden from one project.
        elif (versions or activation.layer == "local") and not engine.lagging:
            activations.remove(engine.env, activation.memory_id)
            why = "has changed" if any(_is_current(engine, r) for r in versions) else "has ended"
            text = f"the guard `{activation.check}` is off: its rule {activation.memory_id} {why}."
            notices.leave(engine.env, f"Rainman: {text}")
    return guards


def listed(engine: Engine) -> list[Guard]:
    """Those that are on, then those that are proposed, newest first."""
    guards = {guard.rule.id: guard for guard in active(engine)}
    for rule in engine.select(Filter(forms=["rule"]), _MOST_RULES_READ):
        if rule.id not in guards and (check := proposal(engine, rule)):
            guards[rule.id] = Guard(rule, check, is_on=False)
    return list(guards.values())


def guard_of(engine: Engine, rule: Memory) -> Guard | None:
    on = next((guard for guard in active(engine) if guard.rule.id == rule.id), None)
    check = proposal(engine, rule)
    return on or (Guard(rule, check, is_on=False) if check else None)


def can_carry_one(engine: Engine, rule: Memory) -> bool:
    return rule.form == "rule" and not rule.provisional and _is_current(engine, rule)


def proposal(engine: Engine, rule: Memory) -> str:
    """The check that was written for the rule, or else the one that its words give."""
    from rainman_core.language.bans import check_in

    if not can_carry_one(engine, rule):
        return ""
    written = rule.metadata.get(GUARD)
    try:
        return Check(written).text if isinstance(written, str) else check_in(rule.content)
    except InvalidInput:  # an import or a teammate's file can hold anything
        return ""


def set_guard(engine: Engine, memory_id: str, check: str = "", *, by: str) -> Guard:
    """Turn a rule's guard on, by default as proposed. An agent's `check` is only a proposal."""
    from rainman_core.lifecycle.authority import require_user

    rule = engine.get(memory_id)
    if not check:
        require_user(by, "turn a guard on", f"guard {rule.id}")
    if not can_carry_one(engine, rule):
        raise InvalidInput(
            f"{rule.id} cannot carry a guard: that takes a current, confirmed rule (a convention)"
        )
    proposed = proposal(engine, rule)
    check = validated(engine, check) if check else proposed
    if not check:
        raise InvalidInput(f"no check is proposed for {rule.id}; write one after the id")
    if check != proposed:
        rule = _write_check(engine, rule, check)
    if by == "user":
        activations.save(engine.env, Activation(rule.id, rule.layer, check, _seal(rule)))
    guard = guard_of(engine, rule) or Guard(rule, check, is_on=False)
    if guard.is_on:
        notices.take_back(engine.env, f"/rainman:guard {rule.id}")
    else:
        _offer(engine, guard)
    return guard


def validated(engine: Engine, check: str) -> str:
    text = Check(check).text
    if engine.redactor.text(text) != text:
        raise InvalidInput("a check may not hold a secret or private text")
    return text


def turn_off(engine: Engine, memory_id: str, *, by: str) -> bool:
    """Whether it was on. Its check stays proposed."""
    from rainman_core.lifecycle.authority import require_user

    rule = engine.get(memory_id)
    require_user(by, "turn a guard off", f"guard --off {rule.id}")
    _is_new_offer(engine, Guard(rule, proposal(engine, rule), is_on=False))  # they know of it
    return activations.remove(engine.env, rule.id)


def offer_one(engine: Engine) -> None:
    """Tell the user of the newest proposal that they have not heard of."""
    for guard in listed(engine):
        if not guard.is_on and _offer(engine, guard):
            return


def invitation(guard: Guard) -> str:
    memory_id = guard.rule.id
    return (
        f"a guard can stop `{guard.check}` before it runs. To turn it on, the user types"
        f" /rainman:guard {memory_id} or runs `rainman guard {memory_id}`"
    )


def _offer(engine: Engine, guard: Guard) -> bool:
    from rainman_core.project.describe import one_line

    is_new = _is_new_offer(engine, guard)
    if is_new:
        text = invitation(guard).replace("the user types", "type").replace(" runs `", " run `")
        notices.leave(engine.env, f"Rainman: for “{one_line(guard.rule.content, 100)}”, {text}.")
    return is_new


def _is_new_offer(engine: Engine, guard: Guard) -> bool:
    from rainman_core.memory import derive_id

    return notices.is_first_time(engine.env, f"guard-{derive_id(guard.rule.id, guard.check)}")


def _write_check(engine: Engine, rule: Memory, check: str) -> Memory:
    from rainman_core.lifecycle.editing import change

    return change(engine, rule.id, lambda memory: memory.metadata.update({GUARD: check}))


def _versions(engine: Engine, memory_id: str) -> list[Memory]:
    """From each layer, since a teammate's memory may have taken the id of the user's rule."""
    layers = (EVERYTHING.but(layers=[layer]) for layer in ("local", "global", "project"))
    found = [rule for where in layers for rule in engine.find_many([memory_id], where).values()]
    if engine.lagging:  # as after an upgrade, while the index is rebuilt
        return [rule for rule in engine.scan("rule") if rule.id == memory_id] or found
    return found


def _is_current(engine: Engine, rule: Memory) -> bool:
    return rule.state == "active" and not (rule.workspace or rule.has_expired(engine.now()))


def _seal(rule: Memory) -> str:
    """Notices an edit. It need not resist forgery: the check in force is the activation's own."""
    import zlib

    text = f"{rule.content}\0{rule.metadata.get(GUARD, '')}".encode("utf-8", "replace")
    return f"{zlib.crc32(text):08x}-{len(text)}"
