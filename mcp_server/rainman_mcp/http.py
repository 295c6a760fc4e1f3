"""Streamable HTTP on loopback, for hosts that cannot start a process or that share one server."""

from __future__ import annotations

import os
import secrets
from collections.abc import Callable

import uvicorn

from rainman_core.system import files, loopback
from rainman_core.system.dirs import Dirs
from rainman_core.system.errors import InvalidInput
from rainman_core.system.lock import locked

_TOKEN_VARIABLE = "RAINMAN_HTTP_TOKEN"
_SHORTEST_TOKEN = 16


def serve(port: int, tell: Callable[[str], object]) -> None:
    token, token_place = _token()
    with loopback.listen(port) as listener:
        port = listener.getsockname()[1]
        guarded = loopback.LoopbackGuard(unguarded_app(), port=port, token=token)
        tell(f"serving MCP at http://{loopback.ADDRESS}:{port}/mcp?project=ABSOLUTE_PATH")
        tell(f"clients send 'Authorization: Bearer TOKEN', with the token in {token_place}")
        config = uvicorn.Config(guarded, log_level="warning", timeout_graceful_shutdown=1)
        uvicorn.Server(config).run([listener])


def unguarded_app() -> loopback.App:
    """Without the SDK's own checks of Host and Origin: the guard's know the port."""
    # Only now, so that a port in use or a bad token is reported without a wait for the SDK.
    from mcp.server.transport_security import TransportSecuritySettings

    from rainman_mcp.server import build

    unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    return build().streamable_http_app(transport_security=unchecked)


def _token() -> tuple[str, str]:
    """The token and where it is. It is kept, so that clients' settings outlast a restart."""
    token, place = os.environ.get(_TOKEN_VARIABLE, "").strip(), _TOKEN_VARIABLE
    if not token:
        place = os.path.join(Dirs().data, "http-token")
        with locked(place):
            if not os.path.exists(place):
                files.write_bytes(place, f"{secrets.token_urlsafe(32)}\n".encode())
        token = files.read_text(place).strip()
    if len(token) < _SHORTEST_TOKEN:
        raise InvalidInput(f"the token in {place} needs at least {_SHORTEST_TOKEN} characters")
    return token, place
