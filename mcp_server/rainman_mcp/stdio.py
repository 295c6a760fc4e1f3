"""The stdio transport, which answers what it has been asked and then never outstays its client."""

from __future__ import annotations

import os
import signal
import threading
import time
from typing import Any

import anyio
from anyio.abc import ObjectSendStream
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

from rainman_core.system import metrics
from rainman_core.system.streams import take_stdin
from rainman_mcp.bounded_input import TOO_LARGE, BoundedInput

_GRACE_SECONDS = 0.6
_MOST_GRACES = 15
_BUSY_SECONDS = 0.05  # of CPU in one grace period; polling for a lock takes less
_FLUSH_SECONDS = 0.2
_POLL_SECONDS = 0.02


def run(server: Server[Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # the reading thread cannot be interrupted
    anyio.run(_serve, server)


async def _serve(server: Server[Any]) -> None:
    """The SDK drops unanswered requests at the end of input, which a piped script runs into."""
    unanswered: set[types.RequestId | None] = set()
    replies, from_server = anyio.create_memory_object_stream[SessionMessage]()

    async def pass_replies() -> None:
        async for reply in from_server:
            await stdout.send(reply)
            if isinstance(reply.message, types.JSONRPCResponse | types.JSONRPCError):
                unanswered.discard(reply.message.id)
        await stdout.aclose()

    def connect() -> ObjectSendStream[SessionMessage | Exception]:
        sending, requests = anyio.create_memory_object_stream[SessionMessage | Exception]()
        options = server.create_initialization_options()
        tasks.start_soon(server.run, requests, replies.clone(), options)
        return sending

    lines = anyio.wrap_file(BoundedInput(take_stdin()))
    async with stdio_server(lines) as (stdin, stdout), anyio.create_task_group() as tasks:
        to_server, latest = connect(), ""
        tasks.start_soon(pass_replies)
        async for item in stdin:
            if isinstance(item, SessionMessage) and isinstance(item.message, types.JSONRPCRequest):
                if item.message.method == TOO_LARGE:
                    await stdout.send(_refusal(item.message.id))
                    continue
                # The SDK holds a connection to the protocol of its first request, but a client
                # whose probe has timed out falls back on the older handshake.
                if (latest, item.message.method) == ("server/discover", "initialize"):
                    await _drain(unanswered)
                    await to_server.aclose()
                    to_server = connect()
                latest = item.message.method
                unanswered.add(item.message.id)
            await to_server.send(item)
        await _drain(unanswered)
        await anyio.to_thread.run_sync(metrics.export)
        # Ordinary shutdown would wait for a thread that is itself waiting for a lock. Writes are
        # safe to kill at any moment.
        threading.Timer(_FLUSH_SECONDS, os._exit, [0]).start()
        await to_server.aclose()
        await replies.aclose()


def _refusal(request_id: types.RequestId) -> SessionMessage:
    error = types.ErrorData(code=types.INVALID_REQUEST, message="a request may be 4 MB at most")
    return SessionMessage(types.JSONRPCError(jsonrpc="2.0", id=request_id, error=error))


async def _drain(unanswered: set[Any]) -> None:
    """Wait while there is work being done, but not for a call that is itself only waiting."""
    for _ in range(_MOST_GRACES):
        count, worked = len(unanswered), time.process_time()
        with anyio.move_on_after(_GRACE_SECONDS):
            while unanswered:
                await anyio.sleep(_POLL_SECONDS)
        is_idle = len(unanswered) == count and time.process_time() - worked < _BUSY_SECONDS
        if is_idle or not unanswered:
            return
