import pytest

from rainman_ingest.repository.references import DOCUMENTS
from rainman_ingest.repository.sections import passages, sections
from rainman_ingest.repository.tree import ingest_tree
from support.projects import files_holding, needs_git
from support.work_tree import references, write

MARKDOWN = """\
---
title: Guide
---
[![build](https://x/b.svg)](https://x)
# Guide
See [the notes](https://x/notes).
<!--
# Hidden
-->
## Install ##
````sh
# not a heading
```
````

Usage
-----
### `run`
Runs it.

#hashtag
"""
RESTRUCTURED = """\
=====
Guide
=====
Opening.

.. _install:

Install
=======
Steps::

    Not a heading
    -------------

Linux
~~~~~
Use apt.

----

Usage
=====
Run it.
"""


def split(path, text):
    return {" > ".join(section.headings): section.text for section in sections(path, text)}


def test_markdown_is_split_at_headings_outside_code_and_comments():
    assert split("a.md", MARKDOWN) == {
        "Guide": "See the notes.",
        "Guide > Install": "````sh\n# not a heading\n```\n````",
        "Guide > Usage > run": "Runs it.\n\n#hashtag",
    }


def test_restructured_text_levels_follow_the_order_of_adornments():
    assert split("a.rst", RESTRUCTURED) == {
        "Guide": "Opening.",
        "Guide > Install": "Steps::\n\n    Not a heading\n    -------------",
        "Guide > Install > Linux": "Use apt.\n\n----",
        "Guide > Usage": "Run it.",
    }


def test_a_long_section_is_cut_between_paragraphs_and_loses_nothing():
    paragraphs = [f"Paragraph {number} " + "word " * 30 + "end." for number in range(9)]
    pieces = list(passages("\n\n".join(paragraphs), 500))
    assert max(map(len, pieces)) <= 500
    assert [part for piece in pieces for part in piece.split("\n\n")] == paragraphs


def record(title, context, decision, consequences):
    return (
        f"# {title}\n\n## Status\n\nAccepted\n\n## Context\n\n{context}\n\n"
        f"## Decision\n\n{decision}\n\n## Consequences\n\n{consequences}\n"
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@needs_git
def test_a_why_question_finds_the_decision_of_the_right_record(repo, engine, encoding):
    records = {
        "docs/adr/0001.md": record(
            "1. Use Postgres for orders",
            "Orders need a home. We looked at Postgres and MongoDB.",
            "We will use it because orders and payments must change in one transaction.",
            "Someone has to run Postgres backups.",
        ),
        "docs/adr/0002.md": record(
            "2. Use Redis for sessions",
            "Sessions are read on each request.",
            "We will use Redis, as it expires keys by itself.",
            "One more service.",
        ),
    }
    write(repo, {name: t.replace("\n", "\r\n").encode(encoding) for name, t in records.items()})
    ingest_tree(engine, DOCUMENTS)

    best = engine.recall("why did we pick Postgres")[0].memory

    assert best.title == "1. Use Postgres for orders > Decision"
    assert best.content.endswith("in one transaction.\n\nStatus: Accepted")


@needs_git
def test_an_edit_changes_its_section_in_place_and_retires_a_removed_one(repo, engine):
    write(repo, {"a.md": "# A\nFirst text.\n# B\nSecond text.\n# C\nThird text.\n"})
    ingest_tree(engine, DOCUMENTS)
    before = references(engine, "section")

    write(repo, {"a.md": "# New\nOpening.\n# A\nFirst text.\n# B\nSecond text, better.\n"})
    report = ingest_tree(engine, DOCUMENTS)

    after = references(engine, "section")
    assert (report.written, report.retired, sorted(after)) == (2, 1, ["A", "B", "New"])
    assert (after["B"].id, after["B"].content) == (before["B"].id, "B\nSecond text, better.")


@needs_git
def test_a_private_block_is_hidden_across_the_headings_in_it(repo, engine):
    write(repo, {"a.md": "# A\nOpen text.\n<private>\n# B\nzebrafish\n</private>\n# C\nMore.\n"})
    ingest_tree(engine, DOCUMENTS)
    assert sorted(references(engine, "section")) == ["A", "C"]
    assert not files_holding("zebrafish")
