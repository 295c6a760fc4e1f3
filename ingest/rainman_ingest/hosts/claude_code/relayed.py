"""Prompts that the agent has arranged for itself, which a hook cannot tell from typed ones."""

from __future__ import annotations

import os

from rainman_core.system.untyped import as_dict, as_text
from rainman_ingest.hosts.claude_code.fields import content_blocks
from rainman_ingest.hosts.lines import read_records


def agent_sent(transcript: object, prompt: str) -> bool:
    """Whether a tool call in this session, such as one that sets a timer, held this prompt."""
    if not (isinstance(transcript, str) and os.path.isfile(transcript)):
        return False
    wanted = prompt.split()
    with open(transcript, "rb") as file:
        for _, _, record in read_records(file, 0):
            for block in content_blocks(as_dict(record.get("message")).get("content")):
                given = as_dict(block.get("input"))
                if any(
                    as_text(given.get(name)).split() == wanted for name in ("prompt", "message")
                ):
                    return True
    return False
