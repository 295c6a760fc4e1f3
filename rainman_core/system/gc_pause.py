"""Keeping Python's cycle collector out of bulk work."""

import gc


class CollectorPause:
    """A batch is thousands of small objects and no cycles, which would be walked over and over."""

    def __enter__(self) -> None:
        self._was_enabled = gc.isenabled()
        gc.disable()

    def __exit__(self, *error: object) -> None:
        if self._was_enabled:
            gc.enable()
