"""`replay --step`: the story up to a step, beside the fighters as they then stood."""

from collections.abc import Callable
from functools import lru_cache

from prompt_toolkit.application import Application, get_app
from prompt_toolkit.formatted_text import ANSI
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import FormattedTextControl, HSplit, Layout, VSplit, Window
from rich.text import Text

from ...api import Position, Step
from ..render import telling
from ..render.output import line, text
from .screen import ansi, rows_of

_KEYS = "←→ step   ↑↓ round   Home End   number+Enter go to   q quit"


class Stepper:
    def __init__(self, steps: list[Step], position_at: Callable[[int], Position]) -> None:
        self._steps = steps
        self._position_at = lru_cache(maxsize=8)(position_at)
        self._index = 0
        self._number = ""

    def run(self) -> int:
        """Gives the step at which the reader left."""

        def pane(draw: Callable[[], ANSI]) -> FormattedTextControl:
            return FormattedTextControl(draw, show_cursor=False)

        sides = [
            Window(pane(self._story)),
            Window(width=1, char="│"),
            Window(pane(self._fighters), width=lambda: self._widths()[1]),
        ]
        rows = [
            Window(pane(self._heading), height=2),
            VSplit(sides, padding=1),
            Window(pane(self._foot), height=1),
        ]
        app: Application[None] = Application(
            Layout(HSplit(rows)), key_bindings=self._keys(), full_screen=True
        )
        app.run()
        return self._steps[self._index].step

    @property
    def _position(self) -> Position:
        return self._position_at(self._steps[self._index].step)

    def _widths(self) -> tuple[int, int]:
        columns = get_app().output.get_size().columns
        side = min(columns // 3, 44)
        return columns - side - 3, side

    def _heading(self) -> ANSI:
        position = self._position
        where = f"Step {position.step} of {self._steps[-1].step} · round {position.round}"
        return ansi([text((where, "bold"), (f" · {position.title or telling.label(position)}", "dim"))])

    def _story(self) -> ANSI:
        room, width = max(get_app().output.get_size().rows - 4, 1), self._widths()[0]
        names = self._position.fighters
        now = rows_of(telling.story([self._steps[self._index]], names), width)
        now[0].stylize("reverse", 0, 4)
        before = rows_of(telling.story(self._steps[max(self._index - room, 0) : self._index], names), width)
        for row in before:
            row.stylize("dim")
        return ansi([*before, *now][-room:] if len(now) < room else now)

    def _fighters(self) -> ANSI:
        position, lines = self._position, []
        for name, colour in telling.colours(position.status).items():
            lines += [line((name, f"bold {colour}")), line(position.status[name]), line()]
        return ansi(rows_of([*lines, *telling.prospects(position)], self._widths()[1]))

    def _foot(self) -> ANSI:
        return ansi([Text(f"Go to step: {self._number}", "bold") if self._number else Text(_KEYS, "dim")])

    def _round_starts(self) -> list[int]:
        """A round starts where the last step of the one before leaves it."""
        steps = self._steps
        turns = (index for index in range(len(steps) - 1) if steps[index].round != steps[index + 1].round)
        return [0, *turns, len(steps) - 1]

    def _keys(self) -> KeyBindings:
        keys, last = KeyBindings(), len(self._steps) - 1
        moves: dict[tuple[str, ...], Callable[[], int]] = {
            ("right", "l", "n", " "): lambda: self._index + 1,
            ("left", "h", "p", "b"): lambda: self._index - 1,
            ("down", "pagedown", "j", "]"): lambda: min(
                (i for i in self._round_starts() if i > self._index), default=last
            ),
            ("up", "pageup", "k", "["): lambda: max(
                (i for i in self._round_starts() if i < self._index), default=0
            ),
            ("home", "g"): lambda: 0,
            ("end", "G"): lambda: last,
            ("enter",): lambda: int(self._number) - self._steps[0].step if self._number else self._index + 1,
        }
        for names, target in moves.items():

            def go(event: KeyPressEvent, target: Callable[[], int] = target) -> None:
                self._index, self._number = min(max(target(), 0), last), ""

            for name in names:
                keys.add(name)(go)

        def digit(event: KeyPressEvent) -> None:
            self._number = (self._number + event.data)[:6]

        def rub_out(event: KeyPressEvent) -> None:
            self._number = self._number[:-1]

        for name in "0123456789":
            keys.add(name)(digit)
        keys.add("backspace")(rub_out)
        for name in ("q", "c-c", "c-d"):
            keys.add(name)(lambda event: event.app.exit())
        return keys
