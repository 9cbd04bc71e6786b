"""The strategies and the state machine, used as a user would."""

import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st
from hypothesis.stateful import run_state_machine_as_test

from duellog import DuelLog, Refusal
from duellog.store import ledgers
from duellog.testing import duels, house_rules, sheets, store_machine
from support.duels import EXAMPLES, PAIRS


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with DuelLog(tmp_path_factory.mktemp("strategies") / "shared.db") as log:
        yield log


@pytest.mark.parametrize("ruleset", PAIRS)
@settings(max_examples=15)
@given(data=st.data())
def test_drawn_sheets_and_house_rules_open_a_duel(shared, ruleset, data):
    fighters = [data.draw(sheets(ruleset, name)) for name in ("Ann", "Bo")]
    assert list(shared.new(ruleset, fighters, house_rules=data.draw(house_rules(ruleset))).fighters) == [
        "Ann",
        "Bo",
    ]


@pytest.mark.parametrize("ruleset", PAIRS)
@settings(max_examples=10)
@given(data=st.data())
def test_a_drawn_duel_is_legal_and_finished(shared, ruleset, data):
    duel = data.draw(duels(ruleset))
    stored = shared.import_text(duel.text)
    assert (stored.step, stored.outcome) == (len(duel.inputs), duel.state.outcome)
    assert stored.outcome is not None


def test_hypothesis_finds_a_duel_that_one_asks_for():
    quick = settings(phases=["generate"])
    duel = find(
        duels(EXAMPLES / "koll.duel"), lambda d: d.state.outcome.winners == ("Fell Beast",), settings=quick
    )
    assert duel.state.fighter("Koll").con <= 0


@pytest.mark.parametrize("ruleset", PAIRS)
def test_a_real_store_agrees_with_the_model(ruleset):
    run_state_machine_as_test(
        store_machine(ruleset), settings=settings(max_examples=5, stateful_step_count=20)
    )


def test_the_machine_notices_a_store_that_forgets_its_retry_keys(monkeypatch):
    monkeypatch.setattr(ledgers, "retried", lambda *_: None)
    quick = settings(max_examples=30, stateful_step_count=20, phases=["generate"], report_multiple_bugs=False)
    with pytest.raises((Refusal, AssertionError)):
        run_state_machine_as_test(store_machine("heroic"), settings=quick)
