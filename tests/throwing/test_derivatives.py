import runpy
from pathlib import Path

import numpy as np
import pytest

import ungrasp
from benchmarks.throwing.reference import KINDS, Swing, random_case
from benchmarks.throwing.speed import INPUTS, direction, nudged
from ungrasp.throwing import Body, Status, gradients, jax_release, release, torch_release

HAND = Swing(spin_rate=-30.0).path(np.linspace(-0.01, 0.06, 9))


def check(found, case, read, names=INPUTS, model="limit-surface"):
    random = np.random.default_rng(0)
    for name in names:
        change = direction(*case, name, random)
        central = (
            read(nudged(*case, name, change, model)) - read(nudged(*case, name, -change, model))
        ) / 2
        ours = np.tensordot(getattr(found, name), change, np.ndim(change))
        assert np.linalg.norm(ours - central) <= 1e-4 * np.linalg.norm(central) + 1e-13, name


@pytest.mark.parametrize("model", ["limit-surface", "sliding-pivot"])
@pytest.mark.parametrize("kind", KINDS)
def test_the_release(kind, model):
    body, grip, swing = random_case(kind, np.random.default_rng(3))
    case = body, grip, swing.path(np.linspace(-0.01, grip.times[-1] + 0.01, 60))
    found = gradients(*case, model)
    assert np.array_equal(found.value, release(*case, model).state)
    check(found, case, lambda done: done.state, model=model)


@pytest.mark.parametrize("model", ["smoothed", "lugre"])
def test_the_soft_models(body, grip, model):
    check(
        gradients(body, grip, HAND, model), (body, grip, HAND), lambda done: done.state, model=model
    )


@pytest.mark.parametrize("first_touch", [False, True])
def test_the_landing(grip, first_touch):
    def read(done):
        landing = done.land(-1.0, first_touch=first_touch)
        return np.append(landing.state, landing.time)

    bar = Body.bar(0.24, 0.26, offset=0.08).replace(drag=0.01)
    case = bar, grip.replace(times=[0, 0.05, 0.07], forces=[80, 0, 0]), HAND
    check(gradients(*case, height=-1.0, first_touch=first_touch), case, read, (*INPUTS, "drag"))


@pytest.mark.parametrize("model", ["limit-surface", "sliding-pivot"])
def test_a_body_that_slides_off_the_pads(grip, model):
    def read(name, change):
        landing = nudged(*case, name, change, model, tolerance=1e-6).land(-2.0)
        return np.append(landing.state, landing.time)

    bar = Body.bar(0.24, 0.26, thickness=0.004, offset=0.01).replace(drag=0.02)
    slow = grip.replace(times=[0, 0.05, 0.25, 0.26], forces=[80, 1.2, 0, 0])
    case = bar, slow, Swing(0.6, -0.1, 0.3, 1.0).path(np.linspace(-0.01, 0.3, 6))
    found, random = gradients(*case, model, height=-2.0, tolerance=1e-6), np.random.default_rng(0)
    assert found.status == Status.LEFT
    for name in (*INPUTS, "drag"):
        change = 2000 * direction(*case, name, random)  # since it leaves at a time good to 1e-8 s
        central = (read(name, change) - read(name, -change)) / 2
        ours = np.tensordot(getattr(found, name), change, np.ndim(change))
        assert np.linalg.norm(ours - central) <= 0.003 * np.linalg.norm(central), name


def test_poses_in_single_precision(body, grip):
    import torch

    hand = Swing().path(np.linspace(0, 0.05, 501))
    poses = torch.tensor(hand.poses + np.array([20.0, 0, 0]), dtype=torch.float32)
    spin = torch_release(body, grip, hand, poses=poses)[5].item()
    assert spin == pytest.approx(release(body, grip, hand).state[5], abs=1e-3)


def test_a_batch_is_its_rows(body, grip):
    found = gradients(
        body, grip.replace(friction=[[0.6], [0.8]]), HAND, delay=[0.0, 0.005], height=[-1, 5]
    )
    one = gradients(body, grip, HAND, height=-1.0)
    assert found.poses[1, 0] == pytest.approx(one.poses)
    assert np.isnan(found.friction[:, 1]).all()


def test_torch(body, grip):
    import torch

    def landing(friction, com, poses):
        return torch_release(body, grip, HAND, friction=friction, com=com, poses=poses, height=-1.0)

    inputs = [
        torch.tensor(np.array(a), requires_grad=True) for a in ([0.7, 0.9], body.com, HAND.poses)
    ]
    assert torch.autograd.gradcheck(landing, inputs, eps=1e-8, atol=1e-4, fast_mode=True)
    assert torch_release(body, grip, HAND, mass=torch.tensor(0.2)).dtype == torch.float32
    with pytest.raises(ungrasp.InvalidInput, match="fiction"):
        torch_release(body, grip, HAND, fiction=inputs[0])


def test_a_batch_of_paths(body, grip):
    import jax
    import torch

    hands = [HAND, Swing(spin_rate=20.0).path(HAND.times)]
    poses, heights = np.stack([hand.poses for hand in hands]), [-1.0, -2.0]
    truths = [gradients(body, grip, h, height=z) for h, z in zip(hands, heights, strict=True)]
    given = {"poses": torch.tensor(poses), "friction": torch.tensor(0.8, dtype=torch.float64)}
    given = {name: each.requires_grad_() for name, each in given.items()}
    torch_release(body, grip, HAND, height=heights, **given)[:, 0].sum().backward()
    assert given["poses"].grad.numpy() == pytest.approx(np.stack([t.poses[0] for t in truths]))
    assert given["friction"].grad.item() == pytest.approx(sum(t.friction[0] for t in truths))
    found = jax.jit(lambda p: jax_release(body, grip, HAND, poses=p, height=heights))(poses)
    assert found == pytest.approx(np.stack([t.value for t in truths]), abs=1e-3)


def test_jax(body, grip):
    import jax

    def spin(friction, forces):
        return jax_release(body, grip, HAND, friction=friction, forces=forces)[..., 5].sum()

    frictions = np.array([0.7, 0.9])
    truth = gradients(body, grip.replace(friction=frictions), HAND)
    by_friction, by_forces = jax.jit(jax.grad(spin, (0, 1)))(frictions, grip.forces)
    assert by_friction == pytest.approx(truth.friction[:, 5], rel=1e-4)
    assert by_forces == pytest.approx(truth.forces[:, 5].sum(axis=0), rel=1e-4)
    assert jax.vmap(spin, (0, None))(frictions, grip.forces) == pytest.approx(
        truth.value[:, 5], rel=1e-5
    )


def test_the_training_example():
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "train_a_flip.py"))
    before, after = example["train"]()
    assert after[0] < 0.01 < before[0]
    assert after[1] < np.radians(2) < before[1]


def test_a_tensor_of_integers_does_not_round_the_result(body, grip, still):
    import torch

    friction = torch.tensor(0.8, requires_grad=True)
    state = torch_release(body, grip, still, forces=torch.tensor([80, 0]), friction=friction)
    assert state.dtype == torch.float32
    assert state[5].item() == pytest.approx(-0.6463, abs=1e-3)
    state[5].backward()
    assert friction.grad.item() == pytest.approx(gradients(body, grip, still).friction[5], rel=1e-4)
