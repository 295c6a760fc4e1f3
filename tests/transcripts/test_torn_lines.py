"""What a crash leaves on a line costs only the record that it tore."""

import io
import json

import pytest

from rainman_ingest.hosts.lines import read_records, record_at, unreadable_lines

RECORD = {"type": "user", "message": {"content": 'Use "C:\\", not } or {\\" or \\\\'}}
WHOLE = json.dumps(RECORD).encode()


def records(data):
    file = io.BytesIO(data)
    found = list(read_records(file, 0))
    assert [start for start, _, _ in found] == [0, *(end for _, end, _ in found[:-1])]
    assert all(record_at(file, start) == record for start, _, record in found if record)
    return [record for _, _, record in found if record]


def test_a_record_is_read_wherever_the_one_before_it_was_torn():
    for cut in range(1, len(WHOLE)):
        assert records(WHOLE[:cut] + WHOLE + b"\n")[-1] == RECORD


@pytest.mark.parametrize(
    ("line", "count"),
    [
        (b"\0" * 4096 + WHOLE, 1),
        (WHOLE[:30] + b"\0\0" + WHOLE + b"\r", 1),
        (WHOLE + b"\0\0", 1),
        (WHOLE + WHOLE, 2),
        (WHOLE + b"\0" + WHOLE[:9] + WHOLE, 2),
        (WHOLE[:30], 0),
    ],
    ids=["nuls", "torn-nuls", "nuls-after", "no-newline", "all", "only-torn"],
)
def test_whole_records_are_read_among_the_damage(line, count):
    assert records(line + b"\n" + WHOLE + b"\n") == [RECORD] * (count + 1)


def test_a_line_that_is_still_being_written_gives_none_of_its_inner_objects():
    assert list(read_records(io.BytesIO(WHOLE[:-1]), 0)) == []


def test_damage_is_reported_by_its_line():
    lines = [WHOLE + WHOLE, b"", WHOLE[:9] + WHOLE + b"\0x", WHOLE, b"junk", b""]
    assert list(unreadable_lines(io.BytesIO(b"\n".join(lines)))) == [3, 5]
