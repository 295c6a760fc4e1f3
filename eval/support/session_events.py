"""A finished session of Claude Code's, as events."""

import os
from collections.abc import Iterator

from rainman_ingest.events import Event
from rainman_ingest.hosts.claude_code.reader import Cursor, Reader, is_subagent_transcript


def read_events(path: str | os.PathLike[str]) -> Iterator[Event]:
    with open(path, "rb") as file:
        reader = Reader(file, Cursor(), subagent=is_subagent_transcript(path))
        for batch in reader.batches():
            yield from batch
        yield from reader.end_turn()
