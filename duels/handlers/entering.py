"""Sets a duel up with what the log holds already: stored fighters, their wounds, or a whole earlier duel."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ...commands.bots import read_bots
from ...commands.names import find_name, name_key, read_name
from ...commands.ruleset import Keys, RuleSet
from ...commands.settings import flatten, key_of, plain_key
from ...commands.setup import as_typed, plain, read_sheet
from ...commands.wounds import check_kept, read_wounds, wounds_of
from ...errors import Damaged, MalformedInput, NotFound, expect_type, quote
from ...projections.narration import listed, wounds_in_words, written
from ...statblocks.readings import changed_sheet, sheet_notices
from ...store.fighters import latest_duel_of
from ..decider.decide import set_up_of
from ..decider.registry import get_ruleset, ruleset_names
from ..decider.setup import SetUp
from ..notation.duelfile import DuelFile
from ..notation.head import write_head
from ..notation.printed import with_blocks
from ..notation.roster import (
    READY_MADE,
    Entrant,
    Reference,
    fighter_and_duel,
    is_ready_made,
    named_sheet_file,
    read_reference,
    ready_made,
    set_up,
    sheet_of,
)
from ..notation.text import storable
from ..queries.position import Position
from ..repository.provenance import provenance
from ..repository.repository import Repository
from ..repository.stream import UNPLAYABLE
from .create import create, made_before
from .execute import execute
from .messages import NewDuel, NewDuelWithSeed, Sender

#: A sheet with this key is the named fighter's, with its other keys as changes.
FROM = "from"


class Named(Struct, frozen=True):
    """The fighter that a name stands for."""

    sheet: Keys
    #: What their duel goes by. Empty for a ready-made fighter.
    duel: str = ""
    wounds: Keys = {}
    unfinished: bool = False


def named(repository: Repository, ruleset: RuleSet[Any], typed: object, *, wounded: bool = False) -> Named:
    """`NAME@DUEL`, `NAME@ready-made`, or a plain name. A whole name wins over the start of one."""
    if not isinstance(typed, str):
        raise MalformedInput(f"{FROM} cannot be {quote(typed)}.", "It takes a name, or NAME@DUEL.")
    name, duel = fighter_and_duel(storable(typed))
    if is_ready_made(typed):
        return Named(ready_made(ruleset, typed))
    if duel is not None:
        return _in_duel(repository, ruleset, name, duel)
    stored = latest_duel(repository, ruleset, name)
    if stored and all(name_key(each["name"]) != name_key(name) for each in ruleset.ready_made):
        return _in_duel(repository, ruleset, name, stored)
    try:
        sheet = ready_made(ruleset, name)
    except NotFound as missing:
        others = [each for each in ruleset_names() if latest_duel(repository, each, name)]
        also = f"The stored one is a {others[0]} fighter." if others else "No stored duel has one either."
        raise NotFound(f"{missing.cause} {also}", missing.allowed) from None
    if stored := latest_duel(repository, ruleset, sheet["name"]):
        return _either(repository, ruleset, sheet, stored, wounded)
    return Named(sheet)


class TwoFighters(MalformedInput):
    """A name is a ready-made fighter's and a different stored one's."""

    #: For `stored` and `ready-made`, the name that means that one alone.
    ways: dict[str, str]


def _either(repository: Repository, ruleset: RuleSet[Any], sheet: Keys, duel: str, wounded: bool) -> Named:
    name = sheet["name"]
    try:
        stored = _in_duel(repository, ruleset, name, duel)
    except (*UNPLAYABLE, Damaged):
        how = "is in a duel that cannot be read"
    else:
        ours, theirs = (plain(read_sheet(ruleset, each | {"name": name})) for each in (sheet, stored.sheet))
        differences = [
            f"{key} {written(value) or 'none'}" for key, value in theirs.items() if value != ours[key]
        ]
        if wounded and stored.wounds:
            differences.append(f"wounds ({wounds_in_words(stored.wounds)})")
        if not differences:
            return stored if wounded else Named(sheet)
        how, duel = f"has {listed(differences)}", stored.duel
    ways = {"stored": f"{name}@{duel}", READY_MADE: f"{name}@{READY_MADE}"}
    refusal = TwoFighters(
        f"{name} could be the ready-made fighter, or the stored one, who {how}.",
        f"Write {listed(map(quote, ways.values()), 'or')}.",
    )
    refusal.ways = ways
    raise refusal


def latest_duel(repository: Repository, ruleset: RuleSet[Any] | str, name: str) -> str | None:
    with repository.store.reading() as tx:
        return latest_duel_of(tx, ruleset if isinstance(ruleset, str) else ruleset.name, name_key(name))


def _in_duel(repository: Repository, ruleset: RuleSet[Any], typed: str, duel: str) -> Named:
    with repository.reading(duel) as stream:
        played_by, game, label = stream.ruleset, stream.at(None).game, stream.label.name or stream.duel
    # A variant has its base's sheets.
    if played_by.sheet is not ruleset.sheet:
        raise MalformedInput(f"{quote(label)} is a {played_by.name} duel, and this is a {ruleset.name} one.")
    name = find_name(typed, game.names)
    sheet = as_typed(played_by, game.sheet(name))
    return Named(sheet, label, wounds_of(played_by, game, name), game.outcome is None)


def typed_entrant(
    repository: Repository, ruleset: RuleSet[Any], reference: Reference, *, wounded: bool = False
) -> Keys:
    """A fighter from the command line, with their `name`."""
    if isinstance(reference.source, Path):
        return named_sheet_file(ruleset, reference.source, reference.changes)
    found = named(repository, ruleset, reference.source, wounded=wounded)
    return {FROM: reference.source, "name": read_name(reference.name or found.sheet["name"])}


def rematch_of(repository: Repository, duel: str) -> Keys:
    """A head for the duel as it is played by now, but for its seed."""
    with repository.reading(duel) as stream:
        state = stream.at(None)
        fighters = [
            {
                FROM: f"{name}@{stream.duel}",
                "name": name,
                "dice": "seeded" if name in state.seeded else "table",
            }
            for name in state.game.names
        ]
        return {
            "ruleset": stream.ruleset.name,
            # A sweep's title would be untrue of a duel that people play.
            "title": "" if provenance(stream.tx, stream.root).simulated else state.title,
            "words": state.asks_words,
            "fighters": fighters,
            "house_rules": plain(state.game.rules),
            "bots": dict(state.bots),
        }


def with_dice(fighters: Iterable[Keys], dice: str | None) -> list[Keys]:
    """Dice that are asked for take the place of those that a rematch's fighters had."""
    return [each | {"dice": dice} if dice is not None and FROM in each else each for each in fighters]


