import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

import ungrasp
from benchmarks.parts import TEE, random_pushes, scene_of
from ungrasp.files.results import write_log

SAVED = Path(__file__).with_name("tee.fit.json")
"""Of simulated pushes, in version 1 of the format. Every later release must open it."""
SCENE = f"""
[table]
friction = 0.3
[[objects]]
name = "tee"
outline = {np.array(TEE).tolist()}
height = 0.03
mass = 0.4
fit = "tee.fit.json"
"""


def test_a_stored_fit_opens_whole(tmp_path):
    ungrasp.save_fit(fit := ungrasp.load_fit(SAVED), tmp_path / "again.json")
    again, saved = (json.loads(path.read_text()) for path in (tmp_path / "again.json", SAVED))
    assert again == {"surface": None} | saved
    assert pickle.loads(pickle.dumps(fit)) == fit


def test_a_stored_fit_means_what_it_did():
    scene = scene_of({"outline": TEE}).replace(fits=[ungrasp.load_fit(SAVED)])
    end = ungrasp.predict(scene, (0.01, 0, 0.3), [(0.03, 0.06), (0.04, 0), (0.08, -0.03)])
    assert end == pytest.approx((0.0216, -0.0491, -0.2931), abs=3e-4)


def test_a_scene_file_names_its_fit(write, tmp_path):
    path = write(SCENE)
    with pytest.raises(ungrasp.InvalidInput, match=r"objects\[0\].fit = 'tee.fit.json'.*No such"):
        ungrasp.load_scene(path)
    assert ungrasp.load_scene(path, fits=False).fit() is None
    shutil.copy(SAVED, tmp_path)
    assert ungrasp.load_scene(path).fit("tee").physics == ungrasp.load_fit(SAVED).physics


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("-0.09", "-0.0902", "another outline"),
        ("[[objects]]", "[pusher]\nradius = 0.006\n[[objects]]", "radius 0.005 m, not 0.006"),
        ("[[objects]]", "[pusher]\nfriction = 0.9\n[[objects]]", "friction of 0.2., not 0.9"),
        ("[table]", "[table]\nframe = 'base'", "frame 'table', not 'base'"),
        ('"tee.fit.json"', "3", "must be the name of a file"),
    ],
)
def test_a_fit_for_something_else_is_refused(write, tmp_path, old, new, words):
    shutil.copy(SAVED, tmp_path)
    with pytest.raises(ungrasp.InvalidInput, match=words):
        ungrasp.load_scene(write(SCENE.replace(old, new)))


def test_a_fit_for_another_surface_is_refused():
    scene = scene_of({"outline": TEE}).replace(table={"surface": "abs"})
    poses, paths = random_pushes(scene, 3)
    log = ungrasp.Log.of(poses, paths, ungrasp.predict(scene, poses, paths))
    with pytest.raises(ungrasp.InvalidInput, match="surface 'abs', not 'plywood'"):
        ungrasp.calibrate(scene, log).replace(table={"surface": "plywood"})


def test_a_fit_follows_its_object():
    fit, bare = ungrasp.load_fit(SAVED), scene_of({"outline": TEE})
    scene, part = bare.replace(fits=[fit]), bare.object()
    assert scene.replace(objects=[part.replace(outline=TEE[3:] + TEE[:3], mass=1)]).fit() == fit
    assert scene.replace(objects=[part.replace(name="other")]).fits == ()
    with pytest.raises(ungrasp.InvalidInput, match="must name one of 'part'"):
        bare.replace(fits=[fit.replace(object="other")])


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda text: text[:900], "cut short"),
        (lambda text: "[1]", "is not a fit"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "Upgrade"),
        (lambda text: text.replace("along turn", "along twirl"), "a channel and up to 3"),
        (lambda text: text.replace('"stride": ', '"stride": NaN, "x": '), "unknown key"),
        (lambda text: text.replace('"stride": ', '"stride": -'), "correction.stride"),
        (lambda text: text.replace('"covariance": [\n  [', '"covariance": [[-'), "definite"),
    ],
)
def test_a_spoilt_fit_is_named(write, spoil, words):
    with pytest.raises(ungrasp.InvalidInput, match=f"bad.json: .*{words}"):
        ungrasp.load_fit(write(spoil(SAVED.read_text()), "bad.json"))


def test_no_file_is_replaced_unasked(write):
    fit, mine = ungrasp.load_fit(SAVED), write("mine", "fit.json")
    with pytest.raises(ungrasp.InvalidInput, match="exists already"):
        ungrasp.save_fit(fit, mine)
    assert mine.read_text() == "mine"
    ungrasp.save_fit(fit, mine, overwrite=True)
    assert ungrasp.load_fit(mine) == fit


def test_a_written_log_reads_back_and_runs_no_formula(tmp_path):
    paths, ends = [[(0, 0), (-0.1, 0)], [(0, 0), (0.1, 0), (0.1, 0.2)]], [(-1, 2, 3), [np.nan] * 3]
    log = ungrasp.Log.of(np.eye(3)[:2], paths, ends, objects=["=1+1", "'tis"], speeds=[0.1, 0.2])
    write_log(tmp_path / "log.csv", log)
    assert ",'=1+1," in (tmp_path / "log.csv").read_text()
    again = ungrasp.load_log(tmp_path / "log.csv")
    for key in ("poses", "paths", "ends", "objects", "speeds", "forces"):
        np.testing.assert_array_equal(getattr(again, key), getattr(log, key))
