"""Checks sheets and house rules, and opens a duel with them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import msgspec
from msgspec.inspect import StrType

from ..errors import MalformedInput, quote
from ..events.sheets import HouseRules, Sheet, Wounds
from ..projections.narration import listed
from ..projections.state import State, changed
from .added import check_bars, check_definitions, is_like, read_barred, spell_definitions
from .blocks import BLOCK, Doubt, Draft, by_field
from .names import name_key, read_label, read_name
from .ruleset import RuleSet
from .settings import flatten, keys_of, match_keys, nest, plain_word
from .turn import Turn
from .wounds import start

S = TypeVar("S", bound=State)
Shape = TypeVar("Shape", bound=msgspec.Struct)
_DICE = re.compile(r"[0-9]*d[0-9]+(?:[+-][0-9]+)?")


def _build(values: dict[str, Any], struct: type[Shape]) -> Shape:
    try:
        return msgspec.convert(nest(values), struct)
    except msgspec.ValidationError as error:
        raise MalformedInput(f"{error}.") from None


def plain(settings: Sheet | HouseRules) -> dict[str, Any]:
    """Every value by its dotted key, as it is stored."""
    return flatten(msgspec.json.decode(msgspec.json.encode(settings)))


def gives(ruleset: RuleSet[Any], key: str) -> str:
    """The sheet's key that a book's name for it stands for. Any other key stands for itself."""
    if ruleset.reader is None or _is_own(ruleset, key) or key in ruleset.settable:
        return key
    return ruleset.reader().labels.get(key) or key


def _is_own(ruleset: RuleSet[Any], key: str) -> bool:
    shorthand = ruleset.shorthands.get(key)
    return not shorthand.alternative if shorthand else key in keys_of(ruleset.sheet)


def _is_plain(ruleset: RuleSet[Any], name: str, value: Any) -> bool:
    """Whether a reader would have nothing to do with this key."""
    if not _is_own(ruleset, name):
        return False
    key = keys_of(ruleset.sheet).get(name)
    if key is None or name in ("name", "side") or type(value) in (int, bool) or value in key.usual:
        return True
    return bool(_DICE.fullmatch(str(value))) if isinstance(key.type, StrType) else key.takes(value)


def drafted(ruleset: RuleSet[Any], typed: Mapping[str, Any]) -> Draft:
    """Typed keys, with any stat block among them read, and the books' spellings turned into the sheet's."""
    flat, keys = flatten(typed), keys_of(ruleset.sheet)
    if ruleset.reader is None or all(_is_plain(ruleset, *each) for each in flat.items()):
        return Draft(flat)
    reader = ruleset.reader()
    # A variant's sheet may have a key that its base's books use for something else.
    own, flat = by_field(flat, {key: key for key in keys if key in reader.labels or key == BLOCK})
    printed, flat = by_field(flat, {BLOCK: BLOCK})
    blocks = reader.split(str(printed[BLOCK])) if printed else [""]
    if len(blocks) != 1:
        cause = f"{BLOCK} holds {len(blocks)} stat blocks, and takes one"
        raise MalformedInput(f"{cause}." if blocks else f"{cause}: {reader.needs}.")
    spelt = {plain_word(key): value for key, value in flat.items()}
    with _on_sheet_of(spelt.get("name")):
        draft = reader.read(blocks[0], flat)
    # What was typed for the key itself is no question. The sheet refuses it, and says what it takes.
    draft.keys |= own | {doubt.key: spelt[doubt.key] for doubt in draft.doubts if doubt.key in spelt}
    draft.doubts = [doubt for doubt in draft.doubts if doubt.key not in draft.keys]
    if printed and "name" not in spelt:
        try:
            read_name(draft.keys["name"])
        except MalformedInput as refusal:
            cause = refusal.cause if draft.keys.pop("name") else "No name was found before it."
            draft.doubts.insert(0, Doubt("name", cause))
    return draft


@contextmanager
def _on_sheet_of(name: object) -> Iterator[None]:
    try:
        yield
    except MalformedInput as refusal:
        if not isinstance(name, str):
            raise
        raise MalformedInput(f"{read_name(name)}'s sheet: {refusal.cause}", refusal.allowed) from None


def ways_to_answer(doubt: Doubt) -> list[str]:
    """As `KEY=VALUE`."""
    ways = [f"{key}={value}" for keys in doubt.choices.values() for key, value in keys.items()]
    return ways or [f"{doubt.key}=…"]


def read_sheet(ruleset: RuleSet[Any], typed: Mapping[str, Any], over: Sheet | None = None) -> Sheet:
    """A whole sheet from typed keys, which may be changes `over` an existing one."""
    keys, draft = keys_of(ruleset.sheet), drafted(ruleset, typed)
    given = match_keys(draft.keys, {**keys, **ruleset.shorthands}, f"a key of a {ruleset.name} sheet")
    with _on_sheet_of(given.get("name", over and over.name)):
        if draft.doubts:
            ways = "; and ".join(listed(ways_to_answer(doubt), "or") for doubt in draft.doubts)
            cause = " ".join(doubt.cause for doubt in draft.doubts)
            raise MalformedInput(cause, f"Answer with a key beside it, such as {ways}.")
        for name, shorthand in ruleset.shorthands.items():
            if name in given:
                given = shorthand.expand(given.pop(name)) | given
    values = (plain(over) if over else {}) | given
    if "name" not in values:
        raise MalformedInput("A sheet needs a name.")
    values["name"] = read_name(values["name"])
    if values.get("side"):
        values["side"] = read_label(str(values["side"]), "A side's name")
    with _on_sheet_of(values["name"]):
        values = {
            name: keys[name].read(value) if name != "name" else value
            for name, value in _derive(ruleset, values)
        }
        for key in keys.values():
            if key.required and key.name not in values:
                raise MalformedInput(
                    f"{key.name} is missing.", f"It takes {key.allowed} ({key.description})."
                )
        return _build(values, ruleset.sheet)


def _derive(ruleset: RuleSet[Any], values: dict[str, Any]) -> list[tuple[str, Any]]:
    """`derive` is handed each value already read where it can be, and as typed where it is its to read."""
    keys = keys_of(ruleset.sheet)
    tidied = dict(values)
    unread = None
    for name, value in values.items():
        try:
            tidied[name] = keys[name].read(value)
        except MalformedInput as refusal:
            unread = unread or refusal
    try:
        return list(ruleset.derive(tidied).items())
    except (KeyError, TypeError, ValueError, AttributeError):
        # It tripped over a value that is missing or wrong, which the caller names better.
        if unread is None and all(key.name in values for key in keys.values() if key.required):
            raise
        return list(tidied.items())


def as_typed(ruleset: RuleSet[Any], sheet: Sheet) -> dict[str, Any]:
    """Without the values that would be filled in anyway, so that they follow a change to the others."""
    typed = plain(sheet)
    for key in list(typed):
        rest = {other: value for other, value in typed.items() if other != key}
        with suppress(MalformedInput):
            typed = rest if read_sheet(ruleset, rest) == sheet else typed
    return beyond_doubt(ruleset, typed)


def beyond_doubt(ruleset: RuleSet[Any], stored: Mapping[str, Any]) -> dict[str, Any]:
    """Stored keys, spelt so that they raise no question when they are typed again."""
    keys = dict(stored)
    for doubt in ruleset.doubts({plain_word(key): value for key, value in stored.items()}):
        keys = {key: value for key, value in keys.items() if plain_word(key) != doubt.key}
        keys |= next(iter(doubt.choices.values()))
    return keys


def read_house_rules(
    ruleset: RuleSet[Any], typed: Mapping[str, Any], over: HouseRules | None = None
) -> HouseRules:
    keys = keys_of(ruleset.house_rules)
    given = match_keys(flatten(typed), keys, f"a house rule of the {ruleset.name} rules")
    values = {name: keys[name].read(value) for name, value in given.items()}
    if not any("none" in info.name.split() for info in ruleset.moves):
        lists = (key for key in values if key == "disabled_moves" or key.endswith(".bars"))
        values |= {key: [] for key in lists if str(given[key]).strip().lower() == "none"}
    whole = plain(over or ruleset.house_rules()) | values
    rules = _build(whole | (spelt := spell_definitions(ruleset, whole)), ruleset.house_rules)
    if spelt:
        check_definitions(ruleset, rules)
    # These may name the added moves.
    barring = {
        key: [read_barred(ruleset.under(rules), entry, key) for entry in entries]
        for key, entries in values.items()
        if key == "disabled_moves" or (spelt and key.endswith(".bars"))
    }
    if any(barring.values()):
        rules = changed(rules, barring)
        check_bars(ruleset, rules)
    return rules


def one_by_one(ruleset: RuleSet[Any], rules: HouseRules, typed: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """Changes that are good together, in an order in which each is good by itself.

    A move comes before its keys, and a dearer base before the discount that would otherwise make it free.
    """
    ordered: list[tuple[str, Any]] = []
    pending = sorted(typed.items(), key=lambda change: not is_like(change[0]))
    while True:
        refused = []
        for key, value in pending:
            try:
                rules = read_house_rules(ruleset, {key: value}, over=rules)
                ordered.append((key, value))
            except MalformedInput:
                refused.append((key, value))
        if len(refused) in (0, len(pending)):
            return ordered + refused
        pending = refused


def foreseeing(ruleset: RuleSet[Any], rules: HouseRules, like: str, base: Any) -> HouseRules:
    """House rules to spell moves by, once a line that is not yet decided has added one.

    Only what each move is like counts, since an undo may take the rest back.
    """
    likes = {key: value for key, value in plain(rules).items() if is_like(key)}
    what = f"a house rule of the {ruleset.name} rules"
    return read_house_rules(ruleset, likes | match_keys({like: base}, keys_of(ruleset.house_rules), what))


def read_sheets(ruleset: RuleSet[Any], typed: Sequence[Mapping[str, Any]]) -> tuple[Sheet, ...]:
    fewest, most = ruleset.fighters
    if not fewest <= len(typed) <= most:
        span = str(most) if fewest == most else f"{fewest} to {most}"
        raise MalformedInput(f"A {ruleset.name} duel has {span} fighters, not {len(typed)}.")
    sheets = [read_sheet(ruleset, each) for each in typed]
    names = [name_key(sheet.name) for sheet in sheets]
    for sheet in sheets:
        if names.count(name_key(sheet.name)) > 1:
            raise MalformedInput(f"Two fighters are called {quote(sheet.name)}.")
    # "Red" and "red" are one side, and a side named after a fighter includes that fighter.
    sides = {name_key(sheet.name): sheet.name for sheet in sheets}
    for index, sheet in enumerate(sheets):
        side = sides.setdefault(name_key(sheet.team), sheet.team)
        if side != sheet.team:
            sheets[index] = msgspec.structs.replace(sheet, side=side)
    if len({sheet.team for sheet in sheets}) < 2:
        raise MalformedInput("Every fighter is on one side; a duel needs at least two.")
    return tuple(sheets)


def begin(
    ruleset: RuleSet[S], sheets: Sequence[Sheet], rules: HouseRules, wounds: Wounds | None = None
) -> Turn[S]:
    """The events of step 0, and the state that they leave."""
    turn = Turn(ruleset.evolve, start(ruleset, sheets, rules, wounds or {}))
    ruleset.begin(turn)
    return turn
