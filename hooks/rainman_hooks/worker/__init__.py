"""The process that a hook leaves behind, and the message that tells it what to do."""

from __future__ import annotations

import json

from rainman_ingest.hosts import HookEvent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_hooks.call import JobName


class Message:
    """It goes through a pipe, because the event is not redacted yet and may not be stored."""

    def __init__(self, folder: str, jobs: list[JobName], hook: HookEvent) -> None:
        self.folder = folder
        self.jobs = jobs
        self.hook = hook

    def encode(self, *, with_payload: bool = True) -> bytes:
        bulky = ("command", "output", "written", *([] if with_payload else ["payload"]))
        hook = {name: value for name, value in vars(self.hook).items() if name not in bulky}
        return json.dumps([self.folder, self.jobs, {"payload": {}} | hook]).encode()

    @classmethod
    def decode(cls, message: bytes) -> Message:
        folder, jobs, hook = json.loads(message)
        return cls(folder, jobs, HookEvent(**hook))
