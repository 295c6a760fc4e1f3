from __future__ import annotations

from collections import Counter

import click

from rainman.cli import options, output

_COLOURS = {"pass": "green", "warn": "yellow", "fail": "red"}


@click.command("doctor")
@click.option("--fix", is_flag=True, help="Rebuild a wrong index and mend outdated host entries.")
@options.format_option
def command(fix: bool, style: str) -> None:
    """Run each part, and say how to repair what fails.

    Exits 1 if a check fails. Trials run in a scratch folder and leave your memories alone.

    \b
    Example:
      rainman doctor --fix
    """
    from rainman.doctor.examination import examine

    rows = []
    for check, found in examine(options.open_engine(), fix=fix):
        rows.append(
            {"check": check, "status": found.status, "detail": found.detail, "remedy": found.remedy}
        )
        if style != "json":
            mark = click.style(found.status.upper(), fg=_COLOURS[found.status])
            output.advise(f"{'-' if style == 'md' else ' '} {mark}  {check}: {found.detail}")
            if found.remedy:
                output.advise(f"        Remedy: {found.remedy}")
    counts = Counter(row["status"] for row in rows)
    if style == "json":
        output.print_json(rows)
    else:
        tally = f"{counts['pass']} passed, {counts['fail']} failed, {counts['warn']} warnings"
        output.say(f"\nResults: {tally}")
    click.get_current_context().exit(1 if counts["fail"] else 0)
