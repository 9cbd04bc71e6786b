"""Each invariant fails on a step that has been tampered with."""

import pytest
from msgspec.structs import replace

from duellog.commands.gladiator import invariants
from duellog.commands.invariants import first_broken
from duellog.events import gladiator as events
from duellog.rulesets.gladiator import RULESET
from support.tampering import event, fighter, sheet, step_of

MAXIMUS, SPARTACUS = "Maximus", "Spartacus"


def also(*added):
    return lambda step: replace(step, events=(*step.events, *added))


def both(first, second):
    return lambda step: second(first(step))


def netted(name):
    return fighter("after", name, entangled=True)


TAMPERINGS = [
    (invariants.cards_are_unique, 5, fighter("after", MAXIMUS, discards=("5d",))),
    (invariants.cards_are_unique, 5, fighter("after", MAXIMUS, hand=("7h",))),
    (invariants.cards_come_from_somewhere, 5, event(events.CardPlayed, card="As")),
    (invariants.cards_come_from_somewhere, 5, event(events.CardPlayed, role="blind")),
    (invariants.values_add_up, 6, event(events.CardPlayed, value=1)),
    (invariants.values_add_up, 8, event(events.CardPlayed, value=6)),
    (invariants.blows_are_earned, 14, event(events.BlowLanded, margin=2)),
    (
        invariants.blows_are_earned,
        14,
        event(events.BlowLanded, fighter=MAXIMUS, against=SPARTACUS, margin=-1),
    ),
    (invariants.blows_are_earned, 34, also(events.BlowLanded(MAXIMUS, SPARTACUS, "weapon", 0))),
    (invariants.blows_are_earned, 53, event(events.BlowLanded, margin=10)),
    (invariants.wounds_never_heal, 15, fighter("after", MAXIMUS, head=0)),
    (invariants.wounds_add_up, 15, event(events.Wounded, damage=2)),
    (invariants.wounds_add_up, 15, event(events.Wounded, location="head")),
    (invariants.wounds_add_up, 16, fighter("after", MAXIMUS, torso=1)),
    (invariants.wounds_add_up, 18, event(events.Wounded, modifiers=())),
    (invariants.guards_hold, 9, sheet(SPARTACUS, armor=("torso",))),
    (invariants.guards_hold, 10, sheet(MAXIMUS, armor=("head",))),
    (invariants.guards_hold, 39, sheet(SPARTACUS, face_shield=True)),
    (invariants.guards_hold, 6, fighter("before", MAXIMUS, entangled=True)),
    (invariants.tricks_wear_off, 10, fighter("after", SPARTACUS, kicked=True)),
    (invariants.tricks_wear_off, 10, fighter("after", SPARTACUS, sand=True)),
    (invariants.tricks_wear_off, 10, fighter("after", SPARTACUS, gouged=True)),
    (invariants.the_net_holds, 6, netted(MAXIMUS)),
    (invariants.the_net_holds, 6, also(events.Freed(MAXIMUS))),
    (invariants.the_net_holds, 6, both(netted(MAXIMUS), event(events.InitiativeSettled, reason="given up"))),
    (invariants.the_net_holds, 8, both(netted(SPARTACUS), also(events.InitiativeContested((SPARTACUS,))))),
    (invariants.the_net_costs_the_lead, 8, netted(MAXIMUS)),
    (invariants.the_leader_stands, 8, fighter("after", MAXIMUS, out="yielded")),
    (invariants.the_dead_lie_down, 8, fighter("after", MAXIMUS, head=6)),
    (invariants.the_dead_lie_down, 8, fighter("after", MAXIMUS, torso=8)),
    (invariants.the_dead_lie_down, 28, fighter("after", MAXIMUS, right_leg=6)),
    (invariants.the_living_stand, 85, fighter("after", MAXIMUS, right_leg=5)),
]


@pytest.mark.parametrize(
    ("invariant", "number", "tamper"), TAMPERINGS, ids=lambda it: getattr(it, "name", "")
)
def test_an_invariant_holds_of_the_real_step_and_fails_on_a_false_one(invariant, number, tamper):
    step = step_of("maximus", number)
    assert first_broken([invariant], step) is None
    assert first_broken([invariant], tamper(step)) is not None


def test_every_invariant_is_shown_to_fail():
    assert {each.name for each, _, _ in TAMPERINGS} == {each.name for each in RULESET.invariants}
