"""Every front end recalls in the same way."""

from rainman import Rainman
from rainman_core.memory import Memory
from rainman_core.shell.errors import error_keys

ERROR = "ModuleNotFoundError: No module named 'wcwidth'"


def test_the_python_api_finds_a_fix_by_its_errors_fingerprint(engine, repo):
    engine.put([Memory("Run the bootstrap script first", id="fix", keys=error_keys(ERROR))])
    assert engine.recall(ERROR) == []  # they share no word
    assert [hit.memory.id for hit in Rainman(repo).recall(ERROR)] == ["fix"]
