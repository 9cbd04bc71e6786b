"""What only the service asks of the store: whom a token lets in, and what they may follow."""

import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec import Struct, json

from ..duels.notation.text import storable
from ..duels.queries.replay import Step, replay
from ..duels.repository import lookup
from ..duels.repository.allowance import Allowance
from ..duels.repository.lookup import Listing
from ..duels.repository.repository import Repository
from ..duels.repository.stream import Stream
from ..duels.secrecy.seat_view import SeatView, read_seat
from ..errors import MalformedInput
from ..events.inputs import REFEREE, SPECTATOR
from ..store import ledgers, log
from ..store.charges import Account
from ..store.ledgers import NO_DUEL
from ..store.transaction import Transaction
from . import tokens
from .tokens import OWNER, Holder, Unauthorized

_BATCH = 200
#: A page of steps ends early once it has this many bytes.
_PAGE_BYTES = 1_000_000
_ACCOUNTS_KEPT = 10_000


class Admitted(Struct, frozen=True):
    """`duel` and `seat` are empty where no duel was named."""

    holders: list[Holder]
    duel: str
    seat: str
    #: The one whose token gave the seat.
    opener: Holder
    account: Account | None


def _encoded(steps: Iterable[Step]) -> Iterator[tuple[int, bytes]]:
    size = 0
    for step in steps:
        yield step.step, (text := json.encode(step))
        if (size := size + len(text)) > _PAGE_BYTES:
            return


class Access:
    def __init__(self, repository: Repository, owners_digest: str | None) -> None:
        """`owners_digest` is set where the server was given the owner's token."""
        self._repository, self.store, self.owners_digest = repository, repository.store, owners_digest
        self._accounts: dict[Holder, Account | None] = {}

    def owners_token(self, *, alone: bool = False) -> str:
        """One more token for the owner: a second server's start must not lock the first one's owner out."""
        with self.store.writing(OWNER) as tx:
            for seat in ledgers.seats_with_tokens(tx, NO_DUEL) if alone else ():
                ledgers.keep_token(tx, NO_DUEL, seat, "")
            return tokens.issue(tx, NO_DUEL, f"{OWNER} {secrets.token_hex(8)}")

    def _holders(self, tx: Transaction, shown: Sequence[str]) -> list[Holder]:
        """The first token must be good. Any other that has been replaced is passed over."""
        found = [tokens.holder_of(tx, token, self.owners_digest) for token in shown]
        if found[0] is None:
            raise Unauthorized("This token is unknown, or has been replaced.", "Ask for a new link.")
        return [holder for holder in found if holder]

    def admit(self, shown: Sequence[str], typed: str | None) -> Admitted:
        with self.store.reading() as tx:
            holders = self._holders(tx, shown)
            duel, opener, seat = ("", holders[0], "") if typed is None else tokens.admit(tx, holders, typed)
            try:
                account = self._accounts[opener]
            except KeyError:
                if len(self._accounts) > _ACCOUNTS_KEPT:
                    self._accounts.clear()
                account = self._accounts[opener] = tokens.account_of(tx, opener)
            return Admitted(holders, duel, seat, opener, account)

    def charge(self, allowance: Allowance) -> None:
        """For a write that is no step."""
        with self.store.writing() as tx:
            allowance.charge(tx)

    def issue(self, duel: str, seats: Sequence[str], chosen: Mapping[str, str] = {}) -> dict[str, str]:
        """New tokens for these seats. `chosen` has those that the sender has drawn for itself."""
        with self.store.writing(duel) as tx:
            names = lookup.listing_of(tx, duel).fighters
            wanted = dict.fromkeys(read_seat(seat, names) for seat in seats)
            given = {read_seat(seat, names): token.strip() for seat, token in chosen.items()}
            if stray := given.keys() - wanted:
                raise MalformedInput(f"'tokens' has one for {min(stray)}, who is not among 'seats'.")
            return {seat: tokens.issue(tx, duel, seat, given.get(seat)) for seat in wanted}

    def first_tokens(self, duel: str, secret: str | None) -> dict[str, str]:
        """For the seats that have never had one. The same `secret` gives those in force again."""
        with self.store.writing(duel) as tx:
            taken, issued = ledgers.seats_with_tokens(tx, duel), {}
            for seat in (REFEREE, *lookup.listing_of(tx, duel).fighters, SPECTATOR):
                token = tokens.derived(secret, duel, seat) if secret else None
                if seat not in taken or (token and ledgers.holder(tx, tokens.digest(token))):
                    issued[seat] = tokens.issue(tx, duel, seat, token)
            return issued

    def retried(self, duel: str, seat: str, key: str) -> int | None:
        """The step that this seat's retry key led to, if it has been used."""
        with self.store.reading() as tx:
            first = ledgers.retried(tx, duel, seat, storable(key))
        return first[1] if first else None

    def has_link(self, duel: str, seat: str) -> bool:
        with self.store.reading() as tx:
            return seat in ledgers.seats_with_tokens(tx, duel)

    def seat_named(self, duel: str, typed: str) -> str:
        with self.store.reading() as tx:
            return read_seat(typed, lookup.listing_of(tx, duel).fighters)

    def tree_for(self, holders: list[Holder], duel: str) -> list[Listing]:
        """Only the lines that these tokens open: how a fork with the same dice ended would give them away."""
        with self.store.reading() as tx:
            root = lookup.root_of(tx, duel)
            opened = tokens.opened_by(holders, root, log.descendants(tx, root))
            return [each for each in lookup.tree(tx, duel) if each.id in opened]

    def steps(
        self, duel: str, seat: str, first: int, last: int | None, most: int, positions: bool
    ) -> tuple[list[tuple[int, bytes]], int]:
        """At most `most` steps, each as its number and its JSON, and the last step that was asked for."""
        with self._repository.reading(duel) as stream:
            first, last = stream.check_range(first, last)
            end = min(last, first + most - 1)
            return [*_encoded(replay(SeatView(stream, seat), first, end, positions=positions))], last

    def news(
        self, shown: Sequence[str], duel: str, seat: str, after: int, positions: bool
    ) -> tuple[list[tuple[int, bytes]], int]:
        """A follower's next steps, and the duel's last. A token that was replaced gets no more."""
        with self.store.reading() as tx:
            tokens.admit(tx, self._holders(tx, shown), duel)
            stream = Stream(tx, duel, self._repository.cache)
            # Each read runs to the duel's end, so a fixed batch would make catching up quadratic.
            last = min(stream.head.step, after + max(_BATCH, (stream.head.step - after) // 20))
            if last <= after:
                return [], stream.head.step
            steps = replay(SeatView(stream, seat), after + 1, last, positions=positions)
            return [*_encoded(steps)], stream.head.step

    def ids(self, most: int, after: str = "") -> list[str]:
        with self.store.reading() as tx:
            return log.mentioned(tx, most, storable(after))

    def is_readable(self) -> bool:
        with self.store.reading() as tx:
            log.ids(tx, 1)
        return True

    def edition(self, duel: str, seat: str) -> tuple[str, int]:
        """Equal for as long as this seat sees the same of this duel."""
        with self._repository.reading(duel) as stream:
            return stream.head.hash, SeatView(stream, seat).public_until
