"""Which earlier exchanges a request carries on from.

A correction seldom repeats the words of what it corrects, and may be in any language. So the shape
of the work counts most: whether the agent had just asked something, whether anything was built
yet, which files were edited again, and whether a commit came between.
"""

from __future__ import annotations

from functools import lru_cache

from rainman_core.language.behaviour import lays_down, remarks
from rainman_core.language.reactions import (
    is_pushback,
    is_short_answer,
    opens_with_no,
    orders_new_work,
    sets_a_limit,
)
from rainman_core.text.subject_terms import subject_terms
from rainman_ingest.timeline.requests import NO_SUBJECT, Request

_OPEN_SUBJECTS = 3
_READ = 600  # characters of a request
_LONGEST_REMARK = 240
_FEW_TERMS = 3
_BRIEF = 10  # terms, of which one in common is enough
_RELATED = 0.15  # the share of a request's terms that its subject already holds
_TAKEN_UP, _SAME = 0.3, 0.5
_LONGEST_PAUSE = 6 * 3_600

_terms = lru_cache(maxsize=64)(subject_terms)  # each request is compared with many later ones


def members(requests: list[Request], subject: int) -> list[Request]:
    return [request for request in requests if request.subject == subject]


def latest_subject(requests: list[Request]) -> int:
    return next((r.subject for r in reversed(requests) if r.subject != NO_SUBJECT), NO_SUBJECT)


def is_delivered(requests: list[Request], subject: int) -> bool:
    """Whether its work was committed, with no edit for it since."""
    edits = (r.exchange for r in members(requests, subject) if r.files)
    last_edit = max(edits, default=None)
    return last_edit is not None and any(r.delivered and r.exchange >= last_edit for r in requests)


def subject_of(new: Request, earlier: list[Request], last_reply: str, asked: bool) -> int:
    """Asked when the prompt comes, and again when the agent's files and reply are known."""
    own = subject_terms(new.text[:_READ])
    if not new.files and (new.delivered or (new.text.startswith("/") and not own - _name(new))):
        return NO_SUBJECT
    known = [*dict.fromkeys(r.subject for r in reversed(earlier) if r.subject != NO_SUBJECT)]
    if not known or new.via == "plan":
        return new.exchange
    latest = known[0]
    shares: dict[int, float] = {
        subject: _share(new, members(earlier, subject), last_reply if subject == latest else "")
        for subject in known[:_OPEN_SUBJECTS]
    }
    for subject, share in shares.items():
        same_files = any(set(r.files) & set(new.files) for r in members(earlier, subject))
        if same_files and (share >= _SAME or not is_delivered(earlier, subject)):
            return subject
    if not asked and (resumed := _resumed(new, earlier, shares)) is not None:
        return resumed
    if _follows(new, earlier, latest, shares[latest], asked):
        return latest
    best = max(shares, key=shares.__getitem__)
    return best if shares[best] >= _SAME and len(own) >= _FEW_TERMS else new.exchange


def _resumed(new: Request, earlier: list[Request], shares: dict[int, float]) -> int | None:
    """The subject that a remark goes back to, after a question or a small job on the side."""
    latest, *before = shares
    aside = members(earlier, latest)
    if not (before and _is_remark(new)) or any(lays_down(r.text) for r in aside[1:]):
        return None
    for subject in before:
        said = members(earlier, subject)
        if is_delivered(earlier, subject) or new.time - said[-1].time > _LONGEST_PAUSE:
            break
        only_asked = not any(r.files or remarks(r.text[:_READ]) for r in aside)
        if only_asked and shares[latest] < _TAKEN_UP and (len(said) > 1 or said[0].files):
            return subject
        if len(said) > 1 and shares[subject] > shares[latest]:
            return subject
        aside += said
    return None


def _follows(new: Request, earlier: list[Request], latest: int, share: float, asked: bool) -> bool:
    if opens_with_no(new.text) or is_pushback(new.text):
        return True
    if is_delivered(earlier, latest) or new.time - earlier[-1].time > _LONGEST_PAUSE:
        return False
    is_remark = _is_remark(new)
    asks = new.text.endswith(("?", "？")) and not is_remark
    is_built = any(request.files for request in members(earlier, latest))
    if not asks and (asked or earlier[-1].outcome != "answered"):
        return True
    if not (is_built or asks) and (new.files or is_remark):
        return True  # it carries on a discussion, or ends one
    if _is_next_door(new, members(earlier, latest)) and not orders_new_work(new.text):
        return True
    if is_remark and not new.files and lays_down(new.text):
        return True
    own = subject_terms(new.text[:_READ])
    said = subject_terms(" ".join(r.text[:_READ] for r in members(earlier, latest)))
    narrows = sets_a_limit(new.text) and not (asks or new.files)
    if len(own) <= _BRIEF and (own & said or narrows):
        return True
    return share >= _RELATED or is_short_answer(new.text) or not (own or new.files)


def _is_remark(request: Request) -> bool:
    """A few words on the product, unlike a command, a paste or the brief for a new task."""
    text = request.text
    is_typed = not (request.pasted or text.startswith("/")) and len(text) <= _LONGEST_REMARK
    return is_typed and bool(remarks(text))


def _is_next_door(new: Request, subject: list[Request]) -> bool:
    """A remark on the latest edit, which led to one in the same folder, or to a test."""
    edited = next((r.files for r in reversed(subject) if r.files), [])
    folders = {path.rpartition("/")[0] for path in edited} - {""}
    is_near = (path.rpartition("/")[0] in folders or "test" in path.lower() for path in new.files)
    return subject[-1].exchange == new.exchange - 1 and bool(folders) and any(is_near)


def _share(new: Request, subject: list[Request], last_reply: str) -> float:
    own = subject_terms(f"{new.text[:_READ]} {new.reply}")
    said = [f"{r.text[:_READ]} {r.reply} {' '.join(r.files)}" for r in subject]
    shared = {term for text in [*said, last_reply] for term in own & _terms(text)}
    return len(shared) / max(len(own), 1)


def _name(request: Request) -> set[str]:
    """Of a slash command, and its options."""
    return subject_terms(" ".join(w for w in request.text.split() if w.startswith(("/", "-"))))
