"""Adds, lists and removes addresses. A URL goes in, and never comes out."""

import secrets
from datetime import UTC, datetime

from msgspec import Struct

from ...commands.names import find_name
from ...errors import Conflict, MalformedInput, NotFound
from ...store import notifications, sequence
from ...store.database import Store
from ...store.notifications import ADDRESSES, Stored
from ..repository import lookup
from ..secrecy.holdings import check_open
from .receiver import Receiver

MOST = 10_000
PAUSED = "This store is a copy, so the addresses that came with it are paused."


class Address(Struct, frozen=True, kw_only=True):
    id: str
    #: The scheme of its URL, such as discord. The rest is secret.
    service: str
    #: None for the whole store, and `seat` for the whole duel.
    duel: str | None
    seat: str | None
    #: Tries that have failed in a row, and when the next is due.
    failures: int
    next_try: str | None
    #: It came with a copy of the store, and is sent nothing until the owner resumes it.
    paused: bool = False


def _shown(each: Stored, paused: bool = False) -> Address:
    due = datetime.fromtimestamp(each.not_before // 1000, UTC)
    return Address(
        id=each.id,
        service=each.url.partition("://")[0].lower(),
        duel=each.duel_id or None,
        seat=each.seat or None,
        failures=each.failures,
        next_try=f"{due:%Y-%m-%dT%H:%M:%SZ}" if each.failures and not paused else None,
        paused=paused,
    )


def add(store: Store, typed: str, duel: str | None, seat: str | None) -> Address:
    url = Receiver(typed).url
    if seat is not None and duel is None:
        raise MalformedInput("A seat is one duel's, so give the duel too.")
    if "://" in f"{duel} {seat}":
        raise MalformedInput("An address was given in place of the duel or the seat.")
    with store.writing(ADDRESSES) as tx:
        duel = "" if duel is None else lookup.resolve(tx, duel)
        check_open(tx, duel)
        seat = "" if seat is None else find_name(seat, lookup.listing_of(tx, duel).fighters)
        others = notifications.every(tx)
        if same := [each.id for each in others if (each.duel_id, each.seat, each.url) == (duel, seat, url)]:
            hint = ["It is paused: duellog notify --resume"] if same[0] in notifications.paused(tx) else []
            raise Conflict(f"That address is set already, as {same[0]}.", *hint)
        if len(others) >= MOST:
            raise MalformedInput(f"The store has its limit of {MOST:,} addresses.", "Remove some.")
        notifications.add(tx, new := Stored(secrets.token_hex(4), duel, seat, url, sequence.last(tx)))
    return _shown(new)


def listed(store: Store, duel: str | None) -> list[Address]:
    with store.reading() as tx:
        wanted, paused = duel and lookup.resolve(tx, duel), notifications.paused(tx)
        found = (each for each in notifications.every(tx) if wanted in (None, each.duel_id))
        return [_shown(each, each.id in paused) for each in found]


def resume(store: Store) -> list[Address]:
    with store.writing(ADDRESSES) as tx:
        paused = notifications.paused(tx)
        notifications.resume_all(tx)
        for id in paused:
            # Its failures and its lease were the original's.
            notifications.hold(tx, id, 0, 0)
        return [_shown(each) for each in notifications.every(tx) if each.id in paused]


def remove(store: Store, id: str) -> Address:
    with store.writing(ADDRESSES) as tx:
        found = [each for each in notifications.every(tx) if each.id == id.strip().lower()]
        if not found:
            # What was typed may be the URL.
            raise NotFound("No address has that id.", "duellog notify lists them.")
        notifications.remove(tx, found[0].id)
    return _shown(found[0])
