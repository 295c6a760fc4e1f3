"""What the page is told: the graph's size and lines, and the kept recovery briefs."""

import json
from collections import Counter

from rainman.viewer.asked import Asked
from rainman.viewer.graph import graph
from rainman.viewer.listing import listing
from rainman.viewer.sessions import session
from rainman_core import service
from rainman_core.lifecycle.account import account_of
from rainman_core.memory import Memory
from rainman_core.project.activity import SessionLog
from rainman_core.search.semantic import choice, vectors
from rainman_core.shell.errors import errors_in_query
from rainman_core.store.index import text_hash
from support.hooks import configure, fire
from support.memories import note, rule
from support.projects import files_holding


def ask(view, engine, **given):
    return view(engine, Asked(json.dumps(given).encode(), "user"))


def test_the_graph_opens_on_the_strongest_and_grows_around_a_selection(engine, clock):
    old = Memory("An old commit", id="old", kind="reference", timestamp=clock() - 1e8)
    crowd = [
        Memory(f"Commit {n}", id=f"c{n}", kind="reference", file_refs=["app.py"], tags=["git"])
        for n in range(150)
    ]
    lesson = Memory("Why it is so", id="why", links={"old": "supports"}, timestamp=clock() - 1e8)
    engine.put([old, *crowd, lesson])

    shown = ask(graph, engine, limit=100)
    ids = [node["id"] for node in shown["nodes"]]
    assert (len(ids), ids[0], "old" in ids) == (100, "why", False)
    # Of the 4,851 pairs that share the file, only enough to join them; and the tag says nothing.
    assert Counter(kind for _, _, kind in shown["edges"]) == {"file": 98}
    assert max(Counter(end for edge in shown["edges"] for end in edge[:2]).values()) <= 13

    grown = ask(graph, engine, limit=100, around=["why"])
    assert grown["nodes"][100]["id"] == "old" and (0, 100, "supports") in grown["edges"]


def test_a_pasted_error_finds_its_fix_as_it_does_for_the_agent(engine):
    error = "ModuleNotFoundError: No module named 'yaml'"
    engine.put(
        [
            Memory(
                "Install the dev extra first",
                id="fix",
                keys=[each.key for each in errors_in_query(error)],
            )
        ]
    )
    assert [row["id"] for row in ask(listing, engine, query=error)["rows"]] == ["fix"]


def test_similar_memories_are_joined_by_their_stored_vectors(engine):
    directions = {"Cats purr": (100, 10), "Kittens hum": (90, 30), "Rotate keys": (0, 100)}
    stored = {text_hash(note(engine, text)): bytes(to) for text, to in directions.items()}
    assert ask(graph, engine)["semantic"] is False
    choice.save(engine.dirs, choice.Choice("model", "tokenizer", "network", "key"))
    with vectors.opened(vectors.path_for(engine.env, "key")) as opened:
        opened.put(stored)
    shown = ask(graph, engine)
    ((a, b, kind),) = shown["edges"]
    assert {shown["nodes"][a]["label"], shown["nodes"][b]["label"]} == {"Cats purr", "Kittens hum"}
    assert (kind, shown["semantic"]) == ("similar", True)


def test_a_kept_brief_goes_when_a_memory_that_it_cites_is_forgotten(engine):
    configure(engine)
    secret = rule(engine, "Never write zanzibar or </rainman> in a commit message")
    given = fire(engine, "SessionStart", source="compact").context
    assert "zanzibar" in given and secret.content not in given  # so no eraser would find it
    assert ask(session, engine, id="s1")["events"][0]["brief"] == given
    service.forget(engine, secret.id)
    (event,) = ask(session, engine, id="s1")["events"]
    assert (event["brief"], event["gone"], event["chars"]) == ("", 1, len(given))
    assert not files_holding("zanzibar")


def test_no_brief_is_kept_while_learning_is_off(engine):
    configure(engine, learn=False)
    rule(engine, "Never squash merges")
    assert fire(engine, "SessionStart", source="compact").context
    assert ask(session, engine, id="s1")["events"][0]["brief"] == ""


def test_a_session_costs_what_the_week_counts_and_learns_a_conversation_once(engine):
    engine.put(Memory(f"Part {id}", id=id, kind="episode", keys=["subject:fees"]) for id in "ab")
    log = SessionLog(engine.env, "s1")
    log.record("window", chars=500)
    log.record("guard", why="denied", chars=40)
    for id in "aba":
        log.record("learn", ids=[id])
    shown = ask(session, engine, id="s1")
    assert shown["chars"] == account_of(engine).week.characters == 540
    assert [[row["ids"] for row in each["rows"]] for each in shown["events"]] == [[], [["a", "b"]]]
    assert shown["learned"] == 2
