"""The official MCP client, held open so that plain synchronous tests can use it."""

import os
import sys
from contextlib import contextmanager
from functools import partial

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters, types

SERVE = [sys.executable, "-I", "-m", "rainman", "serve"]


class Connection:
    """`ask("list_tools")` is any method of the client; calling it runs a tool."""

    def __init__(self, portal, client):
        self._portal = portal
        self.client = client

    def ask(self, method, *arguments):
        return self._portal.call(partial(getattr(self.client, method), *arguments))

    def __call__(self, tool, /, **arguments):
        return self.ask("call_tool", tool, arguments)

    def text(self, tool, /, **arguments):
        return self(tool, **arguments).content[0].text

    def data(self, tool, /, **arguments):
        result = self(tool, **arguments)
        assert not result.is_error, result.content
        return result.structured_content


def over_stdio(folder, **env):
    return StdioServerParameters(command=SERVE[0], args=SERVE[1:], cwd=folder, env=os.environ | env)


@contextmanager
def connect(server, roots=None, **options):
    """`roots` is a list of folders, which the test may change while connected."""

    async def list_roots(context):
        return types.ListRootsResult(roots=[types.Root(uri=root.as_uri()) for root in roots])

    client = Client(server, list_roots_callback=None if roots is None else list_roots, **options)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield Connection(portal, client)
