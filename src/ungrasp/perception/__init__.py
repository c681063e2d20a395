"""From a real cell's sensors to a scene: its frames, and its parts' outlines and poses.

docs/frames.md and docs/depth.md are the guides.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ungrasp.files.scene_editor import save_frames as save_frames
    from ungrasp.files.touches import load_touches as load_touches
    from ungrasp.perception.finding import find_parts as find_parts
    from ungrasp.perception.found import Found as Found
    from ungrasp.perception.frames import fit_frames as fit_frames
    from ungrasp.perception.frames.result import FramesFit as FramesFit
    from ungrasp.perception.intrinsics import Intrinsics as Intrinsics
    from ungrasp.perception.tracking import Tracker as Tracker
    from ungrasp.perception.view import View as View
    from ungrasp.world.touches import Touches as Touches

# Names resolve on first use, so that `ungrasp frames` loads nothing that only images need.
_HOMES = {
    "Found": "perception.found",
    "FramesFit": "perception.frames.result",
    "Intrinsics": "perception.intrinsics",
    "Touches": "world.touches",
    "Tracker": "perception.tracking",
    "View": "perception.view",
    "find_parts": "perception.finding",
    "fit_frames": "perception.frames",
    "load_touches": "files.touches",
    "save_frames": "files.scene_editor",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"ungrasp.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
