"""Lint rules that the agent's own new work keeps breaking, and could keep to the first time.

What a formatter mends is a lesson of its own. The other rules share one, since each is rare and
together they are not.
"""

from __future__ import annotations

from collections.abc import Iterator

from rainman_core.memory import Memory, derive_id
from rainman_core.model.mistakes import LINT, PLAIN, SORT
from rainman_core.project.recent_sessions import latest, recent_sessions
from rainman_core.shell import error_kinds
from rainman_core.shell.runs import Run
from rainman_core.system.patterns import pattern
from rainman_ingest import events
from rainman_ingest.extractors.base import Finding, Revision
from rainman_ingest.extractors.commands import advice, evidence
from rainman_ingest.extractors.commands.recurrence import Recurrences, Sighting
from rainman_ingest.extractors.commands.sightings import Sightings, sightings
from rainman_ingest.timeline import failures
from rainman_ingest.timeline.failures import Error, Failure

_KEY = "lint"
_MOST_KEPT = 30
_MOST_LISTED = 4
_LATEST = 12  # sessions; a rule that none of them broke may have been changed
_SETTINGS = pattern(
    r"(?i)[\\/](?:\.[\w-]{0,30}lint|\w{0,30}lint\.config|\.golangci|\.rubocop"
    r"|(?:biome|\.?ruff|\.?clippy)\.(?:json|toml))[\w.-]{0,30}$"
)


class LintRules(Recurrences):
    name = "lint_rules"

    def feed(self, event: events.Event) -> Iterator[Finding]:
        if isinstance(event, events.FileEdit) and _SETTINGS.search(event.path):
            yield from self._start_again(event)
        for news, failure in self.session.timeline.commands.news:
            run = failure.run
            if run is None or failure.on_purpose or failure.is_wrong_form:
                continue
            fixer = advice.fixer(self.session, failure)
            for error in _breaches(failure, run):
                key = f"rule:{error_kinds.rule_key(error.message)}"
                if fixer or news == failures.MET:
                    text = advice.tidying(error, fixer)
                    yield from self._may_be_tidied(key, text, failure, event)
                if news == failures.MET and not error_kinds.is_style(error.message):
                    yield from self._list(key, failure, run, error, event)

    def _start_again(self, event: events.Event) -> Iterator[Finding]:
        """With new settings, a rule may now ask for the opposite."""
        env = self.session.engine.env
        with sightings(env, _KEY) as known:
            rules = list(known.notes)
            known.drop(event.time)
        for rule, before in Sightings.of(env, rules).items():
            if not before.notes:  # a formatter follows its settings by itself
                with sightings(env, rule) as seen:
                    seen.drop(event.time)
        yield Revision(derive_id(self.name, _KEY), evidence.retire)

    def _may_be_tidied(
        self, key: str, text: str, failure: Failure, event: events.Event
    ) -> Iterator[Finding]:
        """Once a formatter has mended it, each breach counts, however it is then mended."""
        with sightings(self.session.engine.env, key) as seen:
            seen.add(self.session, failure.time)
        if text := text or seen.notes.get("text", ""):
            yield from self.count(Sighting(key, text, PLAIN, failure.time), event)

    def _list(
        self, key: str, failure: Failure, run: Run, error: Error, event: events.Event
    ) -> Iterator[Finding]:
        session, env = self.session, self.session.engine.env
        with sightings(env, _KEY) as known:
            known.add(session, failure.time)
            known.notes.pop(key, "")
            known.notes[key] = error.message  # the latest, as a rule's settings change
            known.notes = dict(list(known.notes.items())[-_MOST_KEPT:])
        recent = recent_sessions(env)
        newest = latest(recent, _LATEST)
        broken = {
            known.notes[rule]: [each for each in seen.ids if each in recent]
            for rule, seen in Sightings.of(env, known.notes).items()
            if not seen.notes and not set(seen.ids).isdisjoint(newest)
        }
        frequent = [rule for rule in broken if len(broken[rule]) >= evidence.ENOUGH]
        listed = sorted(frequent, key=lambda rule: -len(broken[rule]))[:_MOST_LISTED]
        if known.notes[key] in listed:
            lesson = Memory(
                advice.lint_rules(session, failure, run, listed),
                id=derive_id(self.name, _KEY),
                form="mistake",
                category="failure",
                trust="observed",
                keys=[_KEY],
                metadata={SORT: LINT},
            )
            ids = list(dict.fromkeys(each for rule in listed for each in broken[rule]))
            yield from evidence.keep(session, lesson, _KEY, ids, event.time)


def _breaches(failure: Failure, run: Run) -> Iterator[Error]:
    """A commit's hook or a test script may run the linter too."""
    is_linter = run.task in ("lint", "format")
    own = {path.rpartition("/")[2] for path in failure.edited_before}
    for error in failure.errors:
        message = error.message
        is_style = error_kinds.is_style(message)
        is_lint = is_linter or is_style or error_kinds.names_a_rule(message)
        is_lint |= run.name == "git commit" and bool(error.file)
        is_alone = is_linter and len(failure.texts) < 2
        is_own = error.file in own if error.file else bool(own) and (is_alone or is_style)
        if is_lint and is_own and error.is_specific and not (error.test or _is_broken(message)):
            yield error


def _is_broken(message: str) -> bool:
    """A linter also reports code that does not compile, and files that are not there."""
    faults = (error_kinds.is_unfinished_code, error_kinds.is_type_error, error_kinds.is_wrong_form)
    return any(is_fault(message) for is_fault in faults)
