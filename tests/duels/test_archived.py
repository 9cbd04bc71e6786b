"""An archived duel takes no new steps."""

import pytest

from duellog.errors import IllegalMove
from support.duels import OPENING, head_of, start


@pytest.mark.parametrize(
    "write",
    [
        lambda log, duel: log.do(duel, "Koll: attack"),
        lambda log, duel: log.do(duel, "referee: undo"),
        lambda log, duel: log.amend(duel, 3, "Koll: roll 5"),
        lambda log, duel: log.amend(duel, 3, "Koll: roll 5", dry_run=True),
        lambda log, duel: log.bot_move(duel, "Koll", "greedy"),
    ],
)
def test_a_write_is_refused_with_the_cause_until_the_duel_is_restored(log, write):
    duel = log.do(start(log, dice="table"), *OPENING).id
    log.archive(duel)
    with pytest.raises(IllegalMove, match=f"(?s)is archived.*duellog archive {duel} --restore"):
        write(log, duel)
    assert log.show(duel).step == 4
    log.archive(duel, False)
    assert write(log, duel).step > 4


def test_it_can_be_forked_commented_on_and_imported_again_but_not_extended(log, other_log):
    duel = log.do(start(log, dice="table"), *OPENING).id
    copy = log.export(duel, "jsonl", with_secrets=True)
    other_log.import_text(copy)
    other_log.do(duel, "Koll: attack")
    log.archive(duel)
    assert log.fork(duel, 4, then="Koll: attack").step == 5
    assert log.comment(duel, 4, "Put away.").step == log.import_text(copy).step == 4
    with pytest.raises(IllegalMove, match="is archived"):
        log.import_text(other_log.export(duel, "jsonl", with_secrets=True), extend=True)


def test_a_bot_waits_until_the_duel_is_restored(log):
    head = head_of("koll").replace("---", '[bots]\nKoll = "greedy"\n---')
    duel = log.import_text(head).id
    log.archive(duel)
    with pytest.raises(IllegalMove, match="is archived"):
        log.do(duel, "Fell Beast: push 0")
    assert log.archive(duel, False).step == 1
    assert log.replay(duel)[1].origin == "bot"


def test_it_takes_no_standing_orders(log):
    duel = log.archive(log.new("heroic", ["Koll", "Ogre"]).id).id
    with pytest.raises(IllegalMove, match="is archived"):
        log.do(duel, "Koll: orders block")
