"""The short cuts that make bulk work quick change nothing that is stored or found."""

import gc
import json
import math
import os
import random
import shutil

import pytest

from rainman_core.engine import Engine
from rainman_core.memory import Memory
from rainman_core.model.sameness import essence, essence_key
from rainman_core.redaction import Redactor, assignments, contexts, names, tokens
from rainman_core.store import journal_layer, postings, term_weights
from rainman_core.system.memo import memoized
from rainman_core.write import writing

WORDS = ["ledger", "Rounds", "half", "the", "getUserById", "db-02", "src/app.py", "кэш", "totals"]


def sentence(dice):
    return "Note: " + " ".join(dice.choices(WORDS, k=dice.randint(1, 40)))


def index_contents(engine):
    """Everything in the local index, by id rather than by the index's own numbers."""
    engine.store.refresh()
    index = engine.store.local_layer().index
    rows = index.database.rows
    ids = dict(rows("SELECT doc, id FROM memories"))
    frequencies = dict(rows("SELECT * FROM frequencies"))
    tallies = {term: index.postings.tally([(term, 1.0, 10_000)]) for term in frequencies}
    return (
        sorted(row[1:] for row in rows("SELECT * FROM memories")),
        {ids[doc]: json.loads(text) for doc, text in rows("SELECT * FROM records")},
        {(handle, ids[doc]) for handle, doc in rows("SELECT * FROM handles")},
        {ids[doc]: terms for doc, terms in index.postings.scores_of(ids, frequencies).items()},
        {(term, ids[doc], score) for term in tallies for doc, score in tallies[term].items()},
        frequencies,
        sorted(rows("SELECT * FROM tombstones")),
    )


@pytest.mark.parametrize(("limit", "size"), [("_INDEXED_LINES", 7), ("_INDEXED_BYTES", 9_000)])
def test_an_index_kept_up_through_edits_equals_one_rebuilt(engine, repo, monkeypatch, limit, size):
    dice = random.Random(1)
    edits = {
        "content": lambda: sentence(dice),
        "title": lambda: dice.choice(WORDS),
        "tags": lambda: dice.sample(WORDS, 2),
        "file_refs": lambda: [f"src/{dice.choice(WORDS)}"],
        "keys": lambda: [f"error:{dice.randrange(5)}"],
        "links": lambda: {f"m{dice.randrange(20)}": "related"},
        "kind": lambda: dice.choice(["lesson", "episode"]),
        "metadata": lambda: {"card": {"error": "boom", "fix": dice.choice(WORDS)}},
        "state": lambda: dice.choice(["active", "archived"]),
        "uses": lambda: [engine.now() + dice.random()],
        "timestamp": dice.random,
        "pinned": lambda: dice.random() < 0.5,
    }
    ids = [f"m{number}" for number in range(20)]
    engine.put(Memory(sentence(dice), id=name) for name in ids)
    for field, value in list(edits.items()) * 2:
        engine.update_many(dice.sample(ids, 4), lambda m: setattr(m, field, value()))  # noqa: B023
    engine.writer.holding("local", lambda: engine.writer.drop("local", ids[:3], reason="merged"))
    engine.writer.holding("local", lambda: engine.writer.save("local", [Memory("Back", id="m0")]))
    kept_up = index_contents(engine)
    assert kept_up[-1] == [("m1", "merged"), ("m2", "merged")]
    engine.close()
    shutil.rmtree(engine.dirs.cache)
    monkeypatch.setattr(journal_layer, limit, size)
    assert index_contents(Engine(repo)) == kept_up


def test_long_memories_are_written_in_smaller_batches(engine, monkeypatch):
    monkeypatch.setattr(writing, "_BATCH_CHARACTERS", 1_000)
    stored_meanwhile = []

    def memories():
        for number in range(7):
            stored_meanwhile.append(len(list(engine.select())))
            yield Memory("word " * 80, id=f"m{number}")

    assert engine.put(memories()) == 7
    assert stored_meanwhile == [0, 0, 0, 3, 3, 3, 6]


def test_the_cycle_collector_runs_again_after_a_write_that_failed(engine):
    def memories():
        yield Memory("The first one arrives")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        engine.put(memories())
    assert gc.isenabled()


def test_a_level_is_the_nearest_to_the_saturated_count():
    dice = random.Random(2)
    for _ in range(200):
        text = sentence(dice) + " filler" * dice.randrange(900), "", [dice.choice(WORDS)], []
        counts = term_weights._weighted_counts(*text)
        for term, level in zip(*term_weights.term_levels(*text), strict=True):
            exact = term_weights.LEVELS * math.sqrt(counts[term] / (counts[term] + 1))
            assert abs(level - max(exact, 1)) < 0.500001


