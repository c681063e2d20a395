import json
from pathlib import Path

import pytest

from ungrasp import InvalidInput, load_plan, save_plan

SAMPLE = Path(__file__).with_name("version-1.plan.json")


def test_the_saved_sample_opens_whole():
    content = json.loads(SAMPLE.read_text())
    assert content == {"format": "ungrasp plan", "version": 1} | load_plan(SAMPLE).as_dict()


def test_a_plan_replaces_only_a_plan(write):
    plan = load_plan(SAMPLE)
    save_plan(plan, write(SAMPLE.read_text(), "old.json"))
    with pytest.raises(InvalidInput, match="is not a plan"):
        save_plan(plan, write('{"mine": 1}', "mine.json"))


@pytest.mark.parametrize("key", ["format", "version", "robot_time", "start", "end", "steps"])
@pytest.mark.parametrize(
    "value", [None, float("nan"), [[1]], {"a": [0, 0, 0]}, "text", 10**400], ids=type
)
def test_a_damaged_plan_is_refused(key, value, write):
    with pytest.raises(InvalidInput):
        load_plan(write(json.dumps(json.loads(SAMPLE.read_text()) | {key: value}), "a.json"))
