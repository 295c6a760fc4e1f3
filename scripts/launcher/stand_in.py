"""Keeps an MCP connection open through a slow first install.

A host drops a server that has not answered within some 30 seconds, for the rest of the session.
So this answers the handshake with no tools, and once the real server can start, relays to it and
announces that the lists have changed. The SDK cannot do this: it is what is being installed.
"""

import json
import os
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

_LISTS = ("tools", "prompts", "resources")
_INITIALIZED = b'{"jsonrpc": "2.0", "method": "notifications/initialized"}\n'


def serve(command: Sequence[str | Path], is_installing: Callable[[], bool]) -> int:
    lines: queue.Queue[bytes] = queue.Queue()
    threading.Thread(target=_read_input, args=(lines,), daemon=True).start()
    handshake = b""
    while is_installing():
        try:
            line = lines.get(timeout=0.1)
        except queue.Empty:
            continue
        if not line:
            return 0
        if _answer(line) == "initialize":
            handshake = line
    return _relay(command, handshake, iter(lines.get, b""))


def _read_input(lines: "queue.Queue[bytes]") -> None:
    # Not sys.stdin: a thread that is blocked on it aborts the interpreter's shutdown.
    for line in os.fdopen(os.dup(0), "rb"):
        lines.put(line)
    lines.put(b"")


def _answer(line: bytes) -> str:
    """Answer one request as a server with nothing to offer, and return its method."""
    try:
        request = json.loads(line)
        identity, method = request["id"], str(request["method"])
    except (ValueError, KeyError, TypeError):
        return ""
    kind, _, verb = method.partition("/")
    if method == "initialize":
        result = {
            "protocolVersion": request.get("params", {}).get("protocolVersion"),
            "capabilities": {name: {"listChanged": True} for name in _LISTS},
            "serverInfo": {"name": "rainman", "version": "installing"},
        }
        _send(id=identity, result=result)
    elif kind in _LISTS and verb == "list":
        _send(id=identity, result={kind: []})
    elif method == "ping":
        _send(id=identity, result={})
    else:
        _send(id=identity, error={"code": -32601, "message": "Rainman is still installing"})
    return method


def _relay(command: Sequence[str | Path], handshake: bytes, lines: Iterable[bytes]) -> int:
    server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    requests, replies = server.stdin, server.stdout
    assert requests and replies

    def forward(lines: Iterable[bytes]) -> None:
        for line in lines:
            requests.write(line)
            requests.flush()

    def forward_until_closed() -> None:
        with requests:
            forward(lines)

    if handshake:
        forward([handshake])
        replies.readline()  # the host has had its answer
        forward([_INITIALIZED])
        for name in _LISTS:
            _send(method=f"notifications/{name}/list_changed")
    threading.Thread(target=forward_until_closed, daemon=True).start()
    for reply in replies:
        _write(reply)
    return server.wait()


def _send(**message: Any) -> None:
    _write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")


def _write(line: bytes) -> None:
    sys.stdout.buffer.write(line)
    sys.stdout.buffer.flush()
