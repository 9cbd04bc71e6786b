"""Follows the store's order for each address, from its own checkpoint and on its own thread.

No transaction is open while a message is sent. It is noted afterwards, so a crash can only repeat it.
"""

import logging
import threading
import time
from contextlib import suppress
from itertools import islice

from ...errors import DuellogError, Outage, StoreError, located
from ...store import derived, notifications, sequence
from ...store.notifications import ADDRESSES, Stored
from ..queries.turns import Run, runs
from ..repository.provenance import provenance
from ..repository.repository import Repository
from ..subscriptions.follow import PAGE
from ..subscriptions.tail import Tail
from .addresses import PAUSED
from .receiver import Receiver

#: Seconds after one look before the next, so that a busy store is not asked after every move.
_PAUSE = 0.25
#: Seconds for which no other process sends to an address. The sender renews it, unless it was killed.
LEASE = 4.0
#: Seconds before the second try. Each failure doubles it, up to the longest.
BACK_OFF, _LONGEST = 1.0, 120.0
_RUNS_A_READ = 20
_log = logging.getLogger("duellog.notify")


def _in(seconds: float) -> int:
    return int((time.time() + seconds) * 1000)


class _Sender(threading.Thread):
    """Brings one address up to date, or stops at its first failure."""

    def __init__(
        self, repository: Repository, address: Stored, stopping: threading.Event, bell: threading.Event
    ) -> None:
        super().__init__(name=f"notify-{address.id}", daemon=True)
        self._repository, self._store, self._stopping = repository, repository.store, stopping
        self.address, self.sent, self.failure = address, 0, ""
        self._receiver: Receiver | None = None
        self._bell, self.ended = bell, False

    def run(self) -> None:
        try:
            while self._next_page():
                pass
        except DuellogError as error:
            self.failure = " ".join(str(error).split())
        except Exception as error:
            # Its text may hold the URL.
            self.failure = f"It failed with a {type(error).__name__}."
        finally:
            self.ended = True
            self._bell.set()

    def _next_page(self) -> bool:
        own = self.address.duel_id
        with self._store.reading() as tx:
            after, newest = notifications.reached(tx, self.address.id), sequence.last(tx)
            if after is None:
                return False
            last = newest if own else min(newest, after + PAGE)
            moved = () if own else sorted(sequence.duels(tx, after, last))
            # A fork can show a live duel's coming dice.
            summaries = [derived.summary(tx, d) for d in moved if not notifications.is_fork_or_import(tx, d)]
            played = [e.duel_id for e in summaries if e and not provenance(tx, e.duel_id).simulated]
        if not all(map(self._announce, [own] if own else played)):
            return False
        with self._store.writing(ADDRESSES) as tx:
            if notifications.reached(tx, self.address.id) is not None:
                notifications.keep_reached(tx, self.address.id, last)
        return last < newest

    def _untold(self, duel: str) -> list[Run]:
        try:
            with self._repository.reading(duel) as stream:
                told = notifications.told(stream.tx, self.address, duel)
                return list(islice(runs(stream, told, self.address.seat), _RUNS_A_READ))
        except Exception as error:
            if isinstance(error, Outage):
                raise
            # Neither damage nor a plug-in's fault may hold up the other duels. Its next step tries again.
            cause = str(error) if isinstance(error, DuellogError) else located(error)
            _log.warning("Duel %s cannot be announced. %s", duel, " ".join(cause.split()))
            return []

    def _announce(self, duel: str) -> bool:
        """False if it was stopped, or its address removed."""
        while untold := self._untold(duel):
            self._receiver = self._receiver or Receiver(self.address.url)
            for run in untold:
                if self._stopping.is_set():
                    return False
                if not self._receiver.send(run):
                    raise DuellogError("The service did not take the message.")
                self.sent += 1
                with self._store.writing(ADDRESSES) as tx:
                    if notifications.reached(tx, self.address.id) is None:
                        return False
                    notifications.keep_told(tx, self.address.id, duel, run.end.step)
        return True


class Announcer:
    def __init__(self, repository: Repository, tail: Tail) -> None:
        self._repository, self._store, self._tail = repository, repository.store, tail
        self._senders: dict[str, _Sender] = {}
        self._told_of_pause = False
        self._stopping, self._renewed, self._sent = threading.Event(), 0.0, 0
        #: Rung by a new record, and by a sender that has ended.
        self._bell = threading.Event()

    def stop(self) -> None:
        self._stopping.set()
        self._bell.set()

    def run(self, *, wait: bool) -> int:
        """How many messages were sent. Without `wait`, each address that is due has one try."""
        try:
            self._keep_looking() if wait else self._try_once()
        finally:
            self._stopping.set()
        return self._sent

    def _try_once(self) -> None:
        self._look(starting=True)
        while self._senders:
            self._rest()
            self._look(starting=False)

    def _keep_looking(self) -> None:
        with self._tail.listening(lambda _: self._bell.set()):
            while not self._stopping.is_set():
                # While the database is away, it waits for it.
                with suppress(StoreError):
                    if not self._told_of_pause:
                        self._tell_of_pause()
                    self._look(starting=True)
                self._stopping.wait(_PAUSE)
                self._rest()

    def _rest(self) -> None:
        # Leases and waits after a failure run out by the clock.
        self._bell.wait(min(LEASE / 4, BACK_OFF / 2))
        self._bell.clear()

    def _tell_of_pause(self) -> None:
        with self._store.reading() as tx:
            if notifications.paused(tx):
                _log.warning("%s If it has replaced the original, run duellog notify --resume.", PAUSED)
        self._told_of_pause = True

    def _look(self, starting: bool) -> None:
        ended = [each for each in self._senders.values() if each.ended]
        with self._store.reading() as tx:
            due = starting and notifications.due(tx, _in(0))
        if not (due or ended or (self._senders and time.monotonic() > self._renewed + LEASE / 4)):
            return
        with self._store.writing(ADDRESSES) as tx:
            # Again, since another process may have taken them meanwhile.
            due = notifications.due(tx, _in(0)) if starting else []
            taken = [each for each in due if each.id not in self._senders]
            for address in (*taken, *(each.address for each in self._senders.values())):
                notifications.hold(tx, address.id, address.failures, _in(LEASE))
            for sender in ended:
                notifications.hold(tx, sender.address.id, *_next_try(sender))
        self._renewed = time.monotonic()
        for sender in ended:
            self._sent += self._senders.pop(sender.address.id).sent
            if sender.failure:
                _log.warning("Address %s will be tried again. %s", sender.address.id, sender.failure)
        for address in taken:
            self._senders[address.id] = sender = _Sender(
                self._repository, address, self._stopping, self._bell
            )
            sender.start()


def _next_try(sender: _Sender) -> tuple[int, int]:
    """Its failures in a row, and the time until which it is left alone."""
    if not sender.failure:
        return 0, 0
    earlier = 0 if sender.sent else sender.address.failures
    return earlier + 1, _in(min(BACK_OFF * 2 ** min(earlier, 20), _LONGEST))
