"""A conversation matches on any of its exchanges, and is given by the record of where it ended."""

from __future__ import annotations

import math

from rainman_core.model import conversation
from rainman_core.search.matching import Matches, with_memories
from rainman_core.search.query import Query
from rainman_core.text.common_words import common_terms
from rainman_core.text.subject_terms import subject_terms
from rainman_core.text.terms import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.memory import Memory
    from rainman_core.model.filters import Filter
    from rainman_core.search.matching import Match
    from rainman_core.store.store import Store

    _Word = tuple[frozenset[str], float]  # its terms, and how much of a word it is

# The least evidence, and the least share of the prompt's words that it must make up. A session
# often opens with a symptom, which shares only one rare word with its cause.
_OPENING_SYMPTOM, _SYMPTOM, _OTHER_WORK = (0.8, 0.0), (1.5, 0.25), (2.0, 0.5)
# The more conversations there are, the likelier it is that one shares a word by chance.
_PER_RIVAL, _FEW = 0.2, 4
_FORMS = ("exchange", "prompt", conversation.FORM)
_SEEDS = 8
_MOST_MEMBERS = 40
_CANDIDATES = 6
_POSTINGS = 4_000
_LONGEST_PROMPT = 500
_LEAD = 1.05  # enough to stay ahead of a passage that is a little newer
_ASKED, _SAID, _AGENTS_WORD = 1.2, 1.0, 0.6  # what a word is worth, by where it stands
_COMMON_WORD = 0.4
_AMENDS = 0.7
_REPEATED = 0.7
# Where a script has no spaces, its terms are overlapping pairs of characters.
_FIRST_UNSPACED = "\u0e00"
_PAIR = 0.4
_ASSUMED_DOCUMENTS = 100


def lead_with_outcomes(store: Store, matches: Matches) -> None:
    """Put each conversation's record ahead of its passages."""
    seeds = [m for m in matches.best(_SEEDS) if m.form in _FORMS]
    done: set[Match] = set()
    for seed, memory in with_memories(store, seeds):
        members = [] if seed in done else _members(matches, seed, memory)
        done.update(members)
        records = [match for match in members if match.form == conversation.FORM]
        for record, outcome in with_memories(store, records[:1]):
            passages = [match for match in members if match is not record]
            _lead(matches, record, passages, is_short=outcome.category == conversation.SETTLED)


def _lead(matches: Matches, record: Match, passages: list[Match], *, is_short: bool) -> None:
    """A long conversation had many matters, and its record speaks only for those that it names."""
    best = max(passages, key=lambda passage: passage.relevance, default=None)
    if not (best and record.terms and (is_short or best.terms.keys() <= record.terms.keys())):
        return
    record.add("conversation", max(_LEAD * best.relevance - record.relevance, 0.0))
    for passage in passages if is_short else ():
        if passage is not best and passage.terms.keys() <= record.terms.keys():
            matches.found[passage.layer].pop(passage.doc, None)


def settled(store: Store, prompt: str, where: Filter, opens_session: bool) -> Memory | None:
    """The conversation that a prompt is likely about, if the user settled something in it."""
    if len(prompt) > _LONGEST_PROMPT:
        return None  # a plan or a specification has its own answers, and some words of anything
    where = where.but(categories=[conversation.SETTLED])
    # One file is worked on for many reasons.
    said = " ".join(word for word in prompt.split() if not (word[0] == "@" or word.count("/") > 1))
    best = next(iter(_overlaps(store, said, where, _COMMON_WORD)), None)
    if best is None or best.evidence < _OPENING_SYMPTOM[0] or _is_repeated(best.memory, prompt):
        return None
    from rainman_core.language.behaviour import describes_a_symptom

    # Any work shares the names of things with talk of them. A fault may be the rule itself.
    symptom = _OPENING_SYMPTOM if opens_session else _SYMPTOM
    evidence, coverage = symptom if describes_a_symptom(prompt) else _OTHER_WORK
    evidence += _PER_RIVAL * math.log(max(store.count(where) / _FEW, 1))
    return best.memory if best.evidence >= evidence and best.coverage >= coverage else None


