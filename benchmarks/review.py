"""How steady, how right and how quick `duellog review` is, for each example.

    python benchmarks/review.py [RULESET…] [--steps N] [--cache FILE] [--revalue] [--against FOLDER]

Each review is a command of its own, timed from its start. Gladiator takes longest, so it is run only when
named.

spread   the most that any fighter's total luck differs over five seeds. It may be 5 points.
off      how far each fighter's chance is from 10,000 plain playouts, on average over the seeds and over
         --steps evenly spaced steps (0 is every step). It may be 2.5 points. --cache keeps those playouts.
covered  how often those playouts' figure lies in the review's 95% interval.
mistakes how many a review names, on average.

The valuation is the same for every seed. With --revalue each seed learns its own: the spread then shows the
error that the seed does not reach, which `split_error` has to cover.
With --against, another checkout takes turns with this one. FOLDER holds it, under the name duellog.
It exits 1 if a figure misses.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean, median

from mirrors import EXAMPLES, FILES

from duellog import DuelLog

SEEDS, PLAYOUTS = 5, 10_000


def duellog(folder, checkout, *words, first="pass"):
    """Its output, and its seconds of CPU and by the clock. `checkout` is None for this one."""
    program = f"{first}; from duellog.cli import main; main()"
    command = [
        sys.executable,
        "-c",
        program,
        "--db",
        folder / ("other.db" if checkout else "review.db"),
        *words,
    ]
    # With compiled bytecode, as an installed package has.
    python = {"PYTHONPYCACHEPREFIX": folder / "pyc", "PYTHONDONTWRITEBYTECODE": ""}
    if checkout:
        python["PYTHONPATH"] = checkout.resolve()
    env = os.environ | {key: str(value) for key, value in python.items()}
    started, before = time.perf_counter(), sum(os.times()[2:4])
    out = subprocess.check_output(command, env=env, cwd=folder)
    return out, sum(os.times()[2:4]) - before, time.perf_counter() - started


def review(folder, checkout, name, seed, options):
    own = f"import duellog.analysis.review.measuring as m; m.PRACTICE_SEED = 'practice {seed}'"
    words = "review", name, f"--workers={options.workers}", f"--seed={seed}", "--json"
    out, *seconds = duellog(folder, checkout, *words, first=own if options.revalue else "pass")
    return json.loads(out), *seconds


def reference(folder, name, last, options):
    """Each sampled step's chances, from plain playouts that share no luck with a review or each other."""
    kept = json.loads(options.cache.read_text()) if options.cache and options.cache.exists() else {}
    steps = sorted({part * last // options.steps for part in range(options.steps)} or range(last))
    keys = {step: f"{FILES[name]} {step} {PLAYOUTS}" for step in steps}
    with DuelLog(folder / "review.db") as log:
        for step, key in keys.items():
            if key not in kept:
                kept[key] = log.odds(name, at=step, n=PLAYOUTS, seed=1000 + step, workers=options.workers).win
                if options.cache:
                    options.cache.write_text(json.dumps(kept, indent=1))
    return {step: kept[key] for step, key in keys.items()}


def measure(folder, name, options):
    checkouts = [None, options.against] if options.against else [None]
    for checkout in checkouts:
        duellog(folder, checkout, "import", EXAMPLES / FILES[name], "--name", name)
        duellog(folder, checkout, "review", name, "-n1", "--bot=random", "--workers=1")
    runs = [[review(folder, each, name, seed, options) for each in checkouts] for seed in range(SEEDS)]
    ours, *others = zip(*runs, strict=True)
    plain = reference(folder, name, len(ours[0][0]["steps"]) - 1, options)
    spread, off = report(FILES[name], ours, plain)
    for theirs in others:
        report("the other checkout", theirs, plain)
    return off <= 2.5 and (options.revalue or spread <= 5)


def report(label, runs, plain):
    reviews, cpu, clock = zip(*runs, strict=True)
    lucks = [[each["luck"][fighter] for each in reviews] for fighter in reviews[0]["luck"]]
    spread = 100 * max(max(own) - min(own) for own in lucks)
    found = [
        (each["steps"][step]["win"][fighter], each["steps"][step]["interval"][fighter], share)
        for each in reviews
        for step, shares in plain.items()
        for fighter, share in shares.items()
    ]
    off = 100 * fmean(abs(ours - share) for ours, _, share in found)
    covered = fmean(low <= share <= high for _, (low, high), share in found)
    error = 100 * fmean(max(each["split_error"].values()) for each in reviews)
    mistakes = fmean(sum(bool(step["mistake"]) for step in each["steps"]) for each in reviews)
    row = f"| {label} | {spread:.1f} | ±{error:.0f} | {off:.1f} | {covered:.0%} | {mistakes:.1f} "
    print(f"{row}| {median(cpu):.1f} ({median(clock):.1f}) |", flush=True)
    return spread, off


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rulesets", nargs="*", default=["heroic", "swashbuckler"])
    parser.add_argument("--steps", type=int, default=6)
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--revalue", action="store_true")
    parser.add_argument("--against", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        print("| | spread | split_error | off | covered | mistakes | CPU s (clock) |")
        results = [measure(Path(folder), name, options) for name in options.rulesets]
    return not all(results)


if __name__ == "__main__":
    sys.exit(main())
