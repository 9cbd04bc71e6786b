from typing import Annotated, Literal

import pytest
from msgspec import field

from duellog.commands.settings import flatten, key_of, keys_of, match_keys, nest, plain_word
from duellog.errors import MalformedInput
from duellog.events.sheets import Settings, about
from support.refusals import refusal

SMALL = Annotated[int, about("a few", 1, 3)]
SHARE = Annotated[float, about("a share", 0, 1)]
SHIELD = Literal["none", "small shield", 7]


@pytest.mark.parametrize(
    ("annotation", "typed", "value"),
    [
        *((bool, typed, True) for typed in (True, " Yes ", "on", "TRUE")),
        *((bool, typed, False) for typed in (False, "no", "Off")),
        (SMALL, 1, 1),
        (SMALL, " +3 ", 3),
        (int, "−4", -4),
        (int, "–4", -4),
        (int, 10**18 - 1, 10**18 - 1),
        (SHARE, 0, 0.0),
        (SHARE, "1", 1.0),
        (float, -1e18, -1e18),
        (float, 1e18, 1e18),
        (str, " two \t words ", "two words"),
        (str, 777, "777"),
        (str, "x" * 200, "x" * 200),
        (SHIELD, "Small_Shield", "small shield"),
        (SHIELD, "7", 7),
        (int | None, None, None),
        (int | None, " None ", None),
        (int | None, "null", None),
        (int | None, "5", 5),
        (tuple[SMALL, ...], "[3, '1', \"3\", ]", [3, 1]),
        (tuple[str, ...], "X, Xy X", ["X", "Xy X"]),
        (tuple[SMALL, ...], (2,) * 200, [2]),
        (tuple[SMALL, ...], "", []),
    ],
)
def test_a_value_is_read_as_people_type_it(annotation, typed, value):
    read = key_of("key", annotation).read(typed)
    assert (read, type(read)) == (value, type(value))


@pytest.mark.parametrize(
    ("annotation", "typed", "allowed"),
    [
        (bool, "maybe", "true or false"),
        *((SMALL, typed, "a whole number from 1 to 3 (a few)") for typed in (0, 4, 1.0, True, "two")),
        (Annotated[int, about("", 2)], 1, "a whole number from 2"),
        (int, 10**18, "a whole number"),
        *((SHARE, typed, "a number (a share)") for typed in (-0.5, 1.5, True, "nan")),
        *((float, typed, "a number") for typed in (2e18, -2e18)),
        *((str, typed, "text") for typed in ("x" * 201, "\x1b[2J", 1.5)),
        (SHIELD, "pavise", "7, none or small shield"),
        (int | None, "x", "a whole number or none"),
        *((tuple[bool, ...], typed, "a list of true or false") for typed in (1, ["x"], [True] * 201)),
    ],
)
def test_any_other_is_refused_with_what_is_allowed(annotation, typed, allowed):
    cause, hint = refusal(MalformedInput, key_of("key", annotation).read, typed).split("\n")
    assert cause.startswith(f"key cannot be {repr(str(typed))[:30]}")
    assert hint == f"It takes {allowed}."


class Inner(Settings, frozen=True):
    given: int
    own: int = 2


class Middle(Settings, frozen=True):
    inner: Inner = field(default_factory=lambda: Inner(5, 6))


class Outer(Settings, frozen=True):
    level: Annotated[int, about("how good", usual=(1, 2))]
    middle: Middle = field(default_factory=Middle)
    int_: int = field(default=7, name="int")


def test_keys_are_dotted_and_know_their_defaults():
    assert [(k.name, k.description, k.usual, k.default, k.required) for k in keys_of(Outer).values()] == [
        ("level", "how good", (1, 2), None, True),
        ("middle.inner.given", "", (), 5, False),
        ("middle.inner.own", "", (), 6, False),
        ("int", "", (), 7, False),
    ]
    assert key_of("alone", int).required is False


def test_a_key_has_one_spelling():
    assert plain_word(" Armour - Manoeuvre  defense ") == "armor_maneuver_defence"
    assert match_keys({"To Hit": 1, "ac": 2}, ("to_hit", "ac"), "a key") == {"to_hit": 1, "ac": 2}
    assert match_keys({"a b": 1, "a_b": 2}, ("a b", "a_b"), "a key") == {"a b": 1, "a_b": 2}


def test_an_unknown_or_repeated_key_is_refused():
    known = ("none", "to_hit", "ac")
    message = refusal(MalformedInput, match_keys, {"TO HI": 1}, known, "a key")
    assert message == "'TO HI' is not a key.\nThe nearest is 'to_hit'."
    assert refusal(MalformedInput, match_keys, {"ac": 1, "AC": 1}, known, "a key") == "ac is given twice."


def test_nested_keys_flatten_and_nest_again():
    nested = {"a": 1, "b": {"c": {"d": 2}, "e": 3}}
    assert flatten(nested) == {"a": 1, "b.c.d": 2, "b.e": 3}
    assert nest(flatten(nested)) == nested


def test_flattening_stops_at_a_depth_that_no_key_has():
    endless = {}
    endless["a"] = endless
    assert list(flatten(endless)) == [".".join("a" * 9)]
