import os
import sys

if sys.argv[1:2] == ["--home"]:  # from a host that starts no shell, which could set the variable
    os.environ["RAINMAN_HOME"] = "".join(sys.argv[2:3])

from rainman_hooks.main import main

main()