def test_duplicates_share_their_key_however_they_are_written():
    dice = random.Random(3)
    dresses = ["{}", "“{}”", "`{}`,", "(the {})", "PLEASE {}!", "an\u00a0{}", "*{}*\n\t", "... {}"]
    for _ in range(300):
        words = dice.choices([word for word in WORDS if word != "the"], k=4)
        dressed = [dice.choice(dresses).format(dice.choice([w, w.upper()])) for w in words]
        plain, other = Memory(" ".join(words)), Memory(" ".join(dressed))
        assert essence(plain) == essence(other) and essence_key(plain) == essence_key(other)


def test_lessons_that_only_share_a_key_both_stay(engine):
    first, second = (
        Memory("Delete branches with git branch -d"),
        Memory("Delete branches with git branch -D"),
    )
    assert essence_key(first) == essence_key(second)
    assert engine.add(first).created and engine.add(second).created


def test_no_finder_could_match_the_short_names_that_skip_them():
    dice = random.Random(4)
    pieces = [*names.STEMS, "password", "-", "--", "_", "-p", "sk-", "ghp_", "Xq7", "90210"]
    for _ in range(2_000):
        name = "".join(dice.choices(pieces, k=6))[: tokens.SHORTEST - 1]
        assert not any(any(f.find(name, name.lower())) for f in (tokens, contexts, assignments))
    assert Redactor([r"acme-\d+"]).text("acme-90210") == "[REDACTED]"
    assert Redactor().text("pwd=Xq7z90210") == "pwd=[REDACTED]"


def test_a_memo_holds_neither_many_texts_nor_long_ones():
    asked = []
    remember = memoized(asked.append, 2)
    long = "x" * 1_000
    for text in ["a", "a", long, long, "b", "c", "a"]:
        remember(text)
    assert asked == ["a", long, long, "b", "c", "a"]


def test_files_that_arrive_later_meet_the_settings_of_that_time(engine, repo):
    engine.add(Memory("The first shared memory", layer="project"))
    (repo / ".rainman" / "config.json").write_text('{"extra_redaction_patterns": ["acme-[0-9]+"]}')
    (repo / ".rainman" / "memories" / "pulled.json").write_text('{"content": "Use acme-42 here"}')
    assert engine.find("pulled").content == "Use [REDACTED] here"


def test_our_own_write_does_not_hide_a_pulled_file_from_hooks(engine, repo):
    engine.add(Memory("The first shared memory", layer="project"))
    folder = repo / ".rainman" / "memories"
    (folder / "pulled.json").write_text('{"content": "It came with a pull"}')
    os.utime(folder, (0, 0))  # however coarse the file system's clock
    engine.store.project_layer().write_files([Memory("Written here", id="written", timestamp=1)])
    hook = Engine(repo, blocking=False)
    assert hook.find("pulled") and hook.find("written")


@pytest.mark.parametrize("block", [1, 700, 10**6])
def test_a_scan_finds_the_rules_in_force_wherever_its_blocks_end(engine, monkeypatch, block):
    monkeypatch.setattr("rainman_core.store.journal._SCANNED_BYTES", block)
    forms = ["rule" if number % 5 == 0 else "" for number in range(20)]
    engine.put(Memory(f"Number {n}", id=f"m{n}", form=form) for n, form in enumerate(forms))
    engine.remove(["m5"])
    engine.update("m10", lambda memory: setattr(memory, "form", "card"))
    assert [memory.id for memory in engine.scan("rule")] == ["m0", "m15"]


def test_an_import_and_a_rebuild_leave_one_segment_to_search(engine, repo, monkeypatch):
    def segments(of):
        assert of.recall("ledger 17")[0].memory.id == "m17"
        sql = "SELECT DISTINCT segid FROM postings_idx"
        return len(of.store.local_layer().index.database.rows(sql))

    monkeypatch.setattr(writing, "BATCH", 10)
    monkeypatch.setattr(journal_layer, "_INDEXED_LINES", 12)
    monkeypatch.setattr(postings, "_WORTH_MERGING", 30)
    engine.put(Memory(f"Ledger entry {number}", id=f"m{number}") for number in range(30))
    assert segments(engine) == 1
    engine.put([Memory("One more is not worth a merge")])
    assert segments(engine) == 2
    engine.close()
    shutil.rmtree(engine.dirs.cache)
    assert segments(Engine(repo)) == 1


def test_a_large_write_is_indexed_as_a_rebuild_would_index_it(engine, monkeypatch):
    monkeypatch.setattr(journal_layer, "_BULK_ENTRIES", 3)
    engine.add(Memory("The first entry, before the batch"))
    engine.put(Memory(f"Fact number {n}", id=f"fact{n}", tags=["bulk"]) for n in range(5))

    def seen():
        hits = [(hit.memory.to_dict(), hit.score) for hit in engine.recall("fact 3", track=False)]
        meta = engine.store.local_layer().index.meta()
        return hits, [meta[name] for name in ("offset", "mark", "clock", "entries")]

    written = seen()
    engine.store.local_layer().index.database.discard()
    assert written[0] and seen() == written
