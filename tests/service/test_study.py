"""Amendments, comments and trees over HTTP."""

import json
import re
from urllib.parse import unquote

from duellog import DuelLog
from support.server import EXAMPLES, bearer, refused

FIX = {"step": 37, "line": "Fell Beast: roll 2"}


def test_only_the_referee_amends_and_may_look_first(server):
    koll = server.example("koll")
    for seat in ("Koll", "spectator"):
        refused(koll.post(seat, "/amend", **FIX, dry_run=True), 403, "forbidden")
    dry = koll.post("referee", "/amend", **FIX, dry_run=True).json()
    assert (dry["stored"], dry["fighters"]["Koll"]["con"], koll.get("Koll").json()["step"]) == (False, 13, 50)
    assert koll.post("referee", "/amend", **FIX, expect=50).json()["followed"]["inputs"] == 13
    refused(koll.post("referee", "/amend", **FIX, expect=50), 409, "conflict")
    assert koll.get("spectator", "/audit").json()["amendments"][0]["amends"] == 37


def test_a_seat_comments_as_itself(duel):
    made = duel.post("Ana", "/comment", step=0, text="<b>mine</b>").json()
    assert duel.post("spectator", "/comment", step=0, text="hm").json()["author"] == "spectator"
    refused(duel.post("Bo", "/comment", step=0, text="x", by="Ana"), 400, "malformed-input")
    refused(duel.post("Bo", "/comment", step=0, text="x", replaces=made["id"]), 403, "forbidden")
    refused(duel.post("Bo", "/retract", comment=made["id"]), 403, "forbidden")
    refused(duel.do("Bo", "Ana: say I yield"), 403, "forbidden")
    refused(duel.do("Bo", "referee: comment so ruled"), 403, "forbidden")
    assert duel.post("referee", "/retract", comment=made["id"]).is_success
    assert [each["text"] for each in duel.get("Bo", "/steps").json()["steps"][0]["comments"]] == ["hm"]


def test_the_feed_tells_of_comments_if_it_is_asked_to(server, duel):
    query, headers = {"comments": True}, bearer(duel.tokens["Bo"])
    with server.client.stream("GET", f"{duel.path}/feed", params=query, headers=headers) as response:
        lines = (line for line in response.iter_lines() if "latest" in line[:20])
        assert duel.post("referee", "/comment", step=0, text="unheard", private=True).is_success
        made = duel.post("Ana", "/comment", step=0, text="heard").json()
        assert json.loads(next(lines)[6:]) == {"latest": made["id"]}
        assert duel.do("Ana", "say so").is_success
        assert json.loads(next(lines)[6:]) != {"latest": made["id"]}


def test_the_feed_tells_of_a_comment_that_another_program_made(server, duel):
    query, headers = {"comments": True}, bearer(duel.tokens["Bo"])
    assert duel.post("Ana", "/comment", step=0, text="first").is_success
    with server.client.stream("GET", f"{duel.path}/feed", params=query, headers=headers) as response:
        # A lone colon is the pulse, after which a follower would look in any case.
        lines = (line for line in response.iter_lines() if "latest" in line[:20] or line == ":")
        assert "latest" in next(lines)
        with DuelLog(server.db) as log:
            made = log.comment(duel.id, 0, "from outside")
        assert next(lines) == f'data: {{"latest":"{made.id}"}}'


def test_a_tree_has_only_the_lines_that_the_tokens_open(server):
    koll = server.example("koll")
    referees, guests = koll.fork("referee", 35), koll.fork("Koll", 20)
    assert guests.do("referee", "referee: secret the guest's own").is_success

    def tree(duel, seat, *others):
        asked = {"format": "jsonl", "tree": True, "as": "referee" if seat == "owner" else seat}
        answer = duel.get(seat, "/export", {"Other-Tokens": " ".join(others)}, **asked)
        assert answer.is_success, answer.text
        return set(re.findall(r'"duel_id":"(\w+)"', answer.text)), answer.text

    assert tree(koll, "owner")[0] == {koll.id, referees.id, guests.id}
    assert tree(koll, "referee")[0] == {koll.id, referees.id}
    assert tree(koll, "Koll")[0] == {koll.id}
    lines, text = tree(koll, "referee", guests.tokens["spectator"])
    assert lines == {koll.id, referees.id, guests.id} and "guest's own" not in text
    for others, last in (((), 21), ((koll.tokens["Koll"],), 50)):
        lines, text = tree(guests, "referee", *others)
        assert lines == {koll.id, guests.id} and "guest's own" in text and "Howard" not in text
        assert max(json.loads(line)["step"] for line in text.splitlines()) == last


def test_a_download_is_named_by_its_title(server, koll):
    def name(duel, format="jsonl"):
        return duel.get("referee", "/export", format=format).headers["content-disposition"]

    assert name(koll) == 'attachment; filename="Koll and the Fell Beast.jsonl"'
    text = (EXAMPLES / "koll.duel").read_text(encoding="utf-8")
    odd = server.imported(text.replace('"Koll and the Fell Beast"', """'../Zoë "决斗"; x=\\y'"""))
    assert (
        unquote(name(odd, "html"))
        == """attachment; filename="Zoe x y.html"; filename*=UTF-8''Zoë 决斗 x y.html"""
    )
