"""The topics' names. Each is relative, so that a namespace moves them all."""

import re
import unicodedata

from ungrasp.world.scene import Scene

STROKE, STROKE_INFO, STOP = "ungrasp/stroke", "ungrasp/stroke_info", "ungrasp/stop"
TIP, REPLY, HEARTBEAT = "ungrasp/tip", "ungrasp/reply", "ungrasp/heartbeat"

_LONGEST = 100


def tokens(scene: Scene) -> dict[str, str]:
    """Each object's part of a topic's name. A name that ROS allows is kept, and no two agree."""
    wanted = {part.name: _token(part.name) for part in scene.objects}
    taken = {name for name, token in wanted.items() if name == token}
    for name, token in wanted.items():
        if name != token:
            choices = (token, *(f"{token}_{count}" for count in range(2, len(wanted) + 2)))
            wanted[name] = next(each for each in choices if each not in taken)
            taken.add(wanted[name])
    return wanted


def _token(name: str) -> str:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    words = "_".join(re.findall(r"[A-Za-z0-9]+", plain))[:_LONGEST].rstrip("_")
    return words if words[:1].isalpha() else f"object_{words}".rstrip("_")
