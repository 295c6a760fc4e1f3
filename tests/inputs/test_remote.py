"""What fuzzing found in a remote's head and segments."""

import gzip
import hashlib
import json
from dataclasses import replace

import pytest

from rainman_core.sync import log
from rainman_core.sync.admission import Admission
from rainman_core.sync.changes import Change
from rainman_core.system.errors import InvalidInput

WRITER = "0123456789ab"
SOUND = Change("put", "a1", {"id": "a1", "content": "Use tabs"}, 1, WRITER)


def test_a_head_with_a_checksum_of_another_type_is_damaged():
    segment, _ = log.encode_segment([SOUND], (1, 1), log.Head(), WRITER, None)
    head = log.encode_head(log.Head().next([replace(segment, sha256=[])]), None)
    with pytest.raises(log.Damaged):
        log.decode_head(head, None)


@pytest.mark.parametrize(
    "odd", [json.loads("[" * 300 + "]" * 300), "a" * 2_000], ids=["deep", "long"]
)
def test_a_change_past_the_limits_is_refused_alone(engine, monkeypatch, odd):
    monkeypatch.setattr(log, "_LONGEST_CHANGE", 2_000)
    sent = [SOUND._replace(id="b2", body={"content": "Use pnpm", "odd": odd}), SOUND]
    segment, _ = log.encode_segment([SOUND, SOUND], (1, 1), log.Head(), WRITER, None)
    data = gzip.compress("\n".join(json.dumps(change.to_wire()) for change in sent).encode())
    segment = replace(segment, sha256=hashlib.sha256(data).hexdigest())
    refused, sound = log.decode_segment(segment, data, None)
    assert sound == SOUND
    with pytest.raises(InvalidInput, match="over 16 MB, or nested too deeply"):
        Admission(engine, "project").admit(refused)
    assert log.encode_segment([refused, sound], (1, 1), log.Head(), WRITER, None)[0].changes == 2
