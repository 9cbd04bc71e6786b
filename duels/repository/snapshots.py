"""Standings put by, so that a move in a long duel does not refold it."""

from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from msgspec import MsgspecError, json

from ... import projections
from ...commands.ruleset import RuleSet
from ...store.derived import Snapshot
from ...store.record import Record
from .. import decider
from ..decider.fingerprint import fingerprint
from ..decider.state import Standing
from .codec import encode

EVERY = 64
_FOLDS = [Path(package.__path__[0]) for package in (decider, projections)]


def code_version(ruleset: RuleSet[Any]) -> str:
    """Any edit to the source that folds this rule set retires its snapshots."""
    return fingerprint(ruleset, *_FOLDS)


@cache
def _decoder(ruleset: RuleSet[Any]) -> json.Decoder[Standing[Any]]:
    return json.Decoder(Standing[ruleset.state])  # type: ignore[name-defined]


def take(ruleset: RuleSet[Any], record: Record, standing: Standing[Any]) -> list[Snapshot]:
    """None, for a plug-in whose state does not survive JSON: its duels are only slower to open."""
    with suppress(TypeError, MsgspecError):
        text = encode(standing)
        if _decoder(ruleset).decode(text) == standing:
            return [Snapshot(record.duel_id, record.step, record.hash, code_version(ruleset), text)]
    return []


def restore(ruleset: RuleSet[Any], snapshot: Snapshot) -> Standing[Any] | None:
    """None if it is damaged."""
    if snapshot.checksum == snapshot.true_checksum():
        with suppress(MsgspecError):
            return _decoder(ruleset).decode(snapshot.standing)
    return None
