"""Fit sections into a budget. Lines are given whole or not at all, and omissions are counted."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from rainman_hooks.push.wording import host_length


@dataclass(frozen=True)
class Line:
    text: str
    group: str = ""  # a subheading, written once above all of its lines
    whole: str = ""  # given in place of a shortened text, if there is room


@dataclass
class Section:
    heading: str
    noun: str  # for counting what was left out
    share: int  # the characters that it gets before any section gets more
    lines: list[Line]  # most important first
    most: int = 100  # lines, however much room there is
    unread: int = 0  # more that exist, and were not even considered
    kept: list[Line] = field(default_factory=list)
    expanded: set[Line] = field(default_factory=set)

    def fill(self, room: int) -> int:
        """Take the lines that fit in `room` more characters, and return how many were used."""
        used, taken = 0, set(self.kept)
        for line in self.lines:
            if len(taken) == self.most:
                break
            if line not in taken and (cost := self._cost(line)) <= room - used:
                self.kept.append(line)
                taken.add(line)
                used += cost
        return used

    def expand(self, room: int) -> int:
        """Give whole what `room` more characters allow, and return how many were used."""
        used = 0
        for line in self.kept:
            more = host_length(line.whole) - host_length(line.text)
            if 0 < more <= room - used:
                self.expanded.add(line)
                used += more
        return used

    def render(self) -> str:
        groups: dict[str, list[str]] = {"": []}
        kept = set(self.kept)
        for line in dict.fromkeys(self.lines):
            if line in kept:
                text = line.whole if line in self.expanded else line.text
                groups.setdefault(line.group, []).append(f"- {text}")
        rows = [row for group, lines in groups.items() for row in (group, *lines) if row]
        return "\n".join([self.heading, *rows])

    def _cost(self, line: Line) -> int:
        cost = host_length(line.text) + len("\n- ")
        if not self.kept:
            cost += host_length(self.heading) + len("\n\n")
        if line.group and all(line.group != other.group for other in self.kept):
            cost += host_length(line.group) + len("\n")
        return cost


def fit(sections: list[Section], budget: int) -> None:
    for section in sections:
        budget -= section.fill(min(section.share, budget))
    for section in sections:
        budget -= section.expand(budget)
    for section in sections:
        budget -= section.fill(budget)
        budget -= section.expand(budget)


def omissions(sections: list[Section]) -> str:
    counts: Counter[str] = Counter()
    for section in sections:
        counts[section.noun] += len(set(section.lines)) + section.unread - len(section.kept)
    return ", ".join(f"{n} {noun}{'s' * (n > 1)}" for noun, n in counts.items() if n)
