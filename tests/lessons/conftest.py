import pytest

from rainman_core.model.filters import EVERYTHING
from support import learning
from support.transcript import Transcript


class Sessions:
    """Sessions in one project, each a day after the last, learned by the real learner."""

    def __init__(self, engine, folder):
        self.engine, self.folder, self.day = engine, folder, 0

    def new(self, **options):
        self.day += 1
        start = self.engine.now() - (30 - self.day) * 86_400
        return Transcript(cwd=self.engine.project.root, start=start, **options)

    def learn(self, session, ended=True, **options):
        path = session.write(self.folder / f"{session.session_id}.jsonl")
        learned = learning.learn(self.engine, path, ended=ended, **options)
        assert learned.faults == []
        return learned

    def stored(self, form=None, state="active"):
        """Oldest first."""
        where = EVERYTHING.but(forms=[form] if form else [], states=[state] if state else [])
        return list(self.engine.select(where))[::-1]

    def snapshot(self):
        return {memory.id: memory.to_dict() for memory in self.stored(state=None)}


@pytest.fixture
def sessions(engine, tmp_path):
    return Sessions(engine, tmp_path / "transcripts")
