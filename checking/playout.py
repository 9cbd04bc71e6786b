"""A duel played in memory, with every step kept."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import tomli_w

from ..commands.decide import decide
from ..commands.invariants import Transition
from ..commands.ruleset import Keys, RuleSet
from ..commands.rulings import as_typed_again
from ..commands.settings import flatten, nest
from ..commands.setup import beyond_doubt, read_house_rules, read_sheets
from ..commands.turn import Turn
from ..commands.wounds import read_wounds, start
from ..duels.notation.lines import write_line
from ..events.inputs import Input, Open, Ruling
from ..events.sheets import Wounds


@dataclass(frozen=True)
class Case:
    """A set-up as it would be typed."""

    ruleset: RuleSet[Any]
    fighters: Sequence[Keys]
    #: Only the changes from the defaults, with dotted keys.
    rules: Keys
    #: What a stored duel has already played. Every line begins with it.
    opening: tuple[Input, ...] = ()
    wounds: Wounds = field(default_factory=dict)

    def start(self) -> Any:
        """The state before any event."""
        sheets, rules = read_sheets(self.ruleset, self.fighters), read_house_rules(self.ruleset, self.rules)
        return start(self.ruleset, sheets, rules, read_wounds(self.ruleset, sheets, rules, self.wounds))

    @property
    def head(self) -> str:
        """The head of a `.duel` file, with table dice."""
        head = {"ruleset": self.ruleset.name, "dice": "table"}
        rules = {"house_rules": nest(_typed(self.rules))} if self.rules else {}
        sheets = [
            f"\n[[fighters]]\n{_on_one_level(beyond_doubt(self.ruleset, sheet))}" for sheet in self.fighters
        ]
        wounds = {"wounds": self.wounds} if self.wounds else {}
        return "".join([tomli_w.dumps(head | rules | wounds), *sheets, "\n---\n"])


def _typed(keys: Keys) -> Keys:
    return {key: "none" if value is None else value for key, value in keys.items()}


def _on_one_level(sheet: Keys) -> str:
    # A nested table would end the [[fighters]] that it belongs to.
    return tomli_w.dumps(_typed(flatten(sheet)))


@dataclass(repr=False)
class Playout:
    """`steps[n]` is step n: the state before it, its input, its events and the state after it."""

    case: Case
    steps: list[Transition[Any]]
    #: Hypothesis has been given its text as a note.
    noted: bool = field(default=False, init=False, compare=False)

    def open(self, start: Any) -> None:
        self.ruleset.begin(turn := Turn(self.ruleset.evolve, start))
        self.steps.append(Transition(start, Open(), tuple(turn.events), turn.state))

    def play(self, given: Input) -> None:
        last = self.steps[-1]
        turn = decide(self.case.ruleset, last.after, given)
        self.steps.append(Transition(last.after, given, tuple(turn.events), turn.state).following(last))

    @property
    def ruleset(self) -> RuleSet[Any]:
        return self.case.ruleset

    @property
    def state(self) -> Any:
        return self.steps[-1].after

    @property
    def inputs(self) -> list[Input]:
        return [step.input for step in self.steps[1:]]

    @property
    def ruled(self) -> bool:
        return any(isinstance(step.input, Ruling) for step in self.steps)

    def until(self, step: int) -> Self:
        return type(self)(self.case, self.steps[: step + 1])

    @property
    def text(self) -> str:
        """The duel as a `.duel` file."""
        return self.case.head + "".join(
            f"{write_line(as_typed_again(self.ruleset, e))}\n" for e in self.inputs
        )

    def __repr__(self) -> str:
        return f"<Playout\n{self.text}>"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        # Hypothesis prints this for a failing example, ready to save and import.
        printer.text("<the duel above>" if self.noted else repr(self))
