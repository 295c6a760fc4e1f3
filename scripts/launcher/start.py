"""The launcher's way into Rainman: `start.py hook [SITE_PACKAGES]`, or the command line.

Python compiles this file at every start, so it stays short.
"""

import os
import sys


def run_hook(site_packages: "list[str]") -> None:
    # With -S nothing has read the environment's .pth files, so its folders are added here.
    if site_packages:
        root = os.environ["RAINMAN_SOURCE"]
        sys.path += [root, f"{root}/hooks", f"{root}/ingest", *site_packages]
    try:
        from rainman_hooks.main import main

        main()
    except SystemExit:
        pass
    except BaseException as error:  # a broken install must not fail the session
        command = os.environ.get("RAINMAN_SHIM", "rainman")
        print(f"rainman: {error!r}; run `{command} doctor`", file=sys.stderr)


def is_for_another_python() -> bool:
    """The environment links to a name such as `python3`, which an upgrade gives to another."""
    try:
        with open(os.path.join(VENV, "pyvenv.cfg"), "rb") as stream:
            built_for = stream.read().partition(b"\nversion = ")[2]
    except OSError:
        return False
    is_same = not built_for or built_for.startswith(b"%d.%d." % sys.version_info[:2])
    return not is_same and os.path.exists(READY)


VENV = os.path.dirname(os.path.dirname(sys.executable))
READY = os.path.join(os.path.dirname(VENV), "ready")

if os.environ.get("RAINMAN_SHIM") and is_for_another_python():
    from contextlib import suppress

    with suppress(FileNotFoundError):  # another hook may be quicker
        os.remove(READY)  # the launcher then installs anew, and stdin has not been read
    words = ["hook"] if sys.argv[1:2] == ["hook"] else sys.argv[1:]
    launcher = os.path.join(os.environ["RAINMAN_SOURCE"], "scripts", "rainman")
    os.execv("/bin/sh", ["sh", launcher, *words])
elif sys.argv[1:2] == ["hook"]:
    run_hook(sys.argv[2:])
else:
    try:
        from rainman.cli import main

        sys.argv[0] = "rainman"
        main()
    except ImportError as error:
        if not (os.environ.get("RAINMAN_SHIM") and os.path.exists(READY)):
            raise
        os.remove(READY)
        sys.exit(f"rainman: the install is damaged ({error}); run this again to mend it")
