from __future__ import annotations

import click

from rainman.caller import actor
from rainman.cli import options, output
from rainman_core.engine import Engine
from rainman_core.lifecycle import offers
from rainman_core.lifecycle.sharing import share, unshare
from rainman_core.memory import LAYERS, Memory
from rainman_core.project.remotes import load_remotes


@click.command("share")
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--layer", "--to", type=options.one_of(LAYERS), help="Default: project.")
@click.option("--global", "is_global", is_flag=True, help="Short for --layer global.")
@click.option("--no-file", is_flag=True, help="By the team's remote alone, and not the work tree.")
@click.option("--undo", is_flag=True, help="Make them local again, and delete their files.")
@options.limit_option(10)
@options.format_option
def command(
    ids: tuple[str, ...],
    layer: str | None,
    is_global: bool,
    no_file: bool,
    undo: bool,
    limit: int,
    style: str,
) -> None:
    """Move memories to the team, or to all your projects.

    With no id, it offers the local lessons most worth sharing, and on a terminal asks about each.
    Memories are redacted again on the way. `--layer local` makes a copy of your own, and a memory
    that the team already shares is also copied rather than moved.

    \b
    Examples:
      rainman share
      rainman share 7e2cb1 --global
    """
    if undo:
        if layer or is_global or no_file or not ids:
            raise click.UsageError("--undo takes the ids of shared memories, and nothing else.")
        _unshare(options.open_engine(), ids, style)
        return
    layer = options.chosen_layer(layer, is_global) or "project"
    if not ids and layer in ("global", "local"):
        raise click.UsageError(f"Name the memories that should go to the {layer} layer.")
    engine = options.open_engine()
    has_remote = any(remote.scope == "team" for remote in load_remotes(engine.env))
    if no_file and not (has_remote and layer == "project"):
        raise click.UsageError("--no-file shares through a team remote; see `rainman remote add`.")
    chosen = options.named_memories(engine, ids) if ids else _offer(engine, limit, style)
    shared = [_share(engine, m, layer, quiet=style == "json", as_file=not no_file) for m in chosen]
    if ids and style == "json":
        output.print_json_array(memory.to_dict() for memory in shared)
    if shared and layer == "project":
        ways = ["run `rainman sync`"] * has_remote + ["commit .rainman/memories/"] * (not no_file)
        output.tell(f"{' or '.join(ways)} for the team to get it")


def _share(engine: Engine, original: Memory, layer: str, *, quiet: bool, as_file: bool) -> Memory:
    memory, created, notices = share(engine, original.id, layer, by=actor(), as_file=as_file)
    for notice in notices:
        output.tell(notice)
    say = output.tell if quiet else output.say
    if not created:
        say(f"The {layer} layer already holds this, as {memory.id}")
    elif memory.id == original.id:
        say(f"Moved {memory.id} to the {layer} layer")
    else:
        say(f"Copied {original.id} to the {layer} layer, as {memory.id}")
    return memory


def _unshare(engine: Engine, ids: tuple[str, ...], style: str) -> None:
    moved = []
    for original in options.named_memories(engine, ids):
        memory, _, notices = unshare(engine, original.id, by=actor())
        moved.append(memory.to_dict())
        (output.tell if style == "json" else output.say)(f"Moved {memory.id} to the local layer")
        for notice in notices:
            output.tell(notice)
    if style == "json":
        output.print_json_array(moved)


def _offer(engine: Engine, limit: int, style: str) -> list[Memory]:
    """Show the offers, each whole, and return those that a person at a terminal said yes to."""
    found = offers.worth_sharing(engine, limit)
    if style == "json":
        output.print_json_array(offer.to_dict() for offer in found)
        return []
    if not found:
        output.tell("no local lesson is ready to share; `rainman share ID` shares any memory")
    if output.print_for_programs(engine, [offer.memory for offer in found], style):
        return []
    asks = options.at_terminal()
    chosen = []
    for number, offer in enumerate(found, 1):
        output.print_entry(engine, number, offer.memory, offer.memory.content)
        output.say(f"   why: {', '.join(offer.reasons)}")
        answer = _ask() if asks else "s"
        if answer == "q":
            break
        if answer == "y":
            chosen.append(offer.memory)
        elif answer == "n":
            offers.decline(engine, offer.memory.id)
    if found and not asks:
        output.tell("share any of them with `rainman share ID...`")
    return chosen


def _ask() -> str:
    choices = options.one_of(("y", "n", "s", "q"))
    return str(click.prompt("Share it? yes, never, skip or quit", "s", type=choices, err=True))
