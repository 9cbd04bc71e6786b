"""Loads a user's invariants from a Python file."""

import ast
import os
import runpy
from collections import Counter
from collections.abc import Iterable
from typing import Any

from ...commands.invariants import Invariant
from ...commands.ruleset import RuleSet
from ...duels.notation.python_file import loading
from ...duels.notation.text import read_file
from ...errors import MalformedInput, quote
from ...events.common import Event
from .claim_words import events_named

_HOW = 'Put @step_invariant("…") or @state_invariant("…"), from duellog.testing, above a function.'
#: Claims, or the Python files that declare them.
Claims = Iterable[Invariant | str | os.PathLike[str]] | str | os.PathLike[str]


class ClaimWarning(UserWarning):
    """A claim does not test what it seems to."""


def read_claims(given: Claims) -> list[Invariant]:
    claims: list[Invariant] = []
    for each in [given] if isinstance(given, str | os.PathLike) else given:
        if callable(each):
            raise MalformedInput('Declare an invariant with state_invariant("…") or step_invariant("…").')
        claims += [each] if isinstance(each, Invariant) else load_invariants(each)
    # A report gives their examples by name.
    for name, times in Counter(each.name for each in claims if each.sometimes).items():
        if times > 1:
            raise MalformedInput(f"Two claims are called {quote(name)}.")
    return claims


def misdirected(claim: Invariant, ruleset: RuleSet[Any]) -> str:
    """Why the claim can see nothing, if it is about another rule set's events."""
    for kinds in filter(None, ([claim.on], events_named(claim))):
        if not any(issubclass(kind, tuple(kinds)) for kind in ruleset.evolve):
            return f"the {ruleset.name} rules have no event {kinds[0].__module__}.{kinds[0].__name__}"
    return ""


def why_unasked(claim: Invariant, ruleset: RuleSet[Any]) -> str:
    """For an invariant that was put to no step, or could see nothing in any."""
    if cause := misdirected(claim, ruleset):
        return cause
    wanted = "was a fighter's" if claim.on is Event else f"had a {claim.on.__name__}"
    if claim.despite_rulings:
        return f"no step {wanted}"
    return f"it gives way to rulings, and no step before one {wanted}"


def load_invariants(file: str | os.PathLike[str]) -> list[Invariant]:
    """Run the file, and collect what it declares."""
    path = os.fspath(file)
    source = read_file(path)
    with loading(path):
        tree = ast.parse(source, path)
        namespace = runpy.run_path(path, run_name="duellog_invariants")
    defined: Counter[str] = Counter()
    for node in tree.body:
        if isinstance(node, ast.FunctionDef) and isinstance(namespace.get(node.name), Invariant):
            defined[node.name] += 1
            if defined[node.name] > 1:
                cause = f"Two invariants' functions are called {node.name}, so the first would be lost."
                raise MalformedInput(cause).at(path, node.lineno)
    values = [each for value in namespace.values() for each in (value if type(value) is list else [value])]
    if found := [value for value in values if isinstance(value, Invariant)]:
        return list(dict.fromkeys(found))
    raise MalformedInput("It declares no invariant.", _HOW).at(path)
