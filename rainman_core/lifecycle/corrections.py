"""A new lesson against older ones: the user's plain correction supersedes, all else proposes.

"Staging now listens on port 5433" supersedes "Staging listens on port 5432". Without "now", with a
hedge, or for a narrower case ("In CI, ...") it is a proposal. So is one project's correction of a
global memory. Of two rules, it is enough that both cannot be followed.
"""

from __future__ import annotations

from rainman_core.engine import Engine
from rainman_core.language.compare.claims import LONGEST, claim, subject_of
from rainman_core.language.compare.relation import CORRECTS, MAY_CORRECT, REPEATS, relations
from rainman_core.lifecycle.conflicts import ends_rule
from rainman_core.lifecycle.editing import change
from rainman_core.lifecycle.linking import doubt_cast_by, propose, supersede
from rainman_core.memory import Memory
from rainman_core.model import marks
from rainman_core.model.filters import Filter
from rainman_core.model.forms import CLAIM_FORMS
from rainman_core.model.rules import is_candidate, order_of, place_of
from rainman_core.model.sameness import essence
from rainman_core.project import notices
from rainman_core.project.describe import one_line
from rainman_core.system.patterns import pattern
from rainman_core.write.writing import Saved

_RULES = Filter(forms=["rule"])
CLAIMS = Filter(kinds=["lesson"], forms=CLAIM_FORMS)
_CANDIDATES = 10
_MOST_RULES = 300
_OWN_DOING = pattern(r"(?i)i (?!(?:now |no longer |don't |do not )?(?:want|prefer|need|mean|use))")


def affected_by(engine: Engine, new: Memory, as_of: float) -> list[tuple[Memory, str]]:
    """The older claims that `new` corrects, may correct or repeats."""
    is_claim = new.kind == "lesson" and new.form in CLAIMS.forms and len(new.content) <= LONGEST
    if not is_claim or new.workspace or new.state != "active" or new.trust == "ingested":
        return []
    if is_candidate(new):
        return []  # until the user has looked at it, it bears on nothing

    def is_rival(old: Memory) -> bool:
        is_alike = place_of(old) == place_of(new) and not is_candidate(old)
        return is_alike and old.predates(as_of, engine.now())

    candidates = {
        hit.memory.id: hit.memory
        for query in filter(None, (new.content, subject_of(new.content)))
        for hit in engine.recall(query, _CANDIDATES, CLAIMS, track=False, forgiving=False)
    }
    older = [
        old
        for old in candidates.values()  # a copy in another layer is served once, and asks nothing
        if essence(old) != essence(new) and is_rival(old)
    ]
    verdicts = relations(order_of(new), [order_of(old) for old in older])
    found = {older[at].id: (older[at], verdict) for at, verdict in verdicts.items()}
    # "Use yarn" ends "use pnpm" with no word in common, so a search would not find it.
    for old in engine.select(_RULES, _MOST_RULES) if new.form == "rule" else ():
        if old.id != new.id and is_rival(old) and ends_rule(new, old):
            found[old.id] = old, CORRECTS
    return [
        (old, verdict)
        for old, verdict in found.values()
        if _is_open(new, old) or (verdict == CORRECTS and _is_half_superseded(new, old))
    ]


def _is_half_superseded(new: Memory, old: Memory) -> bool:
    """Superseding takes two writes, and a kill may come between them."""
    is_declined = marks.has(old, marks.DECLINED, new.id)
    return new.links.get(old.id) == "supersedes" and old.state == "active" and not is_declined


def _is_open(new: Memory, old: Memory) -> bool:
    """Nobody has said yet how the two stand."""
    links = {new.links.get(old.id, "related"), old.links.get(new.id, "related")}
    is_declined = marks.has(old, marks.DECLINED, new.id) or marks.has(new, marks.DECLINED, old.id)
    return links == {"related"} and not is_declined


def settle(engine: Engine, new: Memory, as_of: float, *, stated: bool) -> list[str]:
    """Act on what `new` bears on, and say what was done. `stated`: the user has just said it."""
    done = []
    found = affected_by(engine, new, as_of)
    # Said again after it was corrected, it is current once more, and its correction is in doubt.
    for other in engine.select(Filter(links_to=new.id)) if stated else ():
        if other.links[new.id] == "supersedes":
            for_team = other.layer == new.layer
            change(engine, other.id, lambda m: m.links.pop(new.id, None), for_team=for_team)
            found.append((other, MAY_CORRECT))
    for old, verdict in found:
        quote = f"{old.id} (“{one_line(old.content, 60)}”)"
        if stated and verdict == CORRECTS and not _is_exception(new, old):
            # The team gets the correction through git, and must not be left with both.
            supersede(engine, new, old, for_team=new.layer == old.layer == "project")
            done.append(f"this supersedes {quote}; `rainman restore {old.id}` undoes that")
        elif propose(engine, old, proposal_for(new, old, verdict), new.id):
            does = "repeat" if verdict == REPEATS else "replace"
            done.append(f"this may {does} {quote}; the user decides in `rainman review`")
    return done


def settle_added(engine: Engine, given: Memory, saved: Saved) -> Saved:
    """`saved` as it is after what it corrects is settled, with a notice of each thing done."""
    stated = given.trust == "user"  # said again, it may overrule its own correction
    memory, told = saved.memory, list(saved.notices)
    if saved.created or stated:
        told += settle(engine, memory, given.timestamp, stated=stated)
        memory = engine.find(memory.id) or memory
    if memory.state != "active":
        told.append(f"{memory.id} says the same, and stays {memory.state}")
    return Saved(memory, saved.created, told)


def settle_learned(engine: Engine, new: Memory) -> None:
    """Whether one rule ends another is judged where rules are learned, with the session at hand."""
    if new.source == "transcripts":
        return  # reading past sessions must be easy to undo, so their turn comes in sleep
    for old, verdict in affected_by(engine, new, new.timestamp):
        is_stated = new.trust == "user" and not new.provisional and old.form != "rule"
        if is_stated and verdict == CORRECTS and not _is_exception(new, old):
            supersede(engine, new, old)
            quote = one_line(old.content, 100)
            notices.leave(engine.env, f"Rainman superseded “{quote}” (rainman restore {old.id})")
        elif _is_open(new, old):
            propose(engine, old, proposal_for(new, old, verdict), new.id)


def proposal_for(new: Memory, old: Memory, verdict: str) -> str:
    if verdict == REPEATS:
        return marks.MERGE
    is_weak = _is_exception(new, old) or (verdict == MAY_CORRECT and _only_touches(new, old))
    return marks.CHALLENGED if is_weak else doubt_cast_by(new, old)


def _only_touches(new: Memory, old: Memory) -> bool:
    """Much that the user says shares words with a rule. A warning would have the agent drop it."""
    if old.form != "rule" or old.trust != "user" or ends_rule(new, old):
        return False
    remark = new.content.partition(" (said of: ")[0]
    said = claim(remark)
    return bool(_OWN_DOING.match(remark)) or not (said.signals_change or said.denied or said.values)


def _is_exception(new: Memory, old: Memory) -> bool:
    """What has changed in one project may still hold in the others."""
    return old.layer == "global" != new.layer
