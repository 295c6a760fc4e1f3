import pytest

from support.troubles import Sessions


@pytest.fixture
def sessions(engine, tmp_path):
    return Sessions(engine, tmp_path / "transcripts")
