"""Which memories a search or a listing may see."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any


class Filter:
    """All conditions must hold, and an empty one allows anything.

    By default only active memories outside scratch workspaces are seen; `workspace=None` looks
    into every workspace.
    """

    def __init__(
        self,
        *,
        kinds: Iterable[str] = (),
        categories: Iterable[str] = (),
        forms: Iterable[str] = (),
        layers: Iterable[str] = (),
        trusts: Iterable[str] = (),
        states: Iterable[str] = ("active",),
        tag: str | None = None,
        file: str | None = None,
        key: str | None = None,
        links_to: str | None = None,
        source: str | None = None,
        since: float | None = None,
        before: float | None = None,
        pinned: bool = False,
        workspace: str | None = "",
    ) -> None:
        self.kinds = tuple(kinds)
        self.categories = tuple(categories)
        self.forms = tuple(forms)
        self.layers = tuple(layers)
        self.trusts = tuple(trusts)
        self.states = tuple(states)
        self.tag = tag
        self.file = file
        self.key = key
        self.links_to = links_to
        self.source = source  # a prefix
        self.since = since
        self.before = before
        self.pinned = pinned
        self.workspace = workspace

    def but(self, **changes: Any) -> Filter:
        return Filter(**(vars(self) | changes))

    def within(self, since: float | None, before: float | None) -> Filter:
        """Narrowed to that period too. None leaves an end as it is."""
        starts = [each for each in (self.since, since) if each is not None]
        ends = [each for each in (self.before, before) if each is not None]
        return self.but(since=max(starts, default=None), before=min(ends, default=None))


ACTIVE = Filter()
EVERYTHING = Filter(states=(), workspace=None)
