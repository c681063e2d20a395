from pathlib import Path

import pytest
import trimesh

import ungrasp
from ungrasp.files.scene_writer import save_scene, to_toml

SCENE = r"""
table = { surface = "plywood", bounds = [-1, -1, 1, 1] }
camera = { noise = ["1 mm", "1 deg"] }
task = { target = "a \"q\" \\ é 😀" }
obstacles = [{ disc = 0.05, at = [0.5, 0.5], height = 0.1, friction = [0.1, 0.2] }]

[pusher]
tool = { kind = "blade", width = "60 mm" }
can_lift = false
reach = { ring = [0.1, 0.9] }
body = [[0.05, 0.02]]

[[objects]]
name = "a \"q\" \\ é 😀"
box = [0.2, 0.1]
holes = [{ disc = 0.01, at = [0.05, 0] }, [[0, 0], [-0.02, 0], [0, 0.02]]]
feet = [[-0.09, -0.04], [0.09, -0.04], [0, 0.045]]
height = 0.03
mass = 1e-3
symmetry = 2
goal = [0.2, 0.1, "90 deg"]

[[objects]]
name = "meshed"
mesh = "block.stl"
mesh_unit = "mm"
mass = 0.2
"""


def test_a_scene_survives_being_written(write, tmp_path):
    trimesh.creation.box((40, 30, 20)).export(tmp_path / "block.stl")
    scene = ungrasp.load_scene(write(SCENE))
    save_scene(scene, tmp_path / "copy.toml")
    copy = ungrasp.load_scene(tmp_path / "copy.toml")
    assert copy.replace(objects=copy.objects[:1]) == scene.replace(objects=scene.objects[:1])
    assert copy.objects[1].top == pytest.approx(0.02)
    assert to_toml(copy) == to_toml(scene)


def test_meshes_and_fits_are_saved_with_it_and_over_nothing(tmp_path):
    fit = ungrasp.load_fit(Path(__file__).with_name("tee.fit.json"))
    ball = trimesh.creation.cylinder(0.01 / 3, 0.02)
    meshes = [ungrasp.Mesh(ball.vertices * size, ball.faces) for size in (1, 2, 2)]
    parts = [{"name": f"m{i}", "mass": 1, "mesh": mesh} for i, mesh in enumerate(meshes)]
    tee = {"name": fit.object, "outline": fit.outline[0], "height": 0.03, "mass": 1}
    pusher = {"radius": fit.pusher_radius, "friction": fit.pusher_friction}
    scene = ungrasp.Scene(table={"friction": 0.3}, pusher=pusher, objects=[tee, *parts], fits=[fit])
    (tmp_path / "mesh.ply").write_text("mine")
    save_scene(scene, tmp_path / "a.toml")
    assert ungrasp.load_scene(tmp_path / "a.toml") == scene
    assert (tmp_path / "mesh.ply").read_text() == "mine"

    files = set(tmp_path.iterdir())
    assert len(files) == 5
    with pytest.raises(ungrasp.InvalidInput, match="exists already"):
        save_scene(scene, tmp_path / "a.toml")
    save_scene(scene, tmp_path / "a.toml", overwrite=True)
    assert set(tmp_path.iterdir()) == files


def test_the_saved_sample_opens_whole(write, tmp_path):
    trimesh.creation.box((40, 30, 20)).export(tmp_path / "block.stl")
    sample = ungrasp.load_scene(Path(__file__).with_name("saved.toml"))
    assert sample == ungrasp.load_scene(write(SCENE))
