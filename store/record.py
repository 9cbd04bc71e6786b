"""One link of the hash chain: a step, or a fork's own record."""

from datetime import UTC, datetime
from hashlib import sha256
from os import urandom

from msgspec import Struct
from msgspec.structs import replace

FORMAT = 1
#: What step 0 follows.
NO_HASH = "0" * 64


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
    salt: str
    events: str
    hash: str
    #: Set on a fork's own record, whose `step` and `prev` say where it leaves this duel.
    parent: str | None = None

    def true_hash(self) -> str:
        # No field can hold a newline, so the joined text splits only one way.
        text = (
            f"{self.format}\n{self.prev}\n{self.duel_id}\n{self.step}\n{self.input}\n{self.author}\n"
            f"{self.time}\n{self.origin}\n{self.rules_version}\n{self.salt}\n{self.events}"
        )
        return sha256(text.encode()).hexdigest()


def checksum(*values: object) -> str:
    """Shows damage to a row that is outside the chain. Whoever can write the row can make it again."""
    text = "\n".join(["" if value is None else str(value) for value in values])
    return sha256(text.encode()).hexdigest()[:32]


def seal(
    prev: str,
    duel_id: str,
    step: int,
    input: str,
    author: str,
    time: str,
    origin: str,
    rules_version: int,
    events: str,
    parent: str | None = None,
) -> Record:
    """The record that follows `prev`. Its salt keeps a small secret from being guessed by its hash."""
    salt = urandom(16).hex()
    record = Record(
        duel_id, step, FORMAT, prev, input, author, time, origin, rules_version, salt, events, "", parent
    )
    return replace(record, hash=record.true_hash())


def now() -> str:
    return datetime.now(UTC).isoformat("T", "microseconds")[:26] + "Z"
