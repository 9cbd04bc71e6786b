"""The one watcher of the store."""

import threading
from queue import SimpleQueue

from duellog import DuelLog


def test_it_tells_of_anybodys_records_and_comments_and_stops_when_nobody_listens(log, db):
    duel = log.new("heroic", ["Koll", "Ogre"]).id
    told, before = SimpleQueue(), set(threading.enumerate())
    with DuelLog(db) as other, log.tail.listening(told.put, [duel]):
        (watching,) = set(threading.enumerate()) - before
        for writer in (log, other):
            fork = writer.fork(duel, 0).id
            assert told.get(timeout=60) == {fork}
        other.comment(duel, 0, "Bold.")
        assert told.get(timeout=60) == {duel}
    watching.join(60)
    assert not watching.is_alive()
