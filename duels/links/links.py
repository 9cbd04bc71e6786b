"""What only the service asks of the store: whom a token lets in, and what they may follow."""

import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec import Struct, json

from ...errors import Forbidden, MalformedInput
from ...events.inputs import REFEREE, SPECTATOR
from ...store import derived, log, token_issuers
from ...store.backend import EVERYTHING
from ...store.checksums import NO_DUEL
from ...store.quotas import Account
from ...store.tokens import keep_token, seats_with_tokens
from ...store.transaction import Transaction
from ..handlers.execute import Answer, UnitOfWork, execute
from ..handlers.messages import Sender
from ..notation.text import storable
from ..queries.replay import Step, replay
from ..repository import lookup
from ..repository.allowance import Allowance
from ..repository.lookup import Listing
from ..repository.repository import Repository
from ..repository.stream import Stream
from ..secrecy import holdings
from ..secrecy.seat_view import SeatView, read_seat
from . import revoking, tokens
from .tokens import OWNER, THE_OWNER, Holder, Unauthorized

_BATCH = 200
#: A page of steps ends early once it has this many bytes.
_PAGE_BYTES = 1_000_000
_ACCOUNTS_KEPT = 10_000
#: What a link is charged for each new seed.
_STEP_BYTES = 1_000


class Admitted(Struct, frozen=True):
    """`duel` and `seat` are empty where no duel was named."""

    holders: list[Holder]
    duel: str
    seat: str
    #: The one whose token gave the seat.
    opener: Holder
    token: str
    account: Account | None


