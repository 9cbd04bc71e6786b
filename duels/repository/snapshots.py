"""Standings put by, so that a move in a long duel does not refold it."""

import sys
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from msgspec import MsgspecError, json

from ...commands.ruleset import RuleSet
from ...projections import ranking
from ...store.derived import Snapshot
from ...store.record import Record
from ..decider.state import Standing
from .codec import encode

EVERY = 64


@cache
def code_version(ruleset: RuleSet[Any]) -> str:
    """A fingerprint of the source that folds this rule set, so that any edit retires its snapshots."""
    parts = [
        Standing,
        ranking.scored,
        ruleset.state,
        ruleset.start,
        *ruleset.evolve,
        *ruleset.evolve.values(),
    ]
    modules = {sys.modules.get(getattr(part, "__module__", "")) for part in parts}
    files = {Path(file) for module in modules if (file := getattr(module, "__file__", None))}
    # A rule set's package may keep the helpers of its fold in other modules.
    files |= {each for file in files if file.parent.name == ruleset.name for each in file.parent.glob("*.py")}
    digest = sha256(f"{ruleset.name} {ruleset.version} {ruleset.older_values}".encode())
    for file in sorted(files):
        with suppress(OSError):
            digest.update(file.read_bytes())
    return digest.hexdigest()[:16]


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
