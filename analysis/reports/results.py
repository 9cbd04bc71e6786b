"""What odds, review and sweep return. It imports no simulation and no plots, so it loads quickly."""

from collections.abc import Callable

from .data import Chances, ReviewData, SweepData

#: Told how much of a run is done, and how much there is in all.
Progress = Callable[[int, int], None]

BOTS = ("random", "greedy", "search")


class MoveOdds(Chances, frozen=True, kw_only=True):
    """The chances if this fighter makes this move now."""

    fighter: str
    move: str


class Odds(Chances, frozen=True, kw_only=True):
    duel: str
    step: int
    seat: str
    #: The bot that plays everybody from here on.
    bot: str
    seed: int
    #: If asked for: the moves that this seat may see, each fighter's best first.
    moves: list[MoveOdds]


class Review(ReviewData, frozen=True, kw_only=True):
    def svg(self) -> str:
        from .plots import review_svg

        return review_svg(self)


class Sweep(SweepData, frozen=True, kw_only=True):
    def csv(self) -> str:
        from .csv import sweep_csv

        return sweep_csv(self)

    def svg(self) -> str:
        from .plots import sweep_svg

        return sweep_svg(self)
