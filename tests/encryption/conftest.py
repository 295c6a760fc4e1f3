import pytest

from rainman_core.lifecycle import encrypting
from support.encrypted import KEY
from support.hooks import configure


@pytest.fixture
def key_file(tmp_path):
    (tmp_path / "key").write_text(f"{KEY}\n")
    return tmp_path / "key"


@pytest.fixture
def encrypted(engine, key_file):
    configure(engine)
    encrypting.encrypt(engine.dirs, str(key_file))
    return engine
