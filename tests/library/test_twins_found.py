"""Faults that the twin stores have found, each in a few plain steps."""

import pytest

from duellog import Forbidden
from support.duels import start


@pytest.mark.parametrize("followed_from", [0, 1])
def test_a_fork_that_moves_to_another_store_is_not_taken_for_a_copy_of_its_own_follower(
    log, other_log, followed_from
):
    root = start(log, "gladiator", dice="table")
    log.do(root, "referee: note The gates open.", "referee: end draw")
    played = log.fork(root, 1, then="Maximus: draw As 2s 3s 4s 5s").id
    follower = log.fork(played, followed_from, follow=True).id

    other_log.import_text(log.export(root, "jsonl", with_secrets=True, tree=True))

    assert other_log.show(played, seat="Spartacus") == log.show(played, seat="Spartacus")
    with pytest.raises(Forbidden, match=f"private.*{played}"):
        other_log.export(follower)
