"""The greedy bot. It weighs each card by what the real rules would make of it, one exchange ahead."""

from random import Random

from ..commands.gladiator.cards import ATTACKS, MEANINGS, TRICKS, answering, compared, valued, wounds
from ..commands.gladiator.wounds import entangles, handicap
from ..commands.moves import split_target
from ..commands.questions import MoveQuestion
from ..events.gladiator import BlowLanded, CardPlayed
from ..projections.gladiator.state import Arena

# Everything is weighed in points of an ordinary wound.
_VITAL_WOUND = 1.5
_HALVING_A_CARD = 0.6
_NET = 6.0
_KILL = 20.0
# An ace is worth 0, so the other card's blow comes through whole.
_ACE_OPENING = 1.5
# The shares of a card's value that guard its holder, of its blow, and of its worth if saved for later.
_DEFENCE = _ATTACK = _SAVING = 0.5


def policy(view: Arena, question: MoveQuestion, random: Random) -> str:
    name = question.fighter
    moves = [move for move in question.moves if move != "break"] or list(question.moves)
    if len(moves) == 1:
        return moves[0]
    foes = view.foes(name)
    worth = {
        card: {foe: _worth(view, valued(view, name, foe, card, "lead")) for foe in foes}
        for card in view.fighter(name).hand
    }
    scores = [_score(view, move, worth) for move in moves]
    best = max(scores)
    return random.choice([move for move, score in zip(moves, scores, strict=True) if score == best])


def _score(view: Arena, move: str, worth: dict[str, dict[str, float]]) -> float:
    """`worth` is each card's against each opponent."""
    bare, target = split_target(move)
    cards = bare.split()[1:]
    if target:
        return worth[cards[0]][target]
    total = sum([max(worth[card].values()) for card in cards])
    return _outcome(view, view.exchange.leads[0], cards[0]) - _SAVING * total if view.exchange else total


def _worth(view: Arena, played: CardPlayed) -> float:
    """A card's worth against an unknown one."""
    if played.trick:
        return _trick(view, played) - _ACE_OPENING
    attack = _blow(view, played, played.value) * played.value / 6 if played.card[1] in ATTACKS else 0
    return _DEFENCE * played.value + _ATTACK * attack + _escape(played)


def _escape(played: CardPlayed) -> int:
    return played.value if played.card[1] == "d" and "entangled" in played.halved else 0


def _outcome(view: Arena, lead: CardPlayed, card: str) -> float:
    """What the responder gains by answering with this card."""
    answer = answering(view, lead, card)
    values = compared(lead, answer)
    counters = view.rules.counters
    gain: float = _escape(answer)
    if lead.trick and card not in counters:
        gain -= _trick(view, lead)
    if answer.trick and lead.card not in counters:
        gain += _trick(view, answer)
    winner, loser = (lead, answer) if values.lead > values.answer else (answer, lead)
    if values.lead != values.answer and wounds(view.rules, winner, loser):
        blow = _blow(view, winner, abs(values.lead - values.answer))
        gain += blow if winner is answer else -blow
    return gain


def _trick(view: Arena, ace: CardPlayed) -> float:
    trick, victim = TRICKS[ace.card], view.fighter(ace.against)
    wound = trick.wound(view.rules)
    if trick.wounds and getattr(victim, trick.wounds) + wound >= getattr(view.rules.capacity, trick.wounds):
        return _KILL
    halves = trick.inflicts and not getattr(victim, trick.inflicts)
    # A led trick also halves the answer, which is still in the victim's hand.
    cards = min(len(victim.hand), view.rules.cards_kept)
    return _VITAL_WOUND * wound + (_HALVING_A_CARD * cards if halves else 0)


def _blow(view: Arena, played: CardPlayed, margin: int) -> float:
    if entangles(view, played):
        return _NET
    blow = BlowLanded(played.fighter, played.against, MEANINGS[played.card[1]], margin)
    return max(margin + sum([value for _, value in handicap(view, blow)]), 0)
