"""Fix cards: an error, and the change after which the same run no longer met it.

None is made for a slip (a typo, a wrong folder, a fault in what the agent has just written), for a
change to tests or documents alone, for a pass with nothing changed, or for a bypass. Cards of the
first release often paired an error with an unrelated edit, so those are pushed only if their fix is
another command.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from rainman_core.memory import IMPORTANCE, Memory, derive_id
from rainman_core.model.cards import CARD, card_of
from rainman_core.project import staleness
from rainman_core.shell import error_kinds, reruns
from rainman_core.shell.quirks import quirk_advice
from rainman_core.system.patterns import pattern
from rainman_ingest import events
from rainman_ingest.extractors.base import Extractor, Finding, Revision, Stateless
from rainman_ingest.extractors.commands.wrong_forms import watch_for
from rainman_ingest.timeline import changes, failures
from rainman_ingest.timeline.failures import Failure
from rainman_ingest.timeline.standalone import is_temporary

_VERSION = 2
_MOST_FILES = 3
_TEST_FILE = pattern(r"(?i)(?:^|/)(?:tests?|specs?|__tests__|e2e)/|[._](?:test|spec)\.|\btest_")
_SETTINGS_FILE = pattern(
    r"(?i)\.(?:toml|ya?ml|ini|cfg|gradle|kts|csproj|props|mod|lock|properties)$|\.config\.\w+$"
    r"|(?:^|/)(?:package\.json|pom\.xml|mix\.exs|makefile|dockerfile|gemfile|requirements|\.\w+rc"
    r"|[tj]sconfig|conftest|config/\w+\.(?:exs|rb|json)|(?:config|settings|setup)\.py)"
)
_DOUBTS = {
    failures.DISPUTED: "Not verified: the user was not satisfied with this fix.",
    failures.REWORKED: "Not verified: this fix was taken out again.",
}


class Cards(Extractor[Stateless]):
    name = "cards"

    def feed(self, event: events.Event) -> Iterator[Finding]:
        for news, failure in self.session.timeline.commands.news:
            card_id = derive_id(failure.id, self.name)
            stored = self.session.engine.find(card_id)
            if stored and not _is_unedited(stored):
                continue
            if stored and news in _DOUBTS and not stored.provisional:
                yield Revision(card_id, partial(_doubt, news))
            elif stored and news == failures.FIXED and stored.provisional:
                yield Revision(card_id, partial(self._rewrite, failure))
            elif news in (failures.FIXED, failures.REPLACED) and _teaches(failure):
                card = Memory("", id=card_id, form="card", trust="observed")
                self._write(failure, card)
                yield card

    def _rewrite(self, failure: Failure, card: Memory) -> None:
        self._write(failure, card)
        staleness.record(card, self.session.engine.project)

    def _write(self, failure: Failure, card: Memory) -> None:
        root, run, error = self.session.root, failure.run, failure.errors[0]
        command = changes.quote_run(root, run) if run else ""
        instead = changes.quote(root, failure.works)
        fix = f"run `{instead}` instead" if instead else changes.describe(failure.fix)
        objection = f' (the user said: "{failure.objection}")' if failure.objection else ""
        lines = [
            f"`{command}` failed: {error.text}" if command else error.text,
            f"Fix (verified: {failure.proof or 'it then worked'}): {fix}",
            failure.tried and f"Did not work: {'; '.join(failure.tried)}",
            failure.rejected and f"Taken out again{objection}: {failure.rejected}",
            failure.cause and f'The agent said: "{failure.cause}"',
        ]
        card.content = "\n".join(line for line in lines if isinstance(line, str) and line)
        card.category, card.importance, card.provisional = "solution", IMPORTANCE["solution"], False
        card.file_refs = list(dict.fromkeys(step.file for step in failure.fix if step.file))
        # Of several errors in one report, a change is known to have addressed only the first.
        keys = [f"error:{error.fingerprint}", f"run:{run.name}" if run else ""]
        keys += [error.test and f"test:{error.test}"]
        card.keys = list(dict.fromkeys([*card.keys, *filter(None, keys)]))
        card.metadata[CARD] = {
            "version": _VERSION,
            "error": error.text,
            "message": error.message,
            "test": error.test,
            "fix": fix,
            "instead": instead,
            "added": {step.file: step.added for step in failure.fix if step.added},
        }
        if not card.file_refs:
            staleness.note_needs(card, fix, self.session.engine.project)
        if instead:
            watch_for(self.session, failure, card)


def _is_unedited(card: Memory) -> bool:
    return card_of(card) is not None and card.trust == "observed" and not card.history


def _doubt(news: str, card: Memory) -> None:
    card.provisional = True
    card.content = f"{_DOUBTS[news]}\n{card.content.replace('(verified: ', '(at first ', 1)}"


def _teaches(failure: Failure) -> bool:
    """Whether someone who met this error again would be glad of the card."""
    run, message = failure.run, failure.message
    if failure.on_purpose or not (failure.errors and failure.errors[0].is_specific):
        return False
    is_moved = bool(failure.works) and failure.works == failure.line
    if (error_kinds.is_wrong_place(message) or is_moved) and not failure.is_located:
        return False
    if run and (run.role in ("look", "scratch") or error_kinds.is_routine(message, run.program)):
        return False
    if error_kinds.is_style(message) and not failure.fix:
        return False  # another form that passes has only looked elsewhere
    if failure.works:
        return not (_is_slip(failure) or _is_throw_away(failure) or failure.was_forced)
    edited = {step.file for step in failure.fix if step.kind == changes.EDIT}
    if not edited:
        is_tidied = any(step.kind == changes.TIDY for step in failure.fix)
        return not (is_tidied or error_kinds.is_snapshot(message))
    if any(map(_SETTINGS_FILE.search, edited)):
        return True
    is_trivial = error_kinds.is_unfinished_code(message) or error_kinds.is_style(message)
    if is_trivial or len(edited) > _MOST_FILES or all(f.endswith(changes.PROSE) for f in edited):
        return False
    # The agent tidies up after itself, or brings the tests in line with a change.
    is_own = failure.untested_work or any(map(_TEST_FILE.search, edited))
    if not (run and run.task in ("test", "build")):
        is_own |= not edited.isdisjoint(failure.edited_before)
    return not is_own


def _is_throw_away(failure: Failure) -> bool:
    """A script in a temporary folder, which no later session will run."""
    return any(is_temporary(text.rpartition(" ")[2]) for text in (failure.line, failure.works))


def _is_slip(failure: Failure) -> bool:
    """A mistyped word. It becomes a lesson only if it returns: see `Mistakes`."""
    run, works = failure.run, failure.working_run
    if quirk_advice(failure.message):
        return True
    if run is None or works is None:
        return False
    is_another_script = works.task == run.task != "" and works.name != run.name
    return not is_another_script and reruns.respells(works, run, failure.message)
