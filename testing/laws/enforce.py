"""Plays inputs, and checks each step against the laws and invariants."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ...commands.invariants import Invariant, first_broken
from ...duels.notation.lines import write_line
from ...errors import MalformedInput, Refusal, quote
from ...events.inputs import Input, Ruling
from ..playout import Case, Playout
from .general import Law, accepts, ends, explain


@dataclass(frozen=True)
class Failure:
    """A broken law or invariant, with the duel that breaks it at its last step."""

    name: str
    message: str
    duel: Playout
    #: What to check on another duel, to see whether it fails in the same way. None if the rules crashed.
    claim: Law | Invariant | None = None
    #: The input that the rules failed on. It is not among the duel's steps.
    failed_input: Input | None = None

    @property
    def text(self) -> str:
        """A `.duel` file that shows it."""
        said = f"This duel breaks: {self.name}\n{self.message}".splitlines()
        then = f"# {write_line(self.failed_input)}\n" if self.failed_input else ""
        return "".join(f"# {line}\n" for line in said) + self.duel.text + then


class Broken(AssertionError):
    def __init__(self, failure: Failure) -> None:
        self.failure = failure

    def __str__(self) -> str:
        return self.failure.text


def open_duel(case: Case) -> Playout:
    """Raises Refusal for a set-up that is not allowed, and Broken if the rules fail on one that is."""
    duel = Playout(case, [])
    start = None
    try:
        start = case.start()
        duel.open(start)
    except Exception as error:
        if start is None and isinstance(error, Refusal):
            raise
        name = ends.name if isinstance(error, Refusal) else "a valid set-up opens a duel"
        raise Broken(Failure(name, f"Step 0 fails with {explain(error)}", duel)) from None
    return duel


def play(duel: Playout, given: Input) -> bool:
    """Play a legal input or a ruling, and say whether it was taken. Only a ruling may be refused."""
    try:
        duel.play(given)
    except Exception as error:
        is_ruling = isinstance(given, Ruling)
        if is_ruling and isinstance(error, Refusal):
            return False
        name = "a ruling is either taken or refused" if is_ruling else accepts.name
        message = f"'{write_line(given)}' fails with {explain(error)}"
        raise Broken(Failure(name, message, duel, None, given)) from None
    return True


def check_laws(laws: Iterable[Law], duel: Playout) -> None:
    for law in laws:
        try:
            message = law.breach(duel)
        except Exception as error:
            message = f"It fails with {explain(error)}"
        if message:
            raise Broken(Failure(law.name, message, duel, law))


def check_invariants(invariants: Sequence[Invariant], duel: Playout, ruled: bool) -> None:
    step = duel.steps[-1]
    if len(duel.steps) == 1:
        invariants = [each for each in invariants if each.over == "state"]
    try:
        found = first_broken(invariants, step, ruled=ruled)
    except Exception as error:
        if len(invariants) > 1:
            for invariant in invariants:
                check_invariants([invariant], duel, ruled)
        raise MalformedInput(
            f"The invariant {quote(invariants[0].name)} itself fails, with {explain(error)}.",
            "An invariant fails by returning False or by a failed assert.",
        ) from error
    if found:
        raise Broken(Failure(found[0].name, found[1], duel, found[0]))
