"""Adding, learning and bulk writes: limits, duplicates and links."""

import pytest

from rainman_core.memory import Memory, derive_id
from rainman_core.system.errors import InvalidInput, NotFound
from rainman_core.text.sentiment import read_mood


def add(engine, content, **fields):
    return engine.add(Memory(content, **fields))


def test_an_added_memory_is_found_with_its_fields_filled_in(engine, clock):
    saved = add(engine, "Checkout crashes when the basket is empty", category="failure")
    [hit] = engine.recall("empty basket crash")
    assert hit.memory.id == saved.memory.id
    assert (hit.memory.timestamp, hit.memory.importance) == (clock.now, 0.9)
    assert hit.memory.sentiment == "negative"


@pytest.mark.parametrize("text", ["", "abcd", "   ab  \n", "<private>all of it is hidden"])
def test_too_short_a_text_is_refused(engine, text):
    with pytest.raises(InvalidInput, match="at least 5 characters"):
        add(engine, text)


def test_what_exceeds_a_limit_is_cut_and_the_user_is_told(engine):
    tags = [f"{n}" + "t" * 60 for n in range(25)]
    saved = add(engine, "word " * 2000, tags=tags, file_refs=[f"{n}/" * 400 for n in range(25)])
    memory = engine.get(saved.memory.id)
    assert 4990 < len(memory.content) <= 5000
    assert [len(tag) for tag in memory.tags] == [50] * 20
    assert [len(path) for path in memory.file_refs] == [500] * 20
    told = " ".join(saved.notices)
    assert "5,000" in told and "20 tags" in told and "20 files" in told


def test_paths_are_stored_from_the_root_with_forward_slashes(engine, repo):
    paths = [str(repo / "src" / "a.py"), "src\\b.py", "./c.py"]
    assert add(engine, "Three files", file_refs=paths).memory.file_refs == [
        "src/a.py",
        "src/b.py",
        "c.py",
    ]


def test_a_duplicate_refreshes_the_old_memory(engine, clock):
    first = add(engine, "Run the migrations before the tests.").memory
    clock.advance(days=3)
    again = add(engine, "run migrations before tests", tags=["db"])
    assert not again.created and again.memory.id == first.id
    [only] = engine.select()
    assert only.uses == [clock.now] and only.tags == ["db"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Enable caching for the image resizer", "Disable caching for the image resizer"),
        ("Do retry failed payments at night", "Do not retry failed payments at night"),
        ("Use tabs, not spaces, in Makefiles", "Use spaces, not tabs, in Makefiles"),
        ("The admin server runs on port 8080", "The admin server runs on port 8081"),
        ("Pin the numpy package to < 2", "Pin the numpy package to > 2"),
        ("Compare the order ids with !==", "Compare the order ids with =="),
        ("Delete merged branches with git branch -d", "Delete merged branches with git branch -D"),
        ("Start the server from ../api", "Start the server from ./api"),
    ],
)
def test_a_correction_that_looks_alike_stays_and_is_linked(engine, old, new):
    first, second = add(engine, old), add(engine, new)
    assert second.created and first.memory.id in second.memory.linked_ids


def test_links_go_to_a_few_memories_that_share_over_a_quarter_of_their_terms(engine):
    close = [add(engine, f"Payment retry queue drains worker {n}{n}").memory.id for n in range(5)]
    add(engine, "The office plants need water, light, soil, patience and a payment to the gardener")
    links = add(engine, "Payment retry queue stalls").memory.linked_ids
    assert len(links) == 3 and set(links) <= set(close)


def test_learning_an_event_again_adds_and_strengthens_nothing(engine):
    def rule(event):
        return Memory(
            "Always use pnpm here", id=derive_id(event), origin=event, timestamp=len(event)
        )

    assert [saved.created for saved in engine.learn([rule("a"), rule("bb")])] == [True, False]
    assert engine.learn([rule("a"), rule("bb")]) == []
    [only] = engine.select()
    assert only.recall_count == 1


def test_put_replaces_by_id_and_keeps_what_was_earned(engine):
    assert engine.put([Memory("Outline, first form", id="x1")]) == 1
    engine.recall("outline")
    assert engine.put([Memory("Outline, first form", id="x1")]) == 0
    assert engine.put([Memory("Outline, second form", id="x1")]) == 1
    assert (engine.get("x1").content, engine.get("x1").recall_count) == ("Outline, second form", 1)
    assert engine.recall("first", forgiving=False) == []


def test_a_unique_prefix_names_a_memory(engine):
    engine.put([Memory("first one", id="abc1"), Memory("second one", id="abd2")])
    assert engine.get("abc").id == "abc1"
    with pytest.raises(NotFound, match="abc1, abd2"):
        engine.get("ab")
    with pytest.raises(NotFound, match="no memory"):
        engine.get("")


def test_uses_count_once_each_whether_or_not_they_are_folded_yet(engine, clock):
    memory_id = add(engine, "The staging database is restored nightly").memory.id
    for _ in range(200):
        clock.advance(seconds=1)
        engine.recall("staging database")
    engine.recall("staging database", track=False)
    assert engine.get(memory_id).recall_count == 200
    assert engine.get(memory_id).last_recalled == clock.now


@pytest.mark.parametrize(
    ("text", "mood"),
    [
        ("Fixed the login bug", "positive"),
        ("The build is flaky and leaks memory", "negative"),
        ("The deploy doesn't work; it is not stable", "negative"),
        ("Thumbnails live in Redis", "neutral"),
        ("This migration is fragile, be careful", "anxious"),
        ("Ugh, stuck on this error for hours", "frustrated"),
        ("We shipped it, amazing", "excited"),
    ],
)
def test_sentiment_knows_developers_words(text, mood):
    assert read_mood(text)[0] == mood
