"""How much a fighter's or spectator's link may store. The owner and the command line have no allowance."""

from msgspec import Struct

from ...errors import MalformedInput
from ...store import quotas
from ...store.quotas import Account, Totals
from ...store.transaction import Transaction

#: What a request is charged beside its steps, for its retry key, snapshot, tokens and name.
_OVERHEAD_KILOBYTES = 2
_RAISE = "The server's owner can raise that with 'serve --limit {}=N'."


class OverLimit(MalformedInput):
    """A link has asked for, or stored, more than the server allows one link."""

    def __init__(self, cause: str, limit: str) -> None:
        super().__init__(cause, _RAISE.format(limit))


class LinkLimits(Struct, frozen=True, kw_only=True):
    """docs/serving.md says what each means."""

    lines: int = 1_000
    steps: int = 2_000
    request_mb: int = 2
    forks: int = 100
    stored_mb: int = 20
    requests: int = 32
    feeds: int = 50
    analyses: int = 2


class Allowance(Struct, frozen=True):
    account: Account
    limits: LinkLimits

    def check_request(self, steps: int, size: int) -> None:
        if steps > self.limits.steps:
            raise OverLimit(f"One request by this link may make {self.limits.steps:,} steps.", "steps")
        if size > self.limits.request_mb * 10**6:
            raise OverLimit(f"One request by this link may store {self.limits.request_mb} MB.", "request_mb")

    def check_totals(self, tx: Transaction, *, forking: bool = False) -> Totals:
        """Only what is stored already counts, so that a refusal does not hang on this request's dice."""
        totals, limits = quotas.totals(tx, self.account), self.limits
        if forking and totals.forks >= limits.forks:
            raise OverLimit(
                f"This link, with those of its forks, has made its {limits.forks:,} forks.", "forks"
            )
        if totals.kilobytes >= limits.stored_mb * 1000:
            cause = f"This link, with those of its forks, has stored its {limits.stored_mb:,} MB."
            raise OverLimit(cause, "stored_mb")
        return totals

    def charge(self, tx: Transaction, size: int = 0, fork: str | None = None) -> None:
        tx.lock(quotas.lock_of(self.account))
        totals = self.check_totals(tx, forking=fork is not None)
        quotas.add(tx, self.account, totals, size // 1000 + _OVERHEAD_KILOBYTES, fork)
