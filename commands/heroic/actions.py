"""One action, in the order of play: declared, rolled, answered, resolved, and who has momentum next."""

from ...events import heroic as events
from ...events.common import DiceRolled
from ...projections.heroic import state as frames
from ...projections.heroic.state import Attempt
from ..moves import split_target
from ..questions import RollQuestion
from . import legal, modifiers
from .moves import (
    HOLD,
    MANEUVER,
    MOVES,
    PASS,
    REARM,
    RECOVER,
    RETREAT_RECOVER,
    RIPOSTE,
    TAKE,
    WAIT,
    Move,
    price,
)
from .needs import RECOVERABLE
from .rounds import Play, end_conditions, hand_momentum, next_standing, pass_on

_NATURAL = {1: False, 20: True}


def act(turn: Play, _: frames.AwaitingAction, name: str, text: str) -> None:
    bare, target = split_target(text)
    move = MOVES[bare]
    if move is PASS:
        pass_on(turn, asked=True)
    elif move.roll:
        _declare(turn, name, move, target or turn.state.opponents(name)[0].name)
    else:
        keeps_momentum = move is RECOVER and turn.state.acted
        _declare(turn, name, move, "")
        resolve_unaimed(turn, name, move)
        move_on(turn, name if keeps_momentum else next_standing(turn.state, name))


def _declare(turn: Play, name: str, move: Move, target: str) -> None:
    fighter = turn.state.fighter(name)
    free = move.free == "strike" and fighter.strikes > 0
    cost = price(move, turn.state.rules.costs, free)
    turn.emit(
        events.ActionDeclared(name, move.name, cost, "strike" if free else "", fighter.cp - cost, target)
    )


def resolve_unaimed(turn: Play, name: str, move: Move) -> None:
    if move is RECOVER:
        end_conditions(turn, name, *RECOVERABLE)
        for opponent in turn.state.opponents(name):
            end_conditions(turn, opponent.name, "withdrawn")
    elif move is WAIT:
        _wait(turn, name)
    elif move is REARM:
        end_conditions(turn, name, "disarmed")
    else:
        if move is RETREAT_RECOVER:
            end_conditions(turn, name, *RECOVERABLE)
        _retreat(turn, name)


def _wait(turn: Play, name: str) -> None:
    watchers = [each.name for each in turn.state.opponents(name) if "waiting" in each.conditions]
    for watcher in watchers:
        end_conditions(turn, watcher, "waiting")
    if not watchers:
        turn.emit(events.ConditionGained(name, "waiting", name))


def _retreat(turn: Play, name: str) -> None:
    turn.emit(events.GroundGiven(name, turn.state.fighter(name).room - 1, ""))
    turn.emit(events.ConditionGained(name, "withdrawn", name))


def roll_action(
    turn: Play, frame: frames.AwaitingActionRoll, asked: RollQuestion, dice: tuple[int, ...]
) -> None:
    state, attempt = turn.state, frame.attempt
    name, target, move = attempt.fighter, attempt.target, legal.part(attempt)
    terms = modifiers.action(state, attempt, move)
    usual, needed = state.sheet(target).hit_on, modifiers.hit_on(state, target)
    if needed != usual:
        turn.emit(events.ExposureCounted(target, usual, needed))
    roll = turn.roll(asked, dice, terms, needed, _NATURAL.get(dice[0]))
    end_conditions(turn, name, "waiting")
    if move.roll == "attack" and modifiers.tripped_for(state.fighter(target), name):
        end_conditions(turn, target, "tripped")
    # Ruling: once its own d20 is rolled the lunge is made, even if that roll is then fumbled.
    if move.lunge:
        turn.emit(events.ConditionGained(name, "exposed", name))
        turn.emit(events.ConditionGained(name, "overextended", name))
    if dice[0] == 1:
        turn.emit(events.FumbleRisked(name))
    elif dice[0] == 20:
        _succeed(turn, attempt, critical=True)
    elif roll.success:
        turn.emit(events.Threatened(target, roll.total))
        take_if_forced(turn, attempt)
    else:
        _end_part(turn, attempt, next_standing(state, name))


def roll_fumble(
    turn: Play, frame: frames.AwaitingFumbleRoll, asked: RollQuestion, dice: tuple[int, ...]
) -> None:
    attempt, name, die = frame.attempt, asked.fighter, dice[0]
    # Ruling: only the bare die counts here, so a referee's bonus keeps for the next roll.
    # It has no `success`, which statistics would show as a fumble rate of 95%.
    turn.emit(DiceRolled(name, asked.purpose, asked.sides, dice, (), die))
    if die > 1:
        _end_part(turn, attempt, next_standing(turn.state, name))
        return
    # Ruling: a natural fighter has nothing to drop, but the fumble still ends a stack.
    turn.emit(events.Fumbled(name))
    if not turn.state.sheet(name).natural:
        turn.emit(events.ConditionGained(name, "disarmed", name))
        end_conditions(turn, name, "bound")
    _end_action(turn, attempt, next_standing(turn.state, name))


def take_if_forced(turn: Play, attempt: Attempt) -> None:
    if len(legal.answers(turn.state, attempt)) == 1:
        turn.emit(events.Taken(attempt.target, asked=False))
        _succeed(turn, attempt)


def answer(turn: Play, frame: frames.AwaitingAnswer, name: str, text: str) -> None:
    move = MOVES[text]
    if move is TAKE:
        turn.emit(events.Taken(name, asked=True))
        _succeed(turn, frame.attempt)
        return
    state = turn.state
    free = bool(move.free) and legal.is_free(move, legal.answering(state, frame.attempt))
    cost = price(move, state.rules.costs, free)
    assert move.free != "riposte"
    turn.emit(
        events.AnswerDeclared(name, text, cost, move.free if free else "", state.fighter(name).cp - cost)
    )
    if move.retreats:
        _retreat(turn, name)
        turn.emit(events.RetreatCounted(name, frame.total, modifiers.to_beat(state.rules, frame.total, move)))


