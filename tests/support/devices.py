"""Machines that sync: each has a home and a checkout of its own."""

import os
import shutil
from contextlib import closing, contextmanager
from unittest import mock

from rainman_core import service
from rainman_core.engine import Engine
from rainman_core.lifecycle import editing
from rainman_core.memory import Memory
from rainman_core.model.filters import EVERYTHING
from rainman_core.project.remotes import load_remotes
from rainman_core.sync.encryption import Secret
from rainman_core.sync.joining import add_remote
from rainman_core.sync.syncing import sync
from support.projects import Clock, run_rainman


class Device:
    def __init__(self, folder, name):
        self.name = name
        self.home = folder / name / "home"
        self.repo = folder / name / "shop"
        self.repo.mkdir(parents=True)
        self.clock = Clock()
        self.layer = "local"
        self.environment = {"RAINMAN_HOME": str(self.home), "RAINMAN_AUTHOR": name}

    @contextmanager
    def engine(self, **options):
        with (
            mock.patch.dict(os.environ, self.environment),
            closing(Engine(self.repo, clock=self.clock, **options)) as engine,
        ):
            self.clock.advance(seconds=1)
            yield engine

    def run(self, *arguments, **options):
        environment = self.environment | options.pop("env", {})
        return run_rainman(self.repo, *arguments, env=environment, **options)

    def join(self, url, scope="personal", workspace="shop", **secret):
        self.layer = "local" if scope == "personal" else "project"
        with self.engine() as engine:
            add_remote(engine, scope, str(url), workspace, Secret(**secret))
        return self

    def sync(self, **options):
        with self.engine() as engine:
            return [sync(engine, remote, **options) for remote in load_remotes(engine.env)][-1]

    def add(self, text, **fields):
        fields = {"layer": self.layer, "trust": "user"} | fields
        with self.engine() as engine:
            return service.remember(engine, Memory(text, **fields)).memory.id

    def edit(self, memory_id, text, by="user", **labels):
        with self.engine() as engine:
            editing.edit(engine, memory_id, text, by=by, replace=bool(text), **labels)

    def append(self, memory_id, text, by="user"):
        with self.engine() as engine:
            editing.edit(engine, memory_id, text, by=by)

    def forget(self, memory_id):
        with self.engine() as engine:
            return service.forget(engine, memory_id)

    def memories(self):
        with self.engine() as engine:
            return {memory.id: memory for memory in engine.select(EVERYTHING)}

    def texts(self):
        return sorted(memory.content for memory in self.memories().values())


def settle(*devices):
    for each in (*devices, *devices):
        each.sync()


def check_out(source, target):
    """What a commit and a pull do."""
    shutil.copytree(source.repo / ".rainman", target.repo / ".rainman", dirs_exist_ok=True)


def all_texts(memory):
    return {memory.content, *(revision["content"] for revision in memory.history)}
