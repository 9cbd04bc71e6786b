"""Finds duels, names them, and lists them alone or as a family."""

from msgspec import Struct, json
from msgspec.structs import replace

from ...commands.names import name_key, read_label
from ...errors import Conflict, NotFound, StoreError, quote
from ...projections.narration import listed
from ...projections.state import Outcome
from ...store import derived, ledgers, log
from ...store.derived import Listed
from ...store.transaction import Transaction
from ..notation.text import storable
from .stream import DAMAGE

_SHOWN = 5


class Listing(Struct, frozen=True, kw_only=True):
    """A duel as `list` and `tree` show it."""

    id: str
    name: str | None
    title: str
    ruleset: str
    fighters: list[str]
    step: int
    outcome: Outcome | None
    created: str
    updated: str
    archived: bool
    parent: str | None
    forked_at: int | None


def resolve(tx: Transaction, typed: str) -> str:
    """The id that `typed` is, or names, or is the unique start of."""
    key = name_key(storable(typed))
    if log.head(tx, key) is not None:
        return key
    if named := ledgers.named(tx, key):
        return named
    begun = log.ids(tx, _SHOWN + 1, key, key + "\U0010ffff") if key else []
    if len(begun) == 1:
        return begun[0]
    if derived.summary(tx, key):
        return key
    if begun:
        more = ["others"] if len(begun) > _SHOWN else []
        raise NotFound(f"{quote(typed)} could be {listed(begun[:_SHOWN] + more, 'or')}.")
    raise NotFound(f"There is no duel {quote(typed)}.", "Give an id, a unique start of one, or a name.")


def name_owner(tx: Transaction, name: str) -> str | None:
    key = name_key(name)
    return key if log.head(tx, key) else ledgers.named(tx, key)


def rename(tx: Transaction, duel: str, typed: str) -> None:
    """The writer must hold the lock `NAMES`."""
    name = read_label(typed, "A duel's name")
    if (owner := name_owner(tx, name)) not in (None, duel):
        raise Conflict(f"The name {quote(name)} belongs to duel {owner}.")
    label = ledgers.label(tx, duel)
    if label.name != name:
        ledgers.keep_label(tx, duel, replace(label, name=name, name_key=name_key(name)))


def listing(row: Listed) -> Listing:
    try:
        fighters = json.decode(row.fighters, type=list[str])
        outcome = json.decode(row.outcome or "null", type=Outcome | None)
    except DAMAGE:
        raise _unlisted(row.duel_id) from None
    return Listing(
        id=row.duel_id,
        name=row.name,
        title=row.title,
        ruleset=row.ruleset,
        fighters=fighters,
        step=row.head,
        outcome=outcome,
        created=row.created,
        updated=row.updated,
        archived=bool(row.archived),
        parent=row.parent,
        forked_at=row.forked_at,
    )


def _unlisted(duel: str) -> StoreError:
    return StoreError(f"The summary of duel {duel} is missing or damaged. Run duellog rebuild.")


def listing_of(tx: Transaction, duel: str) -> Listing:
    row = derived.listed(tx, duel)
    if row is None:
        raise _unlisted(duel)
    return listing(row)


def tree(tx: Transaction, duel: str) -> list[Listing]:
    """The whole family, root first, with each fork after its parent in the order of the steps they leave."""
    ancestry = log.ancestry(tx, duel)
    root = str(ancestry[-1].parent) if ancestry else duel
    children: dict[str | None, list[Listing]] = {}
    for each in log.descendants(tx, root):
        fork = listing_of(tx, each)
        children.setdefault(fork.parent, []).append(fork)
    # Flat, and without recursion, since a family may be 1,000 deep.
    family, waiting = [], [listing_of(tx, root)]
    while waiting:
        family.append(waiting.pop())
        forks = children.pop(family[-1].id, [])
        waiting += sorted(forks, key=lambda fork: (fork.forked_at or 0, fork.created), reverse=True)
    return family
