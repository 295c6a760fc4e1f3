"""Made-up secret values: of a named kind, or in a format that a regular expression describes."""

from __future__ import annotations

import importlib
import random
import re
import string
import sys
import uuid
from pathlib import Path
from typing import Any

import tomlkit

_PARSER = importlib.import_module("re._parser" if sys.version_info >= (3, 11) else "sre_parse")
_ALNUM = string.ascii_letters + string.digits
_WORDS = ("maple", "harbor", "quartz", "lantern", "otter", "velvet", "summer", "dragon", "copper")
_CATEGORIES = {"CATEGORY_DIGIT": string.digits, "CATEGORY_WORD": _ALNUM + "_"}
# Rules for a place in which a secret stands, or for a key that is meant to be published.
_NOT_TOKENS = r"^curl|yaml|nuget|private-key|freemius|public-key|url$|webhook|cookie"


class Maker(random.Random):
    def run(self, length: int, alphabet: str = _ALNUM) -> str:
        return "".join(self.choices(alphabet, k=length))

    def of_kind(self, kind: str) -> str:
        word, digits = self.choice(_WORDS), self.run(self.randint(2, 4), string.digits)
        passwords = [
            word.title() + digits + self.choice("!#$"),
            word + digits,
            word.title() + self.choice("-_!") + self.choice(_WORDS) + digits,
            self.run(self.randint(12, 20)),
            self.run(6) + self.choice("!#%*@") + self.run(7),
        ]
        values = {
            "password": self.choice(passwords),
            "passphrase": "-".join(self.sample(_WORDS, 4)),
            "pin": self.run(6, string.digits),
            "word": word + self.choice(["", *_WORDS]),
            "hex32": self.run(32, "0123456789abcdef"),
            "token": self.run(self.randint(24, 48)),
            "base64": self.run(43, _ALNUM + "+/") + "=",
            "uuid": str(uuid.UUID(int=self.getrandbits(128), version=4)),
        }
        if kind not in values:
            raise SystemExit(f"unknown value_kind {kind!r}; known: {', '.join(values)}")
        return values[kind]

    def matching(self, pattern: str) -> str:
        return self._draw(_PARSER.parse(pattern)).strip(" \t\n\r\"'`;\\<>=:(),")

    def _draw(self, parsed: Any) -> str:
        return "".join(self._part(str(op), argument) for op, argument in parsed)

    def _part(self, op: str, argument: Any) -> str:
        if op == "LITERAL":
            return chr(argument)
        if op == "IN":  # a backslash is allowed there for JSON's sake, and is no part of a token
            return self.choice("".join(map(_members, argument)).replace("\\", "") or " ")
        if op == "BRANCH":
            return self._draw(self.choice(argument[1]))
        if op == "SUBPATTERN":
            return self._draw(argument[3])
        if op.endswith("_REPEAT"):
            least, most, body = argument
            count = self.randint(max(least, 12 * (most > 1000)), min(most, least + 24))
            return "".join(self._draw(body) for _ in range(count))
        return "." if op == "ANY" else ""


def _members(item: tuple[Any, Any]) -> str:
    op, argument = str(item[0]), item[1]
    if op == "RANGE":
        return "".join(map(chr, range(argument[0], argument[1] + 1)))
    return chr(argument) if op == "LITERAL" else _CATEGORIES.get(str(argument), "")


def token_formats(config: Path) -> dict[str, str]:
    """gitleaks' rules that know a token by its own shape, with no word beside it."""
    formats = {}
    for rule in tomlkit.parse(config.read_text("utf-8")).unwrap()["rules"]:
        pattern = rule.get("regex", "")
        if pattern and "{0,50}?" not in pattern[:40] and not re.search(_NOT_TOKENS, rule["id"]):
            # Go's syntax, and what must follow the token.
            pattern = pattern.replace("(?i)", "").replace("[[:alnum:]]", "[A-Za-z0-9]")
            pattern = pattern.replace(r"\z", "$")
            formats[rule["id"]] = re.sub(r"\(\?:(?:\[\\x60|\[\^\\w-|\$\|).*$", "", pattern)
    return formats
