"""Which follow-ups changed the course of the work, and so hold something that the user wants.

In any language a correction is a statement, made in the middle of a subject, that the agent took up
and acted on. Wording only rules some out: a report of a fault, a bare yes, the next job on a list.
Few conversations settle anything: those that speak of the product far more than of the work.
"""

from __future__ import annotations

from itertools import pairwise, zip_longest

from rainman_core.language.behaviour import is_shop_talk, lays_down, remarks
from rainman_core.language.quotes import is_task
from rainman_core.language.reactions import (
    complaint,
    hesitates,
    is_approval,
    is_errand,
    opens_with_no,
    retracts,
    says_still_broken,
    sets_a_limit,
)
from rainman_core.language.sentences import is_question, shorten, split_sentences
from rainman_core.system.patterns import pattern
from rainman_core.text.subject_terms import subject_terms
from rainman_ingest.timeline.changes import PROSE
from rainman_ingest.timeline.requests import Request

_LONGEST = 320  # a longer text is a new specification, a review or a log
_FEWEST_TERMS = 3
_FEW_FILES = 5
_ACTED_ON, _ONLY_SAID = 1, 3  # sentences on the product that chatter leaves over
_EARLY = 3  # requests
_QUESTION_LENGTH = 160
_WRITING = (*PROSE, ".tex", ".bib")
_OPTION_NUMBER = pattern(r"(?<![\w.,])[1-9](?: ?[,+] ?[1-9]\b|[.:] \D.{0,200}\b[1-9][.:] )")


def corrections(subject: list[Request], *, amending: bool = False) -> list[Request]:
    """The first correction, and all that the user said later that may qualify it.

    With `amending`, the subject is an old one, so that its first request follows it up too.
    """
    follow_ups = _sent(subject)[0 if amending and subject[0].files else 1 :]
    edited = {request.exchange for request in subject if request.files}
    acted_on = [r for r in follow_ups if edited & {r.exchange, r.exchange + 1}]
    first = next((r for r in acted_on if is_correction(r) or (amending and _sets_a_value(r))), None)
    if first is None:
        return []
    start = follow_ups.index(first)
    # What it may only be adding to.
    while start and (_led_to_an_edit(before := follow_ups[start - 1]) or is_correction(before)):
        start -= 1
    return [r for r in follow_ups[start:] if r is first or _qualifies(r)]


def amendments(subject: list[Request]) -> list[Request]:
    """All that the user added to a task: whatever is neither a bare yes nor a question."""
    return [
        request
        for request in _sent(subject)[1:]
        if not request.words.startswith("/")
        and (subject_terms(request.words) or _picks(request) or sets_a_limit(request.words))
        and (request.files or not all(map(is_question, split_sentences(request.words))))
    ]


def is_correction(request: Request) -> bool:
    words = request.words
    if request.pasted or request.via in ("plan", "choice") or len(words) > _LONGEST:
        return False
    if words.startswith("/") or is_errand(words) or is_approval(words):
        return False
    statements = [sentence for sentence in split_sentences(words) if not is_question(sentence)]
    statements = [
        sentence
        for sentence in statements
        if not complaint(sentence) and (sets_a_limit(sentence) or not is_task(sentence))
    ]
    return len(subject_terms(" ".join(statements))) >= _FEWEST_TERMS - sets_a_limit(words)


def course(subject: list[Request], *, amending: bool = False) -> list[Request]:
    """The corrections, and whatever else the user laid down, with or without an edit."""
    corrected, follow_ups = corrections(subject, amending=amending), _sent(subject)[1:]
    opening = subject[0]
    # A report that leads to a repair must not push the rule aside.
    is_followed = bool(corrected) or any(map(_is_remark, follow_ups))
    amends = amending and (opening in corrected or (is_followed and lays_down(opening.words)))
    return ([opening] if amends else []) + [
        request
        for request in follow_ups
        if _is_remark(request)
        or ((request in corrected or _is_objection(request)) and not _is_empty(request))
    ]


