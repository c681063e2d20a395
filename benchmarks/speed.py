"""Speed and memory. Each ratio is MuJoCo's time for a push of the T, over ours."""

import os
import platform
import re
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

import numpy as np

import ungrasp
from benchmarks import datasets
from benchmarks.parts import SHAPES, ellipse, flower, jagged, random_pushes, scene_of
from benchmarks.peer import Peer, tee_pushes, tee_scene
from ungrasp.pushing.engine import cores

DEMO = Path(ungrasp.__file__).parent / "cli" / "demo.toml"


def _best(call, repeat=7):
    call()
    return min(timeit.repeat(call, number=1, repeat=repeat))


def _each(scene, poses, paths, call=ungrasp.predict, repeat=7, **options):
    options = {"workers": 1} | options
    return _best(lambda: call(scene, poses, paths, **options), repeat) / len(paths)


def pushes():
    scene, peer, (poses, paths) = tee_scene(), Peer(), tee_pushes(400_000)
    theirs = _best(lambda: peer(paths[:200])) / 200

    def ratio(seconds):
        return f"{theirs / seconds:,.0f}x MuJoCo ({seconds * 1e6:,.2f} µs)"

    yield "MuJoCo", f"{theirs * 1000:.2f} ms a push"
    one_core = _each(scene, poses, paths)
    yield "The T, in a batch, on one core", ratio(one_core)
    if cores() > 1:
        yield "Two cores against one", f"{one_core / _each(scene, poses, paths, workers=2):.2f}x"
    for rows in (10, 100, 1000):
        yield (
            f"The T, a batch of {rows:,}",
            ratio(_each(scene, poses[:rows], paths[:rows], repeat=200)),
        )
    singles = list(zip(poses[:2000], paths[:2000], strict=True))
    yield (
        "One call",
        ratio(_best(lambda: [ungrasp.predict(scene, *each) for each in singles]) / 2000),
    )
    yield "The T, from all sides", ratio(_each(scene, *random_pushes(scene, 50_000)))
    yield "The T, paths of 20 points", ratio(_each(scene, *random_pushes(scene, 20_000, points=20)))
    for name in ("box", "star"):
        other = scene_of(SHAPES[name])
        yield f"A {name}, from all sides", ratio(_each(other, *random_pushes(other, 50_000)))
    few = poses[:5000], paths[:5000]
    yield "simulate, 101 samples a push", ratio(_each(scene, *few, ungrasp.simulate, 3))
    yield "The exact limit surface", ratio(_each(scene, *few, repeat=1, limit_surface="exact"))
    post = {"disc": 0.01, "at": (0.25, 0), "height": 0.05}
    yield (
        "The T, with an obstacle in the scene",
        ratio(_each(scene.replace(obstacles=[post]), *few)),
    )
    outlines = [(ellipse, count) for count in (10, 100, 1000, 10_000)] + [
        (flower, 1000),
        (jagged, 1000),
    ]
    for outline, count in outlines:
        scene = scene_of({"outline": outline(count)})
        yield (
            f"{outline.__name__}, {count:,} vertices",
            ratio(_each(scene, *random_pushes(scene, 10_000))),
        )
    for name in ("T", "flower, 1,000 vertices"):
        seconds = _best(lambda n=name: ungrasp.predict(scene_of(SHAPES[n]), poses[0], paths[0]))
        yield f"A new scene and its first push: {name}", f"{seconds * 1000:.1f} ms"


def _python(*arguments, **environment):
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, check=True)
    return done.stdout.decode()


def commands():
    with tempfile.TemporaryDirectory() as scratch:
        log, scene = Path(scratch, "log.csv"), Path(scratch, "mit.toml")
        log.write_text(
            "x0,y0,theta0,pusher_x0,pusher_y0,pusher_x1,pusher_y1\n0,0,0,0,0.04,0,0\n", "utf-8"
        )
        runs = {"--help": [], "check": [DEMO], "predict": [DEMO, log]}
        for name, arguments in runs.items():
            seconds = _best(lambda a=(name, *arguments): _python("-m", "ungrasp", *a), 5)
            yield f"ungrasp {name}", f"{seconds:.2f} s"
        if datasets.FOLDER.is_dir():
            scene.write_text(datasets.mit_scene_text(), "utf-8")
            seconds = _best(
                lambda: _python("-m", "ungrasp", "predict", scene, *datasets.mit_logs()), 3
            )
            yield "ungrasp predict, all the MIT pushes", f"{seconds:.2f} s"
        code = (
            "import time; start = time.perf_counter(); from ungrasp.kernels.push import push;"
            "print(time.perf_counter() - start, push.inspect_asm(push.signatures[0]))"
        )
        seconds, assembly = _python("-c", code, NUMBA_CACHE_DIR=scratch).split(maxsplit=1)
    yield "The first compile", f"{float(seconds):.1f} s"
    x86 = platform.machine().lower() in ("x86_64", "amd64")
    pattern = r"vfn?m(?:add|sub)\d+pd\s.*[yz]mm" if x86 else r"fml[as]\S*\s.*\.2d|fml[as]\.2d"
    yield "Vector multiply-adds in its assembly", f"{len(re.findall(pattern, assembly)):,}"


def memory():
    if sys.platform != "linux":
        return
    code = (
        "import re, ungrasp; from benchmarks.peer import tee_pushes, tee_scene;"
        "scene, (poses, paths) = tee_scene(), tee_pushes(10**6);"
        "ungrasp.predict(scene, poses[0], paths[0]); open('/proc/self/clear_refs', 'w').write('5');"
        "peak = lambda: re.search(r'VmHWM:\\s*(\\d+)', open('/proc/self/status').read())[1];"
        "before = peak(); ungrasp.predict(scene, poses, paths); print(before, peak())"
    )
    before, after = np.array(_python("-c", code).split(), dtype=float) * 1024 / 1e6
    yield (
        "A million pushes",
        f"{after:.0f} MB in all; the call adds {after - before:.0f} MB to return 24",
    )
