"""The server's guards, tried on its own loopback socket."""

import json
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from ungrasp.apps.playground.server import MESSAGE_BYTES, listen

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ==",
}


def status(server, path="/", headers=(), method="GET"):
    with closing(HTTPConnection(urlsplit(server.url).netloc, timeout=30)) as connection:
        connection.request(method, path, headers=dict(headers))
        return connection.getresponse().status


@pytest.fixture
def socket(server):
    with connect(server.url.replace("http", "ws") + "socket", proxy=None) as connection:
        yield connection


def ask(socket, name, **keys):
    socket.send(json.dumps({"id": 1, "ask": name, "with": keys}))
    return json.loads(socket.recv())


def test_it_listens_only_on_loopback(command):
    with listen(0) as listener:
        host, port = listener.getsockname()
        ran = command("play", "--no-browser", "--port", port)
    assert host == "127.0.0.1"
    assert (ran.status, ran.out) == (2, "")
    assert "in use" in ran.err


def test_a_bad_scene_is_refused_before_any_address(command, write):
    ran = command("play", "--no-browser", write("[table]"))
    assert (ran.status, ran.out) == (2, "")


@pytest.mark.parametrize(("path", "more", "good"), [("/", {}, 200), ("/socket", UPGRADE, 101)])
def test_other_hosts_and_origins_are_refused(server, path, more, good):
    own = server.url.rstrip("/")
    assert status(server, path, more | {"Origin": own}) == good
    for host in ("other.invalid", "127.0.0.1.other.invalid", "localhost@other.invalid", ""):
        assert status(server, path, more | {"Host": host, "Origin": f"http://{host}"}) == 403
    for origin in ("http://other.invalid", "null", "http://127.0.0.1:1", f"{own}.other.invalid"):
        assert status(server, path, more | {"Origin": origin}) == 403


def test_no_request_names_a_file(server, socket):
    assert status(server, "/style.css") == 200
    for path in ("/../assets.py", "/%2e%2e/assets.py", "/kit/../style.css", f"/{__file__}"):
        assert status(server, path) == 404
    for keys in ({"kind": 0, "mesh": __file__}, {"kind": __file__}):
        assert "error" in ask(socket, "push", friction=0.3, **keys)
    assert "unknown key" in ask(socket, "run", robot="os:system")["error"]


def test_sizes_are_limited(server, socket):
    assert status(server, method="POST", headers={"Content-Length": "1000000000"}) == 413
    assert "3 to 200" in ask(socket, "push", kind=[[0, 0]] * 201, friction=0.3)["error"]
    with pytest.raises(ConnectionClosed, match="1009"):
        ask(socket, "x" * MESSAGE_BYTES)


def test_bad_questions_get_a_reason(socket):
    for name, keys, words in [
        ("dance", {}, "must be one of"),
        ("push", {"kind": 99, "friction": 0.3}, "kind must be"),
        ("push", {"kind": 0, "friction": float("nan")}, "finite"),
        ("plan", {"objects": []}, "at least one object"),
        ("run", {}, "no run"),
    ]:
        assert words in ask(socket, name, **keys)["error"]
    socket.send("[1")
    with pytest.raises(ConnectionClosed, match="1003"):
        socket.recv()
