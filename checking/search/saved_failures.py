"""Failures that are saved between runs, in a Hypothesis example database, to be tried first."""

import os
from contextlib import suppress
from dataclasses import replace

import msgspec
from hypothesis.database import DirectoryBasedExampleDatabase
from msgspec import Struct

from ...commands.ruleset import Keys
from ...errors import Refusal
from ...events.inputs import AnyInput, Input
from ..laws.enforce import CRASHES, Failure
from .plan import PackedFailure
from .run import Search

FOLDER = os.path.join(".hypothesis", "duellog")


class _Saved(Struct, frozen=True):
    name: str
    seed: int
    fighters: list[Keys]
    rules: Keys
    #: As JSON. The folder may have come from somebody else, so nothing in it is unpickled.
    inputs: msgspec.Raw


class SavedFailures:
    def __init__(self, search: Search) -> None:
        self._search, plan = search, search.plan
        self._database, fixed = DirectoryBasedExampleDatabase(FOLDER), plan.fixed
        asked = fixed.ruleset.name, fixed.fighters, fixed.rules, fixed.opening, plan.vary_rules, plan.rulings
        self._key = msgspec.json.encode(asked, order="deterministic")

    def retry(self) -> Failure | None:
        """One that still fails. The seed that found it is left to find it again, and so repeats its run."""
        plan = self._search.plan
        for value in sorted(self._database.fetch(self._key), key=lambda each: (len(each), each)):
            with suppress(msgspec.DecodeError, Refusal):
                saved = msgspec.json.decode(value, type=_Saved)
                places: list[int | None] = [
                    at for at, claim in enumerate(plan.claims) if claim.name == saved.name
                ]
                if saved.seed == plan.seed or not (places or saved.name in CRASHES):
                    continue
                inputs: list[Input] = msgspec.json.decode(saved.inputs, type=list[AnyInput])
                line = plan.pack(replace(plan.fixed, fighters=saved.fighters, rules=saved.rules), inputs)
                for at in places or [None]:
                    if failure := self._search.again(PackedFailure(saved.name, "", at, line)):
                        return failure
            self._database.delete(self._key, value)
        return None

    def save(self, failure: Failure) -> None:
        case, inputs = failure.duel.case, msgspec.Raw(msgspec.json.encode(failure.inputs))
        saved = _Saved(failure.name, self._search.plan.seed, list(case.fighters), case.rules, inputs)
        # A stored duel's hidden cards and choices may be among the inputs.
        with suppress(OSError):
            os.makedirs(FOLDER, exist_ok=True)
            os.chmod(FOLDER, 0o700)
        self._database.save(self._key, msgspec.json.encode(saved))
