"""Receivers of notifications on loopback: a web hook that can misbehave, and a mail server."""

import email
import email.policy
import json
import socketserver
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.needs import need

SECRET = "s3cretpath"


class Receiver:
    """`mood` is ok, busy (429), down (it hangs up) or slow (it keeps the sender waiting, in vain)."""

    def __init__(self):
        need("apprise")
        self.mood, self.taken, self.tries = "ok", [], []
        self._changed = threading.Condition()
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                payload = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                if status := receiver._answer(payload):
                    self.send_response(status)
                    self.send_header("Content-Length", "2")
                    self.end_headers()
                    self.wfile.write(b"ok")

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.host = f"127.0.0.1:{self._server.server_port}"
        self.url = f"json://{self.host}/{SECRET}"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def _answer(self, payload):
        with self._changed:
            self.tries.append(mood := self.mood)
            self.taken += [payload] * (mood == "ok")
            self._changed.notify_all()
            self._changed.wait_for(lambda: mood != "slow" or self.mood != "slow")
        return {"ok": 200, "busy": 429}.get(mood)

    def become(self, mood):
        with self._changed:
            self.mood = mood
            self._changed.notify_all()

    def until(self, condition):
        with self._changed:
            assert self._changed.wait_for(condition, 90), (self.tries, self.taken)

    @property
    def messages(self):
        return [each["message"] for each in self.taken]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.become("down")
        self._server.shutdown()
        self._server.server_close()


class Mailbox(socketserver.TCPServer):
    """It takes one connection."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            self.wfile.write(b"220 hello\r\n")
            for line in self.rfile:
                if line.upper().startswith(b"DATA"):
                    self.wfile.write(b"354 go on\r\n")
                    data = b"".join(iter(self.rfile.readline, b".\r\n"))
                    self.server.mail.append(email.message_from_bytes(data, policy=email.policy.default))
                self.wfile.write(b"221 bye\r\n" if line.upper().startswith(b"QUIT") else b"250 ok\r\n")

    def __init__(self):
        need("apprise")
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.mail = []
        self.url = f"mailto://127.0.0.1:{self.server_address[1]}?from=log@example.org&to=ana@example.org"
        threading.Thread(target=self.handle_request, daemon=True).start()
