"""Two claims read as orders: what each asks for, what it forbids, and where."""

from __future__ import annotations

from rainman_core.language.compare.claims import USING, Claim, claim
from rainman_core.language.glossary import LANGUAGES, in_english
from rainman_core.language.words import topic_words
from rainman_core.text.terms import terms

# A project picks one of each, so that asking for one is asking to stop using the others.
_RIVALS = tuple(
    frozenset(terms(name)[0] for name in names.split())
    for names in (
        "npm pnpm yarn bun",
        "pip uv poetry pipenv pdm conda",
        "tabs spaces",
        "jest vitest mocha",
        "pytest unittest",
        "maven gradle",
        "docker podman",
        "camelcase snake_case kebab-case",
        "british american",
    )
)
# These exclude each other only as qualities of the same thing.
_OPPOSITES = frozenset(terms("single double"))
_LANGUAGES = frozenset(terms(" ".join(LANGUAGES)))
_CHOOSING = USING | {"", "with", "via", "run", "is", "only", "always"}
_FRAME = frozenset(terms("everywhere codebase team future rule asked"))


def sides(order: Claim) -> tuple[set[str], set[str], set[str]]:
    """What it wants, what it rejects, and where, when or what for."""
    words = [w for w in order.words if w.stem not in _FRAME and topic_words(w.text)]
    main = [word for word in words if word.part == "main"]
    return (
        {word.stem for word in main if not word.denied},
        {word.stem for word in main if word.denied},
        {word.stem for word in words if word.part == "scope"},
    )


def ask_the_same(new: Claim, old: Claim) -> bool:
    (wants, rejects, scope), (wanted, rejected, old_scope) = sides(new), sides(old)
    if wants & rejected or rejects & wanted:
        return False
    if scope != old_scope and wants | rejects | scope != wanted | rejected | old_scope:
        return False
    return wants == wanted if wants and wanted else rejects == rejected and bool(rejects)


def exclude_each_other(new: Claim, old: Claim) -> bool:
    """Whether both cannot be followed. A narrower order is an exception to a wider one."""
    (wants, rejects, scope), (wanted, rejected, old_scope) = sides(new), sides(old)
    said, was_said = wants | rejects | scope, wanted | rejected | old_scope
    mine, theirs = said - was_said, was_said - said
    if len(mine) == len(theirs) == 1 and said & was_said and not (rejects or rejected):
        if all(word.isdigit() for word in mine | theirs) or mine | theirs <= _LANGUAGES:
            return True
        # One tool "for" a purpose replaces another; one more step "before" a commit need not.
        has_purpose = any(word.before == "for" for word in new.words) or "instead" in new.tokens
        if new.signals_change and has_purpose and scope and scope == old_scope:
            return True
    families = (*_RIVALS, _OPPOSITES) if said & was_said else _RIVALS
    rivals = {rival for family in families if family & theirs & _chosen(old) for rival in family}
    if rivals & mine & _chosen(new) and scope <= was_said | rivals:
        return True
    if mine and wants == wanted and rejects and rejects <= old_scope:
        return True  # "format with ruff, not black"
    if scope - was_said and not (new.signals_change and not old_scope and rejects):
        return False
    if _is_most_of(wants, rejected) and not rejects & rejected:
        return True
    return _is_most_of(rejects, wanted) and not wants & wanted


def _is_most_of(part: set[str], whole: set[str]) -> bool:
    """A ban on comments does not exclude "keep comments short"."""
    return part <= whole and 2 * len(part) > len(whole)


def _chosen(order: Claim) -> set[str]:
    """As in "use npm", and not in "publish to npm"."""
    words = (word for word in order.words if not word.denied)
    return {word.stem for word in words if word.before in _CHOOSING}


def related_stems(order: str) -> set[str]:
    """A text that repeats the order or conflicts with it holds one of these."""
    stems = claim(order).stems | claim(in_english(order)).stems
    return stems.union(*(family for family in _RIVALS if family & stems))
