import pytest

from support.hooks import configure
from support.troubles import Sessions


@pytest.fixture
def sessions(engine, tmp_path):
    configure(engine)
    return Sessions(engine, tmp_path / "transcripts")
