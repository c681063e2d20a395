"""Who may talk to the playground: its own page, on this machine, and nobody else."""

import re

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

# Any port, since a tunnel may change it. No other name, since anyone's can resolve to loopback.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:\d{1,5})?")


class Guard:
    """Refuses requests for other hosts, from other origins, or with a body."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if (refusal := _refusal(Headers(scope=scope))) is None:
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})  # before it is accepted, this is a 403
        else:
            await refusal(scope, receive, send)


def _refusal(headers: Headers) -> PlainTextResponse | None:
    host, close = ",".join(headers.getlist("host")).lower(), {"connection": "close"}
    if not _LOOPBACK.fullmatch(host):
        return PlainTextResponse("The playground answers only at 127.0.0.1.", 403, close)
    if any(origin != f"http://{host}" for origin in headers.getlist("origin")):
        return PlainTextResponse("The playground answers only its own page.", 403, close)
    if headers.get("content-length", "0") != "0" or "transfer-encoding" in headers:
        return PlainTextResponse("The playground takes no request with a body.", 413, close)
    return None
