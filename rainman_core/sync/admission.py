"""What arrives is outside input: it is checked and redacted, and its trust is set here.

A record that `category_denylist` refuses is not fetched again when the list changes. It comes with
its next change.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from rainman_core.memory import FIELDS, Memory
from rainman_core.model.records import parse_record
from rainman_core.project.environment import Environment
from rainman_core.project.validation import Validator
from rainman_core.store.memory_files import shared_record, team_memory
from rainman_core.store.team_journal import KEPT_VERSIONS, VERSIONS
from rainman_core.sync.changes import TOO_LARGE, Change
from rainman_core.sync.outbox import may_leave
from rainman_core.system.errors import InvalidInput

_MOST_BLOCKS = 10


class Verdict(NamedTuple):
    change: Change
    fingerprint: bytes
    refusal: str = ""


class Admission:
    def __init__(self, env: Environment, layer: str) -> None:
        self._validator = Validator(env)
        self._redactor = env.redactor
        self._layer = layer

    def judge(self, changes: list[Change]) -> list[Verdict]:
        verdicts: list[Verdict] = []
        for change in changes:
            try:
                admitted = self.admit(change)
            except InvalidInput as error:
                verdicts.append(Verdict(change._replace(body={}), b"", str(error)))
            else:
                verdicts.append(Verdict(admitted, admitted.fingerprint()))
        return verdicts

    def admit(self, change: Change) -> Change:
        """The change as it may be stored. Raises InvalidInput, saying why it may not."""
        if not change.id or self._redactor.text(change.id) != change.id:
            raise InvalidInput("its id cannot be stored")
        if change.op == TOO_LARGE:
            raise InvalidInput("it is over 16 MB, or nested too deeply")
        if change.op == "drop":
            return change._replace(body=self._tombstone(change.body))
        if change.op == "note" and self._layer == "local":
            return change._replace(body=change.body and self._note(change.body))
        if change.op != "put":
            raise InvalidInput("it is not a change to a memory")
        read = self._of_the_team if self._layer == "project" else self._of_my_own
        admitted = change._replace(body=read(change.body))
        if admitted.body["id"] != change.id or not may_leave(admitted.to_entry()):
            raise InvalidInput("it is not a memory that is synced")
        return admitted

    def _of_the_team(self, body: dict[str, Any]) -> dict[str, Any]:
        memory = team_memory(body)
        versions = _labels(memory.unknown.pop(VERSIONS, []))[-KEPT_VERSIONS:]
        self._validator.validate(memory)
        return shared_record(memory) | {VERSIONS: versions}

    def _of_my_own(self, body: dict[str, Any]) -> dict[str, Any]:
        memory = parse_record(body)
        memory.layer = self._layer
        self._validator.validate(memory)
        return memory.to_stored()

    def _note(self, body: dict[str, Any]) -> dict[str, Any]:
        text = body.get("text")
        fields = {n: value for n, value in body.items() if n in FIELDS - {"id", "layer"}}
        memory: Memory = parse_record({"content": text} | fields)
        self._validator.validate(memory)
        if not isinstance(text, str):
            raise InvalidInput("a note needs the text that it was made on")
        return {n: getattr(memory, n) for n in fields} | {"text": self._redactor.text(text)}

    def _tombstone(self, body: dict[str, Any]) -> dict[str, Any]:
        if body.get("reason") not in ("forgotten", "merged"):
            return {}
        kept: dict[str, Any] = {"reason": body["reason"]}
        if "into" in body:
            kept["into"] = self._redactor.text(str(body["into"]))[:300]
        if "blocks" in body and self._layer != "project":
            kept["blocks"] = self._redactor.value(_labels(body["blocks"], 400)[:_MOST_BLOCKS])
        return kept


def _labels(given: object, longest: int = 12) -> list[str]:
    items = given if isinstance(given, list) else []
    return [item for item in items if isinstance(item, str) and len(item) <= longest]
