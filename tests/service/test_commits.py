"""Inputs that share a commit."""

import pytest

from duellog import Refusal, StoreError
from duellog.api import Allowance, Inputs, LinkLimits, Sender


def sent(duel, *lines, key=None):
    return Inputs(lines=[*lines], key=key), duel, Sender(seat="referee")


def together(log, moves):
    batch = log.batch(moves)
    batch.lock()
    batch.save()
    return batch.commit()


def test_a_refused_input_stores_nothing_and_stops_no_other(log, stored_koll):
    one, two, three = (log.fork(stored_koll, 4).id for _ in range(3))
    refused_late = sent(two, "Koll: orders block", "referee: undo 999")
    commands = [sent(one, "referee: note a"), refused_late, sent(three, "referee: note b")]
    first, refused, last = together(log, commands)
    assert (first.position.step, last.position.step) == (5, 5)
    assert refused is None
    with pytest.raises(Refusal):
        log.send(*refused_late)
    assert log.orders(two) == {}
    assert all(report.ok for report in log.audit_all())


@pytest.mark.parametrize("first", ["referee: note First.", "Koll: orders block"])
def test_an_input_that_another_has_overtaken_is_left_to_be_decided_again(log, stored_koll, first):
    duel = log.fork(stored_koll, 4).id
    # With the orders in force, Koll would block at once.
    landed, overtaken = together(log, [sent(duel, first), sent(duel, "Fell Beast: attack @ 14")])
    assert overtaken is None
    assert log.show(duel).step == landed.position.step


def test_a_full_disk_fails_them_all_and_stores_none(log, stored_koll):
    duels = [log.fork(stored_koll, 4).id for _ in range(2)]
    with log._repository.store.writing() as tx:
        tx.connection.exec_driver_sql("PRAGMA max_page_count = 1")
    long = ["referee: note " + "x" * 4000] * 50
    with pytest.raises(StoreError, match="disk is full"):
        together(log, [sent(duels[0], "referee: note a"), sent(duels[1], *long)])
    assert [log.show(duel).step for duel in duels] == [4, 4]


def test_a_key_that_orders_have_just_used_fails_nobody_elses_input(log, stored_koll):
    one, two = (log.fork(stored_koll, 4).id for _ in range(2))
    orders, note = (sent(one, line, key="k") for line in ("Koll: orders block", "referee: note a"))
    _, overtaken, other = together(log, [orders, note, sent(two, "referee: note b")])
    assert (overtaken, other.position.step) == (None, 5)


def test_an_input_that_fails_while_it_is_saved_leaves_them_all_to_be_sent_alone(log, stored_koll):
    one, two = (log.fork(stored_koll, 4).id for _ in range(2))
    guest = Sender(allowance=Allowance((stored_koll, "spectator"), LinkLimits(stored_mb=0)))
    over_limit = Inputs(lines=["Koll: orders block"]), two, guest
    assert together(log, [sent(one, "referee: note a"), over_limit]) == [None, None]
    assert (log.show(one).step, log.orders(two)) == (4, {})
