"""The one way to write to the log: load, check the retry key, decide, append, and publish.

It decides while it holds no lock, and appends only if the duel is still where it was. Else it decides again.
"""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from hashlib import sha256
from typing import Generic, TypeVar

from msgspec import Struct

from ...errors import Conflict, MalformedInput, Outage, StoreError
from ...store import retry_keys
from ...store.backend import IMPORTS, NAMES
from ...store.checksums import NO_DUEL
from ...store.transaction import Transaction
from ..notation.text import storable
from ..repository import saving
from ..repository.codec import encode
from ..repository.draft import Draft
from ..repository.repository import Repository
from ..repository.saving import Overtaken as Overtaken
from ..repository.stream import Stream
from .messages import Sender

T = TypeVar("T")
#: Gives the response. It runs in the transaction that saves, so if it fails nothing is stored.
Answer = Callable[[Transaction], T]
#: A handler's work. It adds drafts to the unit of work, and may be run more than once.
Decide = Callable[["UnitOfWork"], Answer[T]]

_LONGEST_KEY = 200
#: After being overtaken so often, it decides under the lock, where nobody can overtake it.
_TRIES = 8


class First(Struct, frozen=True):
    """What a retry key led to when it was first used."""

    step: int
    #: The id of the duel or comment that it made, if any.
    made: str


class UnitOfWork(ExitStack):
    """The drafts of one request, which are saved together or not at all."""

    def __init__(self, repository: Repository, tx: Transaction, sender: Sender) -> None:
        super().__init__()
        self.repository, self.tx, self.sender = repository, tx, sender
        self.locks: set[str] = set()
        self._unsaved: list[tuple[saving.Prepared, str]] = []
        self._key: tuple[str, str, str] | None = None
        self._fingerprint = ""

    def load(self, duel: str, *locks: str) -> Stream:
        """Under the lock, it takes the duel's and these."""
        stream = self.repository.stream(self.tx, duel)
        # Only the id can be locked, so the duel may have moved on since it was found.
        if self.tx.writes and self.tx.lock(stream.duel, *locks):
            stream = stream.relative(stream.duel)
        self.enter_context(stream.blaming_damage())
        return stream

    def repeats(self, key: str | None, sent: object, duel: str = NO_DUEL, scope: str = "") -> First | None:
        """None if the key is new to this duel and scope. It is then stored with the next draft."""
        if key is None:
            return None
        if not 1 <= len(storable(key)) <= _LONGEST_KEY:
            raise MalformedInput(f"A retry key has 1 to {_LONGEST_KEY} characters.")
        fingerprint = sha256(encode(sent).encode()).hexdigest()
        if (found := retry_keys.retried(self.tx, duel, scope, key)) is None:
            self._key, self._fingerprint = (duel, scope, key), fingerprint
            return None
        first, _, made = found[0].partition(" ")
        if first != fingerprint:
            raise Conflict("That retry key was already used, for another request.")
        return First(found[1], made)

    def add(self, draft: Draft, made: str = "") -> None:
        """Under the lock it is saved at once, so a later draft can go on from it."""
        self.locks.update((IMPORTS, NAMES) if draft.continued is None else (draft.duel,))
        if self._key or not draft.is_empty:
            self._unsaved.append((saving.prepare(self.tx, self.repository.cache, draft), made))
        if self.tx.writes:
            self.save(self.tx)

    @property
    def is_empty(self) -> bool:
        return not self._unsaved

    def save(self, tx: Transaction) -> None:
        """If it raises `Overtaken` for its first draft, it has written nothing."""
        if self._key and self._unsaved and retry_keys.retried(tx, *self._key):
            raise Overtaken
        for prepared, made in self._unsaved:
            saving.save(tx, self.repository.cache, prepared)
            if self._key:
                noted = f"{self._fingerprint} {made}".rstrip()
                retry_keys.keep_retry(tx, *self._key, noted, prepared.draft.state.step)
                self._key = None
        self._unsaved = []


def before_saving() -> None:
    """Runs between deciding and taking the lock. Tests put a rival's write here."""


def execute(
    repository: Repository, sender: Sender, decide: Decide[T], locks: Sequence[str] | None = None
) -> T:
    """With `locks`, it decides under those from the start: for what is brief, or reads its own writes."""
    store = repository.store
    for _ in range(_TRIES if locks is None else 0):
        with store.reading() as tx, UnitOfWork(repository, tx, sender) as work:
            answer = decide(work)
            if work.is_empty:
                return answer(tx)
        before_saving()
        with suppress(Overtaken), store.writing(*(locks := [*work.locks])) as tx:
            work.save(tx)
            return answer(tx)
    try:
        with store.writing(*locks or ()) as tx, UnitOfWork(repository, tx, sender) as work:
            return decide(work)(tx)
    except Overtaken:
        # Nobody else could write, so this is no race.
        raise StoreError("The duel is damaged, so nothing is added. Run duellog audit on it.") from None


class Batch(Generic[T]):
    """One try of `execute` for each of several requests, in one commit. Making it decides them all.

    Call `lock`, `save` and `commit` in turn. They are apart since the first and last only wait.
    """

    def __init__(self, repository: Repository, requests: Sequence[tuple[Sender, Decide[T]]]) -> None:
        self._store, self._held = repository.store, ExitStack()
        self._decided: dict[int, tuple[UnitOfWork, Answer[T]]] = {}
        self._answers: list[T | None] = [None] * len(requests)
        with self._store.reading() as tx:
            for index, (sender, decide) in enumerate(requests):
                # By itself it will fail again, and be told why.
                with suppress(Exception), UnitOfWork(repository, tx, sender) as work:
                    answer = decide(work)
                    if work.is_empty:
                        self._answers[index] = answer(tx)
                    else:
                        self._decided[index] = work, answer

    def lock(self) -> None:
        if self._decided:
            before_saving()
            locks = {lock for work, _ in self._decided.values() for lock in work.locks}
            self._tx = self._held.enter_context(self._store.writing(*locks))

    def save(self) -> None:
        answers = self._answers.copy()
        try:
            with self._held:
                for index, (work, answer) in self._decided.items():
                    with suppress(Overtaken):
                        work.save(self._tx)
                        answers[index] = answer(self._tx)
                self._held, self._answers = self._held.pop_all(), answers
        except Outage:
            raise
        except Exception:
            # One request's fault has rolled them all back, so each is left without an answer.
            return

    def commit(self) -> list[T | None]:
        """None is for a request that was refused or overtaken, and must be executed by itself."""
        self._held.close()
        return self._answers
