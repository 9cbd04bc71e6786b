"""What an export from one seat lacks, and how to get it."""

from collections.abc import Iterator, Mapping

from ...events.inputs import REFEREE, SPECTATOR
from ...projections.narration import listed
from ...store import comments
from ..repository import lookup
from ..repository.outline import commitment_in
from ..secrecy.holdings import PRIVATE, marked
from ..secrecy.seat_view import SeatView
from .comments import in_force


def left_out(view: SeatView, format: str, *, with_secrets: bool, tree: bool) -> str:
    """It tells of what the seat may not know, such as a private comment, so it is for the referee."""
    said = [PRIVATE] if view.private else []
    if view.seat != REFEREE:
        said += _of_a_seats_copy(view, format, tree)
    elif tree and not view.private and _has_private_forks(view):
        said.append("It includes private forks.")
    if format in ("duel", "jsonl") and not with_secrets and _lacks_a_seed(view):
        said.append("The seed is still secret, so it is left out. --with-secrets includes it.")
    return " ".join(said)


def _of_a_seats_copy(view: SeatView, format: str, tree: bool) -> Iterator[str]:
    # Each sealed step's fighter, or None for a private note.
    sealed = {each.record.step: each.fighter for each in view.records() if each.sealed}
    if hidden := list(_hidden(view, sealed, format, tree)):
        whose = "the spectator" if view.seat == SPECTATOR else view.seat
        yield f"This is {whose}'s copy, without {listed(hidden)}.{_loss(view, sealed, format)}"
        yield "The referee's copy, by --as referee, has them."
        if view.stream.now.game.outcome and not view.public:
            yield "They predate the store's upgrade, and stay secret until 'referee: reveal'."


def _hidden(view: SeatView, sealed: Mapping[int, str | None], format: str, tree: bool) -> Iterator[str]:
    stream = view.stream
    if any(sealed.values()):
        yield "hidden cards or choices"
    # One that was imported sealed is in no copy.
    notes = [at for at, fighter in sealed.items() if not fighter and not stream.records_at(at)[0].is_sealed]
    if notes and notes[-1] > stream.outline().guest_fork_at:
        yield "private notes"
    # A guest's fork gains none of its parent's, and must not learn that there are any.
    refereed = SeatView(stream, REFEREE).refereed
    rows = [row for duel in refereed for row in comments.of_duel(stream.tx, duel)]
    if format in ("duel", "jsonl", "html") and any(row.kind == "private" for row, _ in in_force(rows)):
        yield "private comments"
    if format == "jsonl" and any(row.replaces for row in rows):
        yield "replaced or retracted comments"
    if tree and _has_private_forks(view):
        yield "private forks"


def _has_private_forks(view: SeatView) -> bool:
    tx = view.stream.tx
    return any(each.private for each in marked(tx, lookup.tree(tx, view.stream.duel)))


def _loss(view: SeatView, sealed: Mapping[int, str | None], format: str) -> str:
    if format == "jsonl" and any(
        owner or view.stream.records_at(at)[0].format == 1 for at, owner in sealed.items()
    ):
        return " It can be audited, but not imported."
    if format == "duel" and (moves := [step for step, fighter in sealed.items() if fighter]):
        return f" It imports only as far as step {moves[0] - 1}."
    return ""


def _lacks_a_seed(view: SeatView) -> bool:
    """One that has rolled, or may yet."""
    commitment, rolled = "", set()
    for record, events in view.stream.table_steps():
        commitment = commitment_in(events) or commitment
        if record.origin == "seeded" or any(getattr(each, "seeded", ()) for each in events):
            rolled.add(commitment)
    return any(not view.stream.seed_published(each) for each in rolled | ({commitment} if rolled else set()))
