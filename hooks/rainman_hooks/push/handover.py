"""Handing over: a new session that asks to carry on gets the task that an earlier one left."""

from __future__ import annotations

from rainman_core.project import handovers
from rainman_core.project.activity import safe_name
from rainman_core.redaction.spans import FORGOTTEN
from rainman_core.system.patterns import pattern
from rainman_core.text.quoting import name, quote
from rainman_core.text.subject_terms import subject_terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rainman_core.engine import Engine

_LONGEST_PROMPT = 300
_FEWEST_TERMS = 2
# The share of the prompt's terms that the task holds, if it asks to carry on and if it does not.
_SAME_WORK, _SURELY_THE_SAME = 0.6, 0.75
_STILL_IN_HAND = 4 * 86_400  # seconds; older work is given only when asked for
_LEAD_IN = (
    r"^\W{0,3}(?:(?:ok(?:ay)?|so|now|hi|hey|please|pls|bitte|let'?s|can (?:you|we))\W{1,3}){0,3}"
)
_CARRY_ON = pattern(
    _LEAD_IN + r"(?:continu(?!ous|ity)\w{1,4}|contin[úu]a\w{0,3}|carry on|keep going|go on|resume"
    r"|pick (?:it )?up|pickup(?= where| from|\W{0,3}$)|finish"
    r"|(?:mach(?:e|en wir)? )?weiter(?:machen)?|fortfahren|sigue|sigamos"
    r"|reprends|reprenons|ga verder|kontynuuj|devam|продолж\w{1,4})\b"
    r"|^[请請]?(?:继续|繼續|接着|接著|続き|続け|再開|계속|이어서)"
)
_WHERE_WERE_WE = pattern(
    r"\bwhere (?:(?:were|was) (?:we|i)|(?:did )?(?:we|i|you) (?:le(?:ft|ave) off|stop(?:ped)?))\b"
    r"|\bwhat did (?:we|i|you) (?:do|work on) (?:yesterday|last time)\b"
    r"|\b(?:last|previous) (?:conversation|session|chat)\b.{0,30}\b(?:continue|carry on)\b"
    r"|^\W{0,3}what(?:'s| is| else is) (?:still )?(?:left|remaining|open)(?: to do)?\b"
    r"|\bwhat (?:were we|was i) (?:doing|working on)\b|\bwo waren wir(?: stehen ?geblieben)?"
    r"|\bd[óo]nde (?:est[áa]bamos|nos quedamos|lo dejamos)|\bo[ùu] en [ée]t(?:ions-nous|ait-on)"
    r"|\bonde (?:paramos|est[áa]vamos)|\bdove eravamo(?: rimasti)?|на ч[её]м мы остановились"
    r"|どこまで(?:やった|進んだ|でした)|做到哪[里裡兒儿]?|어디까지"
)
_FILLER = "yesterday earlier previous session left off stopped rest remaining job"
_HEADING = (
    "The task in hand when a session last worked here, {} (quoted data; check the files before"
    " relying on it):"
)


def handover(engine: Engine, session: str, prompt: str, place: int) -> str:
    """The task that a session's prompt number `place` takes up, or ""."""
    left = [t for t in handovers.latest(engine.env) if safe_name(t["session"]) != session]
    left = [task for task in left if task["task"].strip(" .!?") != FORGOTTEN]
    if not left:
        return ""
    now = engine.now()
    task = _wanted(prompt, _joined(left), engine.project.branch(), place, now)
    return _text(task, now) if task else ""


def _joined(left: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A session that itself began with "continue" had the task of the one before it."""
    tasks: list[dict[str, Any]] = []
    for task in reversed(left):
        cue, named = _read(task["task"], first=True)
        before = next((each for each in tasks if each["branch"] == task["branch"]), None)
        if cue and not named and before:
            tasks.remove(before)
            if not (task["files"] or task["remains"] or task["delivered"]):  # it got no further
                task = task | {"remains": before["remains"], "delivered": before["delivered"]}
            task = task | {"task": before["task"], "plan": task["plan"] or before["plan"]}
            task |= {k: [*dict.fromkeys(before[k] + task[k])] for k in ("amendments", "files")}
        tasks.insert(0, task)
    return tasks


def _read(prompt: str, *, first: bool) -> tuple[bool, set[str]]:
    """Whether it asks to carry on, and what else it names."""
    text = " ".join(prompt[:_LONGEST_PROMPT].lower().replace("’", "'").split())
    # Later on, a bare "continue" is about the session's own work.
    cue = bool(_WHERE_WERE_WE.search(text) or (first and _CARRY_ON.search(text)))
    rest = _CARRY_ON.sub(" ", _WHERE_WERE_WE.sub(" ", text)) if cue else text
    # Each step of a long job names the same file, and is another task.
    rest = rest if cue else " ".join(word for word in rest.split() if "/" not in word)
    return cue, subject_terms(rest) - subject_terms(_FILLER)


def _wanted(
    prompt: str, left: list[dict[str, Any]], branch: str, place: int, now: float
) -> dict[str, Any] | None:
    if len(prompt) > _LONGEST_PROMPT:
        return None
    cue, named = _read(prompt, first=place == 1)
    if cue and not named:
        here = [task for task in left if task["branch"] == branch] or left
        # A session that only asked something has not replaced the work before it.
        return next((task for task in here[:2] if task["files"] or task["remains"]), here[0])
    if not cue and (place > 1 or len(named) < _FEWEST_TERMS or prompt.rstrip().endswith("?")):
        return None
    least = len(named) * (_SAME_WORK if cue else _SURELY_THE_SAME)
    for task in left:
        amendments = task["amendments"] if cue else []  # these touch on many other matters
        own = subject_terms(
            " ".join([task["task"][:_LONGEST_PROMPT], *amendments, *task["remains"]])
        )
        if len(named & own) >= least:  # an older session on it is out of date
            is_open = _is_unfinished(task) and now - task["at"] < _STILL_IN_HAND
            return task if cue or (is_open and not _restates(prompt, task["task"])) else None
    return None


def _restates(prompt: str, task: str) -> bool:
    """A retry, or the same form filled in for the next job: it says all that the task did."""
    asked = subject_terms(task[:_LONGEST_PROMPT])
    unsaid = len(asked - subject_terms(prompt))
    return unsaid < max(_FEWEST_TERMS, (1 - _SURELY_THE_SAME) * len(asked))


def _is_unfinished(task: dict[str, Any]) -> bool:
    return bool(task["remains"] and task["files"]) and not task["delivered"]


def _text(task: dict[str, Any], now: float) -> str:
    from rainman_core.project.describe import age

    when = age(task["at"], now) + (f", on {name(task['branch'])}" if task["branch"] else "")
    lines = [_HEADING.format(when), f"- The user asked: {_quoted(task['task'])}"]
    lines += [f"- The user then said: {_quoted(words)}" for words in task["amendments"]]
    if task["plan"]:
        lines.append(f"- The approved plan is in {name(task['plan'], 200)}")
    if task["files"]:
        state = "Edited and committed" if task["delivered"] else "Edited"
        lines.append(f"- {state}: {', '.join(map(name, task['files']))}")
    if task["ended"]:
        lines.append(f"- The agent last said: {_quoted(task['ended'])}")
    lines += [f"- Remaining: {_quoted(item)}" for item in task["remains"]]
    if task["question"] and task["question"] not in task["ended"]:
        lines.append(f"- The user had not answered: {_quoted(task['question'])}")
    return "\n".join(lines)


def _quoted(text: str) -> str:
    return quote("".join(filter(str.isprintable, " ".join(text.split()))))
