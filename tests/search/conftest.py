import pytest

from rainman_core.memory import Memory


@pytest.fixture
def store(engine, clock):
    """Stores memories by id, as given: no links are made and no duplicates merged."""

    def put(days_old=0, **contents):
        memories = []
        for name, given in contents.items():
            memory = given if isinstance(given, Memory) else Memory(given)
            memory.id = name
            memory.timestamp = memory.timestamp or clock() - days_old * 86_400 - 1
            memories.append(memory)
        engine.put(memories)

    return put


@pytest.fixture
def ask(engine):
    """The ids that a recall gives, without counting it as a use."""
    return lambda query, *arguments, **options: [
        hit.memory.id for hit in engine.recall(query, *arguments, track=False, **options)
    ]
