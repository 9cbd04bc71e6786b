"""Derives every event again from the recorded inputs, and every seeded die from its seed."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ...commands.invariants import Transition, first_broken
from ...commands.questions import DrawQuestion, RollQuestion
from ...commands.ruleset import RuleSet
from ...commands.setup import read_house_rules, read_sheets
from ...errors import MalformedInput, Refusal, quote
from ...events import inputs, limits
from ...events.common import Event
from ...events.inputs import REFEREE, SPECTATOR, Input
from ...events.table import Hidden, Opened, TableEvent, Undone
from ...store.chain import Problem, is_sealed
from ...store.record import Record
from ..decider import dice
from ..decider.decide import fork_events, judge, opening_events
from ..decider.setup import SetUp
from ..decider.state import Standing, chance, fold
from ..notation.lines import write_line
from ..queries.replay import sentence
from ..queries.seat_view import commitment_in
from ..repository.codec import decode_events, decode_input, encode
from ..repository.stream import DAMAGE

_UNDONE = re.compile(r'\[\{"type":"Undone","step":([0-9]{1,9})')
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z", re.ASCII)
_LINE_BREAK = re.compile("[\0\r\n]")
_NOTHING: Standing[Any] = Standing(state=None)


class _Wrong(Exception):
    pass


class _Point(Struct, frozen=True):
    """What the retrial knows after a step."""

    standing: Standing[Any]
    #: A ruling, or an older version of the rules, has had a hand in the live line.
    ruled: bool = False
    older: bool = False
    #: A sealed step has changed the game, so the state is not known.
    blind: bool = False


class Retrial:
    """`seed_of` gives the seed for the commitment that a record makes, if that seed is at hand."""

    def __init__(self, ruleset: RuleSet[Any], seed_of: Callable[[Record, str], str | None]) -> None:
        self.ruleset = ruleset
        self._seed_of = seed_of
        # Every step's events are kept, and a long duel has the same ones over and over.
        self._decode = lru_cache(4_096)(partial(decode_events, ruleset))
        self._seeds: dict[str, str] = {}
        self._kept: dict[int, _Point] = {}
        self._point = _Point(_NOTHING)
        #: By the record's hash, for every record that was reached.
        self.events: dict[str, Sequence[Event]] = {}
        self.rules_problem: Problem | None = None
        self.dice_problem: Problem | None = None
        self.older: list[Problem] = []
        self.unjudged = 0
        self.seeded_checked = self.seeded_unchecked = 0
        #: Hashes of the steps where dice were typed for a seeded fighter, and where they were known.
        self.typed_over_seed: set[str] = set()
        self.known_dice: set[str] = set()

    def run(self, records: Sequence[Record], after: Callable[[Record, Standing[Any]], object]) -> None:
        """The records' chain must be sound. It stops at the first step that the rules do not give."""
        wanted = {record.step for record in records if record.parent is not None}
        wanted |= {int(undo[1]) for record in records if (undo := _UNDONE.match(record.events))}
        for record in records:
            if record.parent is not None:
                self._point = self._kept[record.step]
            try:
                self._retry(record)
            except _Wrong as wrong:
                self.rules_problem = Problem("rules", record.duel_id, record.step, str(wrong))
                return
            if record.step in wanted:
                self._kept[record.step] = self._point
            if not self._point.blind:
                after(record, self._point.standing)

    def _retry(self, record: Record) -> None:
        sealed = is_sealed(record)
        try:
            events = self._decode(record.events, sealed=sealed)
            given = None if sealed else decode_input(record.input)
        except DAMAGE as error:
            raise _Wrong(f"It is no step of a {self.ruleset.name} duel: {error}.") from None
        if not 1 <= record.rules_version <= self.ruleset.version:
            raise _Wrong(
                f"It claims version {record.rules_version} of the {self.ruleset.name} rules, "
                f"and this duellog knows them up to version {self.ruleset.version}."
            )
        if given is None:
            self._pass_over(record, events)
        elif self._point.blind:
            self.unjudged += 1
            self.seeded_unchecked += record.origin == "seeded"
        else:
            try:
                self._judge(record, given, events)
            except DAMAGE as error:
                raise _Wrong(f"Its events cannot be played: {error!r}.") from None
        self._learn_seed(record, events)
        self.events[record.hash] = events

    def _pass_over(self, record: Record, events: Sequence[Event]) -> None:
        hidden = [event for event in events if isinstance(event, Hidden)]
        if (
            not hidden
            or record.step == 0
            or any(isinstance(e, TableEvent) and e not in hidden for e in events)
        ):
            raise _Wrong("It is sealed, but it is not a step that hides anything.")
        self.seeded_unchecked += record.origin == "seeded"
        note = len(events) == 1 and hidden[0].owner == REFEREE
        standing = replace(self._point.standing, step=record.step)
        self._point = replace(self._point, standing=standing, blind=self._point.blind or not note)

    def _judge(self, record: Record, given: Input, events: Sequence[Event]) -> None:
        before = self._point
        older = before.older
        if fault := self._differs(record, given, events):
            if record.rules_version == self.ruleset.version:
                raise _Wrong(fault)
            message = f"Version {record.rules_version} of the rules decided it otherwise. {fault}"
            self.older.append(Problem("rules", record.duel_id, record.step, message))
            older = True
        standing = fold(
            self.ruleset, before.standing, [(record.step, events)], lambda step: self._kept[step].standing
        )
        _check_envelope(record, given, standing)
        self._check_dice(record, given, before.standing)
        if isinstance(events[0] if events else None, Undone) and isinstance(given, inputs.Undo):
            self._point = replace(self._kept[given.step], standing=standing)
            return
        in_game = any(not isinstance(event, TableEvent) for event in events)
        ruled = before.ruled or (in_game and isinstance(given, inputs.Ruling | inputs.Fork))
        self._point = _Point(standing, ruled, older)
        if in_game and not older and not isinstance(given, inputs.Open | inputs.Fork):
            step = Transition(before.standing.state, given, tuple(events), standing.state)
            if broken := first_broken(self.ruleset.invariants, step, ruled=ruled):
                raise _Wrong(f"It breaks the invariant '{broken[0].name}'. {broken[1]}".strip())

    def _differs(self, record: Record, given: Input, events: Sequence[Event]) -> str:
        try:
            derived = self._derive(record, given, events)
        except Refusal as refusal:
            return f"The rules refuse it: {refusal.cause}"
        if (text := encode(derived)) == record.events:
            return ""
        ours, theirs = map(self._timeless, (decode_events(self.ruleset, text), events))
        for index in range(max(len(ours), len(theirs))):
            if ours[index : index + 1] != theirs[index : index + 1]:
                told = [self._told(each[index : index + 1], json=False) for each in (theirs, ours)]
                if told[0] == told[1]:
                    told = [self._told(each[index : index + 1], json=True) for each in (theirs, ours)]
                return f"It records {told[0]}, where the rules give {told[1]}."
        return ""

    def _told(self, events: Sequence[Event], *, json: bool) -> str:
        if not events:
            return "nothing more"
        try:
            words = "" if json else sentence(self.ruleset, events[0])
        except DAMAGE:
            words = ""
        return f'"{words}"' if words else encode(events[0])[:300]

    def _timeless(self, events: Sequence[Event]) -> list[Event]:
        """A set-up is the same whether or not it lists the house rules that were added after it."""
        older = self.ruleset.older_values
        return [
            replace(e, version=0, house_rules={**older, **e.house_rules}) if isinstance(e, Opened) else e
            for e in events
        ]

    def _derive(self, record: Record, given: Input, events: Sequence[Event]) -> list[Event]:
        ruleset, standing = self.ruleset, self._point.standing
        if isinstance(given, inputs.Fork):
            return fork_events(ruleset, standing, given)
        if record.step and not isinstance(given, inputs.Open):
            return judge(ruleset, standing, given, SPECTATOR)
        opened = events[0]
        if record.step or not isinstance(given, inputs.Open) or not isinstance(opened, Opened):
            raise _Wrong("Step 0 opens a duel, and no other step does.")
        if opened.version != record.rules_version:
            raise _Wrong("It names two versions of the rules.")
        if len(opened.title) > limits.NOTE or _LINE_BREAK.search(opened.title):
            raise MalformedInput("The title is not one short line.")
        sheets = read_sheets(ruleset, opened.sheets)
        rules = read_house_rules(ruleset, {**ruleset.older_values, **opened.house_rules})
        seeded = tuple(sheet.name for sheet in sheets if sheet.name in opened.seeded)
        return opening_events(
            SetUp(ruleset, sheets, rules, opened.title, seeded, opened.words), opened.commitment
        )

    def _learn_seed(self, record: Record, events: Sequence[Event]) -> None:
        commitment = commitment_in(events)
        if commitment is None or (seed := self._seed_of(record, commitment)) is None:
            return
        if dice.commitment_of(seed) == commitment:
            self._seeds[commitment] = seed
        else:
            self._dice_failed(record, "The seed is not the one that this step committed to.")

    def _check_dice(self, record: Record, given: Input, standing: Standing[Any]) -> None:
        if not isinstance(given, inputs.Roll | inputs.Draw):
            return
        if record.origin != "seeded":
            if given.fighter in standing.seeded:
                self.typed_over_seed.add(record.hash)
            return
        if standing.known:
            self.known_dice.add(record.hash)
        question = self.ruleset.question_for(standing.state, given.fighter)
        seed = self._seeds.get(standing.commitment)
        if given.fighter not in standing.seeded:
            self._dice_failed(record, f"It is labelled as seeded, but {given.fighter}'s dice are not.")
        elif seed is None or not isinstance(question, RollQuestion | DrawQuestion):
            self.seeded_unchecked += 1
        elif (true := chance(standing, question, seed)) != given:
            self._dice_failed(
                record, f"It records '{write_line(given)}'; the seed gives '{write_line(true)}'."
            )
        else:
            self.seeded_checked += 1

    def _dice_failed(self, record: Record, message: str) -> None:
        self.dice_problem = self.dice_problem or Problem("dice", record.duel_id, record.step, message)


