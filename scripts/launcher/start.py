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
        print(f"rainman: {error!r}; run `rainman doctor`", file=sys.stderr)


if sys.argv[1:2] == ["hook"]:
    run_hook(sys.argv[2:])
else:
    from rainman.cli import main

    sys.argv[0] = "rainman"
    main()
