"""A sentence for each event of a Heroic duel, with its arithmetic."""

from ...events import heroic as events
from ...events.common import DiceRolled, Event
from ..narration import arithmetic, listed, terms

_DEFENCES = {"block": "blocks", "parry": "parries", "sidestep": "sidesteps", "avoid": "avoids"}
_ACTIONS = {
    "attack": "attacks",
    "minor": "makes a minor attack",
    "trip": "tries to trip",
    "knock": "tries to knock",
    "bind": "tries to bind",
    "disarm": "tries to disarm",
    "distract": "tries to distract",
    "maneuver": "tries to maneuver",
}


def narrate(event: Event) -> str | None:
    match event:
        case DiceRolled():
            return _roll(event)
        case events.RoundBegan(round=number):
            return f"Round {number} begins."
        case events.PointsGranted():
            return _grant(event)
        case events.PushChosen(fighter=name, push=push):
            return f"{name} chooses push {push} in secret."
        case events.PushesRevealed(pushes=pushes):
            return f"The pushes are revealed: {listed(map(_push, pushes))}."
        case events.OrderSettled(order=order, tied=tied):
            opening = "The round is tied, and the order" if tied else "The order"
            return f"{opening} is {', '.join(order)}: {order[0]} has the momentum."
        case events.MomentumGained(fighter=name):
            return f"{name} has the momentum."
        case events.MomentumKept(fighter=name):
            return f"{name} keeps the momentum."
        case events.ActionDeclared(fighter=name, move=move, target=target):
            return f"{name} declares {move}{f' at {target}' if target else ''} ({_price(event)})."
        case events.AnswerDeclared(fighter=name, move=move):
            return f"{name} answers with {move} ({_price(event)})."
        case events.Riposted(fighter=name, cost=cost, left=left):
            return f"{name} ripostes ({f'{cost} CP' if cost else 'free'}, {left} CP left)."
        case events.Passed(fighter=name, asked=asked):
            return f"{name} passes." if asked else f"{name} can only pass."
        case events.Taken(fighter=name, asked=asked):
            return f"{name} takes it." if asked else f"{name} can only take it."
        case events.Held(fighter=name, asked=asked):
            return f"{name} holds." if asked else f"{name} can only hold."
        case events.StackContinued(fighter=name, move=move):
            return f"{name} goes on with {move}."
        case events.ExposureCounted(fighter=name, hit_on=hit_on, needed=needed):
            return f"{name} is hit on {hit_on} {needed - hit_on:+} exposed = {needed}."
        case events.RetreatCounted(fighter=name, rolled=rolled, total=total):
            return f"{name} must beat {rolled} {total - rolled:+} retreat = {total}."
        case events.Fumbled(fighter=name):
            return f"{name} fumbles."
        case events.Parried(fighter=name, free_riposte=True):
            return f"{name} has earned a free riposte."
        case events.BlowLanded(fighter=name, critical=critical):
            return f"The blow lands on {name}{', past any armor and hide' if critical else ''}."
        case events.FlatDamage(fighter=name, amount=amount, modifiers=modifiers, total=total):
            working = f"{terms(modifiers)} = {total}" if modifiers else ""
            return f"{name} does flat damage: {amount}{working}."
        case events.FumbleRisked() | events.Threatened() | events.Parried():
            return ""  # The roll before it has told the story.
        case events.Wounded(fighter=name, damage=damage, rolled=rolled, absorbed=absorbed, con=con):
            working = f" ({rolled}{terms(absorbed)})" if absorbed else ""
            return f"{name} takes {damage or 'no'} damage{working} and is on con {con}."
        case events.ConditionGained(fighter=name, condition=condition):
            return f"{name} is {condition}."
        case events.ConditionsEnded(fighter=name, conditions=conditions):
            return f"{name} is no longer {listed(conditions, 'or')}."
        case events.GroundGiven(fighter=name, room=room, to=to):
            return f"{name} gives a step of ground{f' to {to}' if to else ''} (room {room})."
        case events.LastActionGranted(fighter=name, slayer=slayer):
            return f"{name} moved at the same moment as {slayer}, and has one last action."
        case events.Fell(fighter=name):
            return f"{name} falls."
        case events.RoundEnded(round=number, lasting=lasting):
            still = listed(f"{name} still {condition}" for name, condition in lasting)
            return f"Round {number} ends{f', with {still}' if still else ''}."
    return None


def _roll(roll: DiceRolled) -> str | None:
    name, working, die = roll.fighter, arithmetic(roll), roll.dice[0]
    if roll.purpose == "fumble":
        return f"{name} checks for a fumble: {working}, {'a second 1' if die == 1 else 'no fumble'}."
    if roll.purpose == "tie-break":
        return f"{name} rolls to break the tie: {working}."
    if roll.needed is None:
        return None
    natural = f"a natural {die}, which {'succeeds' if roll.success else 'fails'}" if die in (1, 20) else ""
    if roll.purpose in _DEFENCES:
        verb = _DEFENCES[roll.purpose] if roll.success else f"fails to {roll.purpose}"
        verb += f" with {roll.move}" if roll.move else ""
        result = natural or f"{'beats' if roll.success else 'does not beat'} {roll.needed - 1}"
        return f"{name} {verb}: {working}, {result}."
    if roll.purpose in _ACTIONS:
        result = natural or ("success" if roll.success else "a miss")
        verb = f"tries {roll.move}" if roll.move else _ACTIONS[roll.purpose]
        return f"{name} {verb}: {working}, needs {roll.needed}: {result}."
    return None


def _grant(grant: events.PointsGranted) -> str:
    uses = (
        (grant.strikes, "strike", "strikes"),
        (grant.blocks, "block", "blocks"),
        (grant.parries, "parry", "parries"),
    )
    free = [f"a free {one}" if count == 1 else f"{count} free {many}" for count, one, many in uses if count]
    carried = f", with {grant.carried} CP left over for a push" if grant.carried else ""
    return f"{grant.fighter} has {listed([f'{grant.cp} CP', *free])}{carried}."


def _push(push: events.Push) -> str:
    carried = f"{push.carried} from last round, " if push.carried else ""
    return f"{push.fighter} {push.push}" + (f" ({carried}{push.left} CP left)" if push.push else "")


def _price(paid: events.Paid) -> str:
    parts = [f"the free {paid.free}"] if paid.free else []
    if paid.cost:
        parts.append(f"{paid.cost} CP")
    return f"{listed(parts) or 'free'}, {paid.left} CP left"