def _check_envelope(record: Record, given: Input, standing: Standing[Any]) -> None:
    """What duellog itself would never write, though its hash is right."""
    if isinstance(given, inputs.Fork):
        authors = {REFEREE, SPECTATOR, *standing.state.names}
    else:
        authors = {REFEREE, given.fighter} if isinstance(given, inputs.FighterInput) else {REFEREE}
    origins = ["typed", *(["seeded"] if isinstance(given, inputs.Roll | inputs.Draw) else [])]
    origins += ["order"] if isinstance(given, inputs.Move) else []
    # A bot gives its own word, and a simulated duel's dice are the bots' too.
    origins += ["bot"] if isinstance(given, inputs.Move | inputs.Roll | inputs.Draw | inputs.Word) else []
    if record.author not in authors:
        raise _Wrong(f"{quote(record.author)} cannot be its author.")
    if record.origin not in origins:
        raise _Wrong(f"{quote(record.origin)} cannot be its origin.")
    if not _TIME.fullmatch(record.time):
        raise _Wrong(f"{quote(record.time)} is not a time.")
    if isinstance(given, inputs.Note | inputs.Secret | inputs.Word) and (
        not 1 <= len(given.text) <= limits.NOTE or _LINE_BREAK.search(given.text)
    ):
        raise _Wrong("Its text is not one short line.")
