import pytest

from duellog.duels.decider import registry
from support.table import Table
from support.toy import TOY


@pytest.fixture
def toy(monkeypatch):
    """Opens a duel of the toy rules, and plays it to `stage`. The last fighter leads."""
    monkeypatch.setitem(registry._registered, "toy", TOY)

    def table(stage="draw", names=("Ann", "Bob"), rules=None, sides=None):
        sheets = [{"name": name, "level": 1, "side": (sides or {}).get(name, "")} for name in names]
        duel = Table("toy", *sheets, rules=rules)
        if stage == "keep":
            duel.play("Ann: draw Ah 2h", "Bob: draw 3s 4s")
        elif stage != "draw":
            duel.play(*(f"{name}: draw {card}" for name, card in zip(names, TOY.deck, strict=False)))
        return duel.play(duel.moves(names[-1])[0]) if stage == "roll" else duel

    return table