def opening_of(repository: Repository, duel: str) -> bytes:
    """A set-up file for the duel as it began."""
    with repository.reading(duel) as stream:
        return write_head(set_up_of(stream.ruleset, stream.at(0)), in_full=False).encode()


def _changed(keys: Keys, changes: Mapping[str, Any]) -> Keys:
    gone = set(map(plain_key, flatten(changes)))
    kept = {key: value for key, value in flatten(keys).items() if plain_key(key) not in gone}
    return kept | flatten(changes)


class _Entry(Struct, frozen=True):
    sheet: Mapping[str, Any]
    source: Named | None = None
    wounded: bool = False


def _entry(repository: Repository, ruleset: RuleSet[Any], entrant: Entrant, wounded: bool) -> _Entry:
    if isinstance(entrant, str):
        reference = read_reference(entrant)
        entrant = {FROM: reference.source} | reference.changes
    keys = sheet_of(ruleset, entrant)
    if not isinstance(keys, Mapping) or FROM not in keys:
        return _Entry(keys)
    changes = dict(keys)
    if "wounded" not in ruleset.sheet.__struct_encode_fields__:
        wounded = key_of("wounded", bool).read(changes.pop("wounded", wounded))
    source = named(repository, ruleset, changes.pop(FROM), wounded=wounded)
    return _Entry(changed_sheet(ruleset, source.sheet, changes), source, wounded)


