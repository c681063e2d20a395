"""Takes one page's questions to the code that answers them."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

from ungrasp.apps.playground.shelf import Shelf
from ungrasp.views.sketches.plain import Sketch, to_json
from ungrasp.world.errors import BadValue
from ungrasp.world.scene import Scene

# A view's module is imported at its first question, so that the page opens without waiting.
_VIEWS = {
    "push": ("pushing", "PushView", "answer"),
    "warm": ("pushing", "PushView", "warm"),
    "plan": ("planning", "PlanView", "plan"),
    "toml": ("planning", "PlanView", "toml"),
    "pile": ("planning", "PlanView", "pile"),
    "run": ("planning", "PlanView", "run"),
    "tip": ("tipping", "TipView", "answer"),
    "throw": ("throwing", "ThrowView", "answer"),
}


class Desk:
    def __init__(self, scene: Scene | None) -> None:
        self._shelf = shelf = Shelf(scene)
        self._view = cache(lambda module, name: _load(module, name)(shelf))

    def reply(self, number: int, ask: Any, keys: Any) -> str:
        if not isinstance(keys, dict):
            raise BadValue("with", keys, "must be a table of keys and values")
        return to_json({"id": number, "answer": self._answer(ask, keys)})

    def close(self) -> None:
        self._shelf.closed.set()

    def _answer(self, ask: Any, keys: dict[str, Any]) -> Sketch:
        if ask == "shelf":
            return self._shelf.sketch()
        if not isinstance(ask, str) or ask not in _VIEWS:
            raise BadValue("ask", ask, f"must be one of shelf, {', '.join(_VIEWS)}")
        module, name, method = _VIEWS[ask]
        answer: Callable[[dict[str, Any]], Sketch] = getattr(self._view(module, name), method)
        return answer(keys)


def _load(module: str, name: str) -> Any:
    return getattr(import_module(f"{__package__}.{module}"), name)
