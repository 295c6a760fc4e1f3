"""The rows of the reference's table of limits, each read from the constant that enforces it."""

from rainman.cli import options
from rainman.viewer import actions, asked, routes
from rainman_core.language.compare import claims
from rainman_core.lifecycle import json_stream
from rainman_core.model import records
from rainman_core.project import settings, validation
from rainman_core.redaction import extra
from rainman_core.search import confidence, query
from rainman_core.shell import checks, fingerprint
from rainman_core.store import entries, journal, memory_files
from rainman_core.sync import log, storage
from rainman_hooks import call, main
from rainman_hooks.push import rules
from rainman_ingest.hosts import lines
from rainman_ingest.legacy import stores
from rainman_ingest.repository import commits, references, refresh, walk
from rainman_ingest.transcripts import memory_files as host_memory
from rainman_ingest.transcripts import screen


def _size(limit):
    return f"{limit >> 20} MB"


def _text(limit):
    return f"{limit:,} characters"


def limits():
    from rainman_mcp import bounded_input

    deep = f"{records.MAX_NESTING} levels"
    return [
        *(
            (f"A push: {name}", _text(budget), "memories are left out")
            for name, budget in call.BUDGETS.items()
        ),
        ("Extra room for many rules", _text(rules._MOST_EXTRA), "the rest are counted"),
        ("A memory's text", _text(validation.MAX_CONTENT), "cut, with a notice"),
        ("Its tags", f"{validation.MAX_ITEMS} of {_text(validation.MAX_TAG)}", "the same"),
        ("Its files", f"{validation.MAX_ITEMS} of {_text(validation.MAX_PATH)}", "the same"),
        ("The shortest memory", _text(validation.MIN_CONTENT), "refused"),
        ("A text compared for corrections", _text(claims.LONGEST), "not compared"),
        ("A guard's check", _text(checks.MAX_LENGTH), "refused"),
        ("A query", _text(query.MAX_CHARACTERS), "the rest is not searched for"),
        ("A prompt, as a query", _text(confidence.MAX_PROMPT), "the same"),
        ("Standard input", _size(options._MAX_STDIN_BYTES), "refused"),
        ("A hook's payload", _size(main.MAX_PAYLOAD_BYTES), "the hook is silent"),
        ("A transcript's line", _size(lines.LONGEST_LINE), "skipped"),
        ("A message or output in it", _text(fingerprint.MAX_OUTPUT), "its two ends are read"),
        ("Secrets masked across a session", str(screen._MOST_SECRETS), "the latest count"),
        (
            "Your redaction patterns",
            f"{extra._MAX_PATTERNS} of {_text(extra._MAX_LENGTH)}",
            "refused",
        ),
        ("A pattern's repeat counts, multiplied", f"{extra._MAX_REPEATS:,}", "refused"),
        ("An MCP request", _size(bounded_input.MAX_REQUEST_BYTES), "refused"),
        ("A viewer request", _size(routes._LARGEST_REQUEST), "refused"),
        ("Memories archived at once in the viewer", f"{asked.LONGEST_LIST:,}", "refused"),
        ("Memories forgotten at once there", str(actions._MOST_FORGOTTEN), "refused"),
        ("An imported record", f"{_size(json_stream.MAX_RECORD_CHARS)}, {deep}", "refused"),
        ("Bad imported records in a row", f"{json_stream._MAX_BAD_IN_A_ROW:,}", "reading stops"),
        (
            "A journal's line",
            f"{_size(journal.LONGEST_LINE)}, {entries.MAX_NESTING} levels",
            "kept aside as damaged",
        ),
        ("A shared memory's file", f"{_size(memory_files.MAX_FILE_BYTES)}, {deep}", "skipped"),
        ("A settings file", _size(settings.MAX_FILE_BYTES), "refused"),
        ("A source file or document", _size(walk.MAX_FILE_BYTES), "skipped"),
        ("A Claude Code memory file", _size(host_memory.LARGEST_FILE), "skipped"),
        (
            "A document's passages",
            f"{references._MAX_PASSAGES} of {_text(references._LONGEST_PASSAGE)}",
            "the rest is not stored",
        ),
        ("A stored commit message", _text(commits._LONGEST_MESSAGE), "cut"),
        (
            "Reading a repository in the background",
            f"{refresh.BACKGROUND_COMMITS:,} commits, {refresh.BACKGROUND_FILES:,} source files, "
            f"{refresh.BACKGROUND_DOCUMENTS} documents",
            "older commits and deeper files wait for `rainman ingest`",
        ),
        ("A rainman-memory store", _size(stores._MAX_BYTES), "refused"),
        (
            "A remote's head or segment",
            f"{_size(storage.MAX_OBJECT_BYTES)}, {log._MAX_SEGMENT_CHANGES:,} changes",
            "the sync stops",
        ),
        ("One change in a segment", f"{_size(log._LONGEST_CHANGE)}, {deep}", "refused"),
    ]
