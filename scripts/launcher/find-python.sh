# shellcheck shell=sh
# Sourced. Sets `python` to an interpreter that can run Rainman, or returns 1.
#
# Each candidate is run, since Windows has a `python3` that only opens the Store. It runs in `/`
# and without stdin, so that it meets neither the project's files nor the hook's payload.

probe='
import sqlite3, sys
if sys.version_info >= (3, 10) and sqlite3.sqlite_version_info >= (3, 26):
    sqlite3.connect(":memory:").executescript("create virtual table t using fts5(a); select json(1)")
    sys.stdout.buffer.write(sys.executable.encode("utf-8", "surrogateescape"))
'
for candidate in python3 python py python3.14 python3.13 python3.12 python3.11 python3.10 uv; do
    command -v "$candidate" >/dev/null || continue
    python=$(
        exec </dev/null 2>/dev/null
        cd / || exit
        [ "$candidate" = uv ] && candidate=$(uv python find --system '>=3.10')
        "$candidate" -I -c "$probe"
    ) && [ -n "$python" ] && return 0
done
return 1
