"""How a newer text bears on an older one. When in doubt, the weaker answer is given."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from rainman_core.language.compare.amendments import amends
from rainman_core.language.compare.claims import (
    ADDING,
    COPULAS,
    CUES,
    LONGEST,
    SCOPES,
    USING,
    Claim,
    Word,
    claim,
    closeness,
)
from rainman_core.language.compare.orders import ask_the_same, exclude_each_other
from rainman_core.language.compare.plainness import is_plain
from rainman_core.language.glossary import in_english

CORRECTS = "corrects"  # plainly, and on the very same subject
CONFLICTS = "conflicts"  # as orders, both cannot be followed
MAY_CORRECT = "may correct"
REPEATS = "repeats"

_LONGEST_VALUE = 2
_TELLING_OVERLAP = 4
_AS_CLOSE = 0.9
_MOST_AT_ONCE = 3  # what bears on more memories than this is one of a series
_ADDITIONS = {"also", "too", "additionally", "as well"}
_NAMES_A_CASE = ("for", "when", "during")


def relations(new_text: str, old_texts: Sequence[str]) -> dict[int, str]:
    """The answers that hold once the older texts compete, by their places in `old_texts`.

    A correction is of the text that it is closest to, and not of all that resemble that one.
    """
    near = [closeness(new_text, old) for old in old_texts]
    found = {
        place: verdict
        for place, old in enumerate(old_texts)
        if near[place] >= _AS_CLOSE * max(near) - 1 and (verdict := relation(new_text, old))
    }
    best = max((near[place] for place in found), default=0)
    found = {place: verdict for place, verdict in found.items() if near[place] >= _AS_CLOSE * best}
    if len(found) > _MOST_AT_ONCE:
        found = {place: verdict for place, verdict in found.items() if verdict == CORRECTS}
    return found if len(found) <= _MOST_AT_ONCE else {}


def relation(new_text: str, old_text: str) -> str:
    """One of the four answers, or "" if the two can simply stand side by side."""
    if max(len(new_text), len(old_text)) > LONGEST:
        return ""  # a long text makes many claims, and one correction does not end them all
    new, old = claim(new_text), claim(old_text)
    orders = claim(in_english(new_text)), claim(in_english(old_text))
    conflicts = not new.hedges - old.hedges and exclude_each_other(*orders)
    if not new.stems & old.stems:
        return CONFLICTS if conflicts else ""
    pair = _Pair(new, old)
    is_on_subject = not pair.has_other_subject()
    is_firm = is_on_subject and not new.hedges - old.hedges
    is_changed = is_firm and (pair.denies_it() or pair.changes_its_value())
    if is_changed and pair.is_about_nothing_else() and is_plain(new, old):
        return CORRECTS
    if conflicts:
        return CONFLICTS
    is_amended = amends(new_text, old_text)
    if ask_the_same(new, old) and not is_amended:
        return REPEATS
    if is_changed or pair.retells_it_otherwise() or (is_on_subject and pair.differs()):
        return MAY_CORRECT
    if is_amended and not (new.hedges - old.hedges) & _ADDITIONS:
        return MAY_CORRECT
    return REPEATS if is_on_subject and pair.repeats() else ""


class _Pair:
    def __init__(self, new: Claim, old: Claim) -> None:
        self.new, self.old = new, old
        self.shared = new.stems & old.stems
        self.flipped = new.denied & old.asserted | new.asserted & old.denied
        self.main = new.clause_about(old.stems)
        # In "Y, not X" only Y is the claim, and a later correction need not mention X.
        still_held = old.stems - old.denied if old.signals_change and old.asserted else old.stems
        self.lost = _runs(old.words, still_held - new.stems)
        self.gained = _runs(self.main, new.stems - old.stems)

    def has_other_subject(self) -> bool:
        """As with "staging listens on 5433" and "production now listens on 5432"."""
        theirs = self.old.clause_about(self.new.stems)
        return any(w.in_subject and w.stem not in self.new.stems for w in theirs) and any(
            w.in_subject and w.stem not in self.old.stems for w in self.main
        )

    def denies_it(self) -> bool:
        """All of the old claim is named, part of it is denied, and no narrower case is meant."""
        offers_another = bool(self.new.asserted - self.old.stems)
        return (
            bool(self.flipped)
            and (self.new.signals_change or (offers_another and bool(self.new.denied)))
            and not self.lost
            and self.new.denied <= self.old.stems
            and not any(run[0].in_subject or self._narrows(run[0]) for run in self.gained)
        )

    def _narrows(self, word: Word) -> bool:
        replaced = {each.before for each in self.old.words if each.stem in self.flipped}
        is_swap = word.before in replaced and self.new.denied and word.before not in _NAMES_A_CASE
        is_partner = word.before == "with" and "replaced" in self.new.tokens
        return word.before in SCOPES and not (is_swap or is_partner)

    def changes_its_value(self) -> bool:
        """The same claim with one value in another's place, and said as a change."""
        if not (self.new.signals_change and self._swaps_a_value()) or self._cue_is_elsewhere():
            return False
        was = self.lost[0][0]
        if self.new.overrules:
            return was.before not in _NAMES_A_CASE
        return self._has_one_value() and self.new.tokens.isdisjoint(ADDING)

    def _cue_is_elsewhere(self) -> bool:
        """A later clause with a subject of its own says what else has changed."""
        main = self.main[0].clause
        others = {w.clause for w in self.new.words if w.clause > main and w.stem not in self.shared}
        cued = {at for at, clause in enumerate(self.new.clauses) if not CUES.isdisjoint(clause)}
        return bool(cued) and cued <= others

    def _swaps_a_value(self) -> bool:
        if len(self.lost) != 1 or len(self.gained) != 1 or self.flipped:
            return False
        was, now = self.lost[0], self.gained[0]
        return (
            max(len(was), len(now)) <= min(_LONGEST_VALUE, len(self.shared))
            and not (was[0].in_subject or now[0].in_subject or was[0].denied or now[0].denied)
            and sum(word.is_number for word in was) == now[0].is_number
            and (was[0].before == now[0].before or now[0].before in ("to", *COPULAS, *USING))
        )

    def _has_one_value(self) -> bool:
        """Whether the old value stood where only one can: "is X", "use X for Y", or a number."""
        was = self.lost[0][0]
        if was.is_number:
            return was.before not in _NAMES_A_CASE
        has_purpose = any(w.before in SCOPES and w.stem in self.shared for w in self.old.words)
        return (was.before in COPULAS and len(self.shared) > 1) or (
            was.before in USING and has_purpose
        )

    def retells_it_otherwise(self) -> bool:
        """So much is shared that the subject is the same, however it is put, but a value is not."""
        new, old, shared = self.new, self.old, len(self.shared)
        if shared < _TELLING_OVERLAP or old.spelled in new.spelled:
            return False
        covers_old, covers_new = shared / len(old.stems), shared / len(new.stems)
        if len(new.values - old.values) == 1 and old.values:
            return min(covers_old, covers_new) >= 0.6
        return len(self.lost) == 1 and bool(self.gained) and covers_old > 0.8

    def is_about_nothing_else(self) -> bool:
        """Or a word or two in common, and a cue meant for something else, would end a claim."""
        new, old, shared = self.new, self.old, len(self.shared)
        return (
            2 * shared >= len(old.asserted or old.stems)
            and len(new.stems) <= 2 * shared + _LONGEST_VALUE + 1
            and new.denied <= old.stems
        )

    def differs(self) -> bool:
        if self.flipped and not self.lost and len(self.gained) <= 1:
            return True
        if not self.new.signals_change and not self.flipped:
            return self._swaps_a_value() and self._has_one_value() and len(self.shared) > 1
        if self.flipped and self.new.signals_change and self.new.stems <= self.old.stems:
            return True
        of_old, of_new = (len(self.shared) / len(each.stems) for each in (self.old, self.new))
        is_changed = self.new.signals_change and self.lost and self.new.stems - self.old.stems
        # A terse correction names little of a long claim, but says little else.
        is_terse = len(self.shared) > 2 and of_new >= 0.6
        enough = is_terse or (len(self.shared) > 1 and of_old >= 0.6 and of_new >= 0.4)
        is_brief = len(self.old.stems) == 2 and of_old == 0.5 and len(self.new.stems) <= 3
        return bool(self.flipped or is_changed) and (enough or is_brief)

    def repeats(self) -> bool:
        """One says all that the other does, and little more."""
        short, long = sorted((self.new.stems, self.old.stems), key=len)
        more = [w for w in (*self.new.words, *self.old.words) if w.stem not in short]
        return (
            short <= long
            and len(short) >= max(2, 0.75 * len(long))
            and not self.flipped
            and not any(word.is_number or word.denied for word in more)
        )


def _runs(words: list[Word], stems: set[str]) -> list[list[Word]]:
    """The stretches of `words` that lie in `stems`. A preposition starts a new one."""
    runs: list[list[Word]] = []
    for inside, group in groupby(words, lambda word: word.stem in stems):
        for place, word in enumerate(group) if inside else ():
            if not place or word.before in SCOPES or word.clause != runs[-1][-1].clause:
                runs.append([])
            runs[-1].append(word)
    return runs
