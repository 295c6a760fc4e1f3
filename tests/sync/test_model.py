"""Several devices act and sync in a seeded order, and must end as a simple model says."""

import os
import random
from dataclasses import dataclass, field

import pytest

from rainman_core.lifecycle import linking, overview, sharing
from rainman_core.model.filters import EVERYTHING
from support.devices import settle
from support.projects import files_holding

_ACTS = {"add": 3, "repeat": 2, "append": 5, "supersede": 4, "forget": 1, "move": 1, "sync": 6}


@dataclass
class Model:
    lines: dict[str, set[str]] = field(default_factory=dict)  # by each memory's first line
    forgotten: set[str] = field(default_factory=set)
    plain: set[str] = field(default_factory=set)  # may be saved twice or forgotten; never edited
    movable: set[str] = field(default_factory=set)  # may be moved; never superseded


def first_line(memory):
    return memory.content.partition("\n")[0]


def act(name, one, chance, model):
    text = f"w{chance.getrandbits(40):x} x{chance.getrandbits(40):x}"
    here = sorted(one.memories().values(), key=lambda m: list(model.lines).index(first_line(m)))
    plain = [m for m in here if first_line(m) in model.plain]
    movable = [m for m in here if first_line(m) in model.movable]
    others = [m for m in here if m not in plain + movable and m.state == "active"][:3]
    is_personal = one.layer == "local"
    if name == "add":
        one.add(text)
        model.lines[text] = {text}
        chance.choice([model.plain, model.movable, set(), set()]).add(text)
    elif name == "repeat" and is_personal and (said := sorted(model.plain - model.forgotten)):
        one.add(chance.choice(said))
    elif name == "append" and (editable := others + movable):
        memory = chance.choice(editable)
        one.append(memory.id, text)
        model.lines[first_line(memory)].add(text)
    elif name == "supersede" and others[1:]:
        new, old = chance.sample(others, 2)
        with one.engine() as engine:
            linking.link(engine, new.id, "supersedes", old.id, by="user")
    elif name == "forget" and plain:
        memory = chance.choice(plain)
        one.forget(memory.id)
        model.forgotten.add(memory.content)
    elif name == "move" and is_personal and movable:
        with one.engine() as engine:
            sharing.share(engine, chance.choice(movable).id, "global", by="user")
    elif name == "sync":
        one.sync()


def export(device):
    with device.engine() as engine:
        return list(overview.exported(engine, EVERYTHING))


def leads_to_a_current_one(record, records, seen=()):
    successors = [r for r in records if r["links"].get(record["id"]) == "supersedes"]
    return record["state"] == "active" or any(
        leads_to_a_current_one(each, records, (*seen, record["id"]))
        for each in successors
        if each["id"] not in seen
    )


@pytest.mark.parametrize("seed", range(int(os.environ.get("SYNC_TEST_SEEDS", "3"))))
def test_devices_end_as_the_model_says(device, place, seed):
    chance, model = random.Random(seed), Model()
    scope = "team" if seed % 3 == 2 else "personal"
    devices = [device(f"device{number}").join(place, scope) for number in range(3)]
    for each in devices:
        each.clock.advance(days=chance.randint(-300, 300))
    for _ in range(8):
        act("add", devices[0], chance, model)
    settle(*devices)
    for name in chance.choices(list(_ACTS), list(_ACTS.values()), k=50):
        act(name, chance.choice(devices), chance, model)
    settle(*devices)
    records, *others = map(export, devices)
    views = [
        sorted((r["id"], r["content"], r["state"]) for r in each) for each in (records, *others)
    ]
    assert views[1:] == [views[0]] * 2
    served = {line for record in records for line in record["content"].split("\n")}
    kept = [lines for text, lines in model.lines.items() if text not in model.forgotten]
    assert served == set().union(*kept)
    assert all(leads_to_a_current_one(record, records) for record in records)
    for text in model.forgotten:
        assert files_holding(text.split()[0], *(each.home for each in devices)) == []
        assert scope == "team" or text.encode() not in place.contents()
    assert [(r.pulled, r.pushed) for r in (each.sync() for each in devices)] == [(0, 0)] * 3
