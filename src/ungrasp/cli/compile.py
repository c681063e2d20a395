"""`ungrasp compile`: do now what first calls would otherwise wait for."""

from typing import Annotated

import typer

_MOST_WORKERS = 12
"""More would have nothing to do while the longest kernel compiles."""

Workers = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="Processes, of 0.5 GB each. By default, one a core."),
]


def compile(workers: Workers = None) -> None:
    """Compile every kernel for this processor now, so that no job has to wait for one."""
    from ungrasp.apps.precompiling import compile_package
    from ungrasp.pushing.threads import cores

    compile_package("ungrasp.kernels", min(workers or cores(), _MOST_WORKERS))
    print("Every kernel is compiled.")
