"""Rules that no wording marks and no note reports: what else shows that a sentence should last.

A repeat in another session makes a rule. So does the agent's writing it to an instruction or memory
file, and a correction that is worded for more than the case at hand. A reproach, a reason for
refusing a call, or an order with enough signs makes only a candidate, which waits in review.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from functools import cache, partial

from rainman_core.language import cues, wishes
from rainman_core.language.quotes import end_of_thought
from rainman_core.language.replies import concedes
from rainman_core.language.rules import is_for_now
from rainman_core.language.sentences import is_question
from rainman_core.language.standalone import stands_alone
from rainman_core.language.written import shown_line
from rainman_core.memory import Memory, derive_id
from rainman_core.model.rules import HOSTS_NOTE, WRITTEN, is_for_one_session
from rainman_ingest.extractors.base import Finding, Revision, Session
from rainman_ingest.extractors.rules.repeats import Order, note_order, says_the_same
from rainman_ingest.extractors.rules.rulebook import Rulebook
from rainman_ingest.extractors.rules.statements import Statement, as_candidate, subject_of

_LONG_PROMPT = 4  # sentences

# What each sign adds to the log odds that an order is meant to last, as
# `python -m eval.statement_signs` fits them.
WEIGHTS = {
    "always": 0.0,
    "ban": 0.6,
    "beside a paste": -0.1,
    "conceded": 0.5,
    "every": 0.5,
    "instructions edited": 0.7,
    "mid-turn": 0.6,
    "one of many": -1.1,
    "only a must": -0.7,
    "preference": 0.3,
    "question": -1.2,
    "said again": 0.8,
    "way": 0.8,
    "workflow": 0.8,
    "you": 1.0,
}
WORTH_REVIEW = 0.6
ENOUGH_ALONE = {"absolute", "reminder"}  # too rare to fit
_ORDERS = {*cues.FIRM, "only a must"}
_CORRECTING = {"conceded", "mid-turn"}

# The same order in other sessions. Asking also notes this one, so only an order is asked about.
Heard = Callable[[], list[Order]]


def note_reply(statement: Statement, reply: str) -> None:
    if not statement.replied and reply.strip():
        statement.replied = True
        statement.signs += ["conceded"] * concedes(reply)


def infer(session: Session, statement: Statement) -> Iterator[Finding]:
    """Every sentence with strong evidence becomes a rule. The likeliest other goes to review."""
    book, sentences = Rulebook(session.engine, session.id), statement.sentences()
    meant = _meant(statement, sentences)
    # A note speaks for the whole prompt, and a rule inferred here only for its own sentence.
    is_covered = bool(statement.rules or statement.outright)
    candidates: list[tuple[float, Memory]] = []
    for at, sentence in enumerate(sentences):
        line, note_line = statement.written.get(sentence, ""), partial(_note, statement, sentence)
        if (learned := statement.rules_from(sentence)) or sentence in statement.outright:
            yield from (Revision(id, note_line) for id in learned if line)
            continue
        heard = cache(partial(_heard_before, session, statement, sentence))
        signs = signs_of(statement, sentences, at, heard)
        weight, wish = weigh(signs), wishes.wish_in(sentence)
        # An agent also writes down what it was told to build, so a "should" is not enough for that.
        is_proven = "said again" in signs or (line and signs & cues.FIRM)
        is_strong = sentence == meant or (is_proven and weight >= WORTH_REVIEW)
        lasts = _lasts(statement, sentence, wish, heard)
        if not (is_strong or lasts or weight >= WORTH_REVIEW) or book.was_rejected(sentence):
            continue
        order = wish if lasts or (is_strong and wishes.is_general(wish)) else sentence
        thought = [order, *sentences[at + 1 : end_of_thought(sentences, at)]]
        rule = _rule(session, statement, thought, lasts)
        note_line(rule)
        is_whole = stands_alone(order) and (lasts or not is_question(order))
        is_explained = sentence == statement.feedback and shown_line(line, rule.content)
        is_clear = (is_whole or is_explained) and not thought[-1].endswith(":")
        if is_clear and (is_strong or lasts):
            statement.rules[rule.id] = rule.metadata["quote"]
            is_covered |= sentence == meant
            yield from book.add_inferred(rule)
        elif not is_for_one_session(rule):
            candidates.append((weight, as_candidate(rule, weight)))
    if candidates and not is_covered:
        rule = max(candidates, key=lambda each: each[0])[1]
        statement.rules[rule.id] = rule.metadata["quote"]
        yield from book.add(rule)


def _meant(statement: Statement, sentences: list[str]) -> str:
    """Asked to record something, the agent writes down the sentence that was meant."""
    if statement.feedback and not is_for_now(statement.typed):
        return statement.feedback
    if statement.rules or not any(map(cues.asks_to_record, sentences)):
        return ""
    return max(statement.written, key=lambda each: len(subject_of(each)), default="")


def _lasts(statement: Statement, sentence: str, wish: str, heard: Heard) -> bool:
    """Its wording reaches beyond this task, or other sessions have heard it too."""
    if not (wish and cues.may_last(sentence)):
        return False
    sessions = len({each["session"] for each in heard()})
    if not wishes.is_general(wish):
        return False
    if wishes.checks_on_a_chore(wish):
        return sessions > 0 and wishes.is_terse(wish)
    if len(statement.sentences()) < _LONG_PROMPT and not is_for_now(statement.typed):
        corrects = statement.refuses or not _CORRECTING.isdisjoint(statement.signs)
        is_meant = corrects or wishes.gives_a_reason(wish)
        if wishes.is_a_habit(wish) or (is_meant and wishes.is_about_a_kind(wish)):
            return True
    if wishes.only_picks_a_tool(wish):
        return sessions > 1 and wishes.is_terse(wish)
    return sessions > 0


def _heard_before(session: Session, statement: Statement, sentence: str) -> list[Order]:
    """In other sessions. A prompt that is sent again whole is a retry or a template."""
    prompt = derive_id(statement.typed)
    order = Order(text=sentence, prompt=prompt, event=statement.uuid, session=session.id)
    return [each for each in note_order(session.engine, order) if each["prompt"] != prompt]


def _rule(session: Session, statement: Statement, sentences: list[str], lasts: bool) -> Memory:
    order, words = sentences[0], " ".join(sentences)
    content = words
    if lasts and is_question(order):
        content += " (the user keeps having to ask)"
    elif statement.refuses and not lasts:
        content += f" (said when {statement.act})"
    scope = statement.scope(session, order)._replace(all_projects=False)
    return statement.rule(session, content, words, order, scope)


def signs_of(statement: Statement, sentences: list[str], at: int, heard: Heard) -> set[str]:
    """In a sentence's wording, its prompt, the agent's response and other sessions."""
    sentence = sentences[at]
    signs = cues.signs(sentence)
    if statement.refuses and not at and "way" in signs and "question" not in signs:
        signs.add("reminder")  # the reason for a refusal names the proper way
    is_order = bool(signs & _ORDERS)
    if not (is_order or sentence in statement.written) or not subject_of(sentence):
        return set()
    if is_order and any(says_the_same(sentence, each["text"]) for each in heard()):
        signs.add("said again")
    return {*signs, *statement.signs, *["one of many"] * (len(sentences) >= _LONG_PROMPT)}


def weigh(signs: Collection[str]) -> float:
    weight = round(sum(WEIGHTS.get(sign, 0.0) for sign in signs), 1)
    return weight if ENOUGH_ALONE.isdisjoint(signs) else max(weight, 0) + WORTH_REVIEW


def _note(statement: Statement, sentence: str, rule: Memory) -> None:
    found = {WRITTEN: statement.written.get(sentence), HOSTS_NOTE: statement.filed.get(sentence)}
    rule.metadata |= {key: value for key, value in found.items() if value}
