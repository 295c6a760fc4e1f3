"""What a user can attach or invoke by hand: two resources and two prompts."""

from __future__ import annotations

from dataclasses import replace
from urllib.parse import unquote

from mcp import types

from rainman_core.memory import Memory
from rainman_core.model.filters import Filter
from rainman_core.model.rules import is_for_one_session
from rainman_core.system.errors import InvalidInput, NotFound
from rainman_core.text.quoting import wrap
from rainman_mcp import tools
from rainman_mcp.listing import listing
from rainman_mcp.tool import Call

_BRIEF = "rainman://brief"
_MEMORY = "rainman://memory/"

RESOURCES = [
    types.Resource(
        uri=_BRIEF,
        name="brief",
        description="This project's standing rules and strongest lessons.",
        mime_type="text/plain",
    )
]
TEMPLATES = [
    types.ResourceTemplate(
        uri_template=_MEMORY + "{id}",
        name="memory",
        description="One memory, whole.",
        mime_type="text/plain",
    )
]
PROMPTS = [
    types.Prompt(
        name="before_task",
        description="Recall what is known about a task before starting it.",
        arguments=[types.PromptArgument(name="task", description="What to do", required=True)],
    ),
    types.Prompt(name="save_lessons", description="Save what this session has taught."),
]
_SAVE_LESSONS = """\
Look back over this session for what would cost a later one time and cannot be read from the code:
a decision and its reason, the root cause of a bug and its fix, an approach that failed and why, a
convention that I asked for. Call remember once for each, with its category and files, in words that
are clear on their own. Leave out progress reports, guesses and secrets. If there is nothing of the
kind, say so and save nothing."""


def read_resource(uri: str, call: Call) -> str:
    """Wrapped, like a prompt's memories: a host puts both into a message of the user's."""
    return wrap(_resource(uri, call))


def _is_standing(rule: Memory, now: float) -> bool:
    return not (rule.provisional or rule.has_expired(now) or is_for_one_session(rule))


def _resource(uri: str, call: Call) -> str:
    engine = call.engine
    policy, now = engine.settings.policy, engine.now()
    if uri.rstrip("/") == _BRIEF:
        rules = engine.select(policy.narrow(Filter(forms=["rule"], trusts=["user"]), now), 10)
        shown = {rule.id: rule for rule in rules if _is_standing(rule, now)}
        for hit in engine.context(10):
            shown.setdefault(hit.memory.id, hit.memory)
        return listing(engine, list(shown.values()), "Current context:", "No memories yet.").text
    if uri.startswith(_MEMORY):
        memory = engine.get(unquote(uri.removeprefix(_MEMORY)))
        if not policy.may_serve(memory, now):
            raise NotFound("rainman-memory's settings hide this memory")
        return listing(engine, [memory], "One memory:", "").text
    raise NotFound(f"there is no resource {uri[:200]}")


def write_prompt(name: str, call: Call) -> str:
    if name == "save_lessons":
        return _SAVE_LESSONS
    if name != "before_task":
        raise NotFound(f"there is no prompt {name[:200]}")
    task = call.text("task").strip()
    if not task:
        raise InvalidInput("before_task needs the argument task")
    known = tools.recall(replace(call, arguments={"query": task})).text
    return f"What Rainman holds on this task:\n\n{wrap(known)}\n\nThe task: {task}"
