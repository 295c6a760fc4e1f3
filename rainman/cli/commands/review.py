from __future__ import annotations

import click

from rainman.caller import actor
from rainman.cli import options, output
from rainman_core.engine import Engine
from rainman_core.lifecycle import review
from rainman_core.lifecycle.authority import require_user
from rainman_core.memory import Memory
from rainman_core.project.describe import age
from rainman_core.system.errors import InvalidInput

_DECISIONS = {"approve": (review.approve, "Approved"), "reject": (review.reject, "Rejected")}


@click.command("review")
@click.argument("action", type=options.one_of(("list", *_DECISIONS)), required=False)
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("-i", "--interactive", is_flag=True, help="Ask about each, even in a pipe.")
@options.format_option
def command(action: str | None, ids: tuple[str, ...], interactive: bool, style: str) -> None:
    """Approve or reject proposals and unconfirmed rules.

    On a terminal, `rainman review` alone asks about each in turn. A rejected proposal is not made
    again, and a rejected rule is archived.

    \b
    Examples:
      rainman review list
      rainman review approve 3fa9
    """
    engine = options.open_engine()
    if action in _DECISIONS:
        if not ids:
            raise InvalidInput(f"review {action} needs an id; `rainman review list` shows them")
        for item in {item.id: item for item in [review.find(engine, id) for id in ids]}.values():
            _decide(engine, item, action)
        return
    items = review.pending(engine)
    if style == "json":
        output.print_json_array(item.to_dict() for item in items)
    elif not items:
        output.say("Nothing awaits review.")
    elif interactive or (options.at_terminal() and not action):
        require_user(actor(), "approve or reject", "review")
        _ask(engine, items)
    else:
        for item in items:
            _show(engine, item)
        output.tell("decide with `rainman review approve ID` or `rainman review reject ID`")


def _decide(engine: Engine, item: review.Item, action: str) -> None:
    decide, done = _DECISIONS[action]
    decide(engine, item, by=actor())
    output.say(f"{done} {item.id}")


def _ask(engine: Engine, items: list[review.Item]) -> None:
    for listed in items:
        # An earlier answer may have settled it.
        for item in [item for item in review.pending(engine) if item.id == listed.id]:
            _show(engine, item)
            choices = options.one_of(("y", "n", "s", "q"))
            answer = click.prompt("yes, no, skip or quit", "s", type=choices, err=True)
            if answer == "q":
                return
            if answer != "s":
                _decide(engine, item, "approve" if answer == "y" else "reject")


def _show(engine: Engine, item: review.Item) -> None:
    """Texts are shown whole: approval is of every word."""
    memory = item.memory
    origin = f"trust:{memory.trust} source:{memory.source}"
    output.say(f"  {item.id}  {output.label(memory)} {output.dim(origin)}")
    output.say(f"    {item.question}")
    _quote(engine, "this: " if item.other else "", memory)
    if item.other:
        _quote(engine, "other:" if item.subject == "merge" else "newer:", item.other)
    output.say()


def _quote(engine: Engine, title: str, memory: Memory) -> None:
    who = f"by {memory.author}" if memory.trust == "team" and memory.author else memory.trust
    about = output.dim(f"({memory.id}, {who}, {age(memory.timestamp, engine.now())})")
    text = memory.content.replace("\n", "\n    " + " " * len(title) + " | ")
    output.say(f"    {title} | {text} {about}")
