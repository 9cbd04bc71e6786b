"""Inputs that share a commit."""

import pytest

from duellog import Refusal, StoreError
from duellog.service.group_commit import together


def note(log, duel, text):
    return lambda: log.do(duel, f"referee: note {text}")


def test_a_refused_input_takes_back_what_it_wrote_and_nothing_else(log, stored_koll):
    duel = log.fork(stored_koll, 4).id

    def refused_late():
        return log.do(duel, "Koll: orders block", "referee: undo 999")

    first, refused, last = together(
        log._repository.store, [note(log, duel, "a"), refused_late, note(log, duel, "b")]
    )
    assert (first.step, last.step) == (5, 6)
    assert isinstance(refused, Refusal)
    # With the orders in force, Koll would block at once.
    assert "moves" in log.do(duel, "Fell Beast: attack @ 14").waiting["Koll"]
    assert log.audit(duel).ok


def test_a_full_disk_fails_them_all_and_stores_none(log, stored_koll):
    def fill_the_disk():
        with log._repository.store.writing() as tx:
            tx.connection.exec_driver_sql("PRAGMA max_page_count = 1")
        return log.do(stored_koll, *["referee: note " + "x" * 4000] * 50)

    with pytest.raises(StoreError, match="disk is full"):
        together(
            log._repository.store, [note(log, stored_koll, "a"), fill_the_disk, note(log, stored_koll, "b")]
        )
    assert log.show(stored_koll).step == 50
