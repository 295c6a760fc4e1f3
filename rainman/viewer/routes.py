"""The page's files and its JSON routes. The routes are internal: only the page may rely on them."""

from __future__ import annotations

import json
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from rainman.viewer import actions, details, graph, home, listing, sessions
from rainman.viewer.access import Keys
from rainman.viewer.asked import Asked
from rainman.viewer.changes import changes
from rainman_core.engine import Engine
from rainman_core.system import faults
from rainman_core.system.errors import InvalidInput, NotFound, RainmanError

API = "/api/"
View = Callable[[Engine, Asked], object]

_LARGEST_REQUEST = 1 << 20
_STATIC = Path(__file__).with_name("static")
# Not `mimetypes`, which on Windows reads the registry and may call JavaScript plain text.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_VIEWS: dict[str, View] = {
    "overview": listing.overview,
    "home": home.home,
    "list": listing.listing,
    "matching": listing.matching,
    "count": listing.count,
    "graph": graph.graph,
    "memory": details.details,
    "forgetting": actions.forgetting,
    "queue": listing.queue,
    "sessions": sessions.sessions,
    "session": sessions.session,
    **actions.ACTIONS,
}


def build(engine: Engine, keys: Keys, *, by: str, is_stopping: Callable[[], bool]) -> Starlette:
    one_at_a_time = threading.Lock()

    def run(view: View, asked: Asked) -> object:
        with one_at_a_time:
            return view(engine, asked)

    async def answer(view: View, request: Request) -> Response:
        try:
            asked = Asked(await _body(request), by)
            return _json(await run_in_threadpool(run, view, asked))
        except ClientDisconnect:  # the tab was closed or reloaded, which is no fault
            return Response(status_code=400)
        except (RainmanError, OSError) as error:
            return _json({"error": str(error)}, 404 if isinstance(error, NotFound) else 400)
        except Exception as error:
            log = faults.log("viewer", error)
            return _json({"error": f"unexpected {type(error).__name__}; details are in {log}"}, 500)

    async def enter(request: Request) -> Response:
        if keys.admit(request.headers.get("x-key", "")):
            return _json({"token": keys.token})
        return _json({"error": "this address is used up, or from an earlier run"}, 401)

    async def events(request: Request) -> Response:
        stream = changes(engine.project.root, is_stopping)
        return StreamingResponse(stream, media_type="text/event-stream")

    return Starlette(
        routes=[
            *(_file_route(path) for path in _STATIC.rglob("*") if path.suffix in _TYPES),
            Route("/enter", enter, methods=["POST"]),
            Route(f"{API}events", events),
            *(
                Route(API + name, partial(answer, view), methods=["POST"])
                for name, view in _VIEWS.items()
            ),
        ]
    )


def _file_route(path: Path) -> Route:
    content = path.read_bytes()  # now, so that an upgrade cannot mix two releases in one page

    async def send(request: Request) -> Response:
        return Response(content, media_type=_TYPES[path.suffix])

    return Route("/" + path.relative_to(_STATIC).as_posix().removesuffix("index.html"), send)


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > _LARGEST_REQUEST:
            raise InvalidInput("a request may be 1 MB at most")
    return bytes(body)


def _json(value: object, status: int = 200) -> Response:
    return Response(json.dumps(value, separators=(",", ":")), status, media_type="application/json")
