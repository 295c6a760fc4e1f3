"""Serving HTTP to this user alone: a loopback socket, and a guard for any ASGI application.

Loopback is not private. Other users of the machine can connect, hence the token. Any web page can
make a browser connect, hence Origin, and can do so under its own rebound name, hence Host.
"""

from __future__ import annotations

import hmac
import socket
from collections.abc import Awaitable, Callable, MutableMapping
from typing import Any

from rainman_core.system.errors import RainmanError

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
App = Callable[[Message, Receive, Send], Awaitable[None]]

ADDRESS = "127.0.0.1"


def listen(port: int) -> socket.socket:
    """Port 0 takes any free one."""
    try:
        return socket.create_server((ADDRESS, port))
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise RainmanError(f"cannot listen on port {port}: {cause}; try another --port") from None


class LoopbackGuard:
    """Wants `Authorization: Bearer <token>`, except on paths that `is_public` allows."""

    def __init__(
        self,
        app: App,
        *,
        port: int,
        token: str,
        is_public: Callable[[str], bool] = lambda path: False,
    ) -> None:
        self._app = app
        self._token = token.encode()
        self._is_public = is_public
        self._hosts = {f"{name}:{port}".encode() for name in (ADDRESS, "localhost")}
        self._origins = {b"http://" + host for host in self._hosts}

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        refusal = None if scope["type"] == "lifespan" else self._refusal(scope)
        if refusal is None:
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            status, reason = refusal
            headers = [(b"content-type", b"text/plain")]
            headers += [(b"www-authenticate", b"Bearer")] if status == 401 else []
            await send({"type": "http.response.start", "status": status, "headers": headers})
            await send({"type": "http.response.body", "body": reason.encode() + b"\n"})

    def _refusal(self, scope: Message) -> tuple[int, str] | None:
        def header(name: bytes) -> bytes:
            return b",".join(value for key, value in scope["headers"] if key == name)

        if header(b"host").lower() not in self._hosts:
            return 403, "The Host header does not name this server."
        if header(b"origin") and header(b"origin").lower() not in self._origins:
            return 403, "Requests from other web pages are refused."
        scheme, _, token = header(b"authorization").partition(b" ")
        is_known = scheme.lower() == b"bearer" and hmac.compare_digest(token.strip(), self._token)
        if not (is_known or self._is_public(scope["path"])):
            return 401, "Send the token as 'Authorization: Bearer <token>'."
        return None
