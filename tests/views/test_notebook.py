import io
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

import ungrasp
from ungrasp.throwing import aim, load_throw

PART = {"name": r"$\frac{", "box": (0.08, 0.05), "height": 0.03, "mass": 0.4}
SCENE = ungrasp.Scene(
    table={"friction": 0.3, "bounds": (-0.4, -0.3, 0.4, 0.3)},
    objects=[PART | {"pose": (-0.1, 0, 0), "goal": (0.1, 0.05, 0.5)}],
)


def drawn(thing, **options):
    """The vertices of each patch that it puts on an axis. Jupyter's picture must work too."""
    content, size = thing._repr_png_()
    picture = Image.open(io.BytesIO(content))
    assert picture.width == 2 * size["width"]
    assert len(picture.getcolors(10**6)) > 50
    mine, other = Figure().subplots(2)
    assert thing.plot(mine, **options) is mine
    assert not other.has_data()
    return mine, [patch.get_path().vertices / 1000 for patch in mine.patches]


def holds(patches, pose):
    corners = SCENE.object().footprint.placed(pose).bounds
    return any(np.allclose([*p.min(0), *p.max(0)], corners, atol=1e-9) for p in patches)


def test_a_scene():
    axes, patches = drawn(SCENE)
    assert holds(patches, (-0.1, 0, 0))
    assert holds(patches, (0.1, 0.05, 0.5))
    assert axes.texts[0].get_text() == PART["name"]
    with pytest.raises(ungrasp.InvalidInput, match="axis"):
        SCENE.plot(Figure())


def test_a_plan():
    plan = ungrasp.plan_push(SCENE, goal=(0, -0.1, 0))
    axes, patches = drawn(plan)
    assert holds(patches, plan.poses[-1])
    assert not holds(patches, SCENE.object().goal)
    assert axes.lines[0].get_xydata() == pytest.approx(plan.strokes[0].path * 1000)


def test_an_outcome():
    outcome = ungrasp.push_to_pose(SCENE, ungrasp.SimulatedRobot(SCENE))
    axes, patches = drawn(outcome)
    assert holds(patches, outcome.pose)
    assert holds(patches, SCENE.object().goal)
    assert axes.get_title("left").startswith("Reached")


def test_a_throw():
    setup = load_throw(Path(__file__).parents[2] / "examples/throw.toml")
    throw = aim(setup.body, setup.grip, setup.target, setup.limits, setup.delay)
    axes, _ = drawn(throw)
    arc = next(line for line in axes.lines if line.get_label() == "centre of mass")
    assert arc.get_xydata()[-1] == pytest.approx((900, 0), abs=1)
