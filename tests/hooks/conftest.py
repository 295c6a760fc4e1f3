import time

import pytest

from support.hooks import configure
from support.projects import Clock


@pytest.fixture
def clock():
    """The worker reads the real clock, so these tests start from it."""
    return Clock(time.time())


@pytest.fixture(autouse=True)
def no_background_ingest(engine):
    configure(engine)
