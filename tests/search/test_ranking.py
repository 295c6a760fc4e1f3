import math
from contextlib import closing

import pytest

from rainman_core.engine import Engine
from rainman_core.lifecycle import configuring
from rainman_core.memory import Memory
from rainman_core.model.filters import Filter
from rainman_core.search import recall, spreading
from rainman_core.search.arithmetic import arithmetic

SAME = "The invoice export times out"


def test_an_old_answer_beats_a_fresh_and_much_used_near_miss(engine, store, ask):
    store(days_old=700, answer="pgbouncer drops prepared statements in transaction mode")
    store(fresh=Memory("Bank statements arrive on Monday", category="failure"))
    for at in range(20):
        engine.record_use(["fresh"], at=engine.now() - at)
    assert ask("pgbouncer prepared statements")[0] == "answer"


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        ({}, {"timestamp": 1_700_000_000}),
        ({"uses": [1_749_000_000, 1_749_500_000]}, {}),
        ({"category": "failure"}, {"category": "note"}),
        ({"layer": "local"}, {"layer": "global"}),
        ({"helped": 1}, {}),
        ({}, {"misled": 1}),
        ({"tags": ["invoice"]}, {}),
        ({"title": "Invoice"}, {}),
        ({"file_refs": ["invoice/export.py"]}, {}),
    ],
)
def test_of_two_equal_texts_the_stronger_memory_leads(store, ask, better, worse):
    store(a=Memory(f"{SAME}.", **worse), b=Memory(f"{SAME}!", **better))
    assert ask("invoice export") == ["b", "a"]


def test_a_memory_whose_file_is_gone_ranks_lower(engine, repo, ask):
    ids = []
    for name in ("kept", "gone"):
        (repo / f"{name}.py").write_text("def export(): ...\n")
        ids.append(engine.add(Memory(f"{SAME} ({name})", file_refs=[f"{name}.py"])).memory.id)
    (repo / "gone.py").unlink()
    assert ask("invoice export") == ids
    assert engine.recall("invoice export")[1].explain["factors"]["staleness"] == 0.5


def test_results_are_never_padded(store, ask):
    store(dns="DNS lookups fail inside Docker", work="Work on the file upload later")
    assert ask("docker dns", 10) == ["dns"]
    assert ask("kubernetes ingress certificate does not work") == []


def test_an_error_key_or_a_file_is_evidence_without_a_shared_word(store, ask):
    store(card=Memory("Clear the cache", keys=["error:abc"]), words="TypeError in the cart")
    store(note=Memory("Mind the lock order", file_refs=["a/b.rs"]))
    assert ask("TypeError", keys=["error:abc"]) == ["card", "words"]
    assert ask("", files=["a/b.rs"]) == ["note"]


def test_a_named_period_favours_its_memories(store, ask):
    store(june=SAME)  # the clock stands in mid June 2025
    store(days_old=8, week=SAME)
    store(days_old=92, march=SAME)
    assert ask("invoice export in March")[0] == "march"
    assert ask("invoice export in March 2024")[0] == "june"
    assert ask("invoice export last week")[0] == "week"


def test_activation_spreads_both_ways_along_a_link_but_not_past_a_filter(store, ask):
    store(symptom=Memory("Checkout hangs", links={"cause": "related", "old": "related"}))
    store(cause="A lock is held", fix=Memory("Shorten it", links={"symptom": "supports"}))
    store(old=Memory("Withdrawn theory", state="superseded"), stranger="Unrelated text")
    found = ask("checkout hangs")
    assert (found[0], set(found[1:])) == ("symptom", {"cause", "fix"})


def test_a_passage_borrows_from_its_neighbour_and_a_lesson_does_not(store, ask):
    for form in ("section", "rule"):
        texts = ["Why is the webhook slow", "Lookups miss the index", "Lookups are fine"]
        first, near, far = (Memory(text, form=form) for text in texts)
        store(days_old=9, **{f"{form}-first": first, f"{form}-near": near})
        store(days_old=8, **{f"{form}-far": far})
    passages = ask("slow webhook lookups", 5, Filter(forms=["section"]))
    lessons = ask("slow webhook lookups", 5, Filter(forms=["rule"]))
    assert passages.index("section-near") < passages.index("section-far")
    assert lessons.index("rule-far") < lessons.index("rule-near")


def test_sections_of_a_manual_leave_room_for_the_commit(store, ask):
    store(**{f"s{n}": Memory("Blueprints and prefixes", form="section") for n in range(30)})
    store(commit=Memory("Nested blueprints join their prefixes", form="commit"))
    assert "commit" in ask("blueprint prefixes")


def test_a_narrow_filter_finds_what_lies_beyond_the_budget(store, ask, monkeypatch):
    monkeypatch.setattr(recall, "POSTINGS", 1)
    monkeypatch.setattr(recall, "CANDIDATES", 1)
    store(rare=Memory("Far down in a longer text about other things is a cache", tags=["x"]))
    store(**{f"m{number}": f"cache {number}" for number in range(150)})
    assert ask("cache", 1, Filter(tag="x")) == ["rare"]


