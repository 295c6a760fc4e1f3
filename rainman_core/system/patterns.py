"""Regular expressions that are compiled when first used.

A learner or a recovery brief is a short process that uses few of the patterns it imports, and
compiling them all took a third of its time.
"""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from re import compile as pattern
else:

    class pattern:
        def __init__(self, source, flags=0):
            self._arguments = source, flags

        def __getattr__(self, name):
            value = getattr(re.compile(*self._arguments), name)
            setattr(self, name, value)
            return value


__all__ = ["pattern"]
