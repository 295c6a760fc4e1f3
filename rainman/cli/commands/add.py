from __future__ import annotations

import click

from rainman.caller import actor, written_by_caller
from rainman.cli import options, output
from rainman_core import service
from rainman_core.lifecycle import guards
from rainman_core.lifecycle.authority import require_user
from rainman_core.lifecycle.sharing import ADDS_ARE_SHARED
from rainman_core.memory import CATEGORIES, LAYERS, Memory
from rainman_core.project.describe import one_line


def _lifetime(context: click.Context, option: click.Parameter, text: str | None) -> float | None:
    seconds = None if text is None else options.parse_duration(text)
    if text is not None and not seconds:
        raise click.BadParameter("use a time such as 90m, 12h, 30d, 2w or 1y.")
    return seconds


@click.command("add")
@click.argument("text", nargs=-1, required=True)
@click.option("-c", "--category", type=options.one_of(CATEGORIES), default="note", help="Its sort.")
@click.option("-t", "--tag", "tags", multiple=True, help="A tag; may be repeated.")
@click.option("-f", "--file", "paths", multiple=True, help="A file it is about; may be repeated.")
@click.option(
    "--layer", type=options.one_of(LAYERS), help="Default: project after `init`, else local."
)
@click.option("--global", "is_global", is_flag=True, help="Short for --layer global.")
@click.option("--pin", is_flag=True, help="Keep it in every start-up brief.")
@click.option("--ttl", metavar="TIME", callback=_lifetime, help="Archive it after 12h, 30d, 2w...")
@click.option("--guard", metavar="CHECK", help="Make it a rule, and stop calls that match this.")
@options.format_option
def command(
    text: tuple[str, ...],
    category: str,
    tags: tuple[str, ...],
    paths: tuple[str, ...],
    layer: str | None,
    is_global: bool,
    pin: bool,
    ttl: float | None,
    guard: str | None,
    style: str,
) -> None:
    """Remember something.

    \b
    Examples:
      rainman add -c convention "Money is always an integer number of cents"
      rainman add -c failure -f shop/gateway.py "Retries double-charge without an idempotency key"
      git log -1 --format=%B | rainman add -
    """
    layer = options.chosen_layer(layer, is_global)
    if pin:
        require_user(actor(), "pin a memory", "add --pin")
    engine = options.open_engine()
    draft = Memory(
        options.text_argument(text),
        category=category,
        tags=tags,
        file_refs=[options.project_path(engine, path) for path in paths],
        source="cli",
        pinned=pin,
        expires=engine.now() + ttl if ttl else 0.0,
    )
    draft = written_by_caller(engine, draft, layer)
    if guard is None:
        saved = service.remember(engine, draft)
    else:
        saved = service.remember_guarded(engine, draft, guard, by=actor())
    memory = saved.memory
    for notice in saved.notices:
        output.tell(notice)
    if memory.layer == "project" and not layer:
        output.tell(
            f"{ADDS_ARE_SHARED}, and `rainman share --undo {memory.id}` takes this one back"
        )
    if not saved.created:
        output.tell("this was already known, so the older memory was refreshed")
    if guard is None and (proposed := guards.guard_of(engine, memory)) and not proposed.is_on:
        output.tell(guards.invitation(proposed))
    if style == "json":
        output.print_json(memory.to_dict())
        return
    output.say(f"Added {output.label(memory)} {one_line(memory.content, 80)}")
    output.say(f"  id: {memory.id}")
    output.say(f"  sentiment: {memory.sentiment}")
    output.say(f"  importance: {memory.importance:.2f}")
    output.say(f"  layer: {memory.layer}")
    if memory.links:
        output.say(f"  linked to: {len(memory.links)} memories")
