"""What one check found."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    status: Literal["pass", "warn", "fail"]
    detail: str
    remedy: str = ""
    fix: Callable[[], object] | None = None  # only where nothing can be lost


def passed(detail: str) -> Finding:
    return Finding("pass", detail)


def warning(detail: str, remedy: str, fix: Callable[[], object] | None = None) -> Finding:
    return Finding("warn", detail, remedy, fix)


def failure(detail: str, remedy: str, fix: Callable[[], object] | None = None) -> Finding:
    return Finding("fail", detail, remedy, fix)
