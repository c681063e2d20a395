import numpy as np
import pytest
import trimesh

import ungrasp
from benchmarks.throwing.fitting import BODY, GUESS, JITTER, TRUTH, measure
from ungrasp.throwing import (
    Body,
    HandPath,
    Limits,
    Measured,
    Target,
    aim,
    body_from_mesh,
    fit,
    load_force_curve,
    load_readings,
    load_throw,
    release,
    weigh,
)


def test_noisy_landings_fix_the_delay_and_only_the_product():
    measured = measure(30, 0)
    found = fit(BODY, GUESS, measured.replace(x=measured.x + 0.3 * (np.arange(30) == 7)))
    for name, truth in TRUTH.items():
        assert getattr(found, name).low < truth < getattr(found, name).high
    assert found.torsion.value == pytest.approx(TRUTH["torsion"], rel=0.03)
    assert found.delay.high - found.delay.low < 0.003
    assert found.jitter == pytest.approx(JITTER, rel=0.35)
    assert found.inseparable == (("friction", "patch_radius"),)
    assert "cannot separate friction from patch_radius" in found.notes[0]
    assert found.outliers == (7,)


def test_exact_landings_separate_them():
    found = fit(BODY, GUESS, measure(18, 0, noise=0, jitter=0))
    assert not found.notes
    assert found.friction.value == pytest.approx(TRUTH["friction"], rel=0.02)
    assert found.grip.patch_radius == pytest.approx(TRUTH["patch_radius"], rel=0.02)


def test_aimed_throws_reveal_next_to_nothing():
    throw = aim(
        BODY, GUESS, Target(0.9, 0, 0.05), Limits(3.5, 20, 6, (-0.6, 0.1, 0.3, 1)), (0.05, 0.01)
    )
    x = release(BODY, GUESS, throw.hand, delay=throw.open_at + 0.05).land(0).x
    noise = np.random.default_rng(0).normal(0, 0.003, 10)
    found = fit(BODY, GUESS, Measured([throw.hand] * 10, throw.open_at, x + noise, 0))
    assert {"friction", "patch_radius"} <= {*found.undetermined, *sum(found.inseparable, ())}
    assert found.friction.high > 4 * found.friction.low


def test_too_few_throws():
    with pytest.raises(ungrasp.InvalidInput, match="5 or more"):
        fit(BODY, GUESS, measure(3, 0))


def shaken(rocking):
    """A hand, and what a sensor at (-0.1, 0.02) reads, by differences of the body's own motion."""
    times = np.linspace(0, 2, 2001)
    poses = np.column_stack(
        [0.05 * np.sin(5 * times), 0.03 * np.sin(7 * times), rocking * np.sin(11 * times)]
    )
    turned = np.exp(1j * poses[:, 2])
    centre = poses[:, :2] @ (1, 1j) + (0.04 - 0.01j) * turned
    force = 0.24 * (-9.81j - np.diff(centre, 2) / 1e-6) / turned[1:-1]
    moment = -1.3e-3 * np.diff(poses[:, 2], 2) / 1e-6 + (np.conj(0.14 - 0.03j) * force).imag
    noise = np.random.default_rng(0).normal((0.3, -0.2, 0.05), (0.05, 0.05, 0.002), (1999, 3))
    return (
        HandPath(times, poses),
        times[1:-1],
        np.column_stack([force.real, force.imag, moment]) + noise,
    )


def test_weighing():
    hand, times, wrenches = shaken(0.5)
    found = weigh(hand, times, wrenches, sensor=(-0.1, 0.02))
    assert abs(found.body.mass - 0.24) < 1.5 * found.mass_error < 0.003
    assert abs(found.body.inertia - 1.3e-3) < 1.5 * found.inertia_error < 5e-5
    assert found.body.com == pytest.approx([0.04, -0.01], abs=3e-4)
    assert found.bias == pytest.approx([0.3, -0.2, 0.05], abs=0.01)
    with pytest.raises(ungrasp.Declined, match="puts on the sensor"):
        weigh(hand, times, -wrenches)
    with pytest.raises(ungrasp.Declined, match="Rock the hand"):
        weigh(*shaken(0.0))


def wrist_file(write, name, rocking, masses, moment="moment (N·mm)"):
    """Readings of point masses (kg, x + iz), as a German spreadsheet saves them."""
    times = np.linspace(0, 2, 1001)
    angle, place = rocking * np.sin(11 * times), 0.05 * np.sin(5 * times)
    turned, force, torque = np.exp(1j * angle), 0.3 - 0.2j, 0.05
    for mass, arm in masses:
        own = mass * (-9.81j - np.diff(place + arm * turned, 2) / 4e-6) / turned[1:-1]
        force, torque = force + own, torque + (np.conj(arm + 0.1) * own).imag
    poses = np.column_stack([times * 1000, place * 1000, 0 * place + 500, np.degrees(angle)])
    rows = np.column_stack([poses[1:-1], force.real, force.imag, torque * 1000])
    lines = [";".join(f"{cell:.2f}".replace(".", ",") for cell in row) for row in rows]
    header = f"\ufeffTime (ms);X (mm);Z (mm);Angle (deg);Fx [N];Fz [N];{moment}"
    return write("\r\n".join([header, *lines]), name)


