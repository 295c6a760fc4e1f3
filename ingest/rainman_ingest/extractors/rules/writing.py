"""The user's sentences that the agent has written to an instruction file or to its own memory."""

from __future__ import annotations

from rainman_core.language import cues
from rainman_core.language.written import description_in, shown_line
from rainman_core.system.patterns import pattern
from rainman_core.text.subject_terms import subject_terms
from rainman_ingest import events, paths
from rainman_ingest.extractors.rules.notes import Exposure
from rainman_ingest.extractors.rules.statements import Statement, subject_of

_LONGEST_LINE = 600
_MOST_LINES = 200
_FEWEST_SHARED = 2
_TELLING = 4  # shared terms, however long the sentence
# An entry of an index only points to a note, and front matter only files it.
_SAYS_NOTHING = pattern(r"- \[.{1,200}\]\(\S{1,200}\.md\)|(?:name|description|type):|$")


def note_writing(statements: list[Statement], edit: events.FileEdit, exposure: Exposure) -> None:
    old = set(edit.old.splitlines())
    added = [line.strip()[:_LONGEST_LINE] for line in edit.new.splitlines() if line not in old]
    added = added[:_MOST_LINES]
    lines = [(line, subject_terms(line)) for line in added if not _SAYS_NOTHING.match(line)]
    # A note on the user is about one thing, whereas each line of another file is.
    note = subject_terms(" ".join(added)) if edit.memory_note == "user" else set()
    found: list[tuple[Statement, str]] = []
    for statement in statements:
        statement.signs = sorted({*statement.signs, "instructions edited"})
        for sentence in statement.sentences() if lines else ():
            if sentence in statement.filed:
                continue  # later edits add details to the note, or list it
            wanted = subject_of(sentence)
            line, held = max(lines, key=lambda each: len(wanted & each[1]))
            if len(wanted & (held | note)) >= max(_FEWEST_SHARED, len(wanted) / 2):
                statement.written[sentence] = line
                found.append((statement, sentence))
                if edit.memory_note:
                    statement.filed[sentence] = paths.portable(edit.path).rpartition("/")[2]
    if note and found:
        _note_feedback(found, description_in(edit.new), exposure)


def _note_feedback(found: list[tuple[Statement, str]], summary: str, exposure: Exposure) -> None:
    """A note retells much of the exchange. Its summary tells which sentence it was written for."""
    point = subject_terms(summary)

    def closeness(each: tuple[Statement, str]) -> tuple[bool, int, int]:
        subject = subject_of(each[1])
        return bool(each[0].rules_from(each[1])), len(subject & point), len(subject)

    statement, sentence = max(found, key=closeness)
    for other, retold in found:
        if (other, retold) != (statement, sentence) and not other.rules_from(retold):
            other.written.pop(retold, None)
            other.filed.pop(retold, None)
    if summary:
        _, shared, size = closeness((statement, sentence))
        is_order = not cues.FIRM.isdisjoint(cues.signs(sentence))
        if shared < max(_FEWEST_SHARED, 0 if is_order else min(size / 2, _TELLING)):
            return
        if exposure.urges(summary, statement.typed):
            return
        statement.written[sentence] = summary
        if not (is_order or shown_line(summary, sentence)):
            return  # it is a mere remark without the summary
    statement.feedback = sentence
