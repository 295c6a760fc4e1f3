from __future__ import annotations

import json

import click

from rainman.caller import actor
from rainman.cli import options, output
from rainman_core.engine import Engine
from rainman_core.lifecycle import configuring
from rainman_core.project.settings import SETTINGS


@click.command("config")
@click.argument("action", type=options.one_of(("list", "get", "set", "unset")), default="list")
@click.argument("name", default="")
@click.argument("value", nargs=-1)
@click.option("--project", is_flag=True, help="Set or unset for this project only.")
@options.format_option
def command(action: str, name: str, value: tuple[str, ...], project: bool, style: str) -> None:
    """Get, set and list settings.

    \b
    Examples:
      rainman config
      rainman config set push.file false
      rainman config set enabled false --project
      rainman config set path_denylist vendor/ secrets/
    """
    takes = {"list": "", "get": "NAME", "unset": "NAME", "set": "NAME VALUE"}[action]
    if len(takes.split()) != bool(name) + bool(value):
        raise click.UsageError(f"{action} takes {takes or 'nothing more'}.")
    engine = options.open_engine()
    name = name.strip().lower()
    if action == "list":
        _list(engine, style)
    elif action == "get":
        row = _row(engine, configuring.known_name(name))
        if style == "json":
            output.print_json(row)
        else:
            output.say(_shown(row["value"]))
    else:
        new = configuring.parse_value(configuring.known_name(name), value) if value else None
        path = configuring.write(engine, name, new, for_project=project, by=actor())
        output.say(f"Set {name} = {_shown(new)} in {path}" if value else f"Unset {name} in {path}")
        if value and engine.settings[name] != new:
            source, in_force = engine.settings.sources[name], _shown(engine.settings[name])
            output.tell(f"here it is {in_force}, because of the {source} settings")


def _list(engine: Engine, style: str) -> None:
    rows = [_row(engine, name) for name in SETTINGS]
    for problem in engine.settings.unknown:
        output.tell(problem)
    if style == "json":
        output.print_json(rows)
        return
    for row in rows:
        about = output.dim(f"{row['source']:<11}{row['help']}")
        output.say(f"{row['name']:<25} {_shown(row['value']):<11} {about}")


def _row(engine: Engine, name: str) -> dict[str, object]:
    settings, setting = engine.settings, SETTINGS[name]
    source = settings.sources[name]
    about = {"source": source, "file": settings.paths.get(source), "help": setting.help}
    return {"name": name, "value": settings[name], "default": setting.default} | about


def _shown(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
