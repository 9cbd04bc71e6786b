"""Can one link stall everybody? Its holder repeats a costly request while other duels are played.

    python benchmarks/stall.py [--postgres] [--seconds N] [--only WORD]

Twenty duels with a follower each make 50 moves a second in all, and /health is asked five times a second.
Meanwhile eight connections repeat one request under a spectator's link, or under links that descend from it.
Each row has a link of its own, so none starts at a limit. At the end SIGTERM comes during two html exports.
It exits with 1 if a move fails, or the server logs a traceback.
"""

import argparse
import asyncio
import signal
import socket
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import psutil
from msgspec import json
from store_duels import play_long

from duellog import DuelLog
from duellog.service.costs import BRIEF
from duellog.store.database import Store
from service import SHEET, Table, milliseconds, request

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import postgres
from support.server import Server

DUELS, PACE, CONNECTIONS, LONG = 20, 50, 8, 10_000
NOTES = ["referee: note " + "x" * 4_000] * 200


class Link:
    def __init__(self, server, duel, token):
        self.server, self.duel, self.token = server, duel, token

    def get(self, route):
        return request("GET", f"/api/duels/{self.duel}{route}", self.token)

    def post(self, route, **body):
        return request("POST", f"/api/duels/{self.duel}{route}", self.token, json.encode(body))

    def fork(self, **body):
        made = self.server.post(f"/api/duels/{self.duel}/fork", self.token, **body).raise_for_status().json()
        return {seat: Link(self.server, made["id"], link["token"]) for seat, link in made["links"].items()}


class Guests:
    """Spectators' links to finished duels."""

    def __init__(self, server, long):
        self.server, self.long_duel = server, long

    def short(self):
        duel = self.server.new("swashbuckler")
        duel.do("referee", "Ana: yield").raise_for_status()
        return Link(self.server, duel.id, duel.tokens["spectator"])

    def long(self):
        owner = Link(self.server, self.long_duel, self.server.owner)
        return owner.fork(at=self.server.get(f"/api/duels/{self.long_duel}", owner.token).json()["step"])[
            "spectator"
        ]


def endless_rules(guests):
    costs = ("attack", "wait", "recover", "flee", "parry", "disarm", "block", "bash", "dodge", "bullfight")
    rules = {f"costs.{move}": 20 for move in costs} | {"one_ap_exception": False, "round_limit": 100_000}
    return [guests.short().post("/fork", at=0, rules=rules)]


def following(guests):
    return [guests.long().post("/fork", at=0, follow=True)]


def long_notes(guests):
    return [guests.short().fork(at=0, dice="table", then=NOTES)["referee"].post("/fork", at=0, follow=True)]


def many_lines(guests):
    return [guests.short().fork(at=0)["referee"].post("/inputs", lines=["referee: note x\n" * 99_000])]


def shows(guests):
    link = guests.long()
    return [link.get(f"?at={step}") for step in range(1, LONG, 7)]


def brief_exports(guests):
    """The most work that stays on the server's threads."""
    owner = guests.server.owner
    made = Link(guests.server, guests.long_duel, owner).fork(at=BRIEF - 10, then=["referee: end draw"])
    return [made["spectator"].get("/export?format=html")]


def analyses(guests):
    return [link.get("/odds?n=10000&bot=search") for link in guests.short().fork(at=0).values()]


def bots(guests):
    seats = [f"referee: bot {name} search" for name in ("Ana", "Bo")]
    return [guests.short().post("/fork", at=0, then=seats)]


#: What is repeated, and whether its answer is read.
LOADS = {
    "nothing": (lambda guests: [], True),
    "a fork whose rules roll for ever": (endless_rules, True),
    "a fork that follows 10,000 steps": (following, True),
    "a fork that follows 1.6 MB of notes": (long_notes, True),
    "one string of 99,000 lines": (many_lines, True),
    "show, of 10,000 steps": (shows, True),
    "feeds of 10,000 steps, unread": (lambda guests: [guests.long().get("/feed?positions=true")], False),
    "odds, under a fork's four tokens": (analyses, True),
    "html exports of 290 steps": (brief_exports, True),
    "html exports of 10,000 steps": (lambda guests: [guests.long().get("/export?format=html")], True),
    "the same, unread": (lambda guests: [guests.long().get("/export?format=html")], False),
    # Last, since they play on after it.
    "a fork that two search bots play": (bots, True),
}


async def ask(port, sent):
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    with closing(writer):
        writer.write(sent)
        head = await reader.readuntil(b"\r\n\r\n")
        await reader.readexactly(int(head.split(b"content-length: ")[1].split(b"\r")[0]))
        return int(head[9:12])


