"""Uneven friction, against closed forms and against Coulomb's law summed over the base."""

import numpy as np
import pytest
from scipy import ndimage, optimize

import ungrasp
from ungrasp.mechanics.support import support_of
from ungrasp.robots.ground import Ground

SIDE, WEIGHT = 0.1, 0.5 * 9.81
CORNER, CELL = np.array([-0.5, -0.5]), 0.01
X, Y = np.meshgrid(*[np.arange(101) * CELL - 0.5] * 2, indexing="ij")
EVEN = np.ones_like(X)


def scene_of(part=(), **tables):
    block = {"name": "block", "box": (SIDE, SIDE), "height": 0.03, "mass": 0.5} | dict(part)
    table = {"friction": 0.3, "bounds": (-0.5, -0.5, 0.5, 0.5)}
    return ungrasp.Scene(**{"table": table, "objects": [block]} | tables)


def pushed(scene, ground, start, end, **keys):
    robot = ungrasp.SimulatedRobot(scene, exact=True, ground=ground)
    keys = {"height": 0.01, "speed": 0.02, "max_force": 50, "travel_height": 0.4} | keys
    return robot, robot.push(ungrasp.Stroke(path=[start, end], lift=True, **keys))


def least_force(ground, speed=0.02):
    """That slides the block along x, by bisecting the robot's own force limit."""
    ends = (-0.056, 0), (-0.05, 0)

    def stops(limit):
        return 0.5 - bool(pushed(scene_of(), ground, *ends, max_force=limit, speed=speed)[1])

    return optimize.bisect(stops, 0.1, 10, xtol=2e-3)


@pytest.mark.parametrize("obstacles", [[], [{"box": (0.02, 0.6), "at": (0.1, 0), "height": 0.05}]])
def test_even_ground_changes_nothing(obstacles):
    scene, ends = scene_of(obstacles=obstacles), ((-0.08, 0.02), (0.03, 0.03))
    plain, ours = (pushed(scene, each, *ends)[0] for each in (None, Ground(EVEN, CORNER, CELL)))
    assert abs(plain.poses[0, 2]) > 0.2
    assert np.all(np.abs(ours.poses - plain.poses) < (3e-4, 3e-4, 4e-3))
    assert ours.now() == pytest.approx(plain.now(), abs=1e-3)


def test_a_gradient_moves_the_centre_of_friction():
    """With μ = 1 + k y under a square of side w, the centre is at k w² / 12."""
    ground, centre = Ground(1 + 1.8 * Y, CORNER, CELL), 1.8 * SIDE**2 / 12

    def turn(y):
        return pushed(scene_of(), ground, (-0.056, y), (-0.03, y))[0].poses[0, 2]

    assert turn(0.0) > 0.005  # the grippier side hangs back
    assert optimize.brentq(turn, 0, 0.01, xtol=1e-6) == pytest.approx(centre, rel=0.02)


@pytest.mark.parametrize("grain", [0.0, 0.5, np.pi / 4, 2.0])
def test_a_grain_bends_the_motion(grain):
    """A tip with no friction gives a force along x. Then tan(way) = tan(force) / ratio², from the
    grain. The part is kept from turning by a great c.
    """
    scene = scene_of({"friction_length": 3.0}, pusher={"friction": 0.0})
    ground = Ground(EVEN, CORNER, CELL, grain=grain, ratio=1.5)
    x, y, _ = pushed(scene, ground, (-0.06, 0), (0.0, 0))[0].poses[0]
    way = grain + np.arctan(np.tan(-grain) / 1.5**2)
    assert (x, y) == pytest.approx((0.055, 0.055 * np.tan(way)), abs=1e-4)


def test_a_grain_changes_the_force():
    along, across = (least_force(Ground(EVEN, CORNER, CELL, at, 1.5)) for at in (0, np.pi / 2))
    assert (along, across) == pytest.approx(0.3 * WEIGHT * 1.5 ** np.array([-0.5, 0.5]), rel=0.01)


@pytest.mark.parametrize(("speed", "friction"), [(0.01, 0.3), (0.1, 0.66), (0.5, 1.02)])
def test_rubber_grips_more_with_speed(speed, friction):
    ground = Ground(EVEN, CORNER, CELL, rise=3.4)
    assert least_force(ground, speed) == pytest.approx(friction * WEIGHT, rel=0.02)


def test_speed_alone_tips_a_part_on_rubber():
    """At 100 mm up, a 100 mm base tips once μ passes 0.5."""
    scene, ground = scene_of({"height": 0.2}), Ground(EVEN, CORNER, CELL, rise=3.4)
    for speed, stands in ((0.03, True), (0.07, False)):
        robot, _ = pushed(scene, ground, (-0.06, 0), (-0.03, 0), height=0.1, speed=speed)
        assert (robot.matrices[0, 2, 2] == 1) == stands