def is_firm(subject: list[Request], said: list[Request], *, was_firm: bool = False) -> bool:
    """Whether a short exchange of views settled how the product behaves, unlike a run of jobs.

    With `was_firm`, it amends what was settled before, and needs no rule of its own to do so.
    """
    files = {path for request in subject for path in request.files}
    if len(files) > _FEW_FILES or said[0] not in subject[:_EARLY]:
        return False
    if any(r.pasted or len(r.words) > _LONGEST for r in said):
        return False
    if files and all(path.endswith(_WRITING) for path in files):  # the text shows how it ended
        return False
    if any(_OPTION_NUMBER.search(r.words) for r in said):  # it needs the list beside it
        return False
    if subject[0].via == "plan" or says_still_broken(said[-1].words):
        return False
    if was_firm:
        return not all(is_errand(r.words) for r in said)
    if subject[0].pasted or not any(lays_down(r.words) for r in said if _is_remark(r)):
        return False
    stated = [sentence for r in said if _is_remark(r) for sentence in remarks(r.words)]
    chatter = sum(map(_chatter, said))
    if len(stated) > 1:
        is_plain = len(said) > 1 or not chatter
        return is_plain and len(stated) - chatter >= (_ACTED_ON if files else _ONLY_SAID)
    # One remark settles something only if it is acted on, and turns down the agent's first idea.
    idea, first = subject[0], said[0]
    is_idea = not (idea.files or is_shop_talk(idea.text) or is_errand(idea.text))
    objects = is_correction(first) and (opens_with_no(first.words) or is_idea)
    return bool(files) and objects and not (chatter or first.mid_turn)


def quoted(request: Request) -> str:
    """The user's words, with the question that they answer if they need it."""
    question = _question(request)
    asked = f" (asked: {shorten(question, _QUESTION_LENGTH)})" if subject_terms(question) else ""
    return shorten(request.words, 2 * _LONGEST) + asked


def refused(request: Request) -> str:
    """The agent's question, if the user gave no yes to it and said what they want instead."""
    says_more = request.via == "prompt" and subject_terms(request.words)
    differs = opens_with_no(request.words) or (
        _is_remark(request) and not is_approval(request.words)
    )
    return _question(request) if says_more and differs else ""


def retracted(corrections: list[Request]) -> list[Request]:
    """What the user took back in their very next words."""
    return [said for said, then in pairwise(corrections) if retracts(then.words)]


def doubted(corrections: list[Request]) -> list[Request]:
    """What the user's very next words gave way on, at least in part."""
    return [said for said, then in pairwise(corrections) if hesitates(then.words)]


def latest(lines: list[str], room: int) -> list[str]:
    """Never a line without those after it, which may override it."""
    kept: list[str] = []
    for line in reversed(lines):
        if (room := room - len(line)) < 0:
            break
        kept.insert(0, line)
    return kept


def _is_remark(request: Request) -> bool:
    words = request.words
    if request.pasted or request.via in ("plan", "choice") or len(words) > _LONGEST:
        return False
    return not words.startswith("/") and bool(remarks(words))


def _is_objection(request: Request) -> bool:
    """However it is worded, the agent changed the code for it."""
    words = request.words
    is_short = request.via == "prompt" and not (request.pasted or len(words) > _LONGEST)
    is_job = words.startswith("/") or is_task(words) or is_shop_talk(words) or is_approval(words)
    return bool(request.files) and is_short and not is_job


def _chatter(request: Request) -> int:
    """How many sentences on the product it takes to make up for this line."""
    is_mixed = is_shop_talk(request.words) or is_errand(request.words)
    return is_mixed + (not _is_remark(request))


def _is_empty(request: Request) -> bool:
    """Only questions, or a "good" or a "go" that answers none."""
    said = " ".join(s for s in split_sentences(request.words) if not is_question(s))
    return not (
        len(subject_terms(said)) + bool(request.files) > 1
        or _picks(request)
        or sets_a_limit(said)
        or any(map(str.isdigit, said))
    )


def _led_to_an_edit(request: Request) -> bool:
    words = request.words
    is_remark = request.via == "prompt" and not (request.pasted or len(words) > _LONGEST)
    return bool(request.files) and is_remark and not (is_errand(words) or is_approval(words))


def _sets_a_value(request: Request) -> bool:
    """Too terse or too much like a job for a correction, but it outdates a settled figure."""
    words = request.words
    if request.pasted or request.via != "prompt" or len(words) > _LONGEST or words.startswith("/"):
        return False
    return any(map(str.isdigit, words)) and not (complaint(words) or is_question(words))


def _qualifies(request: Request) -> bool:
    """Whatever led to another edit may have changed what was settled, however it is worded."""
    if request.words.startswith("/") or not (subject_terms(request.words) or request.answers):
        return False
    if request.files:
        return not (request.via == "choice" and is_errand(request.answers))
    is_answer = request.answers.endswith("?") and not is_errand(request.answers)
    return is_answer or is_correction(request)


def _picks(request: Request) -> bool:
    """A yes says something only if the question did, unlike "Does this look right?"."""
    return len(subject_terms(_question(request))) >= _FEWEST_TERMS


def _question(request: Request) -> str:
    return next((s for s in reversed(split_sentences(request.answers)) if is_question(s)), "")


def _sent(subject: list[Request]) -> list[Request]:
    """Without a prompt that the user broke off, to send it again in full."""
    return [
        request
        for request, following in zip_longest(subject, subject[1:])
        if not (following and following.text.startswith(request.text[:40]))
    ]
