"""The standard streams, where Windows differs."""

from __future__ import annotations

import errno
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO, TextIO


def is_terminal(stream: TextIO | None) -> bool:
    """To Windows, NUL is a tty too."""
    if stream is None or not stream.isatty():
        return False
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        handle = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
        return bool(ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(ctypes.c_ulong())))
    return True


def is_closed_pipe(error: OSError) -> bool:
    """Windows calls a write to one an invalid argument. An error about a file names it."""
    on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return on_windows or isinstance(error, BrokenPipeError)


def take_stdin() -> BinaryIO:
    """Standard input under another descriptor, with an empty one left in its place.

    On Windows a library such as numpy hangs as it loads, if a thread is reading descriptor 0.
    """
    taken, empty = os.dup(0), os.open(os.devnull, os.O_RDONLY)
    os.dup2(empty, 0)
    os.close(empty)
    return open(taken, "rb")
