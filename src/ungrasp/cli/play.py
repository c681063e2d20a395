"""`ungrasp play`: the playground."""

from pathlib import Path
from typing import Annotated

import typer

OwnScene = Annotated[
    Path | None, typer.Argument(metavar="[SCENE]", help="A scene file to play with.")
]
Port = Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Only print the address.")]


def play(scene_file: OwnScene = None, port: Port = 0, no_browser: NoBrowser = False) -> None:
    """Push, plan, tip and throw by dragging, in your browser. No real robot is moved."""
    import sys
    import threading
    import webbrowser
    from contextlib import suppress
    from importlib import import_module

    import ungrasp
    from ungrasp.apps.playground.server import listen, make_server

    scene = ungrasp.load_scene(scene_file) if scene_file else None
    with listen(port) as listener, suppress(KeyboardInterrupt):
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        print(address, "The playground is open. Ctrl-C ends it.", sep="\n", flush=True)
        if not no_browser:  # a browser that runs in the terminal does not return
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        # The library loads while the browser starts.
        threading.Thread(target=import_module, args=["ungrasp.apps.playground.desk"]).start()
        sys.setswitchinterval(0.0005)  # so that a drag's answer need not queue behind a plan
        make_server(scene).run([listener])
