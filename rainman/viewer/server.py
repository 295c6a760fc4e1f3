"""Serving the page on loopback until Ctrl-C."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

import uvicorn

from rainman.viewer.access import Keys, StrictHeaders
from rainman.viewer.asked import Asked
from rainman.viewer.graph import graph
from rainman.viewer.routes import API, build
from rainman_core.engine import Engine
from rainman_core.system import loopback
from rainman_core.system.errors import RainmanError


def serve(engine: Engine, port: int, *, by: str, on_ready: Callable[[str, str], object]) -> None:
    """`on_ready` is given two addresses: one for the whole run, and one that works only once."""
    with loopback.listen(port) as listener, suppress(KeyboardInterrupt):
        port = listener.getsockname()[1]
        keys = Keys()
        app = build(engine, keys, by=by, is_stopping=lambda: server.should_exit)
        guarded = loopback.LoopbackGuard(
            app, port=port, token=keys.token, is_public=lambda path: not path.startswith(API)
        )
        config = uvicorn.Config(
            StrictHeaders(guarded), log_level="warning", ws="none", timeout_graceful_shutdown=2
        )
        server: uvicorn.Server = uvicorn.Server(config)
        # A fragment is never sent, so no log or Referer holds it.
        address = f"http://{loopback.ADDRESS}:{port}/#"
        on_ready(address + keys.token, address + keys.ticket)
        with suppress(RainmanError):  # the page will ask too, and show the error
            graph(engine, Asked(b"", by))  # the slow part, while the browser starts
        server.run([listener])
