"""A full disk and a read-only home that work for root and for any other user."""

import ctypes
import os
import signal
import sys
from contextlib import contextmanager

_CAPABILITIES_V3 = 0x20080522
_OVERRIDING_MODES = 0b110  # CAP_DAC_OVERRIDE and CAP_DAC_READ_SEARCH
_SET_SECUREBITS, _GET_SECUREBITS, _ACCESS_AS_EFFECTIVE = 28, 27, 0b100


@contextmanager
def full_disk(size=0):
    """No file can be written past `size` bytes. As on a real disk, a write may be cut short."""
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


@contextmanager
def read_only(folder, files_too=True):
    """For this thread, and those that it starts meanwhile."""
    paths = [path for path in [folder, *folder.rglob("*")] if files_too or path.is_dir()]
    modes = {path: path.stat().st_mode for path in paths}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    try:
        with _bound_by_modes():
            assert not os.access(folder, os.W_OK)
            yield
    finally:
        for path, mode in modes.items():
            path.chmod(mode)


@contextmanager
def _bound_by_modes():
    """Root ignores modes, by two capabilities that Linux lets a thread lay down for a while."""
    if os.geteuid() or sys.platform != "linux":
        yield
        return
    libc = ctypes.CDLL(None)
    header, sets = (ctypes.c_uint32 * 2)(_CAPABILITIES_V3, 0), (ctypes.c_uint32 * 6)()
    libc.capget(header, sets)
    effective, bits = sets[0], libc.prctl(_GET_SECUREBITS, 0, 0, 0, 0)
    libc.prctl(_SET_SECUREBITS, bits | _ACCESS_AS_EFFECTIVE, 0, 0, 0)
    sets[0] &= ~_OVERRIDING_MODES
    libc.capset(header, sets)
    try:
        yield
    finally:
        sets[0] = effective
        libc.capset(header, sets)
        libc.prctl(_SET_SECUREBITS, bits, 0, 0, 0)
