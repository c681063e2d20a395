import re
from pathlib import Path

import pytest


def test_the_guide_runs():
    text, names = (Path(__file__).parents[2] / "docs" / "throwing.md").read_text("utf-8"), {}
    for block in re.findall(r"```python\n(.*?)```", text, re.S):
        exec(block, names)
    assert names["throw"].hit_probability > 0.99
    assert names["landing"].reached
    assert names["found"].poses.shape == (7, 11, 3)
    assert names["friction"].grad.item() == pytest.approx(names["found"].friction[0])
