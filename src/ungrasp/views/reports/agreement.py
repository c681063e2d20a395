"""Charts of predicted against measured, which several reports have."""

from collections.abc import Mapping

import numpy as np

from ungrasp.views.reports.document import DEGREES, MM, chart, series
from ungrasp.views.sketches.motions import MOTIONS
from ungrasp.views.sketches.plain import Sketch
from ungrasp.world.arrays import Array

_LOOKS: tuple[Sketch, ...] = (
    {"colour": "blue"},
    {"colour": "orange", "dashed": True},
    {"colour": "soft", "dashed": True},
)


def agreement(pairs: Array) -> list[Sketch]:
    """`pairs` are as from `motions`."""
    return [
        chart(
            name,
            f"measured ({unit})",
            f"predicted ({unit})",
            series(*pair.T),
            diagonal=True,
            zero=True,
        )
        for (name, unit), pair in zip(MOTIONS, np.moveaxis(pairs, -1, 0), strict=True)
        if len(pair)
    ]


def error_curves(errors: Mapping[str, Array]) -> list[Sketch]:
    """Up to three sets of errors (N, 2), by name, the one that matters first."""
    shares = np.linspace(0, 98, 99)
    return [
        chart(
            f"{title} error",
            f"error ({unit})",
            "pushes with less (%)",
            *(
                series(np.percentile(each[:, axis] * scale, shares), shares, line=True, **look)
                | {"name": name}
                for (name, each), look in zip(errors.items(), _LOOKS, strict=False)
            ),
        )
        for axis, (title, unit, scale) in enumerate(
            [("Position", "mm", MM), ("Angle", "°", DEGREES)]
        )
    ]
