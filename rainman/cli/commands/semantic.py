from __future__ import annotations

import shutil

import click

from rainman.cli import options, output
from rainman.cli.progress import progress
from rainman_core.engine import Engine
from rainman_core.lifecycle.vectors import embed, lacking
from rainman_core.search.semantic import choice, vectors


@click.group("semantic")
def command() -> None:
    """Let recall go by meaning too, with a local model.

    It serves the command and the MCP server, in every project. Hooks never load the model.
    """


@command.command()
@click.option(
    "--model",
    default=choice.DEFAULT_MODEL,
    show_default=True,
    help="A folder, or a Hugging Face name, with tokenizer.json and an ONNX model.",
)
def enable(model: str) -> None:
    """Download the model, and embed this project's memories."""
    choice.require_packages()
    from rainman_core.search.semantic import encoder

    engine = options.open_engine()
    wanted = choice.obtain(engine.dirs, model)
    encoder.load(wanted)
    choice.save(engine.dirs, wanted)
    output.say(f"Recall by meaning is on, with {wanted.name}.")
    _build(engine, wanted)


@command.command()
def build() -> None:
    """Embed the memories that lack a vector. Safe to interrupt."""
    engine = options.open_engine()
    chosen = choice.chosen(engine.dirs)
    if chosen is None:
        raise choice.Unavailable("recall by meaning is off; run `rainman semantic enable`")
    _build(engine, chosen)


@command.command()
def disable() -> None:
    """Go by words alone again, and delete the vectors."""
    engine = options.open_engine()
    choice.save(engine.dirs, None)
    shutil.rmtree(vectors.folder(engine.env), ignore_errors=True)
    output.say("Recall by meaning is off.")


@command.command()
@options.format_option
def status(style: str) -> None:
    """Show the model, and how many memories lack a vector."""
    engine = options.open_engine()
    chosen = choice.chosen(engine.dirs)
    waiting = len(lacking(engine, chosen)) if chosen else 0
    if style == "json":
        model = chosen and chosen.name
        output.print_json({"enabled": bool(chosen), "model": model, "waiting": waiting})
    elif chosen and (reason := choice.why_unusable(chosen)):
        output.advise(f"On, but recall goes by words alone: {reason}.")
    elif chosen:
        output.say(f"On, with {chosen.name}. Memories without a vector: {waiting:,}.")
    else:
        output.advise("Off. `rainman semantic enable` turns it on.")


def _build(engine: Engine, chosen: choice.Choice) -> None:
    ids = lacking(engine, chosen)
    with progress("Embedding", len(ids)) as step:
        count = embed(engine, chosen, ids, step)
    output.say(f"Memories embedded: {count:,}.")
