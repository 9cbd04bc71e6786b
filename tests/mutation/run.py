"""Mutation testing of commands/ and projections/, in a temporary copy. Needs `pip install ".[mutation]"`.

mutmut makes the mutants of every function and method. The tests are collected once; each mutant then runs in
a forked process against the tests that reach its statement, the quickest first.
"""

import argparse
import compileall
import gc
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path
from py_compile import PycInvalidationMode
from types import FunctionType

import pytest
from mutants import mutants_of

ROOT = Path(__file__).resolve().parents[2]
RULESETS = ("heroic", "swashbuckler", "gladiator")
PYTEST = [
    *("--assert=plain", "-p", "no:cacheprovider", "-p", "no:terminal", "--capture=sys"),
    *("-o", "addopts=--confcutdir=tests --import-mode=importlib"),
]
MEMORY = 3 * 2**30


def sources(target):
    pattern = "*.py" if target == "kernel" else f"{target}/**/*.py"
    return sorted(path for folder in ("commands", "projections") for path in Path(folder).glob(pattern))


def forked(work):
    """What `work` returns, from a process of its own, or None if that process dies."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
            os.write(writing, json.dumps(work()).encode())
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        answer = pipe.read()
    os.waitpid(child, 0)
    return json.loads(answer) if answer else None


class Trace:
    """Collects the lines of some files that run, as `path:line`."""

    def __init__(self, paths):
        self.paths = {str(path.resolve()): path for path in paths}
        self.seen = set()

    def __call__(self, frame, event, _):
        if (name := frame.f_code.co_filename) not in self.paths:
            return None
        if frame.f_code.co_flags & 1:  # a function, and not the body of a module or a class
            self.seen.add((name, frame.f_lineno))
        return self

    def lines(self):
        return [f"{self.paths[name]}:{line}" for name, line in self.seen]


class Hunt:
    """A pytest plug-in that takes over once the tests are collected."""

    def __init__(self, paths, mutants, seconds):
        self.paths, self.mutants, self.seconds = paths, mutants, seconds
        self.at_import = Trace(paths)
        self.cost, self.reach, self.kills = {}, {}, Counter()
        self.survivors = None

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item, call):
        if call.excinfo and not call.excinfo.errisinstance(pytest.skip.Exception):
            os._exit(0)  # always a forked process, and a report would only cost time

    def pytest_internalerror(self, excrepr):
        print(excrepr, flush=True)

    def pytest_collectreport(self, report):
        if report.failed:
            print(report.longrepr, flush=True)

    def pytest_runtestloop(self, session):
        sys.settrace(None)
        if session.testsfailed or not session.items:
            return True
        self.functions = {
            (self.at_import.paths.get(each.__code__.co_filename), each.__code__.co_firstlineno): each
            for each in gc.get_objects()
            if type(each) is FunctionType and each.__code__.co_name != "<lambda>"
        }
        gc.freeze()
        for test in session.items:
            self.survey(test)
        self.check_harness()
        self.survivors = [mutant for mutant in self.mutants if self.survives(mutant)]
        return True

    def run(self, test):
        started = time.process_time()
        test.config.hook.pytest_runtest_protocol(item=test, nextitem=None)
        return time.process_time() - started

    def survey(self, test):
        """Each test has a process to itself, so that no cache hides the lines that it needs."""

        def traced():
            sys.settrace(trace := Trace(self.paths))
            self.run(test)
            sys.settrace(None)
            return trace.lines()

        cost = forked(lambda: self.run(test))
        if cost is None:
            print(f"Left out, since it fails with no mutant: {test.nodeid}", flush=True)
        elif cost <= self.seconds:
            self.cost[test] = cost
            for line in forked(traced) or ():
                self.reach.setdefault(line, set()).add(test)

    def survives(self, mutant):
        at_import = set(self.at_import.lines())
        lines = [f"{mutant.path}:{line}" for line in mutant.statement]
        reaching = {test for line in lines for test in self.reach.get(line, ())}
        place = (mutant.path, mutant.first_line)
        tests = self.affordable(reaching, place)
        if tests and place in self.functions and self.fails(mutant, tests, place):
            return False
        # A function that builds a table at import has already run, so it needs a fresh start.
        if at_import.isdisjoint(f"{mutant.path}:{line}" for line in mutant.function):
            return True
        return self.passes_afresh(mutant)

    def affordable(self, tests, place):
        chosen, left = [], self.seconds
        for test in sorted(tests, key=lambda test: (-self.kills[place, test], self.cost[test], test.nodeid)):
            if self.cost[test] <= left:
                chosen.append(test)
                left -= self.cost[test]
        return chosen

    def fails(self, mutant, tests, place):
        with tempfile.TemporaryFile() as started:

            def trial():
                mutant.swap_into(self.functions[place])
                for test in tests:
                    os.write(started.fileno(), b".")
                    # A mutant that loops for ever dies by this signal.
                    signal.setitimer(signal.ITIMER_PROF, 0.5 + 5 * self.cost[test])
                    self.run(test)
                return True

            passed, count = forked(trial), started.seek(0, os.SEEK_END)
        if not count:
            raise RuntimeError(f"This mutant could not be put in place:\n{mutant.diff()}")
        self.kills[place, tests[count - 1]] += not passed
        return not passed

    def passes_afresh(self, mutant):
        source = mutant.path.read_text(encoding="utf-8")
        tests = [test.nodeid for test in self.affordable(self.cost, None)]
        mutant.path.write_text(mutant.written_into(source), encoding="utf-8")
        try:
            done = subprocess.run(
                [sys.executable, "-B", "-m", "pytest", "-x", *PYTEST, *tests],
                capture_output=True,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (30, 30)),
            )
        finally:
            mutant.path.write_text(source, encoding="utf-8")
        return done.returncode == 0

    def check_harness(self):
        """A mutant that changes nothing must survive both ways of running, or every kill is in doubt."""
        for mutant in {mutant.path: mutant for mutant in self.mutants}.values():
            if not self.survives(replace(mutant, mutated=mutant.original)):
                raise RuntimeError(f"The tests fail with {mutant.path} unchanged.")
        if self.mutants and not self.passes_afresh(replace(mutant, mutated=mutant.original)):
            raise RuntimeError("The tests fail in a fresh process with nothing changed.")


def hunt(target, options):
    """The numbers killed and tried, in a process that has not yet imported duellog."""
    record = ROOT / ".mutation_cache" / f"{target}.json"
    known = set(json.loads(record.read_text())) if record.exists() else set()
    paths = [path for path in sources(target) if options.only in str(path)]
    mutants = [mutant for path in paths for mutant in mutants_of(path)]
    wanted = [mutant for mutant in mutants if not (options.survivors and mutant.key in known)]
    plugin = Hunt(paths, wanted, options.seconds)
    sys.settrace(plugin.at_import)
    own = ["tests/commands", "tests/projections"] if target == "kernel" else [f"tests/rulesets/{target}"]
    pytest.main([*PYTEST, *(options.tests or own)], [plugin])
    if plugin.survivors is None:
        print(f"The tests of {target} cannot be run.", flush=True)
        return None
    for mutant in plugin.survivors:
        print(mutant.diff())
    alive = Counter(mutant.path for mutant in plugin.survivors)
    for path, count in Counter(mutant.path for mutant in mutants).items():
        print(score(path, count - alive[path], count))
    sys.stdout.flush()
    record.parent.mkdir(exist_ok=True)
    dead = (known | {mutant.key for mutant in mutants}) - {mutant.key for mutant in plugin.survivors}
    record.write_text(json.dumps(sorted(dead)))
    return len(mutants) - len(plugin.survivors), len(mutants)


def score(name, killed, total):
    return f"{name}: killed {killed}/{total} = {killed / max(total, 1):.1%}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=[*RULESETS, "kernel", "all"], help="kernel: the shared files")
    parser.add_argument("--survivors", action="store_true", help="skip the mutants that earlier runs killed")
    parser.add_argument("--only", default="", metavar="TEXT", help="only the files whose path has this text")
    parser.add_argument("--tests", nargs="+", metavar="PATH", help="default: the target's own")
    parser.add_argument(
        "--seconds", type=float, default=3.0, help="CPU time of tests for each mutant; slower tests never run"
    )
    options = parser.parse_args()
    scores = {}
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder).resolve() / "duellog"
        shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__", "build", "dist"))
        os.chdir(copy)
        sys.path.insert(0, str(copy.parent))
        # Checked by content: two mutants can have the same size and time.
        compileall.compile_dir(copy, quiet=2, invalidation_mode=PycInvalidationMode.CHECKED_HASH)
        os.environ.update(PYTHONPATH=str(copy.parent), DUELLOG_DB=str(copy.parent / "duels.db"))
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        Path("setup.cfg").write_text("[mutmut]\nsource_paths=commands\n")
        for target in [*RULESETS, "kernel"] if options.target == "all" else [options.target]:
            scores[target] = forked(lambda target=target: reported(hunt, target, options))
            if scores[target] is None:
                return 2
        os.chdir(ROOT)
    if len(scores) > 1:
        scores["all"] = [sum(column) for column in zip(*scores.values(), strict=True)]
    for target, figures in scores.items():
        print(score(target, *figures))
    return int(any(killed < 0.9 * total for killed, total in scores.values()))


def reported(work, *arguments):
    try:
        return work(*arguments)
    except Exception:
        sys.excepthook(*sys.exc_info())
        raise


if __name__ == "__main__":
    sys.exit(main())
