"""What sync reads from a folder that anyone in the team can write to."""

import gzip
import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from eval.support.fuzzing.draw import Draw
from eval.support.fuzzing.stores import BYSTANDER, damaged_record, empty_project, ids, still_works
from rainman_core import service
from rainman_core.engine import Engine
from rainman_core.memory import Memory
from rainman_core.model.filters import EVERYTHING
from rainman_core.project.remotes import load_remotes
from rainman_core.sync import log
from rainman_core.sync.encryption import Secret
from rainman_core.sync.joining import add_remote
from rainman_core.sync.storage import HEAD
from rainman_core.sync.syncing import sync
from rainman_core.system.errors import SyncError

_WRITER = "0123456789ab"


def remote_head(data: bytes) -> None:
    """A head is refused by name, or can be used, written again and read back."""
    draw = Draw(data)
    head, segment = _published([{"op": "drop", "id": "a", "body": {}}], 1)
    for _ in range(draw.below(3)):
        draw.damage(head)
    text = json.dumps(head).encode()
    with suppress(SyncError):
        read = log.decode_head(draw.tear(text) if draw.below(4) == 3 else text, None)
        read.continues("a", 1, "mark")
        for each in read.segments:
            assert {each: read.is_garbage(each.name)} == {each: False}
            log.decode_segment(each, segment, None)
        following = read.next(read.segments)
        written = log.encode_head(following, None)
        try:
            assert log.decode_head(written, None) == following
        except SyncError as error:
            raise AssertionError("it wrote a head that it cannot read") from error


def remote_changes(data: bytes) -> None:
    """A bad change is refused alone, and a team's remote raises nobody's trust."""
    draw = Draw(data)
    scope = draw.pick(("team", "personal"))
    changes = [{"op": "put", "id": BYSTANDER["id"], "body": BYSTANDER}]
    changes += (_change(draw, name) for name in ids(draw))
    with empty_project() as engine:
        folder = Path(engine.project.root).with_name("remote")
        folder.mkdir()
        add_remote(engine, scope, str(folder), "shop", Secret())
        service.remember(
            engine, Memory("Deploy on Mondays", layer="project" if scope == "team" else "local")
        )
        _sync(engine)
        (path,) = (each for each in folder.rglob(HEAD) if "global" not in each.parts)
        before = json.loads(path.read_bytes())["state"]
        head, segment = _published(changes, before["step"] + 1, before)
        path.with_name(head["state"]["segments"][-1]["name"]).write_bytes(segment)
        path.write_text(json.dumps(head))
        _sync(engine)
        arrived = [each for each in engine.select(EVERYTHING) if "Mondays" not in each.content]
        assert scope != "team" or all(each.trust == "team" for each in arrived)
        still_works(engine)
        _sync(engine)


def _sync(engine: Engine) -> None:
    for remote in load_remotes(engine.env):
        sync(engine, remote)


def _change(draw: Draw, name: str) -> dict[str, Any]:
    operation = draw.pick(("put", "put", "note", "drop"))
    body = {"text": "Use tabs", "uses": [1.0], "pinned": True, "links": {"a0": "related"}}
    if operation == "drop":
        body = {"reason": draw.pick(("merged", "forgotten")), "blocks": ["event:a"], "into": "a0"}
    draw.damage(body)
    body = damaged_record(draw, name, secret=True) if operation == "put" else body
    text = json.dumps(body)
    # JSON that orjson refuses damages a whole segment, which `remote_head` covers.
    is_plain = not any(word in text for word in ("NaN", "Infinity", "\\ud83d"))
    return {"op": operation, "id": name, "body": body if is_plain else {}}


def _published(
    changes: list[dict[str, Any]], step: int, before: dict[str, Any] | None = None
) -> tuple[dict[str, Any], bytes]:
    """A head and its newest segment, written without Rainman's own encoder and checks."""
    lines = (json.dumps(change | {"step": step, "writer": _WRITER}) + "\n" for change in changes)
    text = "".join(lines).encode()
    data = gzip.compress(text, mtime=0)
    listed = {"name": f"{step:010}-{_WRITER}-00000000.gz", "first": step, "last": step}
    listed |= {"sha256": hashlib.sha256(data).hexdigest(), "changes": len(changes)}
    state = before or {"log": "a", "trail": {}, "segments": [], "lock": None}
    state |= {"step": step, "segments": [*state["segments"], listed | {"bytes": len(text)}]}
    state["trail"][str(step)] = "mark"
    return {"format": log.FORMAT, "version": log.VERSION, "state": state}, data


SEEDS = {remote_head: (), remote_changes: ()}