async def repeat(port, requests, first, statuses):
    for number in range(first, 10**9, CONNECTIONS):
        with suppress(ConnectionError):
            statuses[await ask(port, requests[number % len(requests)])] += 1


async def leave_unread(port, requests, first, statuses):
    with ExitStack() as held:
        while True:
            connection = held.enter_context(socket.socket())
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4_096)
            connection.connect(("127.0.0.1", port))
            connection.sendall(requests[0])
            statuses["unread"] += 1
            await asyncio.sleep(0.5)


async def watch(server, waits, sizes):
    process = psutil.Process(server.process.pid)
    while True:
        began = time.perf_counter()
        assert await ask(server.port, request("GET", "/health", "")) == 200
        waits.append(time.perf_counter() - began)
        with suppress(psutil.NoSuchProcess):
            sizes.append(sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
        await asyncio.sleep(0.2)


async def under(label, server, tables, requests, read, seconds):
    statuses, waits, sizes = Counter(), [], []
    for table in tables:
        table.answers = []
    load = repeat if read else leave_unread
    tasks = [
        asyncio.create_task(load(server.port, requests, n, statuses)) for n in range(CONNECTIONS) if requests
    ]
    tasks.append(asyncio.create_task(watch(server, waits, sizes)))
    await asyncio.gather(*(table.play(int(seconds * PACE / DUELS), DUELS / PACE) for table in tables))
    if label.startswith("odds"):
        owners = request("GET", f"{tables[0].duel.path}/odds?n=1", server.owner)
        tasks.append(asked := asyncio.create_task(ask(server.port, owners)))
        await asyncio.wait([asked], timeout=1)
        statuses[f"the owner's is {asked.result() if asked.done() else 'queued'}"] += 1
    for task in tasks:
        task.cancel()
    for ended in await asyncio.gather(*tasks, return_exceptions=True):
        assert not isinstance(ended, Exception), ended
    answers = [each for table in tables for each in table.answers]
    got = ", ".join(f"{count} × {status}" for status, count in statuses.items())
    figures = f"{milliseconds(answers, 50)} | {milliseconds(answers, 99)} | {max(waits) * 1000:.0f}"
    print(f"| {label} | {figures} | {max(sizes) / 1e6:.0f} | {got} |", flush=True)


async def run(server, guests, seconds, only):
    fighters = [SHEET | {"name": name} for name in ("Ana", "Bo")]
    duels = (server.new("heroic", fighters, house_rules={"round_limit": 10_000}) for _ in range(DUELS))
    tables = [Table(duel, number) for number, duel in enumerate(duels)]
    await asyncio.gather(*(table.connect() for table in tables))
    print("| repeated | moves' p50, ms | p99, ms | slowest /health, ms | MB with workers | its answers |")
    print("|---|--:|--:|--:|--:|---|")
    for label, (make, read) in LOADS.items():
        if only in label:
            await under(label, server, tables, await asyncio.to_thread(make, guests), read, seconds)

    links = [await asyncio.to_thread(guests.long) for _ in range(2)]
    exports = [asyncio.create_task(ask(server.port, link.get("/export?format=html"))) for link in links]
    await asyncio.sleep(0.3)
    began = time.perf_counter()
    await asyncio.to_thread(server.stop, signal.SIGTERM)
    print(f"\nSIGTERM ended it in {time.perf_counter() - began:.1f} seconds.", end=" ")
    print(f"The two exports got {await asyncio.gather(*exports, return_exceptions=True)}.")
    errors, tracebacks = [each for table in tables for each in table.errors], server.log.count("Traceback")
    print(f"{len(errors)} moves failed, and the log has {tracebacks} tracebacks.", *errors[:3], sep="\n")
    if tracebacks:
        print(server.log[server.log.find("Traceback") :][:5_000])
    await asyncio.gather(*(table.following for table in tables), return_exceptions=True)
    return bool(errors or tracebacks)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--seconds", type=float, default=10, help="for each row")
    parser.add_argument("--only", default="", help="the rows that have this word")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        db = f"{folder}/duels.db"
        if options.postgres:
            db = stack.enter_context(postgres.Server(durable=True)).fresh_url()
        with closing(Store(db)) as store:
            long = play_long(store, LONG)
        with DuelLog(db) as log:
            log.do(long, "referee: end draw")
        server = stack.enter_context(Server(db))
        return asyncio.run(run(server, Guests(server, long), options.seconds, options.only))


if __name__ == "__main__":
    sys.exit(main())
