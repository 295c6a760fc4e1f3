"""The story behind Rainman: the module that solves the problem is already in the repository."""

import json

import pytest

from support.rig import NO_SERVERS, say

pytestmark = pytest.mark.e2e

MODULES = {
    "shop/net/backoff.py": '"""Retries requests that a rate limit rejects with 429, with'
    ' exponential backoff and jitter."""\n\ndef with_backoff(call):\n    return "okapi"\n',
    "shop/cart.py": '"""The basket of a visitor, and its totals."""\n\nclass Cart: ...\n',
    "shop/mail.py": '"""Sends order confirmations by email."""\n\ndef send(order): ...\n',
    "shop/supplier.py": '"""A client for the stock API of the supplier."""\n\ndef stock(): ...\n',
    "README.md": "# Shop\n\nA small web shop.\n\n## Tests\n\nRun pytest.\n",
}
PROBLEM = (
    "The nightly sync keeps dying because our requests get a 429 once we hit the rate limit."
    " Can you make it retry?"
)


def test_first_use_indexes_the_module_that_solves_a_problem_and_recall_finds_it(rig):
    rig.commit(MODULES)
    first = rig.run("Hello", [say("Hello.")], args=NO_SERVERS)
    rig.settle()  # nobody runs an ingest: first use does
    assert "indexes this repository" in str(
        first.events + rig.run("Thanks", [say("OK.")], args=NO_SERVERS).events
    )

    given = rig.run(PROBLEM, [say("I will look.")], args=NO_SERVERS).requests[0].text
    assert "backoff.py" not in given  # an outline comes only when asked for
    hits = json.loads(rig.rainman("recall", PROBLEM, "--format", "json"))
    assert "shop/net/backoff.py" in json.dumps(hits) and "okapi" not in json.dumps(hits)
