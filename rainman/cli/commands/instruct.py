from __future__ import annotations

import os

import click

from rainman.caller import actor
from rainman.cli import options, output
from rainman_core.lifecycle import instructing
from rainman_ingest import hosts


@click.command("instruct")
@click.argument("memory_id", metavar="ID")
@click.option("--file", "path", help="Default: the project's, or yours for a global rule.")
@click.option("-y", "--yes", is_flag=True, help="Write it without asking.")
def command(memory_id: str, path: str | None, yes: bool) -> None:
    """Write a rule into CLAUDE.md or AGENTS.md.

    It shows the diff and asks first. While the file holds the rule, briefs leave it out.

    \b
    Example:
      rainman instruct 7e2cb1
    """
    engine = options.open_engine()
    rule = engine.get(memory_id)
    if not path and rule.layer == "global":
        path = hosts.named(hosts.DEFAULT).instruction_files(engine.project)[0]
    path = os.path.abspath(path or instructing.project_file(engine))
    addition, name = instructing.plan(rule, path), engine.project.relative(path) or path
    if addition.after == addition.before:
        output.tell(f"{name} says that already")
        return
    output.say(addition.diff(name))
    if yes or (options.at_terminal() and click.confirm("Write it?", err=True)):
        instructing.apply(engine, addition, by=actor())
        output.say(f"Wrote {rule.id} into {name}")
    else:
        output.tell("nothing was written; add --yes to write it")
