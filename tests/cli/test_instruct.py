import pytest

from support.memories import rule, served

TEXT = "Release notes are written for customers, in plain words"


def test_the_diff_comes_first_and_a_written_rule_is_not_repeated(cli, engine, repo):
    kept, path = rule(engine, TEXT), repo / "AGENTS.md"
    (repo / "CLAUDE.md").write_text("@AGENTS.md\n")
    path.write_bytes(b"# Shop\r\n\r\nRun make.")
    shown = cli("instruct", kept.id)
    assert f"+- {TEXT}" in shown.out and "nothing was written" in shown.err
    assert served(engine) == [TEXT]
    assert cli("instruct", kept.id, "--yes").code == 0
    assert path.read_bytes() == f"# Shop\r\n\r\nRun make.\r\n\r\n- {TEXT}\r\n".encode()
    assert served(engine) == [] and "already" in cli("instruct", kept.id, "--yes").err


def test_a_rule_for_all_projects_goes_into_the_users_own_file(cli, engine, repo):
    kept = rule(engine, TEXT, layer="global")
    assert ".claude" in cli("instruct", kept.id, "-y").out
    assert served(engine) == [] and not (repo / "CLAUDE.md").exists()


def test_an_agent_may_not_write_it(cli, engine, repo, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_CHILD_SESSION", "1")
    assert cli("instruct", rule(engine, TEXT).id, "--yes").code
    assert not (repo / "CLAUDE.md").exists()


@pytest.mark.parametrize("data", ["Run make.".encode("utf-16"), b"caf\xe9"])
def test_a_file_in_another_encoding_is_left_alone(cli, engine, repo, data):
    (repo / "CLAUDE.md").write_bytes(data)
    assert "not UTF-8" in cli("instruct", rule(engine, TEXT).id, "--yes").err
    assert (repo / "CLAUDE.md").read_bytes() == data
