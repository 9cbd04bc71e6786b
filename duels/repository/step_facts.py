"""Makes the facts of each step that the view `event_rows` needs: its round, its move, and if it is undone."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from msgspec import Struct, json

from ...commands.ruleset import RuleSet
from ...errors import DuellogError
from ...projections.attribution import Declared, Moves, moves_after, player
from ...store import derived, facts, log
from ...store.backend import EVERYTHING, Progress
from ...store.database import Store
from ...store.facts import StepFacts
from ...store.record import Record
from ...store.tables import step_facts
from ...store.transaction import Transaction
from ..decider.line_of_play import LineOfPlay
from . import undos
from .cache import StateCache
from .codec import UNDECODABLE, decode_input, encode
from .draft import Draft
from .provenance import provenance, provenance_in
from .stream import Stream

_PAGE = 100
_Traced = tuple[Record, int, str | None, Moves]
MOVES = json.Decoder(dict[str, Declared])


class Change(Struct, frozen=True):
    """What new records do to their duel's facts."""

    made: Sequence[StepFacts] = ()
    #: They are all of the duel's, in place of any that it has.
    whole: bool = False
    undone: Sequence[int] = ()
    brought_back: Sequence[int] = ()


class _Unknown(Exception):
    """An earlier step has no sound facts: an older release wrote it, say."""


def _traced(
    ruleset: RuleSet[Any], played: Iterable[tuple[Record, int]], moves: Moves, earlier: Callable[[int], Moves]
) -> Iterator[_Traced]:
    """Each record and its round, with whose it is and the latest moves. `earlier` gives an older step's."""
    seen: dict[int, Moves] = {}
    for record, round in played:
        given = decode_input(record.input)
        if (target := undos.returns_to(record)) is not None:
            moves = seen[target] if target in seen else earlier(target)
        seen[record.step] = moves = moves_after(moves, given, record.step, round, ruleset.kind)
        yield record, round, player(given), moves


def of_stream(stream: Stream, rounds: Sequence[int] | None = None) -> list[StepFacts]:
    """Of the duel's own records. `rounds` has one for each of its stream's, if that was folded already."""
    rounds = rounds or [before.round for _, _, before, _ in stream.walk()]
    return _of_line(stream, list(stream.records()), rounds)


def _of_line(stream: Stream, records: Sequence[Record], rounds: Sequence[int]) -> list[StepFacts]:
    """Of the last duel on a whole line, which `stream` is or begins."""
    simulated = int(provenance(stream.tx, stream.root).simulated)
    traced = _traced(stream.ruleset, zip(records, rounds, strict=True), {}, lambda _: {})
    return _facts(stream.ruleset, records, traced, simulated)


def _standing(records: Sequence[Record]) -> set[int]:
    """Those of a stream's last steps that no undo has taken back, and the step that they go on from."""
    undone = {each.step: at for each in records if (at := undos.returns_to(each)) is not None}
    line, stand = LineOfPlay(undone.get), set()
    for step in line.back_from(records[-1].step):
        stand.add(step)
        if step < records[0].step + (records[0].parent is not None):
            break
    return stand


def _facts(
    ruleset: RuleSet[Any], records: Sequence[Record], traced: Iterable[_Traced], simulated: int
) -> list[StepFacts]:
    duel, stand, made = records[-1].duel_id, _standing(records), []
    for record, round, fighter, moves in traced:
        if record.duel_id == duel:
            undone = int(record.step not in stand and not undos.lasts(record))
            made.append(
                StepFacts(duel, record.step, ruleset.name, round, undone, simulated, fighter, encode(moves))
            )
    return made


def _stored(tx: Transaction, duel: str, step: int) -> tuple[Moves, int]:
    with suppress(*UNDECODABLE):
        if found := facts.at(tx, duel, step):
            return MOVES.decode(found.moves), found.simulated
    raise _Unknown


def _of_appended(tx: Transaction, cache: StateCache, draft: Draft, rounds: Sequence[int]) -> list[StepFacts]:
    ruleset, records, duel, first = draft.ruleset, draft.records, draft.duel, draft.records[0]
    if first.parent is not None:
        moves, simulated = _stored(tx, first.parent, first.step)
    elif first.step:
        known = cache.moves(first.prev)
        moves, simulated = known or _stored(tx, duel, first.step - 1)
    else:
        moves, simulated = {}, int(draft.is_older_sweep or provenance_in(records).simulated)

    def earlier(step: int) -> Moves:
        return _stored(tx, log.read(tx, first.parent or duel, step, step)[0].duel_id, step)[0]

    traced = list(_traced(ruleset, zip(records, rounds, strict=True), moves, earlier))
    cache.keep_moves(records[-1].hash, traced[-1][-1], simulated)
    return _facts(ruleset, records, traced, simulated)


def prepare(tx: Transaction, cache: StateCache, draft: Draft) -> Change:
    """It only reads."""
    records, base, old = draft.records, draft.base, draft.start.step
    rounds = [draft.start.round, *(draft.history.at(each.step).round for each in records[:-1])]
    try:
        made = _of_appended(tx, cache, draft, rounds)
    except _Unknown:
        assert base
        line = [(record, before.round) for record, _, before, _ in base.walk(0, old)]
        stored, earlier = zip(*line, strict=True)
        return Change(_of_line(base, [*stored, *records], [*earlier, *rounds]), whole=True)
    if not (base and draft.continued and draft.state.undone_at > old):
        return Change(made)
    # However many undos there are, only where they lead in the end matters to the stored steps.
    new = max(step for step in _standing(records) if step <= old)
    first = base.ancestry[0].step if base.ancestry else 0
    # An ancestor's step stands for the fork's own record, which has its number.
    undone, brought_back = (
        [each.step for each in side if each.duel_id != base.duel or not undos.lasts(each)]
        for side in undos.changes(tx, base.duel, old, new, first)
    )
    return Change(made, False, undone, brought_back)


def add(tx: Transaction, duel: str, change: Change) -> None:
    if change.whole:
        derived.forget(tx, duel, [step_facts])
    facts.add(tx, change.made)
    facts.mark(tx, duel, change.undone, undone=True)
    facts.mark(tx, duel, change.brought_back, undone=False)


def fill_if_empty(store: Store, progress: Progress | None) -> None:
    """The table may have been dropped."""
    with store.reading() as tx:
        if not facts.is_empty(tx) or not log.ids(tx, 1):
            return
    with store.writing(EVERYTHING) as tx:
        fill(tx, progress)


def fill(tx: Transaction, progress: Progress | None) -> None:
    """If there are no facts. A duel that cannot be read is left for `rebuild`, or for its next move."""
    done, total = 0, log.count(tx)
    for page in log.every(partial(log.ids, tx, _PAGE)) if facts.is_empty(tx) else ():
        for duel in page:
            with suppress(DuellogError), (stream := Stream(tx, duel)).blaming_damage():
                facts.add(tx, of_stream(stream))
        done += len(page)
        # Where no duel can be read there is nothing to tell of, however often the store is opened.
        if progress and not facts.is_empty(tx):
            progress(done, max(done, total))
