"""What an export from one seat lacks, and how to get it."""

from collections.abc import Iterator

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
    said, is_record = [PRIVATE] * view.private, format in ("duel", "jsonl")
    if view.seat != REFEREE and (hidden := list(_hidden(view, format, tree))):
        whose = "the spectator" if view.seat == SPECTATOR else view.seat
        said.append(f"This is {whose}'s copy, without {listed(hidden)}.{_loss(view, format)}")
        said.append("The referee's copy, by --as referee, has them.")
        if view.stream.now.game.outcome and not view.public:
            said.append("They predate the store's upgrade, and stay secret until 'referee: reveal'.")
    if tree and view.seat == REFEREE and not view.private and _has_private_forks(view):
        said.append("It includes private forks.")
    if is_record and not with_secrets and _lacks_a_seed(view):
        said.append("The seed is still secret, so it is left out. --with-secrets includes it.")
    return " ".join(said)


def _hidden(view: SeatView, format: str, tree: bool) -> Iterator[str]:
    stream = view.stream
    first = stream.outline().guest_fork_at + 1
    sealed = {not e.fighter for e in view.records() if e.sealed and (e.fighter or e.record.step >= first)}
    yield from ["hidden cards or choices"] * (False in sealed) + ["private notes"] * (True in sealed)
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


def _loss(view: SeatView, format: str) -> str:
    sealed = (each for each in view.records() if each.sealed and (format == "jsonl" or each.fighter))
    if format not in ("duel", "jsonl") or (first := next(sealed, None)) is None:
        return ""
    if format == "jsonl":
        return " It can be audited, but not imported."
    return f" It imports only as far as step {first.record.step - 1}."


def _lacks_a_seed(view: SeatView) -> bool:
    """One that has rolled, or may yet."""
    commitment, rolled = "", set()
    for record, events in view.stream.table_steps():
        commitment = commitment_in(events) or commitment
        if record.origin == "seeded" or any(getattr(each, "seeded", ()) for each in events):
            rolled.add(commitment)
    return any(not view.stream.seed_published(each) for each in rolled | ({commitment} if rolled else set()))