def taken_up(store: Store, said: str, files: set[str], where: Filter) -> Memory | None:
    """The conversation that a new one amends: they share a subject and a file."""
    for overlap in _overlaps(store, said[:_LONGEST_PROMPT], where, common=0.0):
        if overlap.evidence >= _AMENDS and files.intersection(overlap.memory.file_refs):
            return overlap.memory
    return None


class _Overlap:
    """What a text shares with a conversation. A user's word found nowhere else counts 1."""

    def __init__(
        self, query: Query, words: list[_Word], match: Match, members: set[Match], memory: Memory
    ) -> None:
        self.memory = memory
        asked = _terms(memory.title)
        said = _terms(" ".join(conversation.users_lines(memory)))
        size = query.size + _ASSUMED_DOCUMENTS

        def worth(term: str) -> float:
            if term not in match.terms:
                return 0.0
            holders = sum(term in member.terms for member in members)
            elsewhere = max(query.frequencies.get(term, 0) - holders, 0)
            place = _ASKED if term in asked else _SAID if term in said else _AGENTS_WORD
            return place * math.log(size / (elsewhere + 1), size) ** 2

        self.evidence = sum(weight * max(map(worth, word)) for word, weight in words)
        self.coverage = self.evidence / sum(weight for _, weight in words)


def _overlaps(store: Store, text: str, where: Filter, common: float) -> list[_Overlap]:
    """The best first. `common` is the weight of a word that any project has."""
    words = _words(text, common)
    if not words:
        return []
    query = Query(store.layers_for(where), text, damp_names=False)
    matches = Matches(query, where.but(forms=[conversation.FORM]))
    matches.search(_CANDIDATES, _POSTINGS, thorough=False)
    best = with_memories(store, matches.best(_CANDIDATES))
    matches.where = where.but(categories=(), states=())
    found = [
        _Overlap(query, words, match, _own(matches, match, memory), memory)
        for match, memory in best
    ]
    return sorted(found, key=lambda overlap: overlap.evidence, reverse=True)


def _own(matches: Matches, match: Match, memory: Memory) -> set[Match]:
    """All that repeats a conversation's words. A prompt kept alone knows only its session."""
    keys = [key for key in memory.keys if key.startswith("session:")]
    prompts = [each for each in _with_keys(matches, match, keys) if each.form == "prompt"]
    return {match, *prompts, *_members(matches, match, memory)}


def _words(text: str, common: float) -> list[_Word]:
    """A name is one word, however many terms it has. An address says nothing of the subject."""
    found: dict[frozenset[str], float] = {}
    for word in (word.rpartition("/")[2] for word in text.split() if "://" not in word):
        own = subject_terms(word)
        pairs = {term for term in own if len(term) == 2 and term >= _FIRST_UNSPACED}
        found |= {frozenset([pair]): _PAIR for pair in pairs}
        found[frozenset(own - pairs)] = 1.0
        if not own:
            plain = (term for term in terms(word) if term in common_terms() or term.isdigit())
            found[frozenset(plain)] = common
    return [(word, weight) for word, weight in found.items() if word and weight]


def _terms(text: str) -> set[str]:
    return set(terms(" ".join(word for word in text.split() if "://" not in word)))


def _is_repeated(record: Memory, prompt: str) -> bool:
    said = subject_terms(" ".join(conversation.users_lines(record)))
    return len(said & subject_terms(prompt)) >= _REPEATED * len(said)


def _members(matches: Matches, match: Match, memory: Memory) -> list[Match]:
    return _with_keys(matches, match, conversation.subject_keys(memory))


def _with_keys(matches: Matches, match: Match, keys: list[str]) -> list[Match]:
    index = match.layer.index
    docs = [doc for key in keys for doc in index.docs_by_handle(f"key:{key}", _MOST_MEMBERS)]
    return matches.include(match.layer, docs)
