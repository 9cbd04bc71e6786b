"""Starting and stopping the server."""

import os
import signal
import subprocess
import time

import pytest

from duellog import DuellogError
from duellog.service.server import serve
from support.server import PATIENCE, Server, begin_endless_odds, refused
from support.terminal import Terminal

GIVEN = "a-token-of-the-owners-own-choosing"


def test_owners_links_outlast_a_restart_until_they_are_replaced(db):
    with Server(db) as first:
        assert first.link_file.read_text() == f"{first.url}/#token={first.owner}\n"
        duel = first.new()
        with duel.feed("spectator") as steps:
            assert next(steps)["step"] == 0
            endless = [begin_endless_odds(duel, seat) for seat in ("Ana", "Bo")]
            for _ in range(3):
                duel.get("Ana")
            assert first.stop() == 0
            for connection in endless:
                with connection:
                    assert connection.recv(12) == b"HTTP/1.1 503"
            assert [step["step"] for step in steps] == [1, 2]
        assert "Traceback" not in first.log
    with Server(db, port=first.port) as second:
        assert [second.get("/api/duels", each.owner).status_code for each in (first, second)] == [200, 200]
        with Server(db, "--replace-token") as third:
            owners = [second.get("/api/duels", each.owner).status_code for each in (first, second, third)]
            assert owners == [401, 401, 200]
            assert duel.through(third).get("Ana").is_success
            assert len({first.link_file, second.link_file, third.link_file}) == 3
            third.stop(signal.SIGTERM)
            assert not third.link_file.exists() and second.link_file.exists()
            assert "Traceback" not in third.log


def test_behind_a_proxy_with_a_token_of_ones_own(server):
    public = "https://duels.example.org"
    with Server(server.db, "--url", f"{public}/club/", env={"DUELLOG_OWNER_TOKEN": GIVEN}) as proxied:
        assert GIVEN not in proxied.printed
        refused(proxied.get("/api/duels", server.owner), 401, "unauthorized")
        for host in ({"Host": "duels.example.org"}, {}):
            sheets = [{"name": "A"}, {"name": "B"}]
            made = proxied.post(
                "/api/duels", GIVEN, host | {"Origin": public}, ruleset="gladiator", fighters=sheets
            )
            assert made.json()["links"]["A"]["url"].startswith(f"{public}/club/#duel=")
        post = proxied.get(f"/api/duels/{made.json()['id']}/export?format=markdown", GIVEN).text
        assert f"paste this line at {public}/club/verify, or run: duellog audit FILE --head " in post
        assert proxied.get("/api/me/link", GIVEN).json()["url"] == f"{public}/club/#token={GIVEN}"
        refused(proxied.get("/api/duels", GIVEN, {"Host": "other.example.org"}), 403, "forbidden")


def test_what_cannot_start_says_why(server, db, monkeypatch):
    def why(port=0, url=None, replace_token=False):
        with pytest.raises(DuellogError) as caught:
            serve(db, "127.0.0.1", port, url=url, replace_token=replace_token, ready=pytest.fail)
        return str(caught.value)

    assert f"port {server.port}: Address already in use." in why(port=server.port)
    assert "is not an address" in why(url="duels.example.org")
    monkeypatch.setenv("DUELLOG_OWNER_TOKEN", "short")
    assert "24 to 200" in why()
    monkeypatch.setenv("DUELLOG_OWNER_TOKEN", GIVEN)
    assert "Change that" in why(replace_token=True)


@pytest.mark.parametrize("given", [{}, {"DUELLOG_OWNER_TOKEN": GIVEN}])
def test_open_hands_the_owners_link_to_the_browser(db, tmp_path, given):
    os.mkfifo(opened := tmp_path / "opened")
    with Server(db, "--open", env=given | {"BROWSER": f"sh -c 'echo $0 > {opened}' %s"}) as server:
        address, _, token = subprocess.check_output(["cat", opened], text=True, timeout=60).partition(
            "/#token="
        )
        assert address == server.url and server.get("/api/duels", token.strip()).is_success


def test_off_a_terminal_no_output_holds_the_token_and_only_the_user_can_read_its_file(db, tmp_path):
    (no_folder := tmp_path / "a-file").touch()
    (browser := tmp_path / "browser").write_text('#!/bin/sh\necho "no $1"; echo "no $1" >&2; exit 1\n')
    browser.chmod(0o700)
    env = {"RUNTIME_DIRECTORY": str(no_folder), "HOME": str(tmp_path), "XDG_STATE_HOME": str(tmp_path)}
    # With no PATH, no other browser is found.
    with Server(db, "--open", env=env | {"BROWSER": f"{browser} %s", "PATH": ""}) as server:
        assert server.link_file.is_relative_to(tmp_path) and server.link_file.stat().st_mode & 0o777 == 0o600
        assert server.get("/api/duels", server.owner).is_success
        server.get(f"/api/duels/{server.owner}", server.owner, search=server.owner)
        give_up = time.monotonic() + PATIENCE
        while "No browser could be started" not in server.log:
            assert time.monotonic() < give_up
            time.sleep(0.02)
        server.stop()
        assert server.owner not in server.printed + server.process.stdout.read() + server.log
        assert not server.link_file.exists()


def test_a_terminal_is_shown_the_link(db, tmp_path):
    with Terminal("--db", db, "serve", "--port", "0") as terminal:
        terminal.child.expect(r"The owner's link: http://127\.0\.0\.1:\d+/#token=\S{32}", timeout=PATIENCE)
        assert not list(tmp_path.glob("owners-link-*"))
