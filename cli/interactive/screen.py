"""Lines of text for prompt_toolkit, which draws `play` and `replay --step`."""

from collections.abc import Iterable
from functools import cache

from prompt_toolkit.formatted_text import ANSI
from rich.console import Console
from rich.text import Text

from ..render.output import StyledLine, console, wrapped


@cache
def _painter() -> Console:
    return console(force_terminal=True, color_system="standard")


def rows_of(lines: Iterable[StyledLine], width: int) -> list[Text]:
    return list(wrapped(lines, _painter(), width))


def ansi(rows: Iterable[Text], end: str = "") -> ANSI:
    with _painter().capture() as painted:
        _painter().print(Text("\n").join(rows), soft_wrap=True, end=end)
    return ANSI(painted.get())
