import json
from pathlib import Path

import pytest

import ungrasp
from benchmarks.toppling import bottle
from ungrasp.apps.rehearsal import Cause, Run, job, load_journal
from ungrasp.apps.rehearsal.identity import scene_digest


@pytest.fixture
def made(here, monkeypatch):
    """The seeds of the runs that are made, which cost nothing."""
    monkeypatch.setattr(job.Job, "run", lambda _, seed: Run(seed, None, "", seed / 7, 1, str(seed)))
    return here


def test_more_runs_extend_a_job_and_fewer_are_its_first(scene, made):
    whole = ungrasp.rehearse(scene, 6, journal=False).as_dict()
    first = ungrasp.rehearse(scene, 3).as_dict()
    made.clear()
    longer = ungrasp.rehearse(scene, 6)
    assert (made, longer.resumed, longer.as_dict()) == ([3, 4, 5], 3, whole)
    assert ungrasp.rehearse(scene, 3).as_dict() == first != whole
    assert load_journal(longer.journal).as_dict() == whole


def test_a_journal_cut_anywhere_resumes(scene, made):
    whole, path = ungrasp.rehearse(scene, 3, journal="j"), Path("j")
    content = path.read_bytes()
    header = content.index(b"\n")
    for size in {*range(0, len(content), 23), header, header + 1, len(content) - 1}:
        path.write_bytes(content[:size])
        assert ungrasp.rehearse(scene, 3, journal=path).as_dict() == whole.as_dict()
        assert load_journal(path).as_dict() == whole.as_dict()
        assert path.read_bytes().startswith(content[:size])


def test_jobs_are_never_mixed(scene, made, monkeypatch):
    ungrasp.rehearse(scene, 2, journal="j")
    kept, heavier = Path("j").read_bytes(), scene.replace(objects=[scene.object().replace(mass=1)])
    paths = {ungrasp.rehearse(scene, 2).journal}

    def differs(words, other=scene, **options):
        with pytest.raises(ungrasp.InvalidInput, match=words):
            ungrasp.rehearse(other, 2, journal="j", **options)
        result = ungrasp.rehearse(other, 2, **options)
        assert not result.resumed
        assert result.journal not in paths
        paths.add(result.journal)

    differs("another scene", heavier)
    differs("seed 0 there, and 1 here", seed=1)
    differs("surface plywood there", surface="abs")
    differs("shift", shift="1 mm")
    monkeypatch.setattr(job.Job, "versions", lambda _: job.versions() | {"ungrasp": "9"})
    differs("another version of the code")
    assert Path("j").read_bytes() == kept


def test_a_scene_is_known_by_its_content(scene):
    def digest(**changes):
        return scene_digest(scene.replace(objects=[{"name": "a", "mass": 0.4} | changes]))

    assert digest(disc="30 mm", height=0.1) == digest(disc=0.03, height=0.1, symmetry=1)
    assert digest(mesh=bottle(0.03, 0.2)) == digest(mesh=bottle(0.03, 0.2))
    assert digest(mesh=bottle(0.03, 0.2)) != digest(mesh=bottle(0.03, 0.2000001))


@pytest.mark.parametrize("content", [b"x0,y0\n1,2", b"\x89PNG\xff", b"[1]\n", b"\n", b"[" * 70_000])
def test_a_users_file_is_left_alone(scene, made, content):
    Path("mine").write_bytes(content)
    with pytest.raises(ungrasp.InvalidInput, match="is not a rehearsal's journal"):
        ungrasp.rehearse(scene, 1, journal="mine")
    assert Path("mine").read_bytes() == content


@pytest.mark.parametrize("cause", [Cause.CRASHED, Cause.ERROR])
def test_a_crash_or_an_error_is_tried_again_by_the_next_command(scene, made, cause):
    path = ungrasp.rehearse(scene, 1).journal
    with path.open("a") as file:
        print(json.dumps(Run(1, cause)._asdict()), file=file)
    assert load_journal(path).failures[0].cause is cause
    assert ungrasp.rehearse(scene, 2).rate == load_journal(path).rate == 1


def test_a_full_disk_stops_the_job_and_loses_nothing(scene, made):
    resource = pytest.importorskip("resource")
    whole, limits = ungrasp.rehearse(scene, 2000), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))
    try:
        with pytest.raises(ungrasp.InvalidInput, match="the same command resumes"):
            ungrasp.rehearse(scene, 2000, journal="j")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    resumed = ungrasp.rehearse(scene, 2000, journal="j")
    assert 500 < resumed.resumed < 2000
    assert resumed.as_dict() == whole.as_dict()


def test_a_saved_journal_opens_whole():
    path = Path(__file__).with_name("version-1.jsonl")
    result, lines = load_journal(path), list(map(json.loads, path.read_text().splitlines()))
    assert result.runs == len(lines) - 1 == 12
    assert result.settings | {"seed": 3} == lines[0]["settings"]
    runs = sorted(lines[1:], key=lambda run: run["seed"])
    assert result.times.tolist() == [run["time"] for run in runs if not run["cause"]]
    assert result.failures
    for failure in result.failures:
        own = [run for run in runs if run["cause"] == failure.cause]
        assert failure.seeds == tuple(run["seed"] for run in own)
        assert (failure.reason, failure.fingerprint) == (own[0]["reason"], own[0]["fingerprint"])
    Path("later").write_text(path.read_text().replace('"version": 1', '"version": 2'))
    with pytest.raises(ungrasp.InvalidInput, match="later release"):
        load_journal("later")
