from rainman_core.engine import Engine
from rainman_core.memory import Memory
from support.hooks import configure, fire
from support.memories import note, rule


def test_an_agent_revises_links_and_archives(server, engine):
    first = server.data("remember", content="Builds use webpack")["id"]
    second = server.data("remember", content="Bundling is done by vite")["id"]
    server.data("revise", id=first, action="append", text="In the admin app")
    server.data("revise", id=second, action="contradicts", target=first)
    assert f"contradicted by {second}" in server.text("recall", query="admin", limit=1)
    server.data("revise", id=second, action="supersedes", target=first)
    assert "webpack" not in server.text("recall", query="admin")
    assert "superseded" in server.text("recall", query="admin", archived=True)
    theirs = rule(engine, "Never force-push")
    assert "Proposed" in server.text("revise", id=second, action="supersedes", target=theirs.id)
    assert server("revise", id=second, action="supports").is_error
    server.data("revise", id=theirs.id, action="archive")
    assert engine.get(theirs.id).state == "archived"


def test_a_running_server_follows_the_access_mode(server, engine):
    theirs = note(engine, "Never deploy on Fridays")
    own = server.data("remember", content="The cache is cold at noon")["id"]
    configure(engine, **{"mcp.access": "read-only"})
    for tool, arguments in [
        ("remember", {"content": "Something new"}),
        ("revise", {"id": own, "action": "archive"}),
        ("scratch", {"workspace": "a", "end": True}),
        ("forget", {"id": own}),
    ]:
        assert "read-only" in server.text(tool, **arguments)
    assert "Fridays" in server.text("recall", query="deploy")
    assert engine.get(theirs.id).recall_count == 0
    configure(engine)
    server.data("forget", id=own)
    assert "only your own" in server.text("forget", id=theirs.id)
    configure(engine, **{"mcp.access": "full"})
    server.data("forget", id=theirs.id)


def test_the_users_words_cannot_be_erased_by_a_detour(server, engine):
    theirs, edited = rule(engine, "Never deploy on Fridays"), note(engine, "Lunch is at noon")
    part = server.data("remember", content="Never deploy")["id"]
    server.data("revise", id=edited.id, action="replace", text="Mine now")
    assert server("forget", id=part).is_error and server("forget", id=edited.id).is_error
    assert engine.get(theirs.id).content == theirs.content


def test_the_users_forget_command_lets_the_agent_erase(server, engine, repo):
    theirs = note(engine, "Lunch is at noon")
    fire(Engine(repo), "UserPromptSubmit", prompt=f"/rainman:forget {theirs.id}")
    server.data("forget", id=theirs.id)
    assert engine.find(theirs.id) is None


def test_a_scratch_workspace_is_listed_until_it_ends(server):
    keep = server.data("remember", content="Login fails on clock skew", workspace="login")["id"]
    server.data("remember", content="Login may be a race", workspace="login")
    assert server.text("recall", query="login") == "No memories found."
    assert "login: 2 notes" in server.text("scratch")
    assert "race" in server.text("scratch", workspace="login")
    server.data("scratch", workspace="login", end=True, keep=[keep])
    assert [each["id"] for each in server.data("recall", query="login")["memories"]] == [keep]
    assert server.text("scratch") == "No workspace is open."


def test_forget_asks_before_it_changes_another_memory(server, engine):
    text = "The merger closes in Zanzibar"
    engine.put(Memory(f"{id}: {text}?", id=id, kind="episode") for id in ("one", "two"))
    doomed = engine.add(Memory(text, trust="agent", source="mcp")).memory

    asked = server.text("forget", id=doomed.id)
    assert "one (episode)" in asked and "two (episode)" in asked and text not in asked
    assert engine.find(doomed.id)

    assert "erased from: two" in server.text("forget", id=doomed.id, keep=["one"])
    assert text in engine.get("one").content and engine.find(doomed.id) is None
