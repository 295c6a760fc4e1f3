from __future__ import annotations

import click

from rainman.caller import actor
from rainman.cli import options, output
from rainman_core.lifecycle import linking
from rainman_core.memory import LINK_TYPES


@click.command("link")
@click.argument("words", metavar="ID [TYPE] ID", nargs=-1, required=True)
@click.option("--remove", is_flag=True, help="Take away the link between the two.")
def command(words: tuple[str, ...], remove: bool) -> None:
    """Link two memories.

    TYPE is related (the default), supports, supersedes or contradicts. A superseded memory is no
    longer served, until `rainman restore`. Contradicting memories are recalled together.

    \b
    Example:
      rainman link 7c1e supersedes 3fa9
    """
    kinds = [word.lower() for word in words if word.lower() in LINK_TYPES]
    ids = [word for word in words if word.lower() not in LINK_TYPES]
    if len(ids) != 2 or kinds[1:]:
        raise click.UsageError(f"give two ids, and at most one of {', '.join(LINK_TYPES)}.")
    engine = options.open_engine()
    source, target = (engine.get(given).id for given in ids)
    kind = next(iter(kinds), "related")
    if remove:
        linking.unlink(engine, source, target)
        output.say(f"Unlinked {source} and {target}")
    elif linking.link(engine, source, kind, target, by=actor()):
        output.say(f"Linked {source} {kind} {target}")
    else:
        output.advise(
            f"Proposed that {source} {kind} {target}; the user decides in `rainman review`"
        )
