from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from rainman.cli import options, output
from rainman.cli.progress import progress
from rainman_core.engine import Engine
from rainman_core.project.describe import one_line

if TYPE_CHECKING:
    from rainman_ingest.repository.report import Progress, Report

_NAMES = {
    "git": "git history",
    "files": "file structure",
    "docs": "documentation",
    "transcripts": "past sessions",
}


@click.command("ingest")
@click.option("--git", is_flag=True, help="Commits: their messages, files, authors and dates.")
@click.option("--files", is_flag=True, help="Source files: their purpose and public names.")
@click.option("--docs", is_flag=True, help="Markdown and reStructuredText, by heading.")
@click.option(
    "-n",
    "--limit",
    type=click.IntRange(0),
    default=50,
    metavar="N",
    help="Read the latest N commits (default 50; 0 for all).",
)
@click.option(
    "--depth",
    type=click.IntRange(0),
    default=4,
    metavar="N",
    help="Read files at most N folders down (default 4).",
)
@click.option("--watch", is_flag=True, help="Keep files and docs current until Ctrl-C.")
@click.option("--transcripts", is_flag=True, help="Past sessions of any agent, or those in PATHS.")
@click.option("--undo", is_flag=True, help="With --transcripts: remove what that added.")
@click.argument("paths", nargs=-1, type=click.Path())
def command(
    limit: int, depth: int, watch: bool, undo: bool, paths: tuple[str, ...], **chosen: bool
) -> None:
    """Learn from history, source files and docs.

    With no source named, it reads --git, --files and --docs; past sessions are read only when
    asked for. A second run reads only what has changed, also after Ctrl-C.

    \b
    Example:
      rainman ingest --git --limit 0
    """
    sources = [source for source in _NAMES if chosen[source]] or ["git", "files", "docs"]
    if paths and "transcripts" not in sources:
        raise click.UsageError("Only --transcripts takes paths.")
    if undo and (sources != ["transcripts"] or paths or watch):
        raise click.UsageError("--undo goes with --transcripts and nothing else.")
    engine = options.open_engine()
    if "git" in sources and not engine.project.common_dir:
        output.tell(f"{engine.project.root} is not in a git repository, so it has no history")
    if undo:
        from rainman_ingest.transcripts.past_sessions import undo_past_sessions

        output.say(f"Removed {undo_past_sessions(engine)} memories that came from past sessions")
    else:
        (_watch if watch else _ingest)(engine, sources, limit, depth, paths)


def _ingest(
    engine: Engine, sources: list[str], limit: int, depth: int, paths: Sequence[str]
) -> None:
    from rainman_ingest.repository.refresh import ingest
    from rainman_ingest.repository.renames import follow_renames

    total = 0
    for source in sources:
        with progress(f"Reading {_NAMES[source]}") as advance:
            if source == "transcripts":
                count, details = _read_sessions(engine, paths, advance)
            else:
                report = ingest(engine, source, limit=limit, depth=depth, progress=advance)
                count, details = report.written, [_changes(report), _skips(report)]
        output.say(f"Ingested {count} memories from {_NAMES[source]}")
        for line in filter(None, details):
            output.say(f"  {line}")
        total += count
    follow_renames(engine)
    if "transcripts" in sources and total:
        _print_findings(engine)
    output.say(f"\nTotal: {total} memories added")


def _print_findings(engine: Engine) -> None:
    from rainman_core.lifecycle.account import account_of
    from rainman_core.lifecycle.account_text import findings_lines

    for line in findings_lines(account_of(engine), output.width()):
        output.advise(line)


def _read_sessions(
    engine: Engine, paths: Sequence[str], advance: Progress
) -> tuple[int, list[str]]:
    from rainman_ingest.transcripts.past_sessions import learn_past_sessions

    found = learn_past_sessions(engine, paths, advance)
    count = found.lessons + found.episodes
    return count, [
        f"sessions: {found.sessions}, memory files: {found.memory_files}; "
        f"lessons: {found.lessons}, episodes: {found.episodes}",
        *(f"skipped: {line}" for line in found.skipped),
        "to undo: rainman ingest --transcripts --undo" if count else "",
    ]


def _watch(
    engine: Engine, sources: list[str], limit: int, depth: int, paths: Sequence[str]
) -> None:
    from rainman_ingest.repository.refresh import ingest
    from rainman_ingest.repository.renames import follow_renames
    from rainman_ingest.repository.watch import changes

    watched = [source for source in sources if source in ("files", "docs")]
    if not watched:
        raise click.UsageError("--watch follows files and docs; for commits, set up the git hook.")
    bursts = changes(engine.project.root)
    next(bursts)  # the watch comes first, so that no change falls between it and the ingest
    _ingest(engine, sources, limit, depth, paths)
    output.tell(f"watching {engine.project.root}; Ctrl-C stops")
    with suppress(KeyboardInterrupt):
        for _ in bursts:
            follow_renames(engine)
            for source in watched:
                report = ingest(engine, source, limit=limit, depth=depth)
                if report.written or report.retired:
                    output.say(
                        f"{_NAMES[source]}: {report.written} written, {report.retired} retired"
                    )


def _changes(report: Report) -> str:
    counts = {"retired": report.retired, "followed through a rename": report.renamed}
    return ", ".join(f"{count} {what}" for what, count in counts.items() if count)


def _skips(report: Report) -> str:
    def described(reason: str, count: int) -> str:
        example = one_line(report.examples[reason], 60)
        return f"{count} {reason}" + (f" ({example}{', …' * (count > 1)})" if example else "")

    reasons = [described(reason, count) for reason, count in report.skipped.most_common()]
    return f"skipped: {', '.join(reasons)}" if reasons else ""
