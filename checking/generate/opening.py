"""Opens a duel from what the user has fixed."""

from dataclasses import replace

from ..laws.enforce import open_duel
from ..playout import Case, Playout
from .setups import Pick, draw_fighters, draw_rules, until_valid


def draw_duel(fixed: Case, pick: Pick, *, vary_rules: bool) -> Playout:
    """Open a duel, drawing whatever `fixed` leaves open."""

    def attempt() -> Playout:
        fighters = fixed.fighters or draw_fighters(fixed.ruleset, pick)
        rules = draw_rules(fixed.ruleset, pick) if vary_rules else {}
        return open_duel(replace(fixed, fighters=fighters, rules=rules | fixed.rules))

    return until_valid(attempt)
