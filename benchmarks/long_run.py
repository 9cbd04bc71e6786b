"""Random duels with drawn sheets, house rules, yields and rulings, and every invariant put to every step.

    python benchmarks/long_run.py [RULESET…] [--duels N] [--seed N]

It exits 1 if anything breaks, or if some move or event is never reached.
"""

import argparse
import sys
import time

from duellog.checking.search.plan import Plan
from duellog.checking.search.run import Search
from duellog.checking.targets import case_of

# The general laws cost up to 150 steps each, so they get a fiftieth of the share that `duellog check` gives.
THINNING = 50


def long_run(name, duels, seed):
    started = time.process_time()

    def progress(done):
        if done % 5_000 == 0:
            print(f"{name}: {done:,} duels, {time.process_time() - started:.0f} s", file=sys.stderr)

    plan = Plan(case_of(name, None), seed, vary_rules=True, rulings=True, guided=False, thinning=THINNING)
    report = Search(plan).run(duels, progress=progress)
    crowded = sum(count for fighters, count in report.fighters.items() if fighters > 2)
    print(f"{name}: {report.duels:,} duels, {crowded:,} of them with three fighters or more")
    print(f"  {report.steps:,} steps in {time.process_time() - started:.0f} CPU seconds")
    for what, counts in (("moves", report.moves), ("event types", report.events)):
        rarest, times = counts.most_common()[-1]
        print(f"  {len(+counts)} of {len(counts)} {what}; the rarest is {rarest}, {times:,} times")
    print(report.failure.text if report.failure else f"  nothing broken, {report.unfinished} unfinished")
    sys.stdout.flush()
    return report.ok and all(report.moves.values()) and all(report.events.values())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rulesets", nargs="*", default=["heroic", "swashbuckler", "gladiator"])
    parser.add_argument("--duels", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    results = [long_run(name, options.duels, options.seed) for name in options.rulesets]
    sys.exit(not all(results))