def _apart(entries: list[_Entry]) -> list[_Entry]:
    """Ruling: stored allies stay allies, unless that leaves them nobody to fight."""
    kept = [e.sheet for e in entries if e.source and e.sheet.get("side") == e.source.sheet.get("side")]
    if len(kept) < len(entries) or len({str(each.get("side") or each["name"]) for each in kept}) > 1:
        return entries
    return [replace(each, sheet={k: v for k, v in each.sheet.items() if k != "side"}) for each in entries]


def _carried(ruleset: RuleSet[Any], entries: Sequence[_Entry]) -> tuple[Keys, list[str]]:
    """The wounds that are asked for, and what to say of them."""
    if not (asked := [each for each in entries if each.wounded and each.source and each.source.duel]):
        raise MalformedInput(
            "None of these fighters comes from a stored duel, so none has wounds to bring.",
            "Write NAME@DUEL, or ask for a rematch.",
        )
    check_kept(ruleset)
    sources = {read_name(each.sheet.get("name")): each.source for each in asked if each.source}
    notices = [
        f"{source.duel} is unfinished, so {name} has the wounds taken so far."
        for name, source in sources.items()
        if source.unfinished
    ]
    return {name: source.wounds for name, source in sources.items()}, notices


def new(repository: Repository, sender: Sender, _: str, asked: NewDuel) -> Position:
    # The first request may itself have changed what a stored fighter's name means.
    if asked.key and (made := execute(repository, sender, partial(made_before, asked))):
        return made
    ruleset, house_rules, dice, wounded = asked.ruleset, asked.house_rules, asked.dice, asked.wounded
    fighters: Sequence[Entrant] = asked.fighters
    seed = asked.seed if isinstance(asked, NewDuelWithSeed) else None
    earlier: Keys = {}
    if asked.rematch is not None:
        earlier = rematch_of(repository, asked.rematch)
        if fighters or (ruleset is not None and get_ruleset(ruleset).name != earlier["ruleset"]):
            raise MalformedInput("A rematch has its duel's rule set and fighters, so give neither.")
        expect_type(house_rules, Mapping, "house_rules")
        ruleset, fighters = earlier["ruleset"], with_dice(earlier["fighters"], dice)
        house_rules = _changed(earlier["house_rules"], house_rules)
    if ruleset is None:
        raise MalformedInput("Give a ruleset and fighters, or a duel for a rematch.")
    rules = get_ruleset(ruleset)
    entries = _apart([_entry(repository, rules, each, wounded) for each in with_blocks(rules, fighters)])
    title = earlier.get("title", "") if asked.title is None else asked.title
    words = earlier.get("words", False) if asked.words is None else asked.words
    dice = "seeded" if dice is None else dice
    read = set_up(ruleset, [each.sheet for each in entries], title, house_rules, dice, words, seed)
    carried, notices = _carried(rules, entries) if wounded or any(e.wounded for e in entries) else ({}, [])
    read = _completed(read, carried, asked.wounds, read_bots(_names(read), asked.bots, earlier.get("bots")))
    notices += sheet_notices(rules, [each.sheet for each in entries])
    said = "\n".join(filter(None, dict.fromkeys(notices)))
    return create(repository, sender, DuelFile({}, read, []), asked, [said])


def _names(read: SetUp) -> list[str]:
    return [sheet.name for sheet in read.sheets]


def _completed(read: SetUp, carried: Keys, typed: Mapping[str, Any], bots: Keys) -> SetUp:
    """A fighter's typed wounds take the place of those that they would bring."""
    own = read_wounds(read.ruleset, read.sheets, read.rules, typed)
    replaced = {find_name(name, _names(read)) for name in typed}
    brought = {name: values for name, values in carried.items() if name not in replaced}
    return replace(read, wounds=read_wounds(read.ruleset, read.sheets, read.rules, brought | own), bots=bots)