def roll_defence(
    turn: Play, frame: frames.AwaitingDefenceRoll, asked: RollQuestion, dice: tuple[int, ...]
) -> None:
    state, attempt, name, move = turn.state, frame.attempt, asked.fighter, MOVES[frame.answer]
    # Ruling: only an action can be fumbled. A defence's natural 1 merely fails.
    roll = turn.roll(
        asked, dice, modifiers.defence(state, name, move), frame.total + 1, _NATURAL.get(dice[0])
    )
    waited = "waiting" in state.fighter(name).conditions
    if waited:
        end_conditions(turn, name, "waiting")
    if not roll.success:
        _succeed(turn, attempt, defence=move.roll)
    elif move.roll == "parry" and not state.dying:
        end_conditions(turn, name, "exposed")
        turn.emit(events.Parried(name, free_riposte=waited or dice[0] == 20))
        hold_if_forced(turn)
    else:
        _end_part(turn, attempt, name)


def hold_if_forced(turn: Play) -> None:
    frame = turn.state.frame
    assert isinstance(frame, frames.AwaitingFollowUp)
    if len(legal.follow_ups(turn.state, frame)) == 1:
        turn.emit(events.Held(frame.attempt.target, asked=False))
        move_on(turn, frame.attempt.fighter)


def follow_up(turn: Play, frame: frames.AwaitingFollowUp, name: str, text: str) -> None:
    move, attacker = MOVES[text], frame.attempt.fighter
    if move is HOLD:
        turn.emit(events.Held(name, asked=True))
        move_on(turn, attacker)
    elif move is RIPOSTE:
        cost = price(move, turn.state.rules.costs, frame.free_riposte)
        turn.emit(events.Riposted(name, cost, turn.state.fighter(name).cp - cost))
        move_on(turn, name)
    else:
        _declare(turn, name, move, attacker)


def _succeed(turn: Play, attempt: Attempt, critical: bool = False, defence: str = "") -> None:
    name, target, move = attempt.fighter, attempt.target, legal.part(attempt)
    if move.inflicts is None:
        turn.emit(events.BlowLanded(target, critical, defence))
        return
    turn.emit(events.ConditionGained(target, move.inflicts, name))
    if move.inflicts == "disarmed":
        end_conditions(turn, target, "knocked", "bound")
    elif move is MANEUVER and (room := turn.state.fighter(target).room):
        turn.emit(events.GroundGiven(target, room - 1, name))
    _end_part(turn, attempt, target if move.blow and not (critical or defence) else name)


def roll_damage(turn: Play, frame: frames.AwaitingDamage, asked: RollQuestion, dice: tuple[int, ...]) -> None:
    state, attempt = turn.state, frame.attempt
    name, target, move = attempt.fighter, attempt.target, legal.part(attempt)
    bonus = legal.damage_dice(state.rules, state.sheet(name), move).bonus
    rolled = turn.roll(
        asked, dice, modifiers.damage(state.rules, move, sum(dice), bonus, frame.defence)
    ).total
    absorbed = () if frame.critical else modifiers.absorbed(state.rules, state.sheet(target))
    damage = max(0, rolled + sum([value for _, value in absorbed]))
    con = max(0, state.fighter(target).con - damage)
    turn.emit(events.Wounded(target, name, move.name, damage, rolled, absorbed, con))
    if con:
        _end_action(turn, attempt, name if frame.critical or frame.defence else target)
    elif target == state.tied and not frame.defence:
        turn.emit(events.LastActionGranted(target, name))
        fall_if_forced(turn, name)
    else:
        turn.emit(events.Fell(target))
        if state.dying or not turn.end_if_decided():
            move_on(turn, name)


def fall_if_forced(turn: Play, slayer: str) -> None:
    if len(legal.last_actions(turn.state, slayer)) == 1:
        turn.emit(events.Passed(turn.state.dying, asked=False))
        move_on(turn, slayer)


def act_last(turn: Play, frame: frames.AwaitingLastAction, name: str, text: str) -> None:
    move = MOVES[split_target(text)[0]]
    if move is PASS:
        turn.emit(events.Passed(name, asked=True))
        move_on(turn, frame.slayer)
    else:
        _declare(turn, name, move, frame.slayer)


def _end_part(turn: Play, attempt: Attempt, momentum: str) -> None:
    parts = MOVES[attempt.move].parts
    if parts and not attempt.continued:
        turn.emit(events.StackContinued(attempt.fighter, parts[1].name))
    else:
        _end_action(turn, attempt, momentum)


def _end_action(turn: Play, attempt: Attempt, momentum: str) -> None:
    end_conditions(turn, attempt.target, "exposed")
    move_on(turn, momentum)


def move_on(turn: Play, name: str) -> None:
    """After an action, momentum goes to `name`, unless the round is tied."""
    state = turn.state
    if state.dying:
        if not fell_the_dying(turn):
            return
        # Ruling: whatever came of a last action, the slayer, who opened the round, goes on.
        state, name = turn.state, state.order[0]
    if state.tied and not state.fighter(state.tied).out:
        name = state.tied
    elif state.fighter(name).out:
        name = next_standing(state, name)
    hand_momentum(turn, name)


def fell_the_dying(turn: Play) -> bool:
    """End a last action, and say whether the duel goes on."""
    fighter = turn.state.fighter(turn.state.dying)
    if not fighter.con and not fighter.out:
        turn.emit(events.Fell(fighter.name))
    return not turn.end_if_decided()
