"""Fills in a typed sheet, and offers some ready-made ones."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, Any

from ...events.dice import read_damage
from ...events.heroic import Condition, HeroicSheet
from ...events.sheets import about
from ..blocks import Doubt
from ..ruleset import Keys, Shorthand
from ..settings import key_of, keys_of, plain_word, whole_number

_CON_BY_SIZE = {"small": 8, "human": 12, "large": 16}

SETTABLE = {
    "con": Annotated[int, about("Constitution left; 0 fells the fighter", 0, 10_000, usual=range(25))],
    "cp": Annotated[int, about("CP left this round", 0, 100, usual=range(13))],
    "strikes": Annotated[int, about("free strikes left this round", 0, 10, usual=range(3))],
    "blocks": Annotated[int, about("free blocks left this round", 0, 10, usual=range(3))],
    "parries": Annotated[int, about("free dagger parries left this round", 0, 10, usual=range(3))],
    "room": Annotated[int, about("steps of ground behind the fighter", 0, 100, usual=range(5))],
    "conditions": Annotated[tuple[Condition, ...], about("all of the fighter's conditions; [] for none")],
}

#: An ascending and a descending armour class add up to this.
AC_SUM = 19
_Descending = Annotated[int, about("descending armour class", AC_SUM - 100, AC_SUM)]


def _read_dac(typed: Any) -> Keys:
    return {"ac": AC_SUM - key_of("dac", _Descending).read(typed)}


DAC = Shorthand(
    f"descending armour class, in place of ac, which is {AC_SUM} less it", _read_dac, ("ac",), True
)


AAC = Shorthand(
    "ascending armour class, in place of an ac under 10",
    lambda typed: {"ac": keys_of(HeroicSheet)["ac"].read(typed)},
    ("ac",),
    alternative=True,
    in_set_up=False,
)


def doubts(typed: Keys) -> Iterator[Doubt]:
    """An ascending AC under 10 is worse than no armour, so the figure may well be a descending one."""
    for key in () if typed.keys() & {"aac", "dac"} else typed.keys() & {"ac", "armor_class"}:
        with suppress(ValueError):
            if 0 <= (figure := whole_number(typed[key])) < 10:
                choices = {"ascending": {"aac": figure}, "descending": {"dac": figure}}
                yield Doubt(key, f"ac {figure} could be ascending or descending.", choices)


def derive(typed: Keys) -> Keys:
    level = typed["level"]
    con = level + _CON_BY_SIZE[typed.get("size", "human")] + typed.get("robust", 0)
    given = {key: value for key, value in typed.items() if value is not None}
    sheet = typed | {
        key: given.get(key, value)
        for key, value in {"to_hit": level, "hit_on": typed.get("ac", 10), "con": con}.items()
    }
    sheet["damage"] = str(read_damage(typed["damage"]))
    if typed.get("natural") is True:
        # Ruling: a natural fighter holds nothing, whatever the sheet was given.
        sheet["off_hand"] = "none"
    return sheet


def remarks(sheet: HeroicSheet, typed: Keys) -> Iterator[str]:
    if sheet.natural and plain_word(str(typed.get("off_hand", "none"))) != "none":
        yield f"off_hand is none, not {typed['off_hand']}, since a natural fighter holds nothing."
    if "damage" in typed and not read_damage(sheet.damage).count:
        yield f"damage {sheet.damage} is flat, so it is not rolled."


READY_MADE: tuple[Keys, ...] = (
    {"name": "Koll", "level": 8, "to_hit": 4, "ac": 16, "hit_on": 11, "con": 16, "armor": 3}
    | {"damage": "1d8+3", "off_hand": "medium shield"},
    {"name": "Fell Beast", "level": 5, "ac": 16, "hit_on": 9, "damage": "1d8+2", "off_hand": "medium shield"},
    {"name": "Fencer", "level": 9, "to_hit": 6, "ac": 13, "con": 14, "armor": 1, "dex": 18}
    | {"damage": "1d6+2", "off_hand": "dagger"},
    {"name": "Knight", "level": 6, "to_hit": 4, "ac": 15, "con": 15, "armor": 5}
    | {"damage": "1d8+1", "off_hand": "large shield"},
    {"name": "Ogre", "level": 5, "ac": 12, "size": "large", "robust": 3, "hide": 1, "heavy": True}
    | {"damage": "2d6+2"},
    {"name": "Panther", "level": 6, "ac": 14, "hide": 1, "dex": 18, "speed": 1, "natural": True}
    | {"damage": "2d4+2"},
)
