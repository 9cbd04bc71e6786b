"""`duellog serve` in a process of its own, on a free loopback port."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx

EXAMPLES = Path(__file__).parents[2] / "examples"
PATIENCE = 60


def bearer(token):
    return {"Authorization": f"Bearer {token}"} if token else {}


class Server:
    """Running once it is made. `owner` is the token in the file that it named."""

    def __init__(self, db, *options, port=0, env=None, program=("-m", "duellog")):
        self.db = str(db)
        self._log = tempfile.TemporaryFile("a+")  # noqa: SIM115
        self._folder = tempfile.TemporaryDirectory()
        inherited = {key: value for key, value in os.environ.items() if key != "DUELLOG_OWNER_TOKEN"}
        self.process = subprocess.Popen(
            [sys.executable, *program, "--db", self.db, "serve", "--port", str(port), *options],
            stdout=subprocess.PIPE,
            stderr=self._log,
            text=True,
            env=inherited | {"RUNTIME_DIRECTORY": self._folder.name} | (env or {}),
        )
        self.printed = self.process.stdout.readline() + self.process.stdout.readline()
        if not (address := re.search(r"http://127\.0\.0\.1:(\d+)", self.printed)):
            self.process.kill()
            raise RuntimeError(f"The server did not start:\n{self.printed}{self.log}")
        self.url, self.port = address[0], int(address[1])
        named = re.search("link is in (.*)", self.printed)
        self.link_file = named and Path(named[1])
        self.owner = self.link_file.read_text().strip().partition("#token=")[2] if named else ""
        # Plain HTTP: loading the certificates would cost more than most tests do.
        self.client = httpx.Client(base_url=self.url, timeout=PATIENCE, trust_env=False, verify=False)

    @property
    def log(self):
        self._log.seek(0)
        return self._log.read()

    def get(self, path, token, headers=None, **query):
        return self.client.get(path, params=query or None, headers=bearer(token) | (headers or {}))

    def post(self, path, token, headers=None, **body):
        return self.client.post(path, json=body, headers=bearer(token) | (headers or {}))

    def new(self, ruleset="gladiator", fighters=("Ana", "Bo"), **more):
        sheets = [{"name": each} if isinstance(each, str) else each for each in fighters]
        return Duel(self, self.post("/api/duels", self.owner, ruleset=ruleset, fighters=sheets, **more))

    def duel(self, created):
        return Duel(self, created)

    def imported(self, text):
        return Duel(self, self.client.post("/api/import", content=text, headers=bearer(self.owner)))

    def example(self, name):
        return self.imported((EXAMPLES / f"{name}.duel").read_bytes())

    def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        try:
            return self.process.wait(PATIENCE)
        finally:
            self.process.kill()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.client.close()
        self.stop()
        self.process.stdout.close()
        self._log.close()
        self._folder.cleanup()


class Duel:
    """A duel with its links. A seat of "owner" is the server's owner."""

    def __init__(self, server, created):
        assert created.status_code == 201, created.text
        self.server, self.created, self.position = server, created, created.json()
        self.id, self.path = self.position["id"], f"/api/duels/{self.position['id']}"
        self.links = {seat: link["url"] for seat, link in self.position["links"].items()}
        self.tokens = {seat: link["token"] for seat, link in self.position["links"].items()}
        self.tokens["owner"] = server.owner

    def through(self, server):
        return Duel(server, self.created)

    def get(self, seat, route="", headers=None, /, **query):
        return self.server.get(self.path + route, self.tokens[seat], headers, **query)

    def post(self, seat, route, **body):
        return self.server.post(self.path + route, self.tokens[seat], **body)

    def do(self, seat, *lines, **more):
        return self.post(seat, "/inputs", lines=lines, **more)

    def fork(self, seat, at, **more):
        return Duel(self.server, self.post(seat, "/fork", at=at, **more))

    def moves(self, fighter):
        return self.get(fighter).json()["waiting"][fighter]["moves"]

    @contextmanager
    def feed(self, seat, headers=None, **query):
        """The steps that come, as an iterator."""
        headers = bearer(self.tokens[seat]) | (headers or {})
        with self.server.client.stream("GET", f"{self.path}/feed", params=query, headers=headers) as response:
            assert response.headers["content-type"].startswith("text/event-stream"), response.read()
            yield _steps(response)


def _steps(response):
    number, silences = None, 0
    # Not iter_lines, which also breaks at characters that a note may hold.
    for line in _lines(response.iter_bytes()):
        if line.startswith(b"id: "):
            number = int(line[4:])
        elif line.startswith(b"data: "):
            step = json.loads(line[6:])
            assert step["step"] == number
            yield step
        elif line == b":":
            silences += 1
            assert silences < 4, "The awaited step never came."


def _lines(chunks):
    rest = b""
    for chunk in chunks:
        *lines, rest = (rest + chunk).split(b"\n")
        yield from lines


def refused(response, status, kind):
    """The text of a problem+json answer."""
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    problem = response.json()
    assert (problem["status"], problem["type"]) == (status, f"urn:duellog:{kind}")
    return problem["detail"]


def begin_endless_odds(duel, seat):
    """The connection on which the answer is awaited."""
    connection = socket.create_connection(("127.0.0.1", duel.server.port))
    head = f"Host: localhost\r\nAuthorization: Bearer {duel.tokens[seat]}\r\n\r\n"
    connection.sendall(f"GET {duel.path}/odds?n=10000&bot=search&moves=true HTTP/1.1\r\n{head}".encode())
    return connection


def at_once(*calls):
    """Each call's result, from threads that start together."""
    start = threading.Barrier(len(calls))
    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(lambda call: (start.wait(), call())[1], calls))
