"""Where and when Rainman runs: the clock, the folders, the project and its settings."""

from __future__ import annotations

import os

from rainman_core.project import identity
from rainman_core.project.legacy import places
from rainman_core.project.project import Project
from rainman_core.project.settings import Settings
from rainman_core.system import files
from rainman_core.system.dirs import Dirs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from rainman_core.redaction import Redactor


class Environment:
    def __init__(self, folder: str | os.PathLike[str], clock: Callable[[], float]) -> None:
        self.now = clock
        self.dirs = Dirs()
        self.project = Project(folder)
        self._project_id = ""
        self._registered = False
        self._settings: tuple[list[str], Settings] | None = None
        self._redactor: tuple[Settings, str, Redactor] | None = None

    def project_id(self, *, create: bool = False) -> str:
        """Empty before the project's first write."""
        if create and not self._registered:
            self.assume_project(identity.ensure_project_id(self.project, self.dirs.data))
        if not self._project_id:
            self._project_id = identity.find_project_id(self.project, self.dirs.data)
        return self._project_id

    def assume_project(self, project_id: str) -> None:
        """Use this id, as for a project whose folder cannot be found."""
        self._project_id, self._registered = project_id, True

    def project_folder(self, *, create: bool = False) -> str:
        """Where this user's data about the project is. `create` gives the project an id."""
        return os.path.join(self.dirs.data, "projects", self.project_id(create=create) or "none")

    def state_dir(self, create: bool = True) -> str:
        """This project's private folder for JSON state, all of which `forget` goes through."""
        path = os.path.join(self.project_folder(create=create and not self.project_id()), "state")
        return files.make_folder(path) if create else path

    @property
    def settings(self) -> Settings:
        """Read again whenever a file changes, so that a running server follows.

        That takes some twenty calls of `stat`, so a search asks once.
        """
        paths = {"user": os.path.join(self.dirs.config, "config.json")}
        if self.project_id():
            paths["project"] = os.path.join(self.project_folder(), "config.json")
        shared = os.path.join(self.project.shared_dir, "config.json")
        if not (os.path.islink(shared) or os.path.islink(self.project.shared_dir)):
            paths["repository"] = shared
        inherited = places.settings_files(self.project)
        stamps = [files.stamp(path) for path in (*paths.values(), *inherited)]
        if self._settings is None or self._settings[0] != stamps:
            self._settings = stamps, Settings(paths, inherited)
        return self._settings[1]

    @property
    def redactor(self) -> Redactor:
        settings, stamp = self.settings, files.stamp(self.dirs.erased)
        if self._redactor is None or self._redactor[:2] != (settings, stamp):
            from rainman_core.redaction import Redactor

            patterns, paths = settings["extra_redaction_patterns"], settings["path_denylist"]
            erased = [entry.get("text") for entry in files.read_json_lines(self.dirs.erased)]
            self._redactor = settings, stamp, Redactor(patterns, paths, erased)
        return self._redactor[2]
