"""Choosing which segments to write again, so that forgotten text goes and the head stays short."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from rainman_core.sync.log import SEGMENT_BYTES, SEGMENT_CHANGES, Segment

MERGED_AT_ONCE = 8
_WORTH_CLEARING = 100  # replaced versions in one segment


def next_run(segments: Sequence[Segment], waste: Mapping[str, tuple[int, bool]]) -> list[Segment]:
    """Neighbouring segments that should become one. `waste` is by name, as the ledger gives it."""
    for segment in segments:
        if waste[segment.name][1]:
            return [segment]
    for place, segment in enumerate(segments):
        dead = waste[segment.name][0]
        if dead >= _WORTH_CLEARING and 2 * dead > segment.changes:
            before = segments[max(place - 1, 0) : place + 1]
            live = sum(each.changes - waste[each.name][0] for each in before)
            fits = live <= SEGMENT_CHANGES and sum(each.bytes for each in before) <= SEGMENT_BYTES
            return list(before) if fits else [segment]
    return _small_tail(segments)


def _small_tail(segments: Sequence[Segment]) -> list[Segment]:
    """Like joins like, so a change is written only a few times until its segment is full."""
    run: list[Segment] = []
    changes = size = 0
    for segment in reversed(segments):
        is_far_larger = run and segment.changes > 2 * changes
        changes, size = changes + segment.changes, size + segment.bytes
        if is_far_larger or changes > SEGMENT_CHANGES or size > SEGMENT_BYTES:
            break
        run.insert(0, segment)
    return run if len(run) >= MERGED_AT_ONCE else []
