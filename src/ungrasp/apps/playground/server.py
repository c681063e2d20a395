"""The playground's server: the page's files, and one socket for its questions."""

import asyncio
import json
import logging
import socket
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import anyio.to_thread
import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from ungrasp.apps.playground.guard import Guard
from ungrasp.views.assets import page_files
from ungrasp.world.errors import BadValue, Error

if TYPE_CHECKING:
    from ungrasp.world.scene import Scene

MESSAGE_BYTES = 200_000
_MOST_OPEN = 8
"""Questions that one page may have waiting. It asks one of each kind at a time."""
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_HEADERS = {
    "content-security-policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "x-content-type-options": "nosniff",
    "cache-control": "no-cache",
}


def listen(port: int) -> socket.socket:
    """A socket on loopback; for port 0, on any free one."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        why = str(error.strerror).partition(" (")[0]
        raise BadValue("--port", port, f"{why}. Leave it out to use any free port") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def make_server(scene: "Scene | None") -> uvicorn.Server:
    files = page_files()

    async def send_file(request: Request) -> Response:
        name = request.path_params["name"] or "index.html"
        if name not in files:
            return PlainTextResponse("Not found.", 404)
        return Response(files[name], headers=_HEADERS, media_type=_TYPES[name.rpartition(".")[2]])

    async def converse(page: WebSocket) -> None:
        await page.accept()
        with suppress(WebSocketDisconnect):
            await _converse(page, scene)

    routes = [WebSocketRoute("/socket", converse), Route("/{name:path}", send_file)]
    config = uvicorn.Config(
        Starlette(routes=routes, middleware=[Middleware(Guard)]),
        ws="websockets-sansio",
        ws_max_size=MESSAGE_BYTES,
        ws_per_message_deflate=False,
        ws_ping_interval=None,
        http="h11",
        lifespan="off",
        proxy_headers=False,
        log_level="warning",
        timeout_graceful_shutdown=1,
    )
    return uvicorn.Server(config)


async def _converse(page: WebSocket, scene: "Scene | None") -> None:
    """Each question has a thread, so that a slow one holds up no other."""
    from ungrasp.apps.playground.desk import Desk

    desk, tasks = Desk(scene), set[asyncio.Task[None]]()

    def answer(number: Any, ask: Any, keys: Any) -> str:
        try:
            return desk.reply(number, ask, keys)
        except Error as error:
            return json.dumps({"id": number, "error": str(error)})
        except Exception:
            logging.getLogger(__name__).exception("The playground could not answer %.40r", ask)
            return json.dumps({"id": number, "error": "ungrasp failed: see its terminal."})

    async def reply(*question: Any) -> None:
        text = await anyio.to_thread.run_sync(answer, *question, abandon_on_cancel=True)
        with suppress(WebSocketDisconnect, RuntimeError):  # the page has gone
            await page.send_text(text)

    try:
        while (message := await page.receive())["type"] == "websocket.receive":
            try:
                question = json.loads(message.get("text") or "")
                task = reply(int(question["id"]), question["ask"], question.get("with", {}))
            except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
                return await page.close(1003, 'A message must be JSON with "id" and "ask".')
            tasks.add(started := asyncio.create_task(task))
            started.add_done_callback(tasks.discard)
            if len(tasks) > _MOST_OPEN:
                return await page.close(1008, "Too many questions at once.")
    finally:
        desk.close()
        for each in tasks:
            each.cancel()
