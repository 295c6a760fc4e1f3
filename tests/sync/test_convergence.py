"""Five devices add, edit, forget and sync in a seeded order, and some syncs are killed midway."""

import os
import random
import signal
import sys
import traceback

import pytest

from rainman_core.sync import layer_sync, tidying
from support.devices import all_texts
from support.projects import files_holding

_WRITES = {"execute", "executemany", "write", "writelines", "replace", "remove", "flush"}


def sync_until_killed(device, writes):
    """Sync in a process that gets SIGKILL before its nth write. False if it finished first."""
    left = iter(range(writes))

    def count(frame, event, function):
        if event == "c_call" and function.__name__ in _WRITES and next(left, None) is None:
            os.kill(os.getpid(), signal.SIGKILL)

    child = os.fork()
    if not child:
        try:
            sys.setprofile(count)
            device.sync()
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (0, -signal.SIGKILL)
    return bool(code)


def view(memory):
    if memory.layer == "project":  # trust, uses and automatic links are each user's own
        return memory.content, all_texts(memory), memory.author, memory.state
    return memory.to_dict()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="kills a forked process")
@pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork:DeprecationWarning")
@pytest.mark.parametrize("seed", range(int(os.environ.get("SYNC_TEST_SEEDS", "2"))))
def test_all_devices_end_equal_with_nothing_lost(device, place, monkeypatch, seed):
    monkeypatch.setattr(layer_sync, "SEGMENT_CHANGES", 3)  # so that pushes and pulls have parts
    monkeypatch.setattr(layer_sync, "_SEGMENTS_AT_ONCE", 2)
    monkeypatch.setattr(tidying, "MERGED_AT_ONCE", 3)
    chance = random.Random(seed)
    scope, log = [("personal", "personal/projects/shop"), ("team", "team/shop")][seed % 2]
    devices = [device(f"device{number}").join(place, scope) for number in range(5)]
    for each in devices:
        each.clock.advance(days=chance.randint(-3000, 3000))
    written, forgotten, kills = {}, set(), 0
    for turn in range(90):
        one = chance.choice(devices)
        act = chance.choices(["add", "edit", "forget", "sync", "kill"], [3, 5, 1, 5, 4])[0]
        text = f"w{chance.getrandbits(40):x} x{chance.getrandbits(40):x}"
        if act == "sync":
            one.sync()
        elif act == "kill":
            kills += sync_until_killed(one, chance.randrange(30, 400))
        elif act == "add" or turn < 5:
            written[one.add(text)] = {text}
        elif here := sorted(one.memories(), key=list(written).index)[:4]:
            chosen = chance.choice(here)
            if act == "edit":
                one.edit(chosen, text)
                written[chosen].add(text)
            else:
                one.forget(chosen)
                forgotten.add(chosen)
    for each in devices + devices:
        each.sync()
    assert kills >= 3
    first, *others = [{id: view(m) for id, m in each.memories().items()} for each in devices]
    assert others == [first] * 4
    kept = {id: all_texts(memory) for id, memory in devices[0].memories().items()}
    assert kept == {id: texts for id, texts in written.items() if id not in forgotten}
    remote = place.contents(log)
    for word in [text.split()[0] for id in forgotten for text in written[id]]:
        assert word.encode() not in remote
        assert files_holding(word, *(each.home for each in devices)) == []
    assert [(r.pulled, r.pushed) for r in (each.sync() for each in devices)] == [(0, 0)] * 5
