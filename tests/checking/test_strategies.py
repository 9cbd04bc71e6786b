"""The strategies and the state machine, used as a user would."""

import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st
from hypothesis.stateful import run_state_machine_as_test

from duellog import DuelLog, Refusal
from duellog.store import retry_keys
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


def three_wounds_running(duel):
    hurt = [event.fighter for step in duel.steps for event in step.events_of("Wounded")]
    return any(len(set(hurt[at : at + 3])) == 1 for at in range(len(hurt) - 2))


def test_a_failure_under_given_comes_out_short_finished_and_as_a_duel_file(shared):
    @settings(phases=[Phase.generate, Phase.shrink])
    @given(duel=duels("heroic"), other=st.integers(0, 9))
    def no_streak(duel, other):
        assert not (three_wounds_running(duel) and other > 2)

    with pytest.raises(AssertionError) as caught:
        no_streak()
    notes = "\n".join(caught.value.__notes__)
    text = notes.partition("<Playout\n")[2].partition(">")[0]
    stored = shared.import_text(text)
    assert (len(stored.fighters), stored.outcome is None) == (2, False)
    assert stored.step <= 18


def test_so_does_a_duel_that_is_drawn_inside_the_test():
    last = []

    @settings(phases=[Phase.generate, Phase.shrink])
    @given(st.data())
    def rupert_never_falls(data):
        last[:] = [data.draw(duels(EXAMPLES / "zenda.duel"))]
        assert last[0].state.fighter("Rupert").strength

    with pytest.raises(AssertionError):
        rupert_never_falls()
    assert len(last[0].inputs) <= 10


def test_hypothesis_finds_a_duel_that_one_asks_for():
    quick = settings(phases=[Phase.generate])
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
    monkeypatch.setattr(retry_keys, "retried", lambda *_: None)
    quick = settings(
        max_examples=30, stateful_step_count=20, phases=[Phase.generate], report_multiple_bugs=False
    )
    with pytest.raises((Refusal, AssertionError)):
        run_state_machine_as_test(store_machine("heroic"), settings=quick)
