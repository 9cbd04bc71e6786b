import pytest

from duellog.commands.invariants import Transition, first_broken, state_invariant, step_invariant
from duellog.errors import MalformedInput
from duellog.events import SecretEvent
from duellog.events.common import DuelEnded, Wound, Yielded
from duellog.events.inputs import End, Yield
from support.refusals import refusal

EVENTS = (Yielded("Ann"), DuelEnded((), "so"))
STEP = Transition("before", Yield("Ann"), EVENTS, "after")
RULING = Transition("before", End(None), EVENTS, "after")


def test_a_step_finds_its_events_by_type():
    assert STEP.events_of(Yielded) == [Yielded("Ann")]


def test_an_invariant_holds_unless_it_returns_something_false():
    holds = [state_invariant("a")(lambda state: state == "after"), step_invariant("b")(lambda step: None)]
    broken = step_invariant("c")(lambda step: step is not STEP)
    assert first_broken(holds, STEP) is None
    assert first_broken([*holds, broken], STEP) == (broken, "")
    assert [(each.name, each.over) for each in holds] == [("a", "state"), ("b", "step")]


def test_a_failed_assertion_gives_its_message():
    @state_invariant("never")
    def never(state):
        raise AssertionError(f"it is {state}")

    assert first_broken([never], STEP) == (never, "it is after")


def test_a_ruling_answers_to_state_invariants_only():
    step, state = step_invariant("step")(lambda _: False), state_invariant("state")(lambda _: False)
    assert first_broken([step, state], RULING, ruled=True) == (state, "")
    assert first_broken([step, state], STEP, ruled=True) == (step, "")


@pytest.mark.parametrize("declare", [state_invariant, step_invariant])
def test_an_invariant_can_give_way_to_rulings(declare):
    meek = declare("meek", despite_rulings=False)(lambda _: False)
    assert first_broken([meek], STEP) == (meek, "")
    assert first_broken([meek], STEP, ruled=True) is None


@pytest.mark.parametrize("declare", [state_invariant, step_invariant])
def test_a_decorator_with_no_name_is_refused_and_not_lost(declare):
    assert refusal(MalformedInput, declare, lambda _: False) == (
        'An invariant needs a name, as in @step_invariant("nobody heals").'
    )


def test_events_are_found_by_the_name_of_their_class_or_its_base():
    class Cut(Wound, frozen=True):
        pass

    step = Transition(None, None, (Yielded("Ann"), cut := Cut("Ann", "Bo", "cut", 1)), None)
    assert step.events_of("Cut") == step.events_of("Wound") == [cut]
    assert step.events_of("DuelEnded") == []
    assert refusal(LookupError, step.events_of, "Cutt") == "no event is called 'Cutt'"


def test_an_invariant_on_one_kind_of_event_is_checked_only_on_steps_that_have_one(toy):
    never = step_invariant("nobody keeps a secret", on=SecretEvent)(lambda step: False)

    class Whispered(SecretEvent, frozen=True):
        pass

    state = toy().state
    quiet, secret = (Transition(state, Yield("Ann"), (e,), state) for e in (Yielded("Ann"), Whispered("Ann")))
    assert (first_broken([never], quiet), first_broken([never], secret)) == (None, (never, ""))
    with pytest.raises(TypeError, match="on must be type"):
        step_invariant("by name", on="Wounded")
