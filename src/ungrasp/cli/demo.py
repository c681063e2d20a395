"""`ungrasp demo`: the main job, on a scene that ships with the package."""

from pathlib import Path

from ungrasp.cli.common import AsJson, PictureFile
from ungrasp.cli.push import push
from ungrasp.cli.reporting import ReportFile
from ungrasp.cli.running import AnimationFile, Seed


def demo(
    seed: Seed = 0,
    as_json: AsJson = False,
    plot: PictureFile = None,
    animation: AnimationFile = None,
    report: ReportFile = None,
) -> None:
    """Push a T through a doorway to its goal, in simulation, and save a picture."""
    scene = Path(__file__).with_name("demo.toml")
    push(scene, seed=seed, as_json=as_json, plot=plot, animation=animation, report=report)
