"""States put by, so that a move in a long duel does not refold it."""

from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from msgspec import MsgspecError, json
from msgspec.structs import replace

from ... import projections
from ...commands.ruleset import RuleSet
from ...store.derived import Snapshot
from ...store.record import Record
from .. import decider
from ..decider.fingerprint import fingerprint
from ..decider.state import DuelState
from .codec import encode

EVERY = 64
_FOLDS = [Path(package.__path__[0]) for package in (decider, projections)]


def code_version(ruleset: RuleSet[Any]) -> str:
    """Any edit to the source that folds this rule set retires its snapshots."""
    return fingerprint(ruleset, *_FOLDS)


@cache
def _decoder(ruleset: RuleSet[Any]) -> json.Decoder[tuple[DuelState, Any]]:
    return json.Decoder(tuple[DuelState, ruleset.state])  # type: ignore[name-defined]


def _decode(ruleset: RuleSet[Any], text: str) -> DuelState:
    state, game = _decoder(ruleset).decode(text)
    return replace(state, game=game)


def take(ruleset: RuleSet[Any], record: Record, state: DuelState) -> Snapshot | None:
    """None for a plug-in whose state does not survive JSON: its duels are only slower to open."""
    with suppress(TypeError, MsgspecError):
        text = encode((replace(state, game=None), state.game))
        if _decode(ruleset, text) == state:
            return Snapshot(record.duel_id, record.step, record.hash, code_version(ruleset), text)
    return None


def restore(ruleset: RuleSet[Any], snapshot: Snapshot) -> DuelState | None:
    """None if it is damaged."""
    if snapshot.checksum == snapshot.true_checksum():
        with suppress(MsgspecError):
            return _decode(ruleset, snapshot.standing)
    return None
