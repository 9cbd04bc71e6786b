"""The check command."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..common import Json, Rule, RulesFile, command, complete_ruleset, house_rules
from ..render.output import Line, counted, deliver, emit, line, progress, say

if TYPE_CHECKING:
    from ...testing import Failure, Report


def check(
    context: typer.Context,
    target: Annotated[
        str,
        typer.Argument(
            metavar="RULESET|FILE",
            help="A rule set, with random sheets; or a .duel file, for its set-up.",
            autocompletion=complete_ruleset,
        ),
    ],
    rule: Rule = None,
    rules: RulesFile = None,
    invariants: Annotated[
        list[Path] | None, typer.Option(metavar="FILE.py", help="Your own invariants. May be repeated.")
    ] = None,
    examples: Annotated[int, typer.Option(metavar="N", min=1, help="How many duels.")] = 200,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Repeat an earlier run.")] = None,
    vary_rules: Annotated[
        bool, typer.Option("--vary-rules", help="Draw the other house rules at random.")
    ] = False,
    rulings: Annotated[bool, typer.Option("--rulings", help="Let a referee interfere at random.")] = False,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="For the failing duel. Else it gets a new name here."
        ),
    ] = None,
    json: Json = False,
) -> None:
    """Property-test a rule set or house rules."""
    from ...testing import check

    for given in filter(None, (Path(target), rules, *(invariants or ()))):
        if output and output.exists() and given.exists() and output.samefile(given):
            raise typer.BadParameter("it would replace one of the check's own inputs.", param_hint="--output")
    with progress("Checking", examples) as advance:
        report = check(
            target,
            rules=house_rules(rule, rules),
            invariants=invariants or (),
            examples=examples,
            seed=seed,
            vary_rules=vary_rules,
            rulings=rulings,
            progress=advance,
        )
    if report.failure is None:
        emit(report.to_json()) if json else say(*_passed(report))
        return
    file = output or _free_name(report.failure.name)
    if not json:
        say(*_failed(report, report.failure))
    deliver(report.failure.text, file)
    if json:
        emit(report.to_json() | {"file": str(file)})
    else:
        say(f"It is in {file}. To study it: {command(context, 'import', file)}")
    raise typer.Exit(1)


def _free_name(invariant: str) -> Path:
    stem = "-".join(re.findall("[a-z0-9]+", invariant.lower()))[:60].strip("-") or "failure"
    names = (Path(f"{stem}{'' if number == 1 else f'-{number}'}.duel") for number in count(1))
    return next(name for name in names if not name.exists())


def _coverage(what: str, counts: Counter[str]) -> Iterator[Line]:
    reached = [f"{name} ×{times:,}" for name, times in counts.most_common() if times]
    missed = [name for name, times in counts.items() if not times]
    yield line((f"{what} reached: ", "bold"), ", ".join(reached) or "none")
    yield line((f"{what} never reached: ", "bold yellow" if missed else "bold"), ", ".join(missed) or "none")


def _passed(report: "Report") -> Iterator[Line]:
    extent = f"{counted(report.duels, 'duel')} and {counted(report.steps, 'step')}"
    yield line(
        (f"All {len(report.checked)} laws and invariants held", "bold green"),
        f" in {extent} of {report.ruleset} (--seed {report.seed}).",
    )
    if report.unfinished:
        yield line((f"{report.unfinished:,} of them were left unfinished, being very long.", "yellow"))
    yield line()
    yield from _coverage("Moves", report.moves)
    yield line()
    yield from _coverage("Events", report.events)


def _failed(report: "Report", failure: "Failure") -> Iterator[Line]:
    inputs = failure.text.partition("\n---\n")[2].splitlines()
    steps = len(failure.duel.inputs)
    yield line(("FAILED: ", "bold red"), (failure.name, "bold"))
    if failure.message:
        yield line(failure.message, margin="  ")
    yield line(
        f"Found in duel {report.duels:,} (--seed {report.seed}), and shrunk to {counted(steps, 'step')}:"
    )
    shown = inputs if len(inputs) <= 40 else [*inputs[:20], "…", *inputs[-10:]]
    yield from (line(each, margin="  ") for each in shown)
