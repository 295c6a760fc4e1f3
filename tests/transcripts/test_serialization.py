"""Saved state loads although the release that wrote it had other fields."""

import json
from dataclasses import dataclass, field

import pytest

from rainman_ingest.serialization import dump, load


@dataclass
class Step:
    name: str
    at: float = 0.0


@dataclass
class State:
    steps: list[Step] = field(default_factory=list)
    last: Step | None = None
    places: dict[str, tuple[str, int]] = field(default_factory=dict)
    count: int = 0


def test_nested_state_survives_json():
    state = State([Step("a", 1)], Step("b"), {"x": ("y", 2)}, 3)
    assert load(State, json.loads(json.dumps(dump(state)))) == state


def test_missing_unknown_and_retyped_fields_cost_only_themselves():
    saved = {"last": {"name": "b", "gone": 1}, "count": "three", "places": {"x": [1]}, "new": 1}
    assert load(State, saved) == State(last=Step("b"))


@pytest.mark.parametrize("saved", [{}, [], None, {"name": 3}])
def test_a_required_field_cannot_be_made_up(saved):
    with pytest.raises(TypeError):
        load(Step, saved)
