"""How a browser gets the run's token, and what the page may do once it is loaded.

The token is new in each run, and is never written to disk. The page keeps it for one tab, so a new
tab needs the printed address again. Started from an agent's shell, the page has only that agent's
authority.
"""

from __future__ import annotations

import hmac
import secrets
import time

from rainman_core.system.loopback import App, Message, Receive, Send

TICKET_SECONDS = 120
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
    " base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
    " require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"cache-control", b"no-store"),  # a forgotten memory must not live on in the browser's cache
    (b"cross-origin-opener-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"no-referrer"),
    (b"x-content-type-options", b"nosniff"),
]


class Keys:
    """Any process can read a browser's command line, so it gets a ticket and not the token."""

    def __init__(self) -> None:
        self.token = secrets.token_urlsafe(24)
        self.ticket = secrets.token_urlsafe(24)
        self._ticket_ends = time.monotonic() + TICKET_SECONDS

    def admit(self, key: str) -> bool:
        """True for the token, and once for the ticket."""
        is_ticket = hmac.compare_digest(key.encode(), self.ticket.encode())
        if is_ticket and time.monotonic() < self._ticket_ends:
            self._ticket_ends = float("-inf")
            return True
        return hmac.compare_digest(key.encode(), self.token.encode())


class StrictHeaders:
    def __init__(self, app: App) -> None:
        self._app = app

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        async def send_strictly(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
            await send(message)

        await self._app(scope, receive, send_strictly)
