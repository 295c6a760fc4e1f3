"""What was forbidden under rainman-memory stays forbidden."""

import json

import pytest

from rainman_core.lifecycle import overview
from rainman_core.memory import Memory
from rainman_core.system.errors import InvalidInput
from rainman_hooks.call import Call
from rainman_ingest.legacy.pickup import pick_up
from support.hooks import hook_event
from support.peer_store import record, write_config, write_json_store


@pytest.fixture
def organisation(tmp_path, monkeypatch):
    path = tmp_path / "policy.json"
    monkeypatch.setenv("RAINMAN_ORG_POLICY", str(path))
    return lambda **parts: path.write_text(json.dumps(parts))


def recalled(engine, query):
    return {hit.memory.content for hit in engine.recall(query, 10)}


@pytest.mark.parametrize("scope", ["project", "user", "enforce", "defaults"])
def test_denylists_and_patterns_protect_from_any_scope(engine, repo, home, organisation, scope):
    settings = {
        "extra_redaction_patterns": [r"ACME-\d+"],
        "path_denylist": ["payroll/"],
        "category_denylist": ["decision"],
        "disable_auto_learn": True,
    }
    if scope in ("project", "user"):
        write_config(repo if scope == "project" else home, **settings)
    else:
        organisation(**{scope: settings})

    assert engine.add(Memory("See ticket ACME-4411")).memory.content == "See ticket [REDACTED]"
    assert engine.redactor.is_sensitive_path("payroll/march.csv")
    assert engine.settings["learn"] is False
    assert overview.status(engine)["problems"] == []
    with pytest.raises(InvalidInput, match="category_denylist"):
        engine.add(Memory("We chose Postgres", category="decision"))


def test_a_repository_loosens_nothing_and_a_user_only_the_organisations_defaults(
    engine, repo, home, organisation
):
    organisation(enforce={"path_denylist": ["hr/"]}, defaults={"disable_auto_learn": True})
    write_config(repo, path_denylist=[], disable_auto_learn=False)
    assert (engine.settings["path_denylist"], engine.settings["learn"]) == (["hr/"], False)
    write_config(home, path_denylist=[], disable_auto_learn=False)
    assert (engine.settings["path_denylist"], engine.settings["learn"]) == (["hr/"], True)


def test_a_disabled_global_layer_is_neither_read_nor_written(engine, repo):
    engine.add(Memory("Kettles boil everywhere", layer="global"))
    write_config(repo, disable_global_layer=True)
    saved = engine.add(Memory("Kettles are descaled monthly", layer="global"))
    assert saved.memory.layer == "local" and saved.notices
    assert recalled(engine, "kettles") == {"Kettles are descaled monthly"}
    assert len(engine.context()) == len(overview.linked_to(engine, "kettles", 9)) == 1


@pytest.mark.parametrize(
    ("settings", "served", "pushed"),
    [
        ({"recall_min_trust": "hook"}, {"cli", "hook"}, {"cli", "hook"}),
        ({"quarantine_ingest": True}, {"cli", "hook"}, {"cli", "hook"}),
        ({"recall_min_trust": "user"}, {"cli"}, {"cli"}),
        ({"auto_inject_min_trust": "user"}, {"cli", "hook", "ingest"}, {"cli"}),
    ],
)
def test_trust_floors_hold(engine, repo, settings, served, pushed):
    sources = ["cli", "hook:session_end", "ingest:files"]
    records = [record(n, f"kettle {s.partition(':')[0]}", source=s) for n, s in enumerate(sources)]
    write_json_store(repo, *records)
    write_config(repo, **settings)
    pick_up(engine)
    assert recalled(engine, "kettle") == {f"kettle {name}" for name in served}
    offered = Call(engine, hook_event(session_id="s")).unseen(engine.select())
    assert {memory.content for memory in offered} == {f"kettle {name}" for name in pushed}


def test_retention_hides_and_says_that_it_does_not_erase(engine, repo, clock):
    old = engine.add(Memory("Kettle from last season")).memory
    clock.advance(days=40)
    write_json_store(repo, record(1, "Kettle that has expired"))
    write_config(repo, retention_days=30)
    assert (pick_up(engine), recalled(engine, "kettle")) == ([], set())
    assert engine.find(old.id)
    assert "retention_days" in overview.status(engine)["problems"][0]


def test_what_cannot_be_applied_is_reported_and_the_rest_still_is(
    engine, home, tmp_path, organisation
):
    (tmp_path / "policy.json").write_text("{ not json")
    write_config(home, extra_redaction_patterns=["(", r"ACME-\d+"])
    assert engine.add(Memory("See ticket ACME-4411")).memory.content == "See ticket [REDACTED]"
    assert [text[:11] for text in overview.status(engine)["problems"]] == ["not applied"] * 2
