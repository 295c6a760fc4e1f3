"""A conversation matches on any of its exchanges, and is given by the record of where it ended."""

from __future__ import annotations

import math

from rainman_core.model import conversation
from rainman_core.search.matching import Matches, with_memories
from rainman_core.search.query import Query
from rainman_core.text.subject_terms import subject_terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.memory import Memory
    from rainman_core.model.filters import Filter
    from rainman_core.search.matching import Match
    from rainman_core.store.store import Store

    _Word = tuple[frozenset[str], float]  # its terms, and how much of a word it is

BAR = 0.35
_BAR_FOR_NEW_WORK = 0.6
_LEAST_EVIDENCE, _LEAST_COVERAGE, _USERS_SHARE, _MARGIN = 1.2, 0.2, 0.7, 1.4
# A session often opens with a symptom, which shares only one rare word with its cause. The more
# conversations there are, the likelier it is that one of them shares such a word by chance.
_OPENING_EVIDENCE, _OPENING_COVERAGE, _PER_RIVAL, _FEW = 0.7, 0.05, 0.3, 4
_FORMS = ("exchange", "prompt", conversation.FORM)
_SEEDS = 8
_MOST_MEMBERS = 40
_CANDIDATES = 4
_POSTINGS = 4_000
_LONGEST_PROMPT, _LONGEST_SYMPTOM = 500, 300
_LEAD = 1.05  # enough to stay ahead of a passage that is a little newer
_AGENTS_WORD = 0.4  # the agent says so much that some of it matches anything
_TOPIC_RARITY = 0.85
_FEWEST_WORDS = 2
_SAME_FILE, _SAME_FOLDER = 0.7, 2.0  # the evidence that makes an amendment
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
    """The one conversation that a prompt is surely about, if the user settled something in it."""
    if len(prompt) > _LONGEST_PROMPT:
        return None  # a plan or a specification has its own answers, and some words of anything
    where = where.but(categories=[conversation.SETTLED])
    found = _overlaps(store, prompt, where)
    if not found:
        return None
    likely = [each for each in found if each.sureness(topic=2) >= BAR or each.stands_out(found)]
    best = max(likely, key=lambda overlap: overlap.sureness(topic=2), default=None)
    if best is None and opens_session and _may_be_a_symptom(prompt):
        least = _OPENING_EVIDENCE + _PER_RIVAL * math.log(max(store.count(where) / _FEW, 1))
        best = next((each for each in found if each.is_hinted(found, least)), None)
    if best is None or _is_repeated(best.memory, prompt):
        return None
    from rainman_core.language.reactions import orders_new_work, reports_a_fault

    # Any work shares the names of things with talk of them. A fault may be the rule itself.
    if reports_a_fault(prompt):
        return best.memory
    if orders_new_work(prompt):
        return best.memory if best.sureness(topic=1) >= _BAR_FOR_NEW_WORK else None
    is_sure = best.sureness(topic=1) >= BAR or best.stands_out(found)
    return best.memory if is_sure or opens_session else None


def _may_be_a_symptom(prompt: str) -> bool:
    """One short observation, unlike a list of questions or a paste."""
    return len(prompt) <= _LONGEST_SYMPTOM and prompt.count("?") < 2 and "\n" not in prompt.strip()


def taken_up(store: Store, said: str, files: set[str], where: Filter) -> Memory | None:
    """The conversation that a new one amends: they share a subject, and a file or a folder."""
    folders = {path.rpartition("/")[0] for path in files}

    def is_amended(overlap: _Overlap) -> bool:
        cited = overlap.memory.file_refs
        if files.intersection(cited):
            return overlap.evidence >= _SAME_FILE
        is_near = any(path.rpartition("/")[0] in folders for path in cited)
        return is_near and overlap.evidence >= _SAME_FOLDER

    found = filter(is_amended, _overlaps(store, said[:_LONGEST_PROMPT], where))
    best = max(found, key=lambda overlap: overlap.evidence, default=None)
    return best.memory if best else None


