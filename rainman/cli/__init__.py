"""The `rainman` command. Data goes to stdout and all else to stderr. Exit 2 is a wrong call."""

from __future__ import annotations

import atexit
import gc
import io
import os
import sys

from rainman_core.system.programs import runnable
from rainman_core.system.streams import is_closed_pipe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn


# Collections find nothing among what imports make, and were a third of the MCP server's start.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def main() -> NoReturn:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # which skips Python's last collection
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        code = _run()
        sys.stdout.flush()
    except OSError as error:
        if not is_closed_pipe(error):
            raise
        # The reader has what it wanted, as with `| head`. Python's own last flush must not fail.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = 0
    sys.exit(code)


def _run() -> int:
    import click

    from rainman.cli.app import app
    from rainman_core.system.errors import RainmanError

    try:
        return app.run(sys.argv[1:])
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "rainman"
        return _fail(f"{error.format_message()} See '{command} --help'.", 2)
    except click.ClickException as error:
        return _fail(error.format_message())
    except (KeyboardInterrupt, click.Abort):
        return _fail("interrupted", 130)
    except RainmanError as error:
        return _fail(str(error))
    except OSError as error:
        if is_closed_pipe(error):
            raise
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except Exception as error:
        from rainman_core.system import faults

        return _fail(
            f"unexpected {type(error).__name__}; details are in {faults.log('cli', error)}"
        )


def _fail(message: str, code: int = 1) -> int:
    sys.stderr.write(f"rainman: {runnable(' '.join(message.split()))}\n")
    return code