def by_least_power(factor, ground, speed, contact, way):
    """The end pose under a tip that sticks: at each step, the spin that dissipates least."""
    points = np.dstack(np.meshgrid(*[(np.arange(24) - 11.5) * SIDE / 24] * 2)) @ (1, 1j)
    arms, tip, angle, steps = points.ravel() - contact, contact, 0.0, 80
    for _ in range(steps):
        turned = arms * np.exp(1j * angle)
        grips = factor((tip + turned).real, (tip + turned).imag)

        def power(spin, turned=turned, grips=grips):
            slips = (1 + 1j * spin * turned) * np.exp(-1j * ground.grain)
            slips = np.hypot(slips.real / ground.ratio**0.5, slips.imag * ground.ratio**0.5)
            # Where friction depends on speed, the potential is its integral.
            logs = np.log(np.maximum(slips * speed, 0.02) / 0.02)
            extra = np.maximum(slips * (logs - 1) + 0.02 / speed, 0) * (logs > 0) / np.log(25)
            return grips @ (slips + (ground.rise - 1) * extra)

        angle += optimize.minimize_scalar(power, bounds=(-60, 60)).x * way / steps
        tip += way / steps
    return angle


@pytest.mark.parametrize(
    ("factor", "keys"),
    [
        (lambda x, y: 1 + 0.4 * np.sin(25 * y + 10 * x), {}),
        (lambda x, y: 1 - 0.25 * (y > 0.005), {}),
        (lambda x, y: 1 + 0 * x, {"grain": 0.8, "ratio": 1.5}),
        (lambda x, y: 1 + 0 * x, {"rise": 3.4}),
    ],
    ids=["place", "wear", "direction", "speed"],
)
def test_each_turns_a_part_as_coulombs_law_does(factor, keys):
    """The change from even friction is compared, since the ellipsoid has an error of its own."""
    scene = scene_of(pusher={"friction": 5.0, "radius": 1e-4})
    grounds = Ground(factor(X, Y), CORNER, CELL, **keys), Ground(EVEN, CORNER, CELL)
    ends, contact = ((-0.0502, 0.012), (-0.0101, 0.012)), -0.05 + 0.012j
    ours = [pushed(scene, each, *ends, speed=0.05)[0].poses[0, 2] for each in grounds]
    theirs = [
        by_least_power(each, ground, 0.05, contact, 0.04)
        for each, ground in zip((factor, lambda x, y: 1 + 0 * x), grounds, strict=True)
    ]
    assert abs(theirs[0] - theirs[1]) > 0.004
    assert ours[0] / ours[1] - 1 == pytest.approx(theirs[0] / theirs[1] - 1, rel=0.25)


@pytest.mark.parametrize("name", ungrasp.SURFACES)
def test_a_sheet_has_the_measured_spread_and_wear(name):
    surface, random = ungrasp.SURFACES[name], np.random.default_rng(0)
    scene = scene_of({"pose": (-0.2, 0, 0), "goal": (0.2, 0, 0)}, table={"surface": name})
    sheets = [Ground.drawn(scene, name, random) for _ in range(200)]
    fresh = np.array([ndimage.uniform_filter(each.factors, 9)[5:-5, 5:25] for each in sheets])
    assert sheets[0].level * fresh.mean() == pytest.approx(surface.new, rel=0.02)
    assert sheets[0].level * fresh.std() == pytest.approx(surface.spread, rel=0.06)
    lane = np.mean([each.at(np.linspace((-0.2, 0), (0.2, 0), 20)) for each in sheets])
    assert sheets[0].level * lane == pytest.approx((surface.new + surface.worn) / 2, rel=0.025)
    feet = support_of(scene.object()).as_feet()
    slow, fast = (sheets[0].grip(feet, np.zeros(3), np.array([v, 0, 0])) for v in (0.02, 0.5))
    assert fast.level / slow.level * surface.new == pytest.approx(surface.fast or surface.new)
    truth = ungrasp.SimulatedRobot(scene, ground=sheets[0]).truth
    assert truth.object().table_friction.middle == surface.new


def test_a_grain_takes_no_part_into_a_wall_and_a_jam_stops_the_tip():
    walls = [((0.6, 0.02), (0, 0.063)), ((0.02, 0.2), (0.16, -0.05))]
    walls = [{"box": box, "at": at, "height": 0.05} for box, at in walls]
    scene = scene_of({"friction_length": 3.0}, obstacles=walls, pusher={"friction": 0.0})
    ground = Ground(EVEN, CORNER, CELL, grain=0.8, ratio=1.5)
    robot, stopped = pushed(scene, ground, (-0.06, 0), (0.2, 0))
    assert "force passed" in stopped.reason
    assert stopped.at == pytest.approx((0.045, 0), abs=1.1e-3)
    assert robot.poses[0, 0] == pytest.approx(0.1, abs=1.1e-3)
    assert 0.001 < robot.poses[0, 1] <= 0.003 + 1e-5
