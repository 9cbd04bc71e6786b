"""Records, once, what stores before schema 3 left to be worked out. What was secret in them stays so."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from ...errors import DuellogError
from ...store import derived, log, publications, sequence
from ...store.backend import Progress
from ...store.transaction import Transaction
from ..repository.cache import StateCache
from ..repository.codec import UNDECODABLE
from ..repository.stream import Stream
from . import arrivals

_UNREADABLE = (DuellogError, *UNDECODABLE)


def record_secrets(tx: Transaction, schema: int, progress: Progress) -> None:
    order = {duel: place for place, duel in enumerate(sequence.oldest_first(tx))}
    cache, done = StateCache(), 0
    for root in (duel for duel in order if log.fork_of(tx, duel) is None):
        # Each comes after its parent, and after any that it followed.
        forks = (each.duel_id for each in log.descendants(tx, root))
        family, streams = [root, *sorted(forks, key=lambda duel: order.get(duel, log.END))], []
        unfinished = {duel for duel in family if not derived.is_over(tx, duel)}
        for duel in family:
            with suppress(*_UNREADABLE):
                arrivals.claim_seeds(stream := Stream(tx, duel, cache))
                streams.append(stream)
        live = [each for each in streams if each.duel in unfinished]
        for stream in streams:
            with suppress(*_UNREADABLE):
                _keep_public(stream, live, streams, schema)
        before: dict[str, int] = {}
        for stream in streams:
            held = arrivals.held(stream, before)
            before[stream.duel] = log.END
            # A fork that only holds the secrets of a duel that has ended plays on as it did.
            older = (replace(e, private=e.private and e.owner in unfinished) for e in held)
            publications.hold(tx, stream.duel, older)
        done += len(family)
        progress(min(done, len(order)), len(order))


def _keep_public(stream: Stream, live: Sequence[Stream], family: Sequence[Stream], schema: int) -> None:
    tx, written = stream.tx, stream.loaded.published
    reveals = [(step, commitment) for step, commitment, reveal in arrivals.seed_steps(stream) if reveal]
    for step, commitment in reveals:
        # Schema 2 kept back any earlier seed that a relative still needed, and wrote the others down.
        publications.publish(tx, stream.duel, step, None if schema == 1 else [commitment])
    if stream in live or written == stream.head.step:
        return
    if (written >= 0 and stream.now.undone_at <= written) or not _waits(stream, live, family, schema):
        publications.publish(tx, stream.duel, stream.head.step)


def _waits(stream: Stream, live: Sequence[Stream], family: Sequence[Stream], schema: int) -> bool:
    """Whether a finished duel was still secret, for an unfinished one's sake."""
    tx, line = stream.tx, [each for each in family if each.duel in stream.reach]
    seeds = {seed for e in line for step, seed, _ in arrivals.seed_steps(e) if step <= stream.reach[e.duel]}
    in_play = (each for each in seeds if derived.seed_in_play(tx, each))
    if any(schema == 1 or not publications.has_seed(tx, each) for each in in_play):
        return True
    if not live or schema > 1:
        return bool(live)
    hidden = (step for step in stream.outline().undisclosed if step > stream.now.revealed_at)
    return any(step <= other.reach.get(stream.recorded_by(step), -1) for step in hidden for other in live)
