"""A fit's file: JSON, with a version, that every later release can open."""

import json
import os
import re

from ungrasp.files.access import blaming, read_text, replacing
from ungrasp.world.errors import BadValue, InvalidInput
from ungrasp.world.fit import Fit
from ungrasp.world.scene import Scene

FORMAT, VERSION = "ungrasp fit", 1
_MOST_BYTES = 20_000_000
_NUMBERS = re.compile(r"\[\n[-+.,\deE\s]+\]")


def load_fit(path: str | os.PathLike[str]) -> Fit:
    """Read a fit. To use it: `scene.replace(fits=[fit])`."""
    with blaming(path):
        text = read_text(path, _MOST_BYTES)
        try:
            content = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise InvalidInput(f"is not a fit, or is cut short: {error}") from None
        if not isinstance(content, dict) or content.pop("format", None) != FORMAT:
            raise InvalidInput("is not a fit, such as `ungrasp calibrate` saves")
        if (version := content.pop("version", None)) != VERSION:
            raise BadValue("version", version, f"this release reads {VERSION}. Upgrade ungrasp")
        return Fit(**content)


def save_fit(fit: Fit | Scene, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
    """Write a fit, or a scene's only fit. The file is either whole, or as it was.

    Args:
        overwrite: Whether to replace a file that is there.
    """
    if isinstance(fit, Scene) and len(fit.fits) == 1:
        fit = fit.fits[0]
    if not isinstance(fit, Fit):
        raise InvalidInput("fit must be a Fit, such as scene.fit(name), or a scene with just one")
    with blaming(path):
        if not overwrite and os.path.lexists(path):
            raise InvalidInput("exists already. Choose a new name, or pass overwrite=True")
    content = {"format": FORMAT, "version": VERSION} | fit.model_dump(warnings=False)
    text = _NUMBERS.sub(_one_line, json.dumps(content, indent=1, ensure_ascii=False))
    with replacing(path) as scratch:
        scratch.write_text(text + "\n", encoding="utf-8")


def _one_line(numbers: re.Match[str]) -> str:
    return json.dumps(json.loads(numbers[0]))
