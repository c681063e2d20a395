"""The page's own files, which the playground serves and a report embeds."""

from functools import cache
from pathlib import Path

_FOLDER = Path(__file__).with_name("page")


@cache
def page_files() -> dict[str, str]:
    """Each file's text, by its path inside the page's folder."""
    paths = (path for kind in ("html", "css", "js", "svg") for path in _FOLDER.rglob(f"*.{kind}"))
    return {path.relative_to(_FOLDER).as_posix(): path.read_text("utf-8") for path in paths}
