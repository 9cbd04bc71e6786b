"""The state of a gladiator duel, with what is half done."""

from msgspec import Struct

from ...events.gladiator import (
    DECK,
    BlowLanded,
    CardPlayed,
    GladiatorRules,
    GladiatorSheet,
    Location,
)
from ..ranking import Ranking
from ..state import Fighter, Frame, State

#: In a view, a card that the seat cannot see.
HIDDEN = "??"
_WHOLE_DECK = dict.fromkeys(DECK)


class Gladiator(Fighter, frozen=True, kw_only=True):
    # Wounds, by location.
    head: int = 0
    torso: int = 0
    right_arm: int = 0
    left_arm: int = 0
    right_leg: int = 0
    left_leg: int = 0

    kicked: bool = False
    sand: bool = False
    gouged: bool = False
    entangled: bool = False
    #: The diamonds played so far toward leaving the net.
    struggle: int = 0

    hand: tuple[str, ...] = ()
    #: Until all have chosen: the cards to keep, or none of them to break off.
    choice: tuple[str, ...] | None = None
    discards: tuple[str, ...] = ()
    #: Face up this round, blind cards included.
    played: tuple[str, ...] = ()


class AwaitingHands(Frame, frozen=True):
    """Everybody's draw, and then everybody's choice."""


class AwaitingBreaks(Frame, frozen=True):
    rolls: Ranking


class AwaitingInitiative(Frame, frozen=True):
    rolls: Ranking


class AwaitingLead(Frame, frozen=True):
    pass


class AwaitingBlindCard(Frame, frozen=True):
    fighter: str
    against: str


class AwaitingAnswer(Frame, frozen=True):
    """To the first of the exchange's leads."""


class AwaitingLocation(Frame, frozen=True):
    blow: BlowLanded


class Exchange(Struct, frozen=True, gc=False):
    """From a lead until the initiative is settled. Three-way, that spans both answers."""

    #: Those not yet answered.
    leads: tuple[CardPlayed, ...]
    #: The responders whose cards would take the initiative.
    claims: tuple[str, ...] = ()
    #: Who the referee has said will lead next.
    promised: str | None = None


class Arena(State, frozen=True, kw_only=True):
    rules: GladiatorRules
    sheets: tuple[GladiatorSheet, ...]
    fighters: tuple[Gladiator, ...]
    frame: (
        AwaitingHands
        | AwaitingBreaks
        | AwaitingInitiative
        | AwaitingLead
        | AwaitingBlindCard
        | AwaitingAnswer
        | AwaitingLocation
    ) = AwaitingHands()
    #: None before it is first rolled for, and once its holder is out.
    initiative: str | None = None
    exchange: Exchange | None = None

    def fighter(self, name: str) -> Gladiator:
        return self.fighters[self.names.index(name)]

    def sheet(self, name: str) -> GladiatorSheet:
        return self.sheets[self.names.index(name)]

    def has_lost(self, fighter: Gladiator, location: Location) -> bool:
        lost: bool = getattr(fighter, location) >= getattr(self.rules.capacity, location)
        return lost

    def weapon(self, fighter: Gladiator) -> str:
        """What the right hand still holds, or "none"."""
        return (
            self.sheet(fighter.name).weapon if fighter.right_arm < self.rules.capacity.right_arm else "none"
        )

    def off_hand(self, fighter: Gladiator) -> str:
        """What the left hand still holds, or "none"."""
        return (
            self.sheet(fighter.name).off_hand if fighter.left_arm < self.rules.capacity.left_arm else "none"
        )

    def foes(self, name: str) -> list[str]:
        foes = []
        for fighter in self.fighters:
            if fighter.name != name and not fighter.out:
                foes.append(fighter.name)
        return foes

    def undealt(self) -> tuple[str, ...]:
        """In a view, this includes the cards that are hidden."""
        deck = _WHOLE_DECK.copy()
        for fighter in self.fighters:
            for card in fighter.hand + fighter.discards + fighter.played:
                deck.pop(card, None)
        return tuple(deck)


def start(sheets: tuple[GladiatorSheet, ...], rules: GladiatorRules) -> Arena:
    names = tuple(sheet.name for sheet in sheets)
    return Arena(rules=rules, sheets=sheets, names=names, fighters=tuple(Gladiator(name=n) for n in names))
