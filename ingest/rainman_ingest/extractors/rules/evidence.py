"""Rules that no wording marks and no note reports: what else shows that a sentence should last."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from rainman_core.language import cues
from rainman_core.language.prompts import typed_sentences
from rainman_core.language.quotes import end_of_thought, is_task
from rainman_core.language.rules import is_for_now
from rainman_core.language.sentences import is_question
from rainman_core.memory import Memory, derive_id
from rainman_core.model.rules import CANDIDATE, WRITTEN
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
_ORDER = 1.0  # the weight of a bare "don't" or "make sure"


def note_writing(statement: Statement, edit: events.FileEdit) -> None:
    """Find the user's sentences in what the agent has added to an instruction or memory file."""
    old = set(edit.old.splitlines())
    added = [line.strip()[:_LONGEST_LINE] for line in edit.new.splitlines() if line not in old]
    lines = [(line, subject_terms(line)) for line in added[:_MOST_LINES] if line]
    for sentence in _sentences(statement) if lines else ():
        wanted = subject_terms(cues.without_request(sentence))
        line, held = max(lines, key=lambda each: len(wanted & each[1]))
        if len(wanted & held) >= max(2, len(wanted) / 2):
            statement.written[sentence] = line


def infer(session: Session, statement: Statement) -> Iterator[Finding]:
    """Every sentence with strong evidence becomes a rule. The likeliest other goes to review."""
    book, sentences = Rulebook(session.engine, session.id), _sentences(statement)
    # Asked to record something, the agent writes down the sentence that was meant.
    is_asked = any(map(cues.asks_to_record, sentences))
    meant = max(statement.written, key=lambda each: len(subject_terms(each)), default="")
    candidates: list[tuple[float, Memory]] = []
    for at, sentence in enumerate(sentences):
        line = statement.written.get(sentence, "")
        if (learned := statement.rules_from(sentence)) or sentence in statement.outright:
            yield from (Revision(id, partial(_note_line, line)) for id in learned if line)
            continue
        weight = cues.weight(sentence)
        if statement.refuses and not (at or is_question(sentence) or is_for_now(sentence)):
            weight += _ORDER + cues.names_a_way(sentence)
        if (weight < _ORDER and not line) or not subject_terms(cues.without_request(sentence)):
            continue
        prompt = derive_id(statement.typed)
        order = Order(text=sentence, prompt=prompt, event=statement.uuid, session=session.id)
        earlier = note_order(session.engine, order) if weight >= _ORDER else []
        # A prompt that is sent again whole is a retry or a template, and proves less.
        is_said_again = any(each["prompt"] != prompt for each in earlier)
        is_strong = is_said_again or (
            line and (weight >= _ORDER or (is_asked and sentence == meant))
        )
        weight += bool(earlier) + 1.5 * bool(line and not is_task(sentence))
        if not (is_strong or weight >= cues.WORTH_REVIEW) or book.was_rejected(sentence):
            continue
        words = " ".join(sentences[at : end_of_thought(sentences, at)])
        content = f"{words} (said when {statement.act})" if statement.refuses else words
        scope = statement.scope(session, sentence)._replace(all_projects=False)
        rule = statement.rule(session, content, words, sentence, scope)
        _note_line(line, rule)
        if is_strong and not (is_question(sentence) or words.endswith(":")):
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


def _sentences(statement: Statement) -> list[str]:
    found = typed_sentences(statement.typed)[:_MOST_SENTENCES]
    return [sentence for sentence in found if len(sentence) <= _LONGEST_SENTENCE]


def _note_line(line: str, rule: Memory) -> None:
    rule.metadata |= {WRITTEN: line} if line else {}
