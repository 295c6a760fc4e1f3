"""Learning from a made-up session, and the output of the test runs in one."""

from contextlib import closing
from pathlib import Path
from uuid import uuid4

from rainman_core.engine import Engine
from rainman_core.model.filters import Filter
from support import learning
from support.hooks import fire
from support.transcript import Transcript

GREEN = "3 passed in 0.10s"


def red(error="KeyError: 'currency'", test="test_total", line=12):
    return (
        f"_____ {test} _____\nE       {error}\n\ncart.py:{line}: Error\n"
        f"FAILED tests/test_cart.py::{test} - {error}\n1 failed in 0.20s"
    )


class Sessions:
    """Sessions in one project, each a day after the last."""

    def __init__(self, engine, folder):
        self.engine, self.folder, self.started = engine, Path(folder), 0

    def start(self, prompt="Have a look at the cart"):
        self.started += 1
        return Transcript(self.engine.project.root, start=1.7e9 + self.started * 86_400).user(
            prompt
        )

    def learn(self, session, **options):
        path = session.write(self.folder / f"{session.session_id}.jsonl")
        learned = learning.learn(self.engine, path, **{"ended": True, **options})
        assert learned.faults == []

    def stored(self, form="card"):
        return list(self.engine.select(Filter(forms=[form])))

    def cards_from(self, session):
        self.learn(session)
        return self.stored()

    def brief(self):
        """What the next session starts with."""
        later = Engine(self.engine.project.root, clock=lambda: 1.7e9 + (self.started + 1) * 86_400)
        with closing(later):
            return fire(later, "SessionStart", source="startup", session=str(uuid4())).context

    def told(self, command, error):
        """What a later session is told when it meets this error."""
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "session": str(uuid4())}
        return fire(
            self.engine, "PostToolUseFailure", error=f"Exit code 1\n{error}", **call
        ).context

    def fixed(self, error="KeyError: 'currency'"):
        """A finished session that fixed `error` in cart.py at the second attempt, and its card."""
        session = self.start().bash("pytest tests/test_cart.py", red(error), 1)
        session.edit("tax.py", "rate = 0", "rate = 1").bash("pytest -x", red(error), 1)
        session.say("The problem is that old rows lack the currency column entirely.")
        session.edit("cart.py", 'row["currency"]', 'row.get("currency", "EUR")')
        return self.cards_from(session.bash("pytest", GREEN).reply("Done."))[0]
