"""A tavern brawl: a whole rule set for duellog, in one file."""

from typing import Annotated

from msgspec.structs import replace

from duellog import (
    Event,
    Fighter,
    Fold,
    HouseRules,
    MoveInfo,
    MoveQuestion,
    RollQuestion,
    RuleSet,
    Sheet,
    State,
    Wound,
    about,
    state_invariant,
    step_invariant,
)


class BrawlSheet(Sheet, frozen=True, kw_only=True):
    grit: Annotated[int, about("the damage it takes to floor them", 1, 99, usual=(1, 4, 9))] = 6
    skill: Annotated[int, about("added to every punch", -2, 2)] = 0


class BrawlRules(HouseRules, frozen=True, kw_only=True):
    breath: Annotated[int, about("breath for each fighter, each round", 1, 9)] = 3
    wait_cost: Annotated[int, about("the breath that a wait costs", 0, 9, usual=(1, 2))] = 1


class RoundBegan(Event, frozen=True):
    round: int
    breath: int


class Acted(Event, frozen=True):
    fighter: str
    move: str
    breath_left: int


class Missed(Event, frozen=True):
    fighter: str


class Wounded(Wound, frozen=True):
    grit_left: int


class Floored(Event, frozen=True):
    fighter: str


class Brawler(Fighter, frozen=True, kw_only=True):
    grit: int
    breath: int = 0
    #: A punch that is declared, and not yet rolled.
    throwing: str = ""


class Brawl(State, frozen=True, kw_only=True):
    rules: BrawlRules
    sheets: tuple[BrawlSheet, ...]
    fighters: tuple[Brawler, ...]


def start(sheets, rules):
    fighters = tuple(Brawler(name=sheet.name, grit=sheet.grit) for sheet in sheets)
    return Brawl(rules=rules, sheets=sheets, fighters=fighters, names=tuple(each.name for each in sheets))


evolve = Fold()


@evolve.on(RoundBegan)
def round_began(state, event):
    fighters = tuple(replace(each, breath=event.breath) for each in state.fighters)
    return replace(state, round=event.round, fighters=fighters)


@evolve.on(Acted)
def acted(state, event):
    punch = "" if event.move == "wait" else event.move
    return state.with_fighter(event.fighter, breath=event.breath_left, throwing=punch)


@evolve.on(Missed)
def missed(state, event):
    return state.with_fighter(event.fighter, throwing="")


@evolve.on(Wounded)
def wounded(state, event):
    return state.with_fighter(event.by, throwing="").with_fighter(event.fighter, grit=event.grit_left)


@evolve.on(Floored)
def floored(state, event):
    return state.with_fighter(event.fighter, out="is floored")


# The breath that a punch costs, the total that it needs on a d6, and its damage.
PUNCHES = {"jab": (1, 3, 1), "haymaker": (2, 5, 4)}
MOVES = [
    MoveInfo("jab", "1 damage on 3 or more", "1 breath"),
    MoveInfo("haymaker", "4 damage on 5 or more", "2 breath"),
    MoveInfo("wait", "do nothing", "1 breath", essential=True),
]


def waiting(state):
    if thrower := next((each for each in state.fighters if each.throwing), None):
        return [RollQuestion(thrower.name, thrower.throwing, count=1, sides=6)]
    fresher = max(state.fighters, key=lambda each: each.breath)
    punches = [name for name, (cost, _, _) in PUNCHES.items() if cost <= fresher.breath]
    return [MoveQuestion(fresher.name, (*punches, "wait"))]


def carry_on(turn):
    state = turn.state
    if turn.end_if_decided() or any(each.breath or each.throwing for each in state.fighters):
        return
    if not turn.end_if_out_of_rounds():
        turn.emit(RoundBegan(state.round + 1, state.rules.breath))


def on_move(turn, name, move):
    cost = turn.state.rules.wait_cost if move == "wait" else PUNCHES[move][0]
    turn.emit(Acted(name, move, max(turn.state.fighter(name).breath - cost, 0)))
    carry_on(turn)


def on_roll(turn, question, dice):
    name, punch = question.fighter, question.purpose
    _, needed, damage = PUNCHES[punch]
    (target,) = (each for each in turn.state.fighters if each.name != name)
    if turn.roll(question, dice, (("skill", turn.state.sheet(name).skill),), needed).success:
        turn.emit(Wounded(target.name, name, punch, damage, max(target.grit - damage, 0)))
        if damage >= target.grit:
            turn.emit(Floored(target.name))
    else:
        turn.emit(Missed(name))
    carry_on(turn)


def narrate(event):
    match event:
        case RoundBegan():
            return f"Round {event.round}: {event.breath} breath each."
        case Acted():
            return f"{event.fighter} chooses {event.move}, with {event.breath_left} breath left."
        case Missed():
            return ""
        case Wounded():
            return f"{event.fighter} takes {event.damage}, and has {event.grit_left} grit left."
        case Floored():
            return f"{event.fighter} goes down."
    return None


@state_invariant("whoever has no grit is out")
def no_grit_no_fight(state):
    return all(each.grit > 0 or each.out for each in state.fighters)


@step_invariant("grit never comes back")
def no_healing(step):
    return all(each.grit <= step.before.fighter(each.name).grit for each in step.after.fighters)


RULESET = RuleSet(
    name="brawl",
    title="A tavern brawl",
    sheet=BrawlSheet,
    house_rules=BrawlRules,
    state=Brawl,
    start=start,
    evolve=evolve,
    moves=MOVES,
    waiting=waiting,
    begin=carry_on,
    on_move=on_move,
    on_roll=on_roll,
    narrate=narrate,
    invariants=[no_grit_no_fight, no_healing],
)
