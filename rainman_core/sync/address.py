"""Reading a remote's URL: what kind of storage it names, and that it holds no credential."""

from __future__ import annotations

import os
import re
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from rainman_core.project.project import Project, normalise_url
from rainman_core.system.errors import InvalidInput

DEFAULT_WORKSPACE = "default"
_KINDS = {
    **dict.fromkeys(("s3", "s3a"), "s3"),
    **dict.fromkeys(("az", "azure", "abfs", "abfss"), "azure"),
    "gs": "gcs",
    **dict.fromkeys(("https", "http", "ssh", "git", "git+ssh"), "git"),
}
_AZURE_HOSTS = (".blob.core.windows.net", ".dfs.core.windows.net")
_SCP_LIKE = r"(?:[\w.-]+@)?[\w][\w.-]+:[^:\\].*"  # a host has two letters, and a drive one
_WORKSPACE = r"[a-z0-9](?:\.?[a-z0-9_-]){0,63}"
_LONGEST_URL = 2_000
_LONGEST_USER = 30  # anything longer before the @ is a token


class Address(NamedTuple):
    kind: str  # git, folder, s3, azure or gcs
    url: str


def parse_address(given: str, project: Project) -> Address:
    """`given` may also name one of the repository's git remotes."""
    given = given.strip()
    url = _without_login(project.git_remotes().get(given, "")) or given
    if not url or len(url) > _LONGEST_URL or not url.isprintable() or url.startswith("-"):
        raise InvalidInput("that is not a URL or a folder")
    if re.match(r"[\w+.-]+::", url):
        raise InvalidInput("git's remote helpers (name::address) are not supported")
    if url.lower().startswith("file://"):
        return _local(re.sub(r"^/(?=\w:)", "", unquote(url[len("file://") :])), project)
    if "://" in url:
        return _networked(url)
    if re.fullmatch(_SCP_LIKE, url):
        if "@" in url.partition(":")[2].partition("/")[0]:
            raise _credential_refused()
        return Address("git", url)
    return _local(url if url == given else os.path.join(project.root, url), project)


def _networked(url: str) -> Address:
    try:
        parts = urlsplit(url)
    except ValueError:
        raise InvalidInput("that is not a valid URL") from None
    user = parts.username or ""
    is_token = parts.scheme.startswith("http") and len(user) > _LONGEST_USER
    if parts.password is not None or parts.query or parts.fragment or is_token:
        raise _credential_refused()
    if parts.scheme not in _KINDS or not parts.hostname:
        raise InvalidInput("a remote is a git URL, a folder, or starts with s3://, az:// or gs://")
    is_azure = parts.scheme == "https" and parts.hostname.endswith(_AZURE_HOSTS)
    return Address("azure" if is_azure else _KINDS[parts.scheme], parts.geturl().rstrip("/"))


def _credential_refused() -> InvalidInput:
    return InvalidInput(
        "a remote's URL may hold no password, token or query; git's and each provider's usual"
        " credentials are used"
    )


def _without_login(url: str) -> str:
    return re.sub(r"^(https?://)[^/]*@", r"\1", url)


def _local(path: str, project: Project) -> Address:
    path = os.path.realpath(os.path.expanduser(path))
    is_bare = all(os.path.exists(os.path.join(path, part)) for part in ("HEAD", "objects", "refs"))
    if is_bare or path.endswith(".git") or os.path.exists(os.path.join(path, ".git")):
        return Address("git", path)
    if path == project.root or project.relative(path) is not None:
        raise InvalidInput(
            f"{path} is inside the project; name a folder outside it, a URL, or a git remote"
        )
    return Address("folder", path)


def workspace_name(given: str | None, address: Address, project: Project) -> str:
    """The name given, or else one from the repository, so that clones meet and projects do not."""
    if given is not None:
        name = given.strip().lower()
        if not re.fullmatch(_WORKSPACE, name) or name.endswith(".lock"):
            raise InvalidInput("a workspace's name has up to 64 letters, digits, dots, - and _")
        return name
    own = [normalise_url(url, project.root) for url in project.git_remotes().values()]
    target = normalise_url(address.url, project.root)
    repository = target if target in own else project.origin()  # a fork meets its upstream
    if os.path.isabs(repository):
        return DEFAULT_WORKSPACE
    words = re.findall(r"[a-z0-9]+", "/".join(repository.split("/")[1:][-2:]))
    return "-".join(words)[:64] or DEFAULT_WORKSPACE


def own_workspace(project: Project, project_id: str) -> str:
    """With no origin, nothing shows that a project on another machine is this one."""
    words = re.findall(r"[a-z0-9]+", os.path.basename(project.root).lower()[:40])
    return "-".join([*words, project_id[:8].lower()])
