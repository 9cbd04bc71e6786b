"""Word of a turn. The addresses are secrets, so these are for the store's owner."""

from ..duels.notifying import addresses
from ..duels.notifying.addresses import Address
from .opened import Opened


class Notifying(Opened):
    def notify(self, url: str, *, duel: str | None = None, seat: str | None = None) -> Address:
        """From here on, announce turns to this Apprise URL: the store's, a duel's, or one fighter's."""
        return addresses.add(self._repository.store, url, duel, seat)

    def addresses(self, duel: str | None = None) -> list[Address]:
        """Every address, or one duel's own, without the URLs."""
        return addresses.listed(self._repository.store, duel)

    def remove_address(self, id: str) -> Address:
        return addresses.remove(self._repository.store, id)

    def resume_addresses(self) -> list[Address]:
        """Let the addresses that came with a copy of the store be sent to. Returns those that were paused."""
        return addresses.resume(self._repository.store)

    def announce(self, *, wait: bool = False) -> int:
        """Send what is due, as a server does, and count the messages. With `wait` it never ends."""
        from ..duels.notifying.delivery import Announcer

        return Announcer(self._repository).run(wait=wait)
