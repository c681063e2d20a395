"""The cost of a release and of its gradients, in this thread's processor time."""

import sys
import time

import numpy as np

from benchmarks.speed import _python
from benchmarks.throwing.reference import Swing, peer
from ungrasp.throwing import MODELS, Body, Grip, HandPath, gradients, release

SWINGS = [Swing(0.6, angle, 3.0, rate) for angle in (-1.05, -0.6) for rate in (-30.0, 0.0, 20.0)]
TIMES = np.linspace(0, 0.05, 51)


def best(call, repeat=5):
    call()
    costs = []
    for _ in range(repeat):
        start = time.process_time()
        call()
        costs.append(time.process_time() - start)
    return min(costs)


def bars(count, seed=0):
    """0.24 kg, 0.26 m bars, held 20 to 100 mm from the middle, by pads of many kinds."""
    random = np.random.default_rng(seed)
    body = Body(0.24, 0.24 * 0.26**2 / 12, random.uniform(0.02, 0.1, (*count, 1)) * (1, 0))
    pads = random.uniform(0.6, 1.0, count), random.uniform(0.005, 0.01, count)
    return body, Grip(*pads, times=[0, 0.05], forces=[80, 0])


def speed():
    hands = [swing.path(TIMES) for swing in SWINGS]
    singles = [(*bars((), n), SWINGS[n % 6], hands[n % 6]) for n in range(60)]
    theirs = best(lambda: [peer(*each[:3]) for each in singles], 3) / len(singles)

    def ratio(seconds):
        return f"{theirs / seconds:,.0f}x LSODA ({seconds * 1e6:,.2f} µs)"

    yield "LSODA", f"{theirs * 1000:.2f} ms a throw"
    for model in MODELS:
        many = bars((count := 20_000 if model in ("limit-surface", "sliding-pivot") else 300,))
        cost = best(lambda m=model, b=many: [release(*b, hand, m, workers=1) for hand in hands])
        yield f"{model}, in a batch, on one core", ratio(cost / count / len(hands))
    yield "One call", ratio(best(lambda: [release(b, g, h) for b, g, _, h in singles], 20) / 60)
    fresh = best(lambda: [release(b, g, HandPath(TIMES, h.poses)) for b, g, _, h in singles], 20)
    yield "One call, with a new HandPath", ratio(fresh / 60)
    if sys.platform == "linux":
        code = (
            "import re; from benchmarks.throwing.speed import *;"
            "release(*bars((10**6,)), SWINGS[0].path(TIMES));"
            "print(re.search(r'VmHWM:\\s*(\\d+)', open('/proc/self/status').read())[1])"
        )
        yield "A million releases", f"{int(_python('-c', code)) * 1024 / 1e6:.0f} MB in all"


INPUTS = ("mass", "inertia", "com", "friction", "patch_radius", "delay", "times", "forces", "poses")


def nudged(body, grip, hand, name, change, model="limit-surface", **options):
    """The release with `change` added to the named input."""
    if hasattr(body, name):
        body = body.replace(**{name: getattr(body, name) + change})
    elif hasattr(grip, name):
        grip = grip.replace(**{name: getattr(grip, name) + change})
    elif name == "poses":
        hand = HandPath(hand.times, hand.poses + change, exact=True)
    delay = change if name == "delay" else 0.0
    return release(body, grip, hand, model, delay=delay, workers=1, **options)


def direction(body, grip, hand, name, random):
    """A small random change to the named input, which keeps a zero force at zero."""
    if name in ("com", "delay", "times", "poses"):
        shape = {"com": (2,), "delay": (), "times": grip.times.shape, "poses": hand.poses.shape}
        return random.normal(size=shape[name]) * (
            5e-6 * np.diff(hand.times).min() ** 2 if name == "poses" else 1e-8
        )
    value = getattr(body if hasattr(body, name) else grip, name)
    return 1e-6 * random.normal(size=value.shape) * value


def derivatives():
    random, gaps, times = np.random.default_rng(0), [], np.linspace(-0.01, 0.06, 11)
    for n in range(100):
        case = (*bars((), n), SWINGS[n % 6].path(times))
        found = gradients(*case)
        for name in INPUTS:
            change = direction(*case, name, random)
            central = (nudged(*case, name, change).state - nudged(*case, name, -change).state) / 2
            ours = np.tensordot(getattr(found, name), change, np.ndim(change))
            gaps.append(np.linalg.norm(ours - central) / np.linalg.norm(central))
    yield (
        "Against central differences, 900 directions",
        f"median {np.median(gaps):.0e}, worst {max(gaps):.0e}",
    )
    hand = SWINGS[1].path(times)
    for count in (1, 2000):
        case = *bars((count,)), hand
        # Two releases for each number: 11 of the body and the grip, and 33 of the hand.
        own = 22 * best(lambda c=case: nudged(*c, "mass", 1e-9), 20)
        posed = 66 * best(lambda c=case: nudged(*c, "poses", 1e-9), 20)
        for poses, theirs in ((False, own), (True, own + posed)):
            ours = best(lambda c=case, p=poses: gradients(*c, poses=p), 10)
            name = f"A batch of {count:,}, {'with' if poses else 'without'} the 11 poses"
            yield (
                name,
                f"{theirs / ours:.1f}x central differences ({ours / count * 1e6:,.1f} µs a throw)",
            )
