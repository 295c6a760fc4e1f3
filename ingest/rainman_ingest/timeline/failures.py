"""Which part of a failed line is to blame, and what a later run says about that failure."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TypedDict

from rainman_core.shell.runs import Run, main_run, parse
from rainman_core.system.patterns import pattern
from rainman_ingest.timeline.forms import Form

CUT = " …"  # stands for the arguments of a command that cannot be given whole

_MOST_SUSPECTS = 4
_RETRY_WINDOW = 4  # in calls
# The command was typed wrongly, or in the wrong place: the code has nothing to do with it.
_WRONG_FORM = pattern(
    r"not found|no such|(?:cannot|can't|could not|able to) (?:find|open)|does not (?:contain|exist)"
    r"|(?:unknown|unrecognized|invalid|unexpected) (?:\w+ )?(?:option|flag|argument|\w*command)"
    r"|not recognized|missing script|no rule to make|no module named|permission denied|enoent",
    re.IGNORECASE,
)
_NAMES_PROGRAM = pattern(r"(?:^|(?<=\d: )|(?<=sh: )|(?<=\(eval\):))([\w.-]{1,40}) ?:")


class Failure(TypedDict):
    texts: list[str]  # more than one where it is not known which part of a line failed
    folder: str
    shell: str
    check: bool
    whole: bool  # it names no targets
    error: str
    call: int
    changes: int
    works: str  # the form that worked instead, if one did
    works_in: str


def is_wrong_form(error: str) -> bool:
    return _WRONG_FORM.search(error) is not None


def suspects(runs: list[Run], found: list[Form], error: str, recognised: bool) -> list[Form]:
    """None where the fault lies with a `cd`, a `sed` or a `grep` that found nothing."""
    working = [form for form in found if form.run.role != "look"]
    named = {name.lower() for name in _NAMES_PROGRAM.findall(error)}
    if named & {"cd", "set-location", *(run.program for run in runs)}:
        return [form for form in working if form.run.program in named][:1]
    if not recognised and working and runs[-1] is not working[-1].run:
        return []
    return [form for form in working if form.run.role == "check"][:_MOST_SUSPECTS] or working[-1:]


@lru_cache(maxsize=256)
def run_of(text: str, shell: str) -> Run | None:
    """What a kept command ran. Each is compared with every later run."""
    return main_run(parse(text.removesuffix(CUT), shell))


def works_instead(failure: Failure, text: str, passed: Form, call: int, changes: int) -> bool:
    """Whether the pass shows that the failed command had the wrong form, and this the right one."""
    old, new = run_of(text, failure["shell"]), passed.run
    if old is None or not passed.text or text.endswith(CUT) or new.bypass:
        return False
    wrong_form, soon = is_wrong_form(failure["error"]), call - failure["call"] <= _RETRY_WINDOW
    if failure["folder"] != passed.folder:
        return wrong_form and old.name == new.name and (soon or old.key == new.key)
    if text == passed.text:
        return False
    untouched = failure["changes"] == changes
    if old.name == new.name:
        relaunched = text.split()[0] != passed.text.split()[0] or old.launch != new.launch
        more_options = set(old.arguments) < set(new.arguments) and new.covers(old)
        if sorted(old.targets) == sorted(new.targets) and relaunched:
            return wrong_form or untouched
        return soon and untouched and (wrong_form or more_options)
    same_task = old.task == new.task != ""
    if same_task and old.subcommand == new.subcommand != "":  # `npm test`, then `pnpm test`
        return wrong_form or (soon and untouched)
    return soon and wrong_form and (same_task or text.split()[-1] == passed.text.split()[-1])
