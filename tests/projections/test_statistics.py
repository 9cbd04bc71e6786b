from duellog.events.common import DiceRolled, DuelEnded, Wound, Yielded
from duellog.projections.statistics import Damage, FighterStats, Rate, count_events


def counted(*events, names=("Ann", "Bo"), attempt=lambda event: None):
    fighters = {name: FighterStats() for name in names}
    count_events(fighters, events, attempt)
    return fighters


def rolled(name, purpose, success):
    return DiceRolled(name, purpose, 6, (3,), (), 3, None if success is None else 3, success)


def test_a_roll_that_can_fail_is_an_attempt_of_its_purpose():
    rolls = [rolled("Ann", "attack", success) for success in (True, False, True)]
    stats = counted(
        *rolls, rolled("Ann", "block", False), rolled("Ann", "damage", None), rolled("Cy", "attack", True)
    )
    assert stats["Ann"].attempts == {"attack": Rate(3, 2, 0.6667), "block": Rate(1, 0, 0.0)}
    assert stats["Bo"] == FighterStats()


def test_a_rule_set_names_the_attempts_that_no_roll_settles():
    stats = counted(Yielded("Bo"), attempt=lambda event: (event.fighter, "plea", True))
    assert stats["Bo"].attempts == {"plea": Rate(1, 1, 1.0)}


def test_wounds_are_summed_for_whoever_dealt_and_took_them_by_move():
    blows = [
        ("Bo", "Ann", "cut", 2),
        ("Bo", "Ann", "cut", 3),
        ("Bo", "Ann", "kick", 1),
        ("Bo", "Cy", "cut", 4),
    ]
    stats = counted(*(Wound(*blow) for blow in blows), Wound("Cy", "Bo", "cut", 7))
    assert [(each.dealt, each.taken) for each in stats.values()] == [(6, 0), (7, 10)]
    assert stats["Ann"].damage == {"cut": Damage(2, 5), "kick": Damage(1, 1)}


def test_endings_are_wins_losses_and_draws():
    stats = counted(*(DuelEnded(winners, "") for winners in [("Ann",), (), ("Ann",), (), (), ("Bo",)]))
    assert [(each.wins, each.losses, each.draws) for each in stats.values()] == [(2, 1, 3), (1, 2, 3)]
