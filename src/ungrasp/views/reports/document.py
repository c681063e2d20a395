"""A report as one page, which holds its data, its style and the playground's drawing code."""

import html
import json
import os
import posixpath
import re
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.files.access import replacing
from ungrasp.files.outputs import REPORT
from ungrasp.views.assets import page_files
from ungrasp.views.sketches.plain import Sketch, to_json

MM, DEGREES = 1000.0, 180 / np.pi
_ENTRY = "report/main.js"
_IMPORT = re.compile(r'from "(\.[\w./-]+)"')
_MOST_ROWS, _MOST_DOTS = 200, 1500
_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; script-src 'unsafe-inline' data:;
    style-src 'unsafe-inline'; img-src data:">
<title>{title}</title>
<link rel="icon" href="data:image/svg+xml;base64,{icon}">
<style>{style}</style>
<script type="importmap">{imports}</script>
<script type="application/json" id="report">{data}</script>
<script type="module">import "{entry}";</script>
</head>
<body>
<header class="bar"><span class="brand">ungrasp</span><span class="subject">{title}</span></header>
<main><section class="verdict {tone}"><h1>{verdict}</h1><p>{why}</p></section></main>
</body>
</html>
"""


@dataclass
class Report:
    """Every text in it is shown as text.

    Attributes:
        title: What it is a report of.
        verdict, why: A word or two, and then a sentence or two.
        figures: Sketches, each with the `kind` of picture that draws it.
        facts: Figures with their units, by name.
    """

    title: str
    verdict: str
    why: str
    tone: Literal["good", "bad", "plain"] = "plain"
    figures: list[Sketch] = field(default_factory=list)
    facts: Mapping[str, str] = field(default_factory=dict)
    notes: Sequence[str] = ()
    charts: list[Sketch] = field(default_factory=list)
    tables: list[Sketch] = field(default_factory=list)

    def to_html(self) -> str:
        files, texts = page_files(), ("title", "verdict", "why")
        return _PAGE.format(
            **{key: html.escape(getattr(self, key)) for key in texts},
            tone=self.tone,
            icon=_encoded(files["icon.svg"]),
            style=files["style.css"] + files["report.css"],
            imports=json.dumps({"imports": _modules(_ENTRY, {})}),
            data=to_json(vars(self), decimals=5).replace("<", r"\u003c"),
            entry=_ENTRY,
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        REPORT.check(path)
        with replacing(path) as scratch:
            scratch.write_text(self.to_html(), encoding="utf-8", errors="replace")


def _encoded(text: str) -> str:
    return b64encode(text.encode()).decode()


def _modules(name: str, found: dict[str, str]) -> dict[str, str]:
    """A module and all that it imports, as data addresses, which cannot import by relative path."""

    def absolute(match: re.Match[str]) -> str:
        other = posixpath.normpath(posixpath.join(posixpath.dirname(name), match[1]))
        _modules(other, found)
        return f'from "{other}"'

    if name not in found:
        found[name] = ""
        source = _IMPORT.sub(absolute, page_files()[name])
        found[name] = f"data:text/javascript;charset=utf-8;base64,{_encoded(source)}"
    return found


def series(x: ArrayLike, y: ArrayLike, **look: Any) -> Sketch:
    """Dots, or with `line` a line. Of very many, an even sample."""
    points = np.column_stack([x, y]).astype(float)
    return {"points": points[:: 1 + len(points) // _MOST_DOTS].round(3)} | look


def chart(title: str, x: str, y: str, *every: Sketch, **options: Any) -> Sketch:
    return {"title": title, "x": x, "y": y, "series": every} | options


def table(title: str, head: Sequence[str], rows: Iterable[Sequence[str]]) -> Sketch:
    listed = list(rows)
    note = f"the first {_MOST_ROWS} of {len(listed):,}" if len(listed) > _MOST_ROWS else None
    return {"title": title, "note": note, "head": head, "rows": listed[:_MOST_ROWS]}


def apart(error: Iterable[Any], digits: int = 1) -> str:
    distance, angle = error
    return f"{distance * MM:.{digits}f} mm, {angle * DEGREES:.{digits}f}°"


def sentence(words: str) -> str:
    return words[:1].upper() + words[1:] + "." * (not words.endswith("."))
