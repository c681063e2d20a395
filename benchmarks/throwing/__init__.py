"""The figures of docs/throwing-figures.md."""

from benchmarks.throwing import accuracy, aiming, fitting, pinch, speed, study

SECTIONS = {
    "release-accuracy": accuracy.accuracy,
    "release-speed": speed.speed,
    "release-gradients": speed.derivatives,
    "release-fitting": fitting.fitting,
    "aiming": aiming.aiming,
    "release-study": study.study,
    "pinch": pinch.pinch,
}
