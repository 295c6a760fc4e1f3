from __future__ import annotations

import click

from rainman.cli import options, output
from rainman_core.engine import Engine
from rainman_core.lifecycle import checking


@click.command("check")
@click.argument("paths", metavar="[FILE]...", nargs=-1, type=click.Path(True, dir_okay=False))
@options.format_option
def command(paths: tuple[str, ...], style: str) -> None:
    """Check .rainman/, for CI and pre-commit.

    Exits 1 if a shared memory is malformed or holds a secret, which is never printed. A citation
    of a file that is gone or has changed a lot is a warning. Nothing is written.

    \b
    Example:
      rainman check --format json
    """
    engine = Engine(options.project_folder())  # `open_engine` may write, to pick up an old store
    checked = paths or checking.shared_files(engine)
    findings = checking.check(engine, checked)
    errors = sum(finding.level == "error" for finding in findings)
    if style == "json":
        output.print_json_array(finding.to_dict() for finding in findings)
    else:
        for finding in findings:
            output.say(f"{finding.path}: {finding.level}: {finding.message}")
        counts = {"file": len(checked), "error": errors, "warning": len(findings) - errors}
        output.tell(", ".join(f"{n} {noun}{'s' * (n != 1)}" for noun, n in counts.items()))
    click.get_current_context().exit(1 if errors else 0)
