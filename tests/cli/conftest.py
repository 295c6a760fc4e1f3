import io
import sys
from types import SimpleNamespace

import pytest

from rainman.cli import main


@pytest.fixture
def cli(repo, monkeypatch, capsys):
    """Runs the command in this process, in `repo`, which is far quicker than a process each."""
    monkeypatch.chdir(repo)

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["rainman", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(code=stop.value.code, out=out, err=err)

    return run
