"""Give a new rule its scope: a folder, the project, all projects or one session."""

from __future__ import annotations

import os
from typing import NamedTuple

from rainman_core.engine import Engine
from rainman_core.language import scope as wording
from rainman_core.language.rules import states_rule
from rainman_core.language.sentences import split_sentences
from rainman_core.memory import Memory
from rainman_core.model.rules import FOLDER, ONLY_IN_SESSION, SAID_OF_ALL
from rainman_core.project.project import Project

_SESSION_SECONDS = 12 * 3600
_AFTERTHOUGHT = 8  # words, as in "Everywhere, not just in this repo."


class Scope(NamedTuple):
    folder: str = ""
    all_projects: bool = False
    one_session: bool = False


def stated_scope(project: Project, sentence: str, prompt: str, here: str) -> Scope:
    """As the user worded it. `here` is the folder that they started the session in."""
    if wording.is_for_this_session(sentence, prompt):
        return Scope(one_session=True)
    following = "".join(split_sentences(prompt.partition(sentence)[2])[:1])
    afterthought = (
        following if len(following.split()) <= _AFTERTHOUGHT and not states_rule(following) else ""
    )
    if wording.names_all_projects(f"{sentence} {afterthought}"):
        return Scope(all_projects=True)
    named = wording.named_folder(sentence)
    if named:
        return Scope(existing_folder(project, named, here))
    return Scope(here if wording.says_here(sentence) else "")


def existing_folder(project: Project, named: str, here: str) -> str:
    """The folder's path from the root, or "" if the project has none of that name."""
    paths = filter(None, map(project.relative, (os.path.join(here, named), named)))
    return next((path for path in paths if os.path.isdir(os.path.join(project.root, path))), "")


def naming_folder(text: str, folder: str) -> str:
    return f"In {folder}/: {text}" if folder and f"{folder}/" not in text else text


def apply_scope(engine: Engine, rule: Memory, scope: Scope, session: str) -> None:
    """The text names a narrow scope too, so that no reader can miss it."""
    if scope.one_session:
        rule.content = f"For this session only: {rule.content}"
        rule.keys.append(f"{ONLY_IN_SESSION}{session}")
        rule.expires = (rule.timestamp or engine.now()) + _SESSION_SECONDS
    elif scope.folder:
        rule.content = naming_folder(rule.content, scope.folder)
        rule.keys.append(f"{FOLDER}{scope.folder}")
    elif scope.all_projects and not engine.settings.policy.hides_global:
        rule.layer, rule.metadata[SAID_OF_ALL] = "global", True