class Replaced(Struct, frozen=True):
    tokens: dict[str, str]
    #: By seat, the links that went with its old one, as far as the sender opens their duels.
    revoked: dict[str, list[Holder]]
    #: The duels that a link no longer opens.
    duels: set[str]
    #: Why any of them could not take a new seed.
    problems: list[str]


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

    def owners_token(self) -> str:
        """One more token for the owner: a second server's start must not lock the first one's owner out."""
        with self.store.writing(OWNER) as tx:
            return tokens.issue(tx, NO_DUEL, f"{OWNER} {secrets.token_hex(8)}", None)

    def revoke_owners(self) -> str:
        """An owner's link could read every seed, and make any referee's link. Returns a report."""

        def decide(work: UnitOfWork) -> Answer[str]:
            tx = work.tx
            for seat in seats_with_tokens(tx, NO_DUEL):
                keep_token(tx, NO_DUEL, seat, "")
            for duel in (refereed := token_issuers.refereed_through_owner(tx)):
                keep_token(tx, duel, REFEREE, "")
            renewed, problems = revoking.renew_seeds(work, derived.unfinished(tx))
            done = f"Referees' links revoked: {len(refereed):,}. New seeds: {renewed:,}."
            return lambda _: "\n".join([f"Every earlier owner's link is revoked. {done}", *problems])

        return execute(self._repository, Sender(), decide, locks=[EVERYTHING])

    def _holder(self, tx: Transaction, token: str) -> Holder:
        if (holder := tokens.holder_of(tx, token, self.owners_digest)) is None:
            raise Unauthorized("This token is unknown, or has been replaced.", "Ask for a new link.")
        return holder

    def _holders(self, tx: Transaction, shown: Sequence[str]) -> dict[Holder, str]:
        """With their tokens. The first must be good. Any other that has been replaced is passed over."""
        found = {self._holder(tx, shown[0]): shown[0]}
        for token in shown[1:]:
            if holder := tokens.holder_of(tx, token, self.owners_digest):
                found.setdefault(holder, token)
        return found

    def admit(self, shown: Sequence[str], typed: str | None) -> Admitted:
        with self.store.reading() as tx:
            holders = list(held := self._holders(tx, shown))
            duel, opener, seat = ("", holders[0], "") if typed is None else tokens.admit(tx, holders, typed)
            try:
                account = self._accounts[opener]
            except KeyError:
                if len(self._accounts) > _ACCOUNTS_KEPT:
                    self._accounts.clear()
                account = self._accounts[opener] = tokens.account_of(tx, opener)
            return Admitted(holders, duel, seat, opener, held[opener], account)

    def replace(
        self,
        sender: str,
        duel: str,
        seats: Sequence[str],
        chosen: Mapping[str, str],
        new_seed: bool | None,
        allowance: Allowance | None,
    ) -> Replaced:
        """New tokens for these seats. `chosen` has those that the sender has drawn for itself."""

        def decide(work: UnitOfWork) -> Answer[Replaced]:
            tx = work.tx
            holder, names = self._holder(tx, sender), lookup.listing_of(tx, duel).fighters
            holdings.check_open(tx, duel)
            wanted = dict.fromkeys(read_seat(seat, names) for seat in seats)
            given = {read_seat(seat, names): token.strip() for seat, token in chosen.items()}
            if stray := given.keys() - wanted:
                raise MalformedInput(f"'tokens' has one for {min(stray)}, who is not among 'seats'.")
            kept = {seat: token for seat, token in given.items() if tokens.works(tx, token, duel, seat)}
            issuer, made = holder.duel and tokens.digest(sender), {}
            for seat in sorted(wanted.keys() - kept, key=lambda seat: seat != REFEREE):
                if issuer and holder == Holder(duel, seat):
                    # Its replacement takes its place in the chain, and issues the rest.
                    made[seat] = tokens.issue(
                        tx, duel, seat, token_issuers.issuer_of(tx, issuer), given.get(seat)
                    )
                    issuer = tokens.digest(made[seat])
                else:
                    made[seat] = tokens.issue(tx, duel, seat, issuer, given.get(seat))
            lost = {seat: revoking.lost(tx, Holder(duel, seat)) for seat in wanted}
            gone = [each for seat in made for each in lost[seat]]
            referees = [each for each in gone if each.seat == REFEREE and new_seed is not False]
            exposed = tokens.seats_in_family(tx, referees, duel).keys() | (
                {duel} if new_seed and made else set()
            )
            renewed, problems = revoking.renew_seeds(work, exposed, duel)
            if allowance:
                allowance.charge(tx, renewed * _STEP_BYTES)
            mine = tokens.seats_in_family(tx, [holder], duel)
            revoked = {seat: [each for each in lost[seat][1:] if each.duel in mine] for seat in wanted}
            issued = {seat: (kept | made)[seat] for seat in wanted}
            return lambda _: Replaced(issued, revoked, set(tokens.seats_in_family(tx, gone, duel)), problems)

        # Which duels take a new seed is known only inside, and a writer must name all its locks at once.
        return execute(self._repository, Sender(), decide, locks=[EVERYTHING])

    def first_tokens(self, sender: str, duel: str, secret: str | None) -> dict[str, str]:
        """For the seats that have never had one. The same `secret` gives those that still work again."""
        with self.store.writing(duel) as tx:
            if holdings.private_among(tx, [duel]):
                return {}
            issuer = self._holder(tx, sender).duel and tokens.digest(sender)
            taken, issued = seats_with_tokens(tx, duel), {}
            for seat in (REFEREE, *lookup.listing_of(tx, duel).fighters, SPECTATOR):
                token = tokens.derived(secret, duel, seat) if secret else None
                if token and tokens.works(tx, token, duel, seat):
                    issued[seat] = token
                elif seat not in taken:
                    issued[seat] = tokens.issue(tx, duel, seat, issuer, token)
            return issued

    def seat_named(self, duel: str, typed: str) -> str:
        with self.store.reading() as tx:
            return read_seat(typed, lookup.listing_of(tx, duel).fighters)

    def host_seat(self, duel: str) -> str:
        with self._repository.reading(duel) as stream:
            return SeatView.of_host(stream, None).seat

    def seats_opened(self, holders: list[Holder], duel: str) -> dict[str, str] | None:
        """The seat that these tokens give in each line of its family. None is the owner's, in all."""
        with self.store.reading() as tx:
            return None if THE_OWNER in holders else tokens.seats_in_family(tx, holders, duel)

    def tree_for(self, holders: list[Holder], duel: str) -> list[Listing]:
        """Only the lines that these tokens open."""
        with self.store.reading() as tx:
            opened = tokens.seats_in_family(tx, holders, duel)
            return holdings.marked(tx, [each for each in lookup.tree(tx, duel) if each.id in opened])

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
            held = tokens.admit(tx, list(self._holders(tx, shown)), duel)[2]
            if held != REFEREE and seat not in (held, SPECTATOR):
                raise Forbidden(f"The token that saw the duel as {seat} has been replaced.")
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

    def edition(self, duel: str, seat: str) -> object:
        """Equal for as long as this seat sees the same of this duel."""
        with self._repository.reading(duel) as stream:
            return stream.head.hash, *sorted(SeatView(stream, seat).published.items())
