"""Inputs that share a commit."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from duellog import Refusal, StoreError
from duellog.duels.handlers.messages import Inputs, Sender
from duellog.service import executors
from duellog.service.group_commit import GroupCommit


def together(repository, commands):
    with closing(executors.Executors(networked=False)) as run:
        commits = GroupCommit(repository, run, shared=True)
        # On a thread, since the browser tests may have left an event loop running on this one.
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(asyncio.run, commits._together(commands)).result()


def sent(duel, *lines, key=None):
    return Sender(seat="referee"), duel, Inputs(lines=[*lines], key=key)


def test_a_refused_input_stores_nothing_and_stops_no_other(log, stored_koll):
    one, two, three = (log.fork(stored_koll, 4).id for _ in range(3))
    refused_late = sent(two, "Koll: orders block", "referee: undo 999")
    commands = [sent(one, "referee: note a"), refused_late, sent(three, "referee: note b")]
    first, refused, last = together(log._repository, commands)
    assert (first.position.step, last.position.step) == (5, 5)
    assert isinstance(refused, Refusal)
    assert log.orders(two) == {}
    assert all(report.ok for report in log.audit_all())


@pytest.mark.parametrize("first", ["referee: note First.", "Koll: orders block"])
def test_an_input_that_another_has_overtaken_is_left_to_be_decided_again(log, stored_koll, first):
    duel = log.fork(stored_koll, 4).id
    # With the orders in force, Koll would block at once.
    landed, overtaken = together(log._repository, [sent(duel, first), sent(duel, "Fell Beast: attack @ 14")])
    assert overtaken is None
    assert log.show(duel).step == landed.position.step


def test_a_full_disk_fails_them_all_and_stores_none(log, stored_koll):
    duels = [log.fork(stored_koll, 4).id for _ in range(2)]
    with log._repository.store.writing() as tx:
        tx.connection.exec_driver_sql("PRAGMA max_page_count = 1")
    long = ["referee: note " + "x" * 4000] * 50
    with pytest.raises(StoreError, match="disk is full"):
        together(log._repository, [sent(duels[0], "referee: note a"), sent(duels[1], *long)])
    assert [log.show(duel).step for duel in duels] == [4, 4]


def test_a_key_that_orders_have_just_used_fails_nobody_elses_input(log, stored_koll):
    one, two = (log.fork(stored_koll, 4).id for _ in range(2))
    orders, note = (sent(one, line, key="k") for line in ("Koll: orders block", "referee: note a"))
    _, overtaken, other = together(log._repository, [orders, note, sent(two, "referee: note b")])
    assert (overtaken, other.position.step) == (None, 5)
