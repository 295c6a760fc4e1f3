"""Looking into this user's other projects, which happens only on request and in sleep."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import closing, suppress

from rainman_core.engine import Engine
from rainman_core.memory import Memory
from rainman_core.model.filters import Filter
from rainman_core.model.forms import form_of
from rainman_core.project.identity import Registry
from rainman_core.project.nesting import repositories_below
from rainman_core.search.hit import Hit
from rainman_core.system import files
from rainman_core.system.errors import RainmanError

_LESSON_KEYS = (
    "SELECT substr(handle, 5) FROM handles CROSS JOIN memories USING(doc)"
    " WHERE handle >= 'key:same:' AND handle < 'key:same;'"
    " AND state = 'active' AND workspace = '' AND trust IN ('user', 'agent', 'observed')"
)


def other_projects(engine: Engine) -> Iterator[tuple[str, Engine]]:
    """Each one's folder and engine. Those that are excluded or cannot be read are left out."""
    folders = Registry(engine.dirs.data).folders()
    for data_folder in files.list_folder(os.path.join(engine.dirs.data, "projects")):
        project_id = os.path.basename(data_folder)
        if project_id in (engine.env.project_id(), "none"):
            continue
        folder = folders.get(project_id, data_folder)
        other = Engine(folder, clock=engine.now)
        if other.env.project_id() != project_id:  # it was moved or deleted
            other = Engine(data_folder, clock=engine.now)
            other.env.assume_project(project_id)
        with closing(other), suppress(RainmanError):
            if other.settings["enabled"]:
                other.store.reading(lambda: None)
                yield os.path.realpath(folder), other  # on Windows the registry has lower case


def inner_projects(engine: Engine) -> Iterator[tuple[str, Engine]]:
    """As `other_projects`, for the repositories below a plain folder."""
    for folder in repositories_below(engine.project):
        with closing(Engine(folder, clock=engine.now)) as other, suppress(RainmanError):
            if other.settings["enabled"]:
                yield os.path.realpath(folder), other  # on Windows the registry has lower case


def recall_everywhere(
    others: Iterator[tuple[str, Engine]],
    own: list[Hit],
    search: Callable[[Engine, int, Filter], list[Hit]],
    limit: int,
    where: Filter,
) -> list[Hit]:
    """This project's hits among the others', which name their `project` and count as no use."""
    layers = [name for name in where.layers or ("local", "project") if name != "global"]
    hits = list(own)
    for folder, other in others if layers else ():
        for hit in search(other, limit, where.but(layers=layers)):
            if any(hit.memory.id == each.memory.id for each in own) and hit.memory.origin:
                continue  # both learned it from one session
            # Its files are another work tree's, and must not be looked for in this one.
            paths = hit.memory.file_refs
            hit.memory.file_refs = [f"{folder}/{path}".replace(os.sep, "/") for path in paths]
            hit.project = folder
            hits.append(hit)
    return sorted(hits, key=lambda hit: (-hit.score, -hit.memory.timestamp))[:limit]


def met_elsewhere(engine: Engine) -> list[Memory]:
    """The local lessons that another project has learned too, and the global layer has not."""
    from rainman_core.model.sameness import essence

    mine, found = _lesson_keys(engine, "local"), {}
    for _, other in other_projects(engine) if mine else ():
        for key in mine & _lesson_keys(other, "local"):
            where = Filter(key=key, layers=["local"])
            theirs = {essence(memory) for memory in other.select(where)}
            theirs -= {essence(memory) for memory in engine.select(where.but(layers=["global"]))}
            found.update({m.id: m for m in engine.select(where) if essence(m) in theirs})
    return [memory for memory in found.values() if form_of(memory).shareable]


def _lesson_keys(engine: Engine, name: str) -> set[str]:
    def read() -> set[str]:
        layers = engine.store.layers_for(Filter(layers=[name]))
        return {key for layer in layers for (key,) in layer.index.database.rows(_LESSON_KEYS)}

    return engine.store.reading(read)
