from duellog.events.common import BonusGiven, DiceRolled, Event, Yielded
from duellog.projections.state import Fold
from support.toy import TOY, Dealt


class Cheered(Event, frozen=True):
    pass


def test_a_fold_extends_another_without_changing_it(toy):
    fold = Fold(TOY.evolve)
    fold.tells(Cheered)
    state = toy().state
    assert fold(state, Cheered()) is state
    assert fold(state, Dealt()).round == 2
    assert Cheered not in TOY.evolve


def test_a_new_fold_has_the_shared_events_and_returns_its_handlers(toy):
    fold = Fold()
    assert fold.on(Cheered)(min) is min
    assert fold(toy().state, Yielded("Ann")).standing() == ["Bob"]


def test_a_roll_that_took_no_bonus_leaves_it_for_the_next(toy):
    state = TOY.evolve(toy().state, BonusGiven("Ann", 2))
    assert TOY.evolve(state, DiceRolled("Ann", "luck", 6, (1,), (("level", 1),), 2)) == state
