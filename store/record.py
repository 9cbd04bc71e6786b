"""One link of the hash chain: a step, or a fork's own record. docs/format.md specifies every byte."""

from collections.abc import Sequence
from datetime import UTC, datetime
from hashlib import sha256
from os import urandom
from typing import Any

from msgspec import Raw, Struct, json
from msgspec.structs import replace

from ..events.table import PRIVATE_NOTE, Hidden

FORMAT = 2
#: What step 0 follows.
NO_HASH = "0" * 64
#: A sealed record's input.
SEALED = "null"
SEALED_NOTE = json.encode([PRIVATE_NOTE]).decode()
#: A secret event's place among the events, its owner, and what the others are told.
Cover = tuple[int, str, str]

_COVERS, _EVENTS, _ENCODER = json.Decoder(list[Cover]), json.Decoder(list[Raw]), json.Encoder()


class Record(Struct, frozen=True, gc=False):
    """`input` and `events` are JSON text, exactly as hashed. The fields are in the columns' order."""

    duel_id: str
    step: int
    format: int
    prev: str
    input: str
    author: str
    time: str
    origin: str
    rules_version: int
    #: A sealed record has its digest here, or nothing in format 1.
    salt: str
    events: str
    hash: str
    #: A list of `Cover` as JSON, or empty if the step hides nothing.
    covers: str = ""
    #: Set on a fork's own record, whose `step` and `prev` say where it leaves this duel.
    parent: str | None = None

    @classmethod
    def of_fork(cls, row: Sequence[Any]) -> "Record":
        """A fork's own record hides nothing, so its table has no covers."""
        return replace(cls(*row[:-1]), parent=row[-1])

    @property
    def is_sealed(self) -> bool:
        return self.input == SEALED

    @property
    def is_unverifiable(self) -> bool:
        """In format 1, the hash needs what sealing leaves out."""
        return self.input == SEALED and self.format == 1

    @property
    def is_playable(self) -> bool:
        """Play can go on after it, so a store may hold it."""
        return self.input != SEALED or (self.events == SEALED_NOTE and self.format != 1)

    def sealed(self) -> "Record":
        """What every seat may see of a step that has covers, with a salted digest of the rest."""
        events: list[Raw | Hidden] = [*_EVENTS.decode(self.events)]
        for index, owner, cover in _COVERS.decode(self.covers):
            events[index] = Hidden(owner, cover)
        digest = sha256(f"{self.salt}\n{self.input}\n{self.events}".encode()).hexdigest()
        return replace(self, input=SEALED, salt=digest, events=_ENCODER.encode(events).decode(), covers="")

    def true_hash(self) -> str:
        if self.covers:
            try:
                return self.sealed().true_hash()
            except (ValueError, TypeError, IndexError, RecursionError):
                return ""
        # No field can hold a newline, so the joined text splits only one way.
        text = (
            f"{self.format}\n{self.prev}\n{self.duel_id}\n{self.step}\n{self.input}\n{self.author}\n"
            f"{self.time}\n{self.origin}\n{self.rules_version}\n{self.salt}\n{self.events}"
        )
        return sha256(text.encode()).hexdigest()

    @property
    def is_sound(self) -> bool:
        """As a stored one must be."""
        return self.true_hash() == self.hash and (self.input != SEALED or self.is_playable)

    def hashed(self) -> "Record":
        return replace(self, hash=self.true_hash())


def checksum(*values: object) -> str:
    """Shows damage to a row that is outside the chain. Whoever can write the row can make it again."""
    text = "\n".join(["" if value is None else str(value) for value in values])
    return sha256(text.encode()).hexdigest()[:32]


def new_record(
    prev: str,
    duel_id: str,
    step: int,
    input: str,
    author: str,
    time: str,
    origin: str,
    rules_version: int,
    events: str,
    covers: str = "",
    parent: str | None = None,
) -> Record:
    """The record that follows `prev`. Its salt keeps a small secret from being guessed by its digest."""
    envelope = author, time, origin, rules_version, urandom(16).hex()
    return Record(duel_id, step, FORMAT, prev, input, *envelope, events, "", covers, parent).hashed()


def now() -> str:
    return datetime.now(UTC).isoformat("T", "microseconds")[:26] + "Z"
