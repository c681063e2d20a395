"""Throwing, dropping and handing over from a pinch grasp, in a vertical plane.

The plane has x ahead and z up, and angles run anticlockwise. docs/throwing.md is the guide.
"""

from ungrasp.throwing.aiming import aim
from ungrasp.throwing.aiming.placing import place
from ungrasp.throwing.autodiff import jax_release, torch_release
from ungrasp.throwing.beam import Hinge, hinge
from ungrasp.throwing.body import Body, Grip
from ungrasp.throwing.derivatives import Gradients, gradients
from ungrasp.throwing.fitting import Estimate, GripFit, fit
from ungrasp.throwing.flight import Landing, fly, land
from ungrasp.throwing.hand import HandPath
from ungrasp.throwing.history import Phase, Phases, Trajectory
from ungrasp.throwing.models import MODELS, Explicit, LuGre, Smoothed
from ungrasp.throwing.plane import Plane
from ungrasp.throwing.records import (
    Measured,
    load_force_curve,
    load_hand,
    load_landings,
    load_readings,
    save_hand,
)
from ungrasp.throwing.releasing import Release, release
from ungrasp.throwing.request import Limits, Target
from ungrasp.throwing.scatter import Throw, assess
from ungrasp.throwing.setups import Setup, load_throw
from ungrasp.throwing.status import Status
from ungrasp.throwing.weighing import Readings, Weighing, body_from_mesh, weigh

__all__ = [
    "MODELS",
    "Body",
    "Estimate",
    "Explicit",
    "Gradients",
    "Grip",
    "GripFit",
    "HandPath",
    "Hinge",
    "Landing",
    "Limits",
    "LuGre",
    "Measured",
    "Phase",
    "Phases",
    "Plane",
    "Readings",
    "Release",
    "Setup",
    "Smoothed",
    "Status",
    "Target",
    "Throw",
    "Trajectory",
    "Weighing",
    "aim",
    "assess",
    "body_from_mesh",
    "fit",
    "fly",
    "gradients",
    "hinge",
    "jax_release",
    "land",
    "load_force_curve",
    "load_hand",
    "load_landings",
    "load_readings",
    "load_throw",
    "place",
    "release",
    "save_hand",
    "torch_release",
    "weigh",
]
