"""The options and the output that the subcommands share."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from ungrasp.world.errors import keyed

SceneFile = Annotated[Path, typer.Argument(metavar="SCENE", help="The scene file.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of words.")]
ObjectName = Annotated[
    str | None, typer.Option("--object", metavar="NAME", help="Which object, if there are several.")
]
PictureFile = Annotated[
    Path | None, typer.Option("--plot", metavar="FILE", help="Save a picture: PNG, SVG or PDF.")
]


def quantity(option: str, text: str, si: str) -> float:
    """An option's number in `si`: bare, or with a unit, as in "30 deg"."""
    from ungrasp.world.units import to_si

    with keyed(option, text):
        return to_si(text, si)


def print_json(report: Any) -> None:
    """Print strict JSON: the caller turns what is infinite into None."""
    print(json.dumps(report, allow_nan=False))
