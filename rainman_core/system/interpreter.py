"""Starting one of our modules in a new Python, with the working directory off `sys.path`."""

from __future__ import annotations

import os
import sys


def python_running(module: str) -> list[str]:
    python = sys.executable.replace(os.sep, "/")
    user_site = getattr(sys.modules.get("site"), "USER_SITE", None)
    if user_site and __file__.startswith(user_site + os.sep):
        # -I hides what `pip install --user` installed, and -P needs Python 3.11.
        find = f"import runpy, site; site.addsitedir({user_site!a})"
        return [python, "-I", "-c", f'{find}; runpy.run_module("{module}", run_name="__main__")']
    return [python, "-I", "-m", module]
