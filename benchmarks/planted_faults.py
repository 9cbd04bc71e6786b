"""Faults that show only when rare conditions meet, each planted in a copy of a built-in rule set.

A fault records one kind of event wrongly, and only the rule set's own invariants and the general laws look
for it. Nothing but public names is used.
"""

from dataclasses import replace
from typing import NamedTuple

from duellog import Fold, get_ruleset


class Fault(NamedTuple):
    ruleset: str
    event: str
    #: Given the state before the event, the event and its fighter, says whether the fault shows.
    when: object
    #: Given the state after the event and its fighter, gives the wrong state.
    then: object
    name: str

    def planted(self):
        sound = get_ruleset(self.ruleset)
        (kind,) = [each for each in sound.evolve if each.__name__ == self.event]
        evolve = Fold(sound.evolve)

        @evolve.on(kind)
        def wrongly(state, event):
            after = sound.evolve(state, event)
            try:
                if not self.when(state, event, state.fighter(event.fighter)):
                    return after
                return self.then(after, after.fighter(event.fighter))
            except AttributeError as error:
                # As an ordinary error it would pass for the fault itself.
                raise SystemExit(f"'{self.name}' no longer applies: {error}") from error

        return replace(sound, evolve=evolve)


def adds(key, amount):
    return lambda state, me: state.with_fighter(me.name, **{key: getattr(me, key) + amount})


def sets(**values):
    return lambda state, me: state.with_fighter(me.name, **values)


def crashes(state, me):
    raise KeyError(me.name)


def has(fighter, *conditions):
    return set(conditions) <= set(fighter.conditions)


def hurt_to(state, fighter, key, most):
    return getattr(fighter, key) <= most < getattr(state.sheet(fighter.name), key)


def lost(state, fighter, *places):
    return sum(state.has_lost(fighter, place) for place in places)


ARMS, LEGS = ("right_arm", "left_arm"), ("right_leg", "left_leg")
FAULTS = []


def fault(ruleset, event, then):
    return lambda when: FAULTS.append(Fault(ruleset, event, when, then, when.__name__.replace("_", " ")))


@fault("heroic", "Wounded", adds("con", 1))
def a_critical_on_the_bound_and_distracted(state, event, me):
    return state.frame.critical and has(me, "bound", "distracted")


@fault("heroic", "GroundGiven", sets(room=-1))
def the_last_step_back_when_disarmed_and_tripped(state, event, me):
    return event.room == 0 and has(me, "disarmed", "tripped")


@fault("heroic", "Riposted", adds("cp", 1))
def a_riposte_when_flanked_and_down_to_con_2(state, event, me):
    return has(me, "flanked") and hurt_to(state, me, "con", 2)


@fault("heroic", "LastActionGranted", crashes)
def a_last_action_when_distracted(state, event, me):
    return has(me, "distracted")


@fault("heroic", "Fumbled", adds("cp", 1))
def a_fumble_when_overextended_and_out_of_room(state, event, me):
    return has(me, "overextended") and not me.room


@fault("heroic", "Parried", adds("cp", 1))
def a_parry_with_no_room_and_both_down_to_con_2(state, event, me):
    pair = me, state.fighter(state.frame.attempt.fighter)
    return not me.room and all(hurt_to(state, each, "con", 2) for each in pair)


@fault("heroic", "ConditionGained", adds("con", 1))
def a_fifth_condition_when_wounded(state, event, me):
    return len({*me.conditions, event.condition}) == 5 and me.con < state.sheet(me.name).con


@fault("swashbuckler", "Bashed", sets(ap=1))
def a_bash_by_the_disarmed_on_end_0(state, event, me):
    return state.fighter(event.by).dropped_in is not None and not state.fighter(event.by).endurance


@fault("swashbuckler", "Recovered", adds("endurance", 1))
def a_recovery_when_down_to_dex_2(state, event, me):
    return hurt_to(state, me, "dexterity", 2)


@fault("swashbuckler", "WoundPlaced", adds("endurance", 1))
def a_wound_that_leaves_str_1_and_dex_1_of_more(state, event, me):
    sheet = state.sheet(me.name)
    return (event.strength, event.dexterity) == (1, 1) and min(sheet.strength, sheet.dexterity) > 1


@fault("swashbuckler", "Disarmed", crashes)
def a_disarm_with_both_down_to_str_3(state, event, me):
    return all(hurt_to(state, each, "strength", 3) for each in (me, state.fighter(event.by)))


@fault("swashbuckler", "DefenceHeld", sets(ap=-1))
def a_bullfight_when_disarmed_and_on_end_0(state, event, me):
    return event.move == "bullfight" and me.dropped_in is not None and not me.endurance


@fault("swashbuckler", "Fell", sets(out=""))
def a_death_with_two_weapons_on_the_ground(state, event, me):
    return event.dead and sum(each.dropped_in is not None for each in state.fighters) > 1


@fault("swashbuckler", "Waited", adds("strength", 1))
def a_wait_when_disarmed_and_down_to_str_1(state, event, me):
    return me.dropped_in is not None and hurt_to(state, me, "strength", 1)


@fault("gladiator", "Freed", adds("torso", 1))
def an_escape_from_the_net_on_one_leg(state, event, me):
    return lost(state, me, *LEGS) == 1


@fault("gladiator", "LimbLost", adds("head", 1))
def a_second_arm_lost_in_the_net(state, event, me):
    return me.entangled and lost(state, me, *ARMS) == 2


@fault("gladiator", "TrickWorked", crashes)
def a_trick_on_the_kicked_and_entangled_with_a_limb_lost(state, event, me):
    victim = state.fighter(event.against)
    return victim.kicked and victim.entangled and lost(state, victim, *ARMS, *LEGS)


@fault("gladiator", "Wounded", adds("left_leg", 1))
def a_wound_in_the_net_when_one_from_death_in_both_places(state, event, me):
    return me.entangled and (me.head, me.torso) == (5, 7)


@fault("gladiator", "TrickCountered", adds("torso", 1))
def a_counter_with_sand_in_the_eyes_and_no_weapon_arm(state, event, me):
    other = state.fighter(event.against)
    return other.sand and lost(state, other, "right_arm")


@fault("gladiator", "Fell", sets(out=""))
def a_fall_with_every_limb_lost(state, event, me):
    return lost(state, me, *ARMS, *LEGS) == 4
