"""Moving a stored fixture, some of whose files name the folder that they were written in."""

import json
from pathlib import Path

from rainman_core.memory import derive_id

PLACEHOLDER = "/fixture"
ORIGIN = "https://example.com/acme/shop.git"  # only ever a name
_JSON = (".json", ".jsonl", ".visits", ".briefed")


def relocate(folder: Path, old: str, new: str) -> None:
    data = folder / "home" / "data"
    for remote_file in data.glob("projects/*/sync/*.json"):
        remote = json.loads(remote_file.read_bytes()).get("remote")
        if remote:
            _rename_ledgers(data, remote_file.parents[1].name, remote, old, new)
    before, after = (json.dumps(name)[1:-1].encode() for name in (old, new))
    for path in [path for path in data.rglob("*") if path.suffix in _JSON]:
        path.write_bytes(path.read_bytes().replace(before, after))


def _rename_ledgers(data, project_id, remote, old, new):
    """A ledger is named after its remote's URL."""
    owners = {
        f"team/{remote['workspace']}": project_id,
        f"personal/projects/{remote['workspace']}": project_id,
        "personal/global": "global",
    }
    urls = remote["url"], remote["url"].replace(old, new)
    for place, owner in owners.items():
        before, after = (derive_id(url, place, owner) for url in urls)
        for path in list(data.rglob(f"ledger-{before}*")):
            path.rename(path.with_name(path.name.replace(before, after)))
