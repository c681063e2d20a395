"""Results that draw themselves. The drawing is in `views`, which is imported on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Drawable:
    def plot(self, ax: "Axes | None" = None, **options: Any) -> "Axes":
        """Draw on a Matplotlib axis, in millimetres, and return it. By default, on pyplot's own.

        A plan or an outcome also takes `scene=`, and the `goal=` that its task was given.
        """
        drawn: Axes = import_module("ungrasp.views.notebook").plot(self, ax, **options)
        return drawn

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        """What Jupyter shows."""
        shown: tuple[bytes, dict[str, int]] = import_module("ungrasp.views.notebook").as_png(self)
        return shown
