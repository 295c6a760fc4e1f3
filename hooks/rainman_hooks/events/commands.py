"""The slash commands that the hook carries out, as only it knows that a person typed them.

The result goes straight to the user: the model could misreport it, and must not read what has
not been reviewed.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from rainman_core.engine import Engine
from rainman_core.lifecycle import guards
from rainman_core.project.describe import one_line
from rainman_core.system.errors import InvalidInput, NotFound, RainmanError
from rainman_hooks.call import Call
from rainman_ingest.hosts.transcripts import transcripts_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.lifecycle.review import Item

_MOST_GUARDS = 15
_MOST_QUESTIONS = 7
_ROOM = 6_000  # Claude Code cuts a message at 10,000 characters
_QUOTED_CHARS = 100
_SHORTEST_ID = 4  # or the "a" of "a bit dated" would name a memory
_ANSWERS = {"yes": True, "approve": True, "no": False, "reject": False}


def handle(call: Call) -> None:
    name, *rest = call.hook.prompt.split(None, 1)
    if name not in _COMMANDS:
        return
    try:
        outcome = _COMMANDS[name](call, "".join(rest).strip())
    except RainmanError as error:
        outcome = f"Nothing was changed: {error}."
    call.tell(f"Rainman: {outcome}")
    if not call.has_spoken():
        call.say("command", f"The user has been shown the result of {name}.", [])


def _actor(call: Call) -> str:
    """An agent can start a scripted session, run the hook itself, or have a timer send a prompt."""
    hook, host = call.hook, call.host
    if hook.is_scripted or (host.is_agent_shell() and not host.project_folder()):
        return "agent"
    return "agent" if transcripts_of(hook.host).agent_sent(hook.transcript, hook.prompt) else "user"


def _guard(call: Call, given: str) -> str:
    """`[off] [ID [CHECK]]`"""
    if not given:
        lines = [_guard_line(guard) for guard in guards.listed(call.engine)[:_MOST_GUARDS]]
        return "\n".join(lines) or "No guard is on or proposed."
    first, *others = given.split(None, 1)
    rest = "".join(others)
    if first in ("off", "--off"):
        was_on = guards.turn_off(call.engine, rest, by=_actor(call))
        return "The guard is off." if was_on else "That guard was not on."
    return _guard_line(guards.set_guard(call.engine, first, rest.strip("`"), by=_actor(call)))


def _guard_line(guard: guards.Guard) -> str:
    state, rule = "On" if guard.is_on else "Proposed", one_line(guard.rule.content, _QUOTED_CHARS)
    return f"{state}: `{guard.check}`, for “{rule}” ({guard.rule.id})"


def _status(call: Call, given: str) -> str:
    from rainman_core.lifecycle.account import account_of
    from rainman_core.lifecycle.account_text import SLASH, account_lines

    lines = account_lines(account_of(call.engine), SLASH)
    behind = " (its index is being rebuilt, so this may be incomplete)" * call.engine.lagging
    return "\n".join([call.engine.project.root + behind, *lines])


def _wrong(call: Call, given: str) -> str:
    """`[ID]`, by default of the memory that was last announced. Any reason after it is ignored."""
    from rainman_core.lifecycle.editing import withdraw

    named = given.split()[0] if given else _last_announced(call)
    for engine in _projects(call):
        is_start = len(named) >= _SHORTEST_ID and engine.ids_starting_with(named.lower(), 1)
        if is_start or engine.find(named):
            memory = withdraw(engine, named, by=_actor(call))
            call.record("wrong", ids=[memory.id])
            call.say("command", f"The user says that memory {memory.id} is wrong. Ignore it.", [])
            text, undo = one_line(memory.content, _QUOTED_CHARS), f"rainman restore {memory.id}"
            return f"“{text}” is archived, and will not be recalled again. To undo: {undo}"
    alone = "/rainman:wrong alone means the one just recalled"
    raise NotFound(f"no memory has the id {named[:80]!r}; {alone}")


def _last_announced(call: Call) -> str:
    """Never one that the user has not seen, such as a file's warning."""
    from rainman_hooks.push.announcing import ANNOUNCED

    for entry in reversed(call.log.entries()):
        if entry.get("event") == "guard":
            way = f"/rainman:guard off {entry['ids'][0]}"
            raise InvalidInput(f"a guard stopped the last call; to turn it off, type {way}")
        if entry.get("event") == "push" and entry["why"] in ANNOUNCED:
            if entry.get("ids") and call.settings["announce"] and not entry.get("agent"):
                return str(entry["ids"][0])
            break
    raise InvalidInput("no memory was just shown to you, so name one by its id")


def _projects(call: Call) -> Iterator[Engine]:
    """A repository inside the session's folder pushes its own memories."""
    yield call.engine
    yield from (Engine(root, clock=call.engine.now, blocking=False) for root in call.visited())


def _review(call: Call, given: str) -> str:
    """`[yes ID...] [no ID...]`"""
    from rainman_core.lifecycle import review

    answers, approves = {}, None
    for word in given.replace(",", " ").split():
        if word.lower() in _ANSWERS:
            approves = _ANSWERS[word.lower()]
        elif approves is None:
            raise InvalidInput("answer with /rainman:review yes ID, or /rainman:review no ID")
        else:
            item = _as_shown(call, review.find(call.engine, word))
            answers[item.id] = item, approves
    if given and not answers:
        raise InvalidInput("name what you are answering by its id")
    lines: list[str] = []
    for item, approves in answers.values():
        text = one_line(item.memory.content, 3 * _QUOTED_CHARS)
        try:
            (review.approve if approves else review.reject)(call.engine, item, by=_actor(call))
            lines.append(f"{'Approved' if approves else 'Rejected'} {item.id}: “{text}”")
        except RainmanError as error:
            lines.append(f"{item.id} was not changed: {error}.")
    return "\n".join([*lines, *_questions(call, review.pending(call.engine))])


def _as_shown(call: Call, item: Item) -> Item:
    listings = [entry.get("shown", {}) for entry in call.log.entries()]
    shown = [listing[item.id] for listing in listings if item.id in listing]
    if shown and shown[-1] != item.wording:
        raise InvalidInput(f"{item.id} has changed since it was shown; see /rainman:review again")
    return item


def _questions(call: Call, items: list[Item]) -> list[str]:
    """Texts are shown whole: approval is of every word."""
    if not items:
        return ["Nothing awaits review."]
    lines, shown = [f"{len(items)} to review."], {}
    for item in items[:_MOST_QUESTIONS]:
        texts = [("", item.memory), *([("in its place: ", item.other)] if item.other else [])]
        block = [f"  {lead}“{' '.join(memory.content.split())}”" for lead, memory in texts]
        if sum(map(len, lines + block)) > _ROOM:
            lines.append(f"{item.id}  is too long for here: `rainman review` shows it")
        else:
            lines += [f"{item.id}  {item.question}", *block]
            shown[item.id] = item.wording
    call.record("review", shown=shown)
    return [*lines, "Answer with /rainman:review yes ID... no ID... (an id's start is enough)"]


_COMMANDS: dict[str, Callable[[Call, str], str]] = {
    "/rainman:guard": _guard,
    "/rainman:review": _review,
    "/rainman:status": _status,
    "/rainman:wrong": _wrong,
}
