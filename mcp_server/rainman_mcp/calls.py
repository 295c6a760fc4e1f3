"""Running one request's work: in the right project, off the event loop, in order of arrival."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import closing
from typing import Any, TypeVar
from urllib.parse import unquote

import anyio
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.shared.message import ServerMessageMetadata
from mcp.types.version import MODERN_PROTOCOL_VERSIONS

from rainman_core.engine import Engine
from rainman_core.system import faults
from rainman_core.system.errors import InvalidInput, RainmanError
from rainman_ingest import hosts
from rainman_ingest.legacy.pickup import pick_up_with_notice
from rainman_mcp import projects
from rainman_mcp.tool import Call

T = TypeVar("T")
Context = ServerRequestContext[Any, Any]

_ROOTS = "roots"
_ROOTS_SECONDS = 3


class RootsNeeded(Exception):
    """Since protocol 2026-07-28 a server cannot ask: it answers so, and the client calls again."""

    def result(self) -> types.InputRequiredResult:
        return types.InputRequiredResult(input_requests={_ROOTS: types.ListRootsRequest()})


class Runner:
    def __init__(self) -> None:
        self._queues: defaultdict[str | None, anyio.Lock] = defaultdict(anyio.Lock)

    async def run(
        self,
        context: Context,
        params: types.InputResponseRequestParams,
        work: Callable[[Call], T],
        arguments: Mapping[str, Any] | None = None,
    ) -> T:
        folder = await _project_folder(context, params)
        hello = context.session.client_params
        host = hosts.client_host(hello.client_info.name) if hello else ""
        async with self._queues[folder]:
            return await anyio.to_thread.run_sync(
                _run, folder, work, arguments or {}, host, abandon_on_cancel=True
            )


def _run(
    folder: str | None, work: Callable[[Call], T], arguments: Mapping[str, Any], host: str
) -> T:
    """An engine for each call: no two threads share one, and an idle server holds no file."""
    try:
        with closing(Engine(folder or os.sep)) as engine:
            pick_up_with_notice(engine, project=folder is not None)
            return work(Call(engine, folder is not None, arguments, host))
    except RainmanError:
        raise
    except Exception as error:
        log = faults.log("mcp", error)
        raise RainmanError(f"unexpected {type(error).__name__}; details are in {log}") from error


async def _project_folder(context: Context, params: types.InputResponseRequestParams) -> str | None:
    request = context.request
    if request is None:
        named = projects.from_environment()
        return named or projects.for_own_client(
            await _roots(context, params), dict(params.meta or {})
        )
    # Over HTTP this process's own folder says nothing about the client's.
    named = request.query_params.get("project") or unquote(
        request.headers.get("rainman-project", "")
    )
    if named:
        if not os.path.isabs(os.path.expanduser(named)):
            raise InvalidInput(f"project must be an absolute path, not {named[:200]}")
        folder = projects.named_folder(named, "project")
        return folder if projects.could_be_project(folder) else None
    roots = await _roots(context, params)
    if len(roots) > 1:
        raise InvalidInput("this client has several roots; add ?project=PATH to the server's URL")
    return roots[0] if roots else projects.from_environment()


async def _roots(context: Context, params: types.InputResponseRequestParams) -> list[str]:
    """Asked at every call, since a window can move to another project."""
    capabilities = context.session.client_capabilities
    if capabilities is None or capabilities.roots is None:
        return []
    answer: object = None
    if context.protocol_version in MODERN_PROTOCOL_VERSIONS:
        if params.input_responses is None:
            raise RootsNeeded
        answer = params.input_responses.get(_ROOTS)
    else:
        try:
            answer = await context.session.send_request(
                types.ListRootsRequest(),
                types.ListRootsResult,
                _ROOTS_SECONDS,
                ServerMessageMetadata(related_request_id=context.request_id),
            )
        except (MCPError, ValueError):
            return []  # it declares roots and will not list them, or lists what is not a file
    roots = answer.roots if isinstance(answer, types.ListRootsResult) else []
    return projects.from_roots([str(root.uri) for root in roots])
