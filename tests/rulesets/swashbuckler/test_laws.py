"""The general laws, and that no seat knows more than another."""

from random import Random

from duellog.events.common import SecretEvent
from duellog.rulesets.swashbuckler import RULESET
from duellog.testing import check
from support.table import Table


def test_drawn_sheets_rules_and_rulings_break_nothing_and_reach_every_move_and_event():
    report = check(RULESET, examples=120, seed=1, vary_rules=True, rulings=True)
    assert report.ok, report.failure.text
    assert [name for name, count in (*report.moves.items(), *report.events.items()) if not count] == []
    assert max(report.fighters) > 2


def test_nothing_is_secret():
    assert not any(issubclass(kind, SecretEvent) for kind in RULESET.evolve)
    for step in range(42):
        table = Table.example("zenda", until=step)
        assert not any(getattr(question, "secret", False) for question in table.waiting)
        for seat in ("Rudolf", "Rupert", None):
            view = RULESET.view(table.state, seat)
            assert view == RULESET.resample(view, Random(step)) == table.state
