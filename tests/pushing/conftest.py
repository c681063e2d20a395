import numpy as np
import pytest

from benchmarks.parts import scene_of


@pytest.fixture
def task():
    """Builds a scene of a box with somewhere to go, with some of its keys or tables changed."""

    def build(part=None, **tables):
        keys = {"box": (0.08, 0.05), "pose": (-0.1, 0, 0.2), "goal": (0.1, 0.05, np.pi / 2)}
        table = {"friction": (0.2, 0.4), "bounds": (-0.4, -0.4, 0.4, 0.4)}
        return scene_of(keys | (part or {}), **{"table": table} | tables)

    return build
