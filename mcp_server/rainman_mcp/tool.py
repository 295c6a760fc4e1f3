"""What a tool is: its advertised schema, the call it receives and the reply it gives.

Schemas are written by hand. Generated ones are twice as long, and the user pays for every
character in every session.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from rainman_core.engine import Engine
from rainman_core.lifecycle.authority import NotAllowed
from rainman_core.system.errors import InvalidInput

MAX_LIMIT = 50
TEXT: dict[str, Any] = {"type": "string"}
TEXTS: dict[str, Any] = {"type": "array", "items": TEXT}
FLAG: dict[str, Any] = {"type": "boolean"}
NUMBER: dict[str, Any] = {"type": "integer"}

_HINTS = {
    "reads": {"readOnlyHint": True},
    "adds": {"destructiveHint": False},
    "destroys": {"destructiveHint": True},
}


class Reply(NamedTuple):
    """Some hosts show the model `text` and others `data`, so each must stand alone."""

    text: str
    data: dict[str, Any]


@dataclass(frozen=True)
class Call:
    """One request. Its readers accept what models really send: "5", "true", or one tag unlisted."""

    engine: Engine
    has_project: bool
    arguments: Mapping[str, Any] = field(default_factory=dict)
    host: str = ""  # the client, if it is a known agent

    @property
    def access(self) -> str:
        return str(self.engine.settings["mcp.access"])

    def require_write(self) -> None:
        if self.access == "read-only":
            raise NotAllowed("nothing was changed: the user has set mcp.access to read-only")

    def text(self, name: str) -> str:
        value = self.arguments.get(name)
        if isinstance(value, bool | list | dict):
            raise InvalidInput(f"{name} must be a string")
        return "" if value is None else str(value)

    def texts(self, name: str) -> list[str]:
        value = self.arguments.get(name) or []
        items = value.split(",") if isinstance(value, str) else value
        if not (isinstance(items, list) and all(isinstance(item, str) for item in items)):
            raise InvalidInput(f"{name} must be a list of strings")
        return items

    def flag(self, name: str) -> bool:
        value = str(self.arguments.get(name) or False).lower()
        if value not in ("true", "false"):
            raise InvalidInput(f"{name} must be true or false")
        return value == "true"

    def choice(self, name: str, choices: Sequence[str]) -> str:
        """Empty if it was not given."""
        value = self.text(name).strip().lower()
        if value and value not in choices:
            raise InvalidInput(f"{name} must be one of {', '.join(choices)}")
        return value

    def limit(self, default: int) -> int:
        try:
            return int(min(max(float(self.text("limit") or default), 1), MAX_LIMIT))
        except (ValueError, InvalidInput):
            raise InvalidInput("limit must be a whole number") from None


@dataclass(frozen=True)
class Tool:
    run: Callable[[Call], Reply]
    effect: Literal["reads", "adds", "destroys"]
    description: str
    properties: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    required: Sequence[str] = ()
    always_loaded: bool = False  # Claude Code hides the others behind its tool search

    @property
    def name(self) -> str:
        return self.run.__name__

    def definition(self) -> dict[str, Any]:
        schema: dict[str, Any] = {"type": "object", "properties": self.properties}
        if self.required:
            schema["required"] = list(self.required)
        return {
            "name": self.name,
            "description": self.description,
            "inputSchema": schema,
            "annotations": _HINTS[self.effect] | {"openWorldHint": False},
            **({"_meta": {"anthropic/alwaysLoad": True}} if self.always_loaded else {}),
        }

    def __call__(self, call: Call) -> Reply:
        if self.effect == "adds":  # a tool that destroys says for itself what it may
            call.require_write()
        for name in self.required:
            if call.arguments.get(name) is None:
                raise InvalidInput(f"{self.name} needs the argument {name}")
        return self.run(call)
