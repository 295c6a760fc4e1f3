"""`python -m rainman.doctor`, for when rainman-memory has overwritten the `rainman` command."""

import runpy
import sys

sys.argv.insert(1, "doctor")
runpy.run_module("rainman", run_name="__main__")
