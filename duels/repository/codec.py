"""Inputs and events as the JSON that is hashed and stored."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, Union

from msgspec import Raw, json

from ...commands.ruleset import RuleSet
from ...events.common import Event
from ...events.inputs import AnyInput, Input
from ...events.table import TABLE_EVENTS, Hidden, Opened

_ENCODER = json.Encoder()
_INPUTS: json.Decoder[Input] = json.Decoder(AnyInput)


def encode(value: object) -> str:
    return _ENCODER.encode(value).decode()


def decode_input(text: str) -> Input:
    return _INPUTS.decode(text)


@cache
def _decoder(ruleset: RuleSet[Any], sealed: bool) -> json.Decoder[list[list[Event]]]:
    kinds = (*TABLE_EVENTS, *ruleset.evolve, *([Hidden] if sealed else []))
    return json.Decoder(list[list[Union[kinds]]])  # type: ignore[valid-type]  # noqa: UP007


def decode_steps(ruleset: RuleSet[Any], texts: Iterable[str]) -> list[list[Event]]:
    """Many steps' events in one call, which is much quicker than one call each."""
    return _decoder(ruleset, False).decode(f"[{','.join(texts)}]")


def decode_events(ruleset: RuleSet[Any], text: str, *, sealed: bool = False) -> Sequence[Event]:
    (events,) = _decoder(ruleset, sealed).decode(f"[{text}]")
    return events


def decode_opened(text: str) -> Opened:
    """The first event of step 0, which names the rule set that the rest are read by."""
    return json.decode(json.decode(text, type=list[Raw])[0], type=Opened)
