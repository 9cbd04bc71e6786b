"""Statistics for a duel, and for a fighter across duels. Undone steps do not count."""

from collections.abc import Iterator

from msgspec import Struct

from ...commands.names import name_key
from ...errors import NotFound, quote
from ...events.inputs import REFEREE, Move
from ...projections.statistics import FighterStats, count_events
from ...store import derived
from ...store.transaction import Transaction
from ..repository.codec import decode_input
from ..repository.stream import Line
from .seat_view import Sight

_PAGE = 200


class Stats(Struct, frozen=True):
    duels: int
    fighters: dict[str, FighterStats]


def _count(sight: Sight, fighters: dict[str, FighterStats]) -> None:
    for stats in fighters.values():
        stats.duels += 1
    for seen in sight.records():
        if seen.undone:
            continue
        count_events(fighters, seen.events, sight.line.ruleset.attempt)
        given = None if seen.sealed else decode_input(seen.record.input)
        if isinstance(given, Move) and given.fighter in fighters:
            moves, kind = fighters[given.fighter].moves, sight.line.ruleset.kind(given.move)
            moves[kind] = moves.get(kind, 0) + 1


def of_duel(sight: Sight) -> Stats:
    fighters = {name: FighterStats() for name in sight.line.now.state.names}
    _count(sight, fighters)
    return Stats(1, fighters)


def _entered(tx: Transaction, key: str, ruleset: str | None) -> Iterator[derived.Listed]:
    after = None
    while page := derived.page(tx, _PAGE, after, ruleset=ruleset, fighter_key=key, archived=True):
        yield from page
        after = page[-1]


def of_fighter(tx: Transaction, typed: str, ruleset: str | None, *, forks: bool) -> Stats:
    """A fork repeats its parent's steps, so it counts only on request."""
    key, stats, spelling = name_key(typed), FighterStats(), None
    for row in _entered(tx, key, ruleset):
        if forks or row.parent is None:
            line = Line(tx, row.duel_id)
            name = next(each for each in line.now.state.names if name_key(each) == key)
            _count(Sight(line, REFEREE), {name: stats})
            spelling = spelling or name
    if spelling is None:
        raise NotFound(f"No stored duel has a fighter called {quote(typed)}.")
    return Stats(stats.duels, {spelling: stats})
