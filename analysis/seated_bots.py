"""Lets the bots that have seats make their moves. Each move is a request of its own, like a person's."""

from contextlib import suppress

from msgspec.structs import replace

from ..duels.decider import dice
from ..duels.decider.state import bot_due
from ..duels.handlers.messages import Inputs, Receipt, Sender
from ..duels.handlers.submit import submit
from ..duels.queries.position import Position, position
from ..duels.repository.draft import Full
from ..duels.repository.repository import Repository
from ..duels.secrecy.seat_view import SeatView
from ..errors import DuellogError, OutOfTurn, Refusal, StoreError, from_plug_in, located
from ..events.inputs import REFEREE


def seated_command(repository: Repository, duel: str) -> tuple[Sender, Inputs] | None:
    """What the first awaited bot sends. It stands only while that question is open, so it lands once."""
    with repository.reading(duel) as stream:
        ruleset, state = stream.ruleset, stream.now
        if stream.label.archived or (name := bot_due(ruleset, state)) is None:
            return None
        seed = stream.seed(state.commitment)
    # Imported here, so that a duel with no bot starts without them.
    from .handlers import bot_line

    whim = dice.whim(seed, name, state.step) if seed else None
    line = bot_line(ruleset, state, name, state.bots[name], whim)
    return Sender(by=name, origin="bot"), Inputs(lines=[line], expect=state.step)


def play_seats(repository: Repository, duel: str) -> bool:
    """Until no bot is awaited. False if none was."""
    last = None
    while command := seated_command(repository, duel):
        sender, last = command
        try:
            submit(repository, sender, duel, last)
        except Refusal:
            # Unless a server, or anybody else, has moved first, it would be refused again.
            with repository.reading(duel) as stream:
                if stream.head.step == last.expect:
                    raise
    return last is not None


def _cause(error: Exception, seat: str | None) -> str:
    if not (seat == REFEREE or isinstance(error, Full | StoreError)):
        # It may quote the bot's cards.
        return "Only the referee is told why."
    if isinstance(error, Refusal):
        return error.cause
    return str(error) if isinstance(error, DuellogError) else located(error)


def played_on(repository: Repository, shown: Position, seat: str | None, *, host: bool = False) -> Position:
    """The position once the bots have moved, with what `shown` had to say. The `host` runs the store."""
    if not shown.bots:
        return shown
    stuck = ""
    try:
        play_seats(repository, shown.id)
    except Exception as error:
        if not (isinstance(error, DuellogError) or from_plug_in(error)):
            raise
        # What came before is stored. Whoever got an error would send it again.
        stuck = f"A bot cannot go on. {_cause(error, REFEREE if host else seat)}"
    now = shown
    with suppress(StoreError), repository.reading(shown.id) as stream:
        now = position(SeatView(stream, seat), stream.now)
    notice = " ".join(filter(None, [shown.notice or "", stuck])) or shown.notice
    return replace(now, notice=notice, followed=shown.followed)


def submit_and_play(repository: Repository, sender: Sender, duel: str, asked: Inputs) -> Receipt:
    """No bot moves between the lines, so no refusal of one can tell what a bot would do."""
    seat = sender.seat
    try:
        receipt = submit(repository, sender, duel, asked)
    except OutOfTurn:
        # A duel that was imported, or whose process was stopped, may still wait for a bot.
        if not play_seats(repository, duel):
            raise
        receipt = submit(repository, sender, duel, asked)
    shown = played_on(repository, receipt.position, seat)
    if receipt.repeated and shown.bots | receipt.position.bots:
        shown = _first_answer(repository, receipt.position, seat)
    return replace(receipt, position=shown)


def _first_answer(repository: Repository, sent: Position, seat: str | None) -> Position:
    """Where the bots left off after those lines."""
    with repository.reading(sent.id) as stream:
        typed = (each.step - 1 for each in stream.records(sent.step + 1) if each.origin == "typed")
        return position(SeatView(stream, seat), stream.at(next(typed, stream.head.step)))
