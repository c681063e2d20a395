"""Saving and loading a plan, as JSON."""

import json
import os
from typing import Any

from ungrasp.files.access import blaming, read_text, replacing
from ungrasp.files.outputs import PLAN
from ungrasp.world.arrays import Array, finite
from ungrasp.world.errors import BadValue, InvalidInput
from ungrasp.world.outcome import Step
from ungrasp.world.plan import Plan
from ungrasp.world.stroke import Stroke
from ungrasp.world.units import to_si

_FORMAT, _VERSION = "ungrasp plan", 1
_MOST_BYTES = 100_000_000


def save_plan(plan: Plan, path: str | os.PathLike[str]) -> None:
    """Write the file whole, or not at all. It replaces only an earlier plan."""
    if not isinstance(plan, Plan):
        raise BadValue("plan", plan, "must be a Plan, such as ungrasp.plan_push(scene) gives")
    PLAN.check(path)
    content = {"format": _FORMAT, "version": _VERSION} | plan.as_dict()
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(content, indent=1) + "\n", encoding="utf-8")


def load_plan(path: str | os.PathLike[str]) -> Plan:
    with blaming(path):
        text = read_text(path, _MOST_BYTES)
        try:
            return _plan(json.loads(text))
        except InvalidInput:
            raise
        except KeyError as error:
            raise InvalidInput(f"is not a whole plan: {error} is missing") from None
        except (ValueError, TypeError, AttributeError, RecursionError) as error:
            raise InvalidInput(f"is not a plan that ungrasp saved: {error}") from None


def _plan(content: Any) -> Plan:
    if content["format"] != _FORMAT:
        raise BadValue("format", content["format"], f"must be {_FORMAT!r}")
    if content["version"] != _VERSION:
        raise BadValue("version", content["version"], "is from a later ungrasp: upgrade to open it")
    steps = []
    for step in content["steps"]:
        poses = (_pose(step[key]) for key in ("before", "predicted", "after"))
        before, predicted, after = poses
        seen = {name: _pose(pose) for name, pose in step.get("poses", {}).items()}
        words = str(step["object"]), str(step.get("note", ""))
        steps.append(Step(Stroke(**step["stroke"]), before, predicted, after, *words, seen))
    start, end = ({k: _pose(v) for k, v in content[key].items()} for key in ("start", "end"))
    if strangers := ({step.object for step in steps} | end.keys()) - start.keys():
        raise BadValue("object", min(strangers), "has no pose under `start`")
    return Plan(tuple(steps), to_si(content["robot_time"], "s"), start, end)


def _pose(value: Any) -> Array:
    return finite("a pose", value, (3,)).reshape(3)
