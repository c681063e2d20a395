"""The `ungrasp` command: one module a subcommand, each importing what it needs late."""

import atexit
import gc
import io
import sys
from typing import Annotated

import typer

from ungrasp.cli.calibrate import calibrate
from ungrasp.cli.check import check
from ungrasp.cli.common import writing_output
from ungrasp.cli.compile import compile
from ungrasp.cli.demo import demo
from ungrasp.cli.frames import frames
from ungrasp.cli.free import free
from ungrasp.cli.gather import gather
from ungrasp.cli.play import play
from ungrasp.cli.predict import predict
from ungrasp.cli.push import push
from ungrasp.cli.rehearse import rehearse
from ungrasp.cli.ros import ros
from ungrasp.cli.throw import throw
from ungrasp.cli.topple import topple
from ungrasp.cli.trajectory import trajectory
from ungrasp.world.errors import Declined, Error

app = typer.Typer(
    help="Move objects without gripping them.\n\n"
    "Exit status: 0 done, 1 not reached, 2 bad input, 3 declined.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    *(demo, check, predict, push, calibrate, free, topple, gather, throw),
    *(trajectory, frames, rehearse, play, ros, compile),
):
    app.command(
        short_help=(command.__doc__ or "").partition("\n")[0],  # wrapped, and not cut short
        context_settings={"ignore_unknown_options": command is ros},
    )(command)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"ungrasp {version('ungrasp')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    """Run the command, and turn an error into its message and its exit status."""
    if arguments is None:
        # Libraries' imports make many objects and no garbage. Sweeping them, as they come and
        # again at exit, is a quarter of a short command's time.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # A name may not fit the output's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with writing_output():
            app(arguments, prog_name="ungrasp")
    except Error as error:
        declined = isinstance(error, Declined)
        print(f"{'Declined' if declined else 'Error'}: {error}", file=sys.stderr)
        sys.exit(3 if declined else 2)