class _Overlap:
    """What a text shares with a conversation. A word found nowhere else in the store counts 1."""

    def __init__(
        self, query: Query, words: list[_Word], members: set[Match], memory: Memory
    ) -> None:
        self.memory = memory
        asked = _terms(memory.title)
        said = _terms(" ".join(conversation.users_lines(memory)))
        size = query.size + _ASSUMED_DOCUMENTS

        def rarity(term: str) -> float:
            holders = sum(term in member.terms for member in members)
            elsewhere = max(query.frequencies.get(term, 0) - holders, 0)
            return math.log(size / (elsewhere + 1), size) if holders else 0.0

        def worth(term: str) -> float:
            return rarity(term) * (1 if term in asked or term in said else _AGENTS_WORD)

        # What the user first asked about, if the conversation came back to it and no other has.
        recurring = _terms(" ".join([conversation.outcome(memory), *memory.file_refs]))
        topic = {term for term in asked & recurring if rarity(term) >= _TOPIC_RARITY}
        self._words = [
            (weight, max(map(worth, word)), bool(word & (asked | said)), bool(word & topic))
            for word, weight in words
        ]
        self.evidence = sum(weight * value for weight, value, *_ in self._words)
        self.coverage = self.evidence / sum(weight for _, weight in words)

    def stands_out(self, rivals: list[_Overlap]) -> bool:
        """Few words are shared, but they are rare, mostly the user's, and fit no other as well."""
        users = sum(weight * worth for weight, worth, is_users, _ in self._words if is_users)
        is_enough = self.evidence >= _LEAST_EVIDENCE and self.coverage >= _LEAST_COVERAGE
        return self._is_ahead(rivals) and is_enough and users >= _USERS_SHARE * _LEAST_EVIDENCE

    def is_hinted(self, rivals: list[_Overlap], least: float) -> bool:
        is_enough = self.evidence >= least and self.coverage >= _OPENING_COVERAGE
        return self._is_ahead(rivals) and is_enough

    def _is_ahead(self, rivals: list[_Overlap]) -> bool:
        return all(each is self or _MARGIN * each.evidence <= self.evidence for each in rivals)

    def sureness(self, *, topic: int) -> float:
        """The evidence, times the share of the text that it makes up.

        It takes two of the user's words, and `topic` is how many the topic itself counts for.
        """
        users = evidence = total = 0.0
        for weight, worth, is_users, is_topic in self._words:
            count = weight * (topic if is_topic else 1)
            users += count * is_users
            evidence += count * worth
            total += count
        return evidence**2 / total if users >= _FEWEST_WORDS else 0.0


def _overlaps(store: Store, text: str, where: Filter) -> list[_Overlap]:
    words = _words(text)
    if not words:
        return []
    query = Query(store.layers_for(where), text, damp_names=False)
    matches = Matches(query, where.but(forms=[conversation.FORM]))
    matches.search(_CANDIDATES, _POSTINGS, thorough=False)
    best = with_memories(store, matches.best(_CANDIDATES))
    matches.where = where.but(categories=(), states=())
    found = []
    for match, memory in best:
        members = _members(matches, match, memory)
        found.append(_Overlap(query, words, {match, *members}, memory))
    return found


def _words(text: str) -> list[_Word]:
    """A name is one word, however many terms it has. An address says nothing of the subject."""
    found: dict[frozenset[str], float] = {}
    for word in text.split():
        own = set() if "://" in word else subject_terms(word.rpartition("/")[2])
        pairs = {term for term in own if len(term) == 2 and term >= _FIRST_UNSPACED}
        found |= {frozenset([pair]): _PAIR for pair in pairs}
        found[frozenset(own - pairs)] = 1.0
    return [(word, weight) for word, weight in found.items() if word]


def _terms(text: str) -> set[str]:
    return subject_terms(" ".join(word for word in text.split() if "://" not in word))


def _is_repeated(record: Memory, prompt: str) -> bool:
    said = subject_terms(" ".join(conversation.users_lines(record)))
    return len(said & subject_terms(prompt)) >= _REPEATED * len(said)


def _members(matches: Matches, match: Match, memory: Memory) -> list[Match]:
    index, keys = match.layer.index, conversation.subject_keys(memory)
    docs = [doc for key in keys for doc in index.docs_by_handle(f"key:{key}", _MOST_MEMBERS)]
    return matches.include(match.layer, docs)
