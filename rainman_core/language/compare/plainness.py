"""What has the shape of a correction and may be none. Any of these leaves it to the user."""

from __future__ import annotations

import re

from rainman_core.language.compare.claims import (
    CHANGES,
    COPULAS,
    CUES,
    DENIALS,
    ENDINGS,
    SCOPES,
    VERBS,
    Claim,
    word_set,
)

_NEGATIONS = word_set("not never don't doesn't isn't aren't won't haven't hasn't didn't wasn't")
_VERDICTS = word_set("wrong incorrect mistake outdated")
_LIMITS = word_set("only just locally")
_ASKING = word_set("why should shall what how does is are can")
_PAST = word_set("previously formerly yesterday once did didn't had")
_LIFTING = word_set("now instead instead_of rather_than no_longer anymore correction")
_INTERJECTIONS = word_set(
    "no ok okay oh oops sorry wait hey hm btw fyi note heads up important reminder please thanks"
)
# A thing has one of each of these, whereas it can be both slow and flaky.
_ATTRIBUTES = word_set(
    "branch name owner maintainer version default host hostname url region format encoding level"
    " mode language framework database backend provider manager runner formatter linter bundler"
    " folder directory path prefix license licence timezone currency engine tool library"
)
_REASON = re.compile(r"\b(?:because|since|so)\b")


def is_plain(new: Claim, old: Claim) -> bool:
    main = new.clause_about(old.stems)[0].clause
    said = new.clauses[main]
    return not (
        _names_a_case(new, old, main)
        or _judges_or_denies_a_change(said)
        or said[0] in _ASKING
        or any(not _PAST.isdisjoint(clause) for clause in new.clauses[: main + 1])
        or _tells_of_a_breach(new, old, said)
        or _is_event(old)
        or _adds_a_quality(new, old, said)
    )


def _names_a_case(new: Claim, old: Claim, main: int) -> bool:
    """In a clause of its own, as with "On staging, ...", "Windows: ..." or "... (CI only)"."""
    telling = {word.clause for word in new.words if word.stem not in old.stems} - {main}
    for at in telling:
        tokens = set(new.clauses[at])
        is_label = tokens.isdisjoint(VERBS | CUES | DENIALS) and not tokens <= _INTERJECTIONS
        is_reason = at > main and _REASON.search(new.spelled)
        if new.clauses[at][0] in SCOPES or (is_label and not is_reason):
            return True
    return bool(_LIMITS & (new.tokens - old.tokens))


def _judges_or_denies_a_change(said: list[str]) -> bool:
    """As with "it is wrong to push to main" and "Jest is not deprecated", which agree."""
    denied_at = next((at for at, token in enumerate(said) if token in _NEGATIONS), len(said))
    return not (
        _VERDICTS.isdisjoint(said)
        and (CHANGES | ENDINGS | DENIALS).isdisjoint(said[denied_at + 1 :])
    )


def _tells_of_a_breach(new: Claim, old: Claim, said: list[str]) -> bool:
    """As "we actually log tokens" does, which is no leave to ignore "never log tokens"."""
    is_lifted = not _LIFTING.isdisjoint(new.tokens) and ENDINGS.isdisjoint(said)
    return bool(new.asserted & old.denied) and not (is_lifted or old.signals_change)


def _is_event(old: Claim) -> bool:
    """That the users table was renamed stays true when the orders table is renamed too."""
    opening = next((t for clause in old.clauses for t in clause if t not in ("we", "i")), "")
    return opening.endswith("ed")


def _adds_a_quality(new: Claim, old: Claim, said: list[str]) -> bool:
    """As "the test is now slow" does to "the test is flaky"."""
    lost = [word for word in old.words if word.stem not in new.stems]
    return any(word.before in COPULAS and not word.is_number for word in lost) and not (
        new.overrules or new.names - old.names or _ATTRIBUTES & set(said)
    )
