from __future__ import annotations

from itertools import chain

import click

from rainman.caller import check_may_erase
from rainman.cli import options, output
from rainman_core import service
from rainman_core.forget.forget import finish_forgetting, would_change
from rainman_core.forget.quotations import KEEP_ALL
from rainman_core.memory import Memory
from rainman_core.project.describe import one_line

_SHOWN_CHARS = 70


@click.command("forget")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option("--keep", metavar="ID", multiple=True, help="Leave this other memory as it is.")
@click.option("--keep-others", is_flag=True, help="Leave all other memories as they are.")
@click.option("--dry-run", is_flag=True, help="Only name the memories that would change.")
@click.option("-y", "--yes", is_flag=True, help="Don't ask.")
def command(
    ids: tuple[str, ...], keep: tuple[str, ...], keep_others: bool, dry_run: bool, yes: bool
) -> None:
    """Erase memories for good, and their quotations.

    Other memories that quote one are named, and at a terminal you choose which of them change.
    Reading the same session again does not bring one back; adding it by hand does.
    For a password or another text with no id, use `rainman erase`.

    \b
    Example:
      rainman forget 7e2cb1 d35946
    """
    engine = options.open_engine()
    finished = [] if dry_run else finish_forgetting(engine)
    left = tuple(each for each in ids if not any(f.memory.id.startswith(each) for f in finished))
    memories = options.named_memories(engine, left)
    kept = {KEEP_ALL} if keep_others else {each.id for each in options.named_memories(engine, keep)}
    for memory in memories:
        check_may_erase(engine, memory)
    if dry_run or (options.at_terminal() and not yes):
        doomed = {memory.id for memory in memories}
        quoting = {o.id: o for memory in memories for o in would_change(engine, memory, kept)}
        others = [other for other in quoting.values() if other.id not in doomed]
        if dry_run:
            for memory in memories:
                output.say(f"Would forget {memory.id}")
            _name(others, "Would change")
            return
        kept |= _chosen_to_keep(others)
    beyond_reach: dict[str, None] = {}
    for forgotten in chain(finished, (service.forget(engine, m.id, kept) for m in memories)):
        beyond_reach.update(dict.fromkeys(forgotten.beyond_reach))
        # Not the text: run by an agent, that would put it in the transcript once more.
        output.say(f"Forgot {forgotten.memory.id}")
        if forgotten.changed:
            output.tell(f"its quotations were erased from {', '.join(forgotten.changed)}")
    output.tell(f"copies may remain in: {'; '.join(beyond_reach)}")


def _chosen_to_keep(others: list[Memory]) -> set[str]:
    if not others:
        return set()
    _name(others, "Quoted in")
    answers = click.Choice(["all", "none", "choose", "cancel"])
    answer = click.prompt("Erase the quotation from", type=answers, default="all")
    if answer == "cancel":
        raise click.Abort
    if answer == "choose":
        return {each.id for each in others if not click.confirm(f"From {each.id}?", default=True)}
    return {KEEP_ALL} if answer == "none" else set()


def _name(memories: list[Memory], lead: str) -> None:
    for memory in memories:
        text = f" {one_line(memory.content, _SHOWN_CHARS)}" if options.at_terminal() else ""
        output.say(f"{lead} {memory.id} ({memory.form or memory.kind}){text}")
