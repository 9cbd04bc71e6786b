"""Draws sheets and house rules from what their keys say about themselves."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Protocol, TypeVar

from msgspec import inspect

from ...commands.moves import is_disabled
from ...commands.ruleset import Keys, RuleSet
from ...commands.settings import Key, keys_of
from ...errors import MalformedInput, Refusal
from ...events.sheets import MOVES

T = TypeVar("T")
NAMES = ("Ash", "Birch", "Cedar", "Dogwood", "Elm", "Fir", "Gum", "Hazel")
# How far an open-ended number is drawn from its one bound.
_SPAN = 20
_TRIES = 50
_MOVE_NAMES = ("gambit", "flourish", "ruse", "sally")


class Pick(Protocol):
    """The only source of chance here: `Random.choice`, or a Hypothesis draw. The simplest option is first."""

    def __call__(self, options: Sequence[T], /) -> T: ...


def one_in(pick: Pick, times: int) -> bool:
    return pick(range(times)) == times - 1


def until_valid(attempt: Callable[[], T]) -> T:
    """A rule set may forbid a mixture of values that each key allows by itself."""
    for _ in range(_TRIES):
        with suppress(Refusal):
            return attempt()
    try:
        return attempt()
    except Refusal as refusal:
        hint = "Give each key the values to draw from, with about(..., usual=...)."
        raise MalformedInput(f"No valid set-up can be drawn. {refusal.cause}", hint) from None


def _options(kind: inspect.Type) -> Sequence[Any]:
    match kind:
        case inspect.Metadata(type=inner, extra_json_schema=notes):
            return (notes or {}).get("examples") or _options(inner)
        case inspect.BoolType():
            return (False, True)
        case inspect.IntType(ge=low, le=high) | inspect.FloatType(ge=low, le=high):
            first = (0 if high is None else high - _SPAN) if low is None else low
            last = first + _SPAN if high is None else high
            if isinstance(kind, inspect.IntType):
                return range(int(first), int(last) + 1)
            return [first + (last - first) * tenths / 10 for tenths in range(11)]
        case inspect.LiteralType(values=values):
            return values
        case inspect.NoneType():
            # As people write it, since TOML has no null.
            return ("none",)
        case inspect.UnionType(types=types):
            return [option for each in types for option in _options(each)[:100]]
    return ()


def draw_value(key: Key, pick: Pick) -> Any:
    """A value as it would be typed, or None if the key does not say what it can be."""
    if isinstance(key.type, inspect.VarTupleType):
        if key.usual and not isinstance(key.usual[0], str | int):
            return list(pick(key.usual))
        items = key.usual or _options(key.type.item_type)
        return list(dict.fromkeys(pick(items) for _ in pick([range(n) for n in range(5)]))) if items else None
    if not (options := key.usual or _options(key.type)):
        return None
    return "none" if (value := pick(options)) is None else value


def draw_sheet(ruleset: RuleSet[Any], pick: Pick, name: str) -> Keys:
    sheet: Keys = {"name": name}
    for key in keys_of(ruleset.sheet).values():
        # Leaving a key out tries its default, and whatever `derive` makes of that.
        wanted = key.name not in ("name", "side") and (key.required or not one_in(pick, 3))
        if wanted and (value := draw_value(key, pick)) is not None:
            sheet[key.name] = value
    return sheet


def draw_fighters(ruleset: RuleSet[Any], pick: Pick) -> list[Keys]:
    """Mostly the fewest that the rules allow, often one more, and now and then any number."""
    fewest, most = ruleset.fighters
    count = pick([fewest] * 6 + [min(fewest + 1, most)] * 3 + [pick(range(fewest, most + 1))])
    names = [*NAMES, *(f"Fighter {number}" for number in range(len(NAMES) + 1, count + 1))]
    sheets = [draw_sheet(ruleset, pick, name) for name in names[:count]]
    if "side" in keys_of(ruleset.sheet):
        for sheet in sheets[2:]:
            if side := pick(["", *names[:2]]):
                sheet["side"] = side
    return sheets


def draw_rule(ruleset: RuleSet[Any], pick: Pick, key: Key) -> Any:
    if key.name != "disabled_moves":
        return draw_value(key, pick)
    essential = [info.name for info in ruleset.moves if info.essential]
    spare = [
        info.name
        for info in ruleset.moves
        if not any(is_disabled(name, (info.name.lower(),)) for name in essential)
    ] + list(ruleset.named_plays)
    return list(dict.fromkeys(pick(spare) for _ in range(pick((1, 2, 8))))) if spare else None


def draw_move(ruleset: RuleSet[Any], pick: Pick, name: str) -> Keys:
    """The house rules that add one move."""
    keys = keys_of(ruleset.house_rules).of_a_move
    base = pick([info for info in ruleset.moves if info.keys])
    drawn = {key: draw_value(keys[key], pick) for key in base.keys if one_in(pick, 2)}
    # With several needs at once it would seldom be played.
    drawn |= {"needs": drawn["needs"][:1]} if "needs" in drawn else {}
    # `like` comes last, so that shrinking can drop the other keys and then the move.
    return {f"{MOVES}.{name}.{key}": value for key, value in (*drawn.items(), ("like", base.name))}


def draw_rules(ruleset: RuleSet[Any], pick: Pick) -> Keys:
    """Changes from the default house rules: none, a few or many. The round limit keeps most duels short."""
    keys = keys_of(ruleset.house_rules)
    count = pick((0, 1, 3, len(keys) // 3, len(keys)))
    names = ["round_limit", *(pick(list(keys)) for _ in range(count))]
    drawn = {name: draw_rule(ruleset, pick, keys[name]) for name in dict.fromkeys(names)}
    for name in _MOVE_NAMES[: pick((0, 0, 1, 2, 4))] if ruleset.added_moves else ():
        drawn |= draw_move(ruleset, pick, name)
    return {name: value for name, value in drawn.items() if value is not None}
