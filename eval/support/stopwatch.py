"""Runs a command, then prints its seconds, CPU seconds and peak bytes on stderr. POSIX only.

A process of its own, and a small one, because a child starts with its parent's peak memory.
"""

import os
import sys
import time

start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
seconds = time.perf_counter() - start
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(f"\n{seconds} {usage.ru_utime + usage.ru_stime} {peak}", file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))