def test_weighing_from_files_takes_off_the_gripper(write):
    gripper, dumbbell = [(0.5, -0.08), (0.4, -0.03 + 0.01j)], [(0.1, 0.11), (0.1, -0.03)]
    loaded = wrist_file(write, "loaded.csv", 0.5, gripper + dumbbell)
    empty = wrist_file(write, "empty.csv", 0.3, gripper)
    found = weigh(*load_readings(loaded), empty=load_readings(empty), sensor=(-0.1, 0))
    text = '[body]\nreadings = "loaded.csv"\nempty = "empty.csv"\nsensor = ["-100 mm", 0]\n'
    text += "length = 0.24\n[grip]\nfriction = 1\npatch_radius = 0.01\ntimes = [0, 1]\n"
    setup = load_throw(write(text + "forces = [9, 0]\n", "throw.toml"))
    for body in (found.body, setup.body):
        assert (body.mass, body.inertia) == pytest.approx((0.2, 0.2 * 0.07**2), rel=0.005)
        assert body.com == pytest.approx([0.04, 0], abs=2e-4)
    assert setup.body.outline[:, 0].max() == pytest.approx(0.16, abs=2e-4)
    assert {loaded, empty} < set(setup.files)


@pytest.mark.parametrize("heading", ["moment", "moment (N)", "moment (N s)"])
def test_a_moment_needs_its_unit(write, heading):
    with pytest.raises(ungrasp.InvalidInput, match="unit"):
        load_readings(wrist_file(write, "loaded.csv", 0.5, [(0.2, 0.1)], heading))


def test_shapes_and_meshes(tmp_path):
    trimesh.creation.box((260, 30, 20)).export(tmp_path / "bar.stl")
    mesh = ungrasp.load_mesh(tmp_path / "bar.stl")
    for bar in (
        Body.bar(0.24, 0.26, offset=0.04),
        body_from_mesh(mesh, 0.24, grasp=(-0.04, 0), unit="mm"),
    ):
        assert bar.inertia == pytest.approx(0.24 * (0.26**2 + 0.02**2) / 12)
        assert bar.com == pytest.approx([0.04, 0], abs=1e-9)
        assert bar.outline.max(axis=0) == pytest.approx([0.17, 0.01], abs=1e-6)
    triangle = Body.from_outline([(-0.01, -0.01), (-0.01, 0.05), (0.08, -0.01)], 1.0)
    assert triangle.com == pytest.approx([0.02, 0.01])
    assert triangle.inertia == pytest.approx((0.06**2 + 0.09**2) / 18)
    with pytest.raises(ungrasp.InvalidInput, match="unit"):
        body_from_mesh(mesh, 0.24)
    with pytest.raises(ungrasp.InvalidInput, match="not on the mesh"):
        body_from_mesh(mesh, 0.24, grasp=(0.2, 0), unit="mm")


def test_a_force_curve_ends_at_the_sensors_zero(write):
    text = "Time (ms);Force [N]\r\n0;80,0\r\n20;50,5\r\n45;3\r\n50;0,3\r\n55;-0,2\r\n60;0,1\r\n"
    times, forces = load_force_curve(write(text, "force.csv"))
    assert times == pytest.approx([0, 0.02, 0.045, 0.05])
    assert forces.tolist() == [80, 50.5, 3, 0]
    for text, words in (("0,80\n0,70\n", "row 3.*later"), ("0,-80\n1,0\n", "row 2.*positive")):
        with pytest.raises(ungrasp.InvalidInput, match=words):
            load_force_curve(write("time,force\n" + text, "force.csv"))


@pytest.mark.parametrize(("bounce", "ends"), [(0, 0.05), (6, 0.09)])
def test_noise_after_a_force_curve_is_no_grip(write, bounce, ends):
    times = np.arange(1000) / 1000
    forces = np.interp(times, [0, 0.05, 0.07, 0.08, 0.09], [80, 0, 0, bounce, 0])
    forces += np.random.default_rng(0).normal(0, 0.4, 1000)
    rows = "".join(f"{time},{force:.2f}\n" for time, force in zip(times, forces, strict=True))
    times, forces = load_force_curve(write("time,force\n" + rows, "force.csv"))
    assert (times[-1], forces[-1]) == pytest.approx((ends, 0), abs=0.0025)


def test_a_fit_says_when_the_body_would_have_slipped_earlier():
    measured = measure(18, 0, noise=0, jitter=0)

    def jolted(hand):
        times = np.linspace(hand.times[0], hand.times[-1], 400)
        bump = 0.002 * np.exp(-(((times - 0.01) / 0.003) ** 2))
        return HandPath(times, hand.at(times) + np.outer(bump, (0, 1, 0)))

    found = fit(BODY, GUESS, measured.replace(hands=[jolted(hand) for hand in measured.hands]))
    assert "slips on a path before the gripper opens" in found.notes[-1]