def test_an_edited_or_removed_memory_leaves_no_term_behind(engine, store, ask):
    store(a="Alpaca wool shrinks", b="Alpaca feed is late")
    engine.update("a", lambda memory: setattr(memory, "content", "Llama wool shrinks"))
    engine.remove(["b"])
    assert (ask("alpaca"), ask("llama")) == ([], ["a"])
    assert engine.store.layers[0].index.postings.frequencies(["alpaca", "wool"]) == {"wool": 1}


@pytest.mark.parametrize("preset", ["actr", "classic"])
def test_every_explanation_adds_up(engine, store, preset):
    configuring.write(engine, "scoring", preset, for_project=False, by="user")
    store(a=Memory(SAME, links={"b": "related"}, helped=2), b=Memory("Add a limit", layer="global"))
    hits = engine.recall("invoice export")
    assert len(hits) == 2
    for hit in hits:
        parts, boosts, factors = (hit.explain[k].values() for k in ("parts", "boosts", "factors"))
        assert hit.score == pytest.approx(sum(parts) * (1 + sum(boosts)) * math.prod(factors))
        assert arithmetic(hit)[0].startswith(f"score {hit.score:.3f} = {sum(parts):.3f}")


def test_the_classic_preset_is_the_plain_weighted_sum(engine, store):
    configuring.write(engine, "scoring", "classic", for_project=False, by="user")
    store(days_old=14, a=Memory(SAME, category="decision", layer="global"))
    (hit,) = engine.recall("invoice")
    assert hit.score == pytest.approx(0.35 * 1 + 0.25 * 0.5 + 0.20 * 0.7, abs=1e-4)


def test_only_the_hits_near_the_best_count_as_used(engine, store):
    store(best=SAME, twin=f"{SAME} again", padding="An invoice has a number and an export licence")
    hits = engine.recall("invoice export times out")
    counts = {hit.memory.id: engine.get(hit.memory.id).recall_count for hit in hits}
    assert counts == {"best": 1, "twin": 1, "padding": 0}


def test_a_term_too_common_for_the_budget_still_counts_in_the_score(store, ask, monkeypatch):
    monkeypatch.setattr(recall, "POSTINGS", 1)
    monkeypatch.setattr(recall, "CANDIDATES", 1)
    store(**{f"m{number}": f"cache {number}" for number in range(150)})
    store(days_old=1, both="alpaca llama vicuna cache", rare="alpaca llama vicuna wool")
    assert ask("alpaca llama vicuna cache", 1) == ["both"]


def test_a_memory_removed_in_the_middle_of_a_search_does_not_break_it(
    engine, repo, store, ask, monkeypatch
):
    store(a=SAME)
    spread = spreading.spread_to_neighbours

    def remove_meanwhile(matches):
        with closing(Engine(repo)) as other:
            other.remove(["a"])
        spread(matches)

    monkeypatch.setattr(spreading, "spread_to_neighbours", remove_meanwhile)
    assert ask("invoice") == ["a"]
    assert ask("invoice") == []


def test_a_crowd_of_global_memories_does_not_hide_an_equal_local_one(store, ask):
    store(days_old=3, near=SAME)
    store(**{f"g{number}": Memory(SAME, layer="global") for number in range(20)})
    assert ask("invoice export")[0] == "near"


def test_recency_counts_for_more_when_a_stack_trace_asks(engine, store):
    store(days_old=400, old="CartError in total")
    store(new="CartError in total")

    def lead(query):
        new, old = engine.recall(query, track=False)
        return new.score / old.score

    assert lead("CartError\n  at total (cart.js:7:1)") > 1.1 * lead("CartError at total")


def test_an_expired_memory_or_a_copy_takes_no_place_from_an_answer(engine, store, ask):
    store(expired=Memory(f"{SAME}!", expires=engine.now() - 1))
    store(days_old=1, own=SAME, copy=Memory(SAME, layer="global"))
    store(days_old=90, other="An old invoice export, in a longer text", last="Export it")
    assert ask("invoice export", 1) == ["own"]
    assert ask("invoice export", 2) == ["own", "other"]


def test_the_memory_that_cites_just_the_named_file_comes_first(engine):
    text, paths = "Handle a missing value", ["src/Cart.java", "src/Tax.java", "src/Stock.java"]
    engine.put([Memory(text, id="one", file_refs=paths[:1])])
    engine.put([Memory(f"{text} too", id="many", file_refs=paths)])
    one, many = engine.recall("missing value in Cart", track=False)
    assert (one.memory.id, many.memory.id) == ("one", "many")
    assert one.explain["factors"]["files"] > many.explain["factors"]["files"] > 1


def test_only_a_long_query_holds_its_age_against_a_memory(engine):
    engine.put([Memory("The invoice export times out")])
    engine.now.advance(days=100)
    short = "invoice export times out"
    long = f"{short} whenever finance downloads twelve months of ledger rows from our Berlin office"
    assert "age" not in engine.recall(short, track=False)[0].explain["factors"]
    assert engine.recall(long, track=False)[0].explain["factors"]["age"] < 1
