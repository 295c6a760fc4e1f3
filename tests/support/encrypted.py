"""Encrypted homes: a key, and a search of every name and byte for what is stored."""

import os
import re
from pathlib import Path

from rainman_core.system import vault

KEY = "3f9a61c07be24d58a1c6f0937d2e84b5" * 2  # it guards nothing


def forget_keys():
    """As a new process would begin."""
    vault._vaults.clear()


def words_of(*texts):
    """Long enough not to turn up in ciphertext by chance."""
    return {word.lower() for text in texts for word in re.findall(r"[A-Za-z]{7,}", text)}


def leaks(words, home=None, skip=()):
    """Each of `words` that a file's name or bytes show, in any case, with that file."""
    home, found = Path(home or os.environ["RAINMAN_HOME"]), []
    for path in home.rglob("*"):
        name = path.relative_to(home).as_posix()
        if not name.startswith(skip):
            shown = name.encode() + b"\n" + (path.read_bytes() if path.is_file() else b"")
            found += [(word, name) for word in words if word.lower().encode() in shown.lower()]
    return found
