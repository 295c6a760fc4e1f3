"""Rules that no wording marks and no note reports: what else shows that a sentence should last.

A repeat in another session, or the agent's writing it to an instruction or memory file, makes a
rule. A reproach, a reason for refusing a call, or an order with enough signs makes only a
candidate, which waits in review and is never pushed.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import partial

from rainman_core.language import cues
from rainman_core.language.prompts import typed_sentences
from rainman_core.language.quotes import end_of_thought
from rainman_core.language.replies import concedes
from rainman_core.language.rules import is_for_now
from rainman_core.language.sentences import is_question
from rainman_core.memory import Memory, derive_id
from rainman_core.model.rules import CANDIDATE, WRITTEN
from rainman_core.system.patterns import pattern
from rainman_core.text.subject_terms import subject_terms
from rainman_ingest import events
from rainman_ingest.extractors.base import Finding, Revision, Session
from rainman_ingest.extractors.rules.repeats import Order, note_order
from rainman_ingest.extractors.rules.rulebook import Rulebook
from rainman_ingest.extractors.rules.statements import Statement

_LONGEST_SENTENCE = 400
_LONGEST_LINE = 600
_MOST_SENTENCES = 40
_MOST_LINES = 200
_LONG_PROMPT = 4  # sentences
_INDEX_ENTRY = pattern(r"- \[.{1,200}\]\(\S{1,200}\.md\)")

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


def note_reply(statement: Statement, reply: str) -> None:
    if not statement.replied and reply.strip():
        statement.replied = True
        statement.signs += ["conceded"] * concedes(reply)


def note_writing(statement: Statement, edit: events.FileEdit) -> None:
    """Find the user's sentences in what the agent has added to an instruction or memory file."""
    statement.signs = sorted({*statement.signs, "instructions edited"})
    old = set(edit.old.splitlines())
    added = [line.strip()[:_LONGEST_LINE] for line in edit.new.splitlines() if line not in old]
    lines = [(line, subject_terms(line)) for line in added[:_MOST_LINES] if _says_something(line)]
    # A note on the user is about one thing, whereas each line of another file is.
    note = subject_terms(" ".join(added[:_MOST_LINES])) if edit.memory_note == "user" else set()
    for sentence in _sentences(statement) if lines else ():
        wanted = _subject(sentence)
        line, held = max(lines, key=lambda each: len(wanted & each[1]))
        if len(wanted & (held | note)) >= max(2, len(wanted) / 2):
            statement.written[sentence] = line
            statement.is_feedback |= bool(note) and not is_for_now(statement.typed)


def _says_something(line: str) -> bool:
    """An entry of an index only points to a note."""
    return bool(line) and not _INDEX_ENTRY.match(line)


def infer(session: Session, statement: Statement) -> Iterator[Finding]:
    """Every sentence with strong evidence becomes a rule. The likeliest other goes to review."""
    book, sentences = Rulebook(session.engine, session.id), _sentences(statement)
    # Asked to record something, the agent writes down the sentence that was meant.
    is_asked = statement.is_feedback or any(map(cues.asks_to_record, sentences))
    meant = max(statement.written, key=lambda each: len(subject_terms(each)), default="")
    candidates: list[tuple[float, Memory]] = []
    for at, sentence in enumerate(sentences):
        line = statement.written.get(sentence, "")
        if (learned := statement.rules_from(sentence)) or sentence in statement.outright:
            yield from (Revision(id, partial(_note_line, line)) for id in learned if line)
            continue
        signs = signs_of(session, statement, sentences, at)
        weight = weigh(signs)
        # An agent also writes down what it was told to build, so a "should" is not enough for that.
        is_proven = "said again" in signs or (line and signs & cues.FIRM)
        is_strong = (is_asked and sentence == meant) or (is_proven and weight >= WORTH_REVIEW)
        if not (is_strong or weight >= WORTH_REVIEW) or book.was_rejected(sentence):
            continue
        words = " ".join(sentences[at : end_of_thought(sentences, at)])
        content = f"{words} (said when {statement.act})" if statement.refuses else words
        scope = statement.scope(session, sentence)._replace(all_projects=False)
        rule = statement.rule(session, content, words, sentence, scope)
        _note_line(line, rule)
        is_whole = not (words.endswith(":") or cues.needs_its_conversation(sentence))
        if is_strong and is_whole and not is_question(sentence):
            statement.rules[rule.id] = words
            yield from book.add(rule)
        elif not scope.one_session:
            rule.provisional, rule.importance = True, round(0.3 + min(weight, 5) / 20, 2)
            rule.keys.append(CANDIDATE)
            candidates.append((weight, rule))
    if candidates and not (statement.rules or statement.outright):
        rule = max(candidates, key=lambda each: each[0])[1]
        statement.rules[rule.id] = rule.metadata["quote"]
        yield from book.add(rule)


def signs_of(session: Session, statement: Statement, sentences: list[str], at: int) -> set[str]:
    """In a sentence's wording, its prompt, the agent's response and other sessions."""
    sentence = sentences[at]
    signs = cues.signs(sentence)
    if statement.refuses and not at and "way" in signs and "question" not in signs:
        signs.add("reminder")  # the reason for a refusal names the proper way
    is_order = bool(signs & _ORDERS)
    if not (is_order or sentence in statement.written) or not _subject(sentence):
        return set()
    if is_order:
        prompt = derive_id(statement.typed)
        order = Order(text=sentence, prompt=prompt, event=statement.uuid, session=session.id)
        # A prompt that is sent again whole is a retry or a template, and proves nothing.
        if any(each["prompt"] != prompt for each in note_order(session.engine, order)):
            signs.add("said again")
    return {*signs, *statement.signs, *["one of many"] * (len(sentences) >= _LONG_PROMPT)}


def weigh(signs: Collection[str]) -> float:
    weight = round(sum(WEIGHTS.get(sign, 0.0) for sign in signs), 1)
    return weight if ENOUGH_ALONE.isdisjoint(signs) else max(weight, 0) + WORTH_REVIEW


def _subject(sentence: str) -> set[str]:
    return subject_terms(cues.without_request(sentence))


def _sentences(statement: Statement) -> list[str]:
    found = typed_sentences(statement.typed)[:_MOST_SENTENCES]
    return [sentence for sentence in found if len(sentence) <= _LONGEST_SENTENCE]


def _note_line(line: str, rule: Memory) -> None:
    rule.metadata |= {WRITTEN: line} if line else {}
