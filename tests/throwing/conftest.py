import numpy as np
import pytest

from ungrasp.throwing import Body, Grip, HandPath


@pytest.fixture
def body():
    return Body(mass=0.2, inertia=5e-4, com=(0.1, 0.0))


@pytest.fixture
def grip():
    return Grip(friction=0.8, patch_radius=0.0075, pads=2, times=[0, 0.05], forces=[80, 0])


@pytest.fixture
def still():
    return HandPath(times=[-1, 1], poses=np.zeros((2, 3)))
