import numpy as np
import pytest
from scipy.integrate import solve_ivp

from ungrasp.throwing import Body, Plane, Status, fly, gradients, land, release


def test_a_parabola(body):
    landing = land(body, [0, 0, 0.1, 2, 4.905, 3], [0, 1.2, 1.3])
    assert landing.state[0] == pytest.approx([2, 0, 3.1, 2, -4.905, 3])
    assert landing.state[1, 4] < 0
    assert landing.status.tolist() == [0, 0, Status.NO_LANDING]
    assert np.isnan(landing.x[2])


@pytest.mark.parametrize("drag", [0, 0.01])
def test_a_body_already_under_the_height_never_lands(body, drag):
    assert not land(body.replace(drag=drag), [0, -0.01, 0, 1, -3, 0], 0).reached


@pytest.mark.parametrize("first_touch", [False, True])
@pytest.mark.parametrize("drag", [0, 0.005, 0.2])
def test_against_scipy(drag, first_touch):
    bar, random = Body.bar(0.2, 0.3, offset=0.05).replace(drag=drag), np.random.default_rng(0)
    states = random.uniform((-1, 0.2, -3, -3, -2, -25), (1, 1, 3, 3, 4, 25), (6, 6))
    states[0] = 0, -0.1, 0, 1, 4, 2  # from below
    corners = (bar.outline - bar.com) * first_touch

    def rates(_, y):
        return [*y[3:], *(-drag / 0.2 * np.hypot(*y[3:5]) * y[3:5] - (0, 9.81)), 0]

    def lowest(_, y):
        return y[1] + (corners @ (np.sin(y[2]), np.cos(y[2]))).min()

    lowest.terminal, lowest.direction = True, -1
    found = land(bar, states, 0, first_touch=first_touch)
    for state, end, time in zip(states, found.state, found.time, strict=True):
        truth = solve_ivp(rates, (0, 5), state, events=lowest, max_step=0.005, rtol=1e-9)
        assert time == pytest.approx(truth.t[-1], abs=2e-6)
        assert end == pytest.approx(truth.y[:, -1], abs=3e-5)
        assert fly(bar, state, time) == pytest.approx(end, abs=3e-5)


def test_a_plane_in_the_room():
    plane = Plane.through((1, 2, 0.5), (1, 5, 0))
    assert plane.to_room([3, -0.5]) == pytest.approx([1, 5, 0])
    assert plane.from_room([0.9, 5, 0]) == pytest.approx([3, -0.5, 0.1])
    pose, velocity = np.array([0.3, 0.2, 0.4]), np.array([1, 2, 3])
    here, there = plane.matrices([pose, pose + 1e-7 * velocity])
    assert np.linalg.det(here[:3, :3]) == pytest.approx(1)
    assert here[2, 0] == pytest.approx(np.sin(0.4))
    twist, change = plane.twists(velocity), (there - here)[:3] / 1e-7
    assert change[:, 3] == pytest.approx(twist[:3], abs=1e-6)
    assert change[:, 0] == pytest.approx(np.cross(twist[3:], here[:3, 0]), abs=1e-5)


@pytest.mark.parametrize("drag", [0.0, 0.05])
def test_a_grip_may_outlast_the_flight(body, grip, still, drag):
    body, longer = body.replace(drag=drag), grip.replace(times=[0, 0.05, 2], forces=[80, 0, 0])
    short, long = (release(body, each, still) for each in (grip, longer))
    assert long.take_off()[1] == pytest.approx(short.state)
    assert long.land(-1).state == pytest.approx(short.land(-1).state)
    assert long.time + long.land(-1).time == pytest.approx(short.time + short.land(-1).time)

    def landing(times):
        down = release(body, longer.replace(times=times), still).land(-1)
        return np.append(down.state, down.time)

    found = gradients(body, longer, still, height=-1)
    assert found.value == pytest.approx(landing(longer.times))
    for knot, step in enumerate(1e-8 * np.eye(3)):
        central = (landing(longer.times + step) - landing(longer.times - step)) / 2e-8
        assert found.times[:, knot] == pytest.approx(central, rel=1e-4, abs=1e-4)


def test_a_body_that_slides_out_of_a_long_grip_lands(grip, still):
    bar, weak = Body.bar(0.2, 0.2), grip.replace(times=[0, 1], forces=[0.3, 0.3])
    done = release(bar, weak, still)
    sliding = 9.81 - 2 * 0.8 * 0.3 / 0.2
    speed = np.sqrt(2 * sliding * 0.01)
    falling = (np.sqrt(speed**2 + 2 * 9.81 * 0.49) - speed) / 9.81
    assert done.time + done.land(-0.5).time == pytest.approx(speed / sliding + falling, abs=1e-5)
