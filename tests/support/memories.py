"""Short ways to put a memory in a store and to see what is served."""

from rainman_core import service
from rainman_core.memory import Memory
from rainman_hooks.push.rules import standing_rules


def note(engine, text, trust="user", **fields):
    return service.remember(engine, Memory(text, trust=trust, source="cli", **fields)).memory


def rule(engine, text, trust="user", **fields):
    return note(engine, text, trust, category="convention", **fields)


def recalled(engine, query, *arguments):
    return [hit.memory.id for hit in engine.recall(query, *arguments, track=False)]


def served(engine, session=""):
    return [each.content for each in standing_rules(engine, session)]
