"""The prompt of `play`. The board is part of it and is erased with it, so no hand stays on the screen."""

from collections.abc import Awaitable, Callable, Iterator
from functools import cache, partial

from prompt_toolkit import PromptSession
from prompt_toolkit.application import get_app
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.data_structures import Size
from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import ANSI
from prompt_toolkit.history import InMemoryHistory

from ..render.output import text
from .menu import menu, short_menu
from .screen import ansi, rows_of
from .session import Question


class _Words(Completer):
    def __init__(self, question: Question) -> None:
        self._help = {each.move: f"{each.cost}. {each.help}".removeprefix(". ") for each in question.choices}
        self._help |= {word: "" for word in question.words if word not in self._help}

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        typed = document.text_before_cursor.rpartition(":")[2].lstrip()
        for words, help in self._help.items():
            if words.lower().startswith(typed.lower()):
                yield Completion(words, -len(typed), display_meta=help)


def _message(question: Question, size: Size) -> ANSI:
    width, room = max(size.columns - 1, 1), max(size.rows - 2, 1)
    board, notice = rows_of(question.board, width), rows_of(question.notice, width)
    room = max(room - len(board) - len(notice), 0)
    moves = rows_of(menu(question.choices), width)
    if len(moves) > room:
        moves = rows_of(short_menu(question.choices), width)
    if len(moves) > room:
        moves = [*moves[: max(room - 1, 0)], text(("  … 'moves' lists the rest.", "dim"))]
    return ansi([*board, *moves, *notice, text((f"{question.fighter}>", "bold"))], end=" ")


class Prompt:
    def __init__(self, moved_on: Callable[[], Awaitable[None]]) -> None:
        self._moved_on = moved_on
        #: What was half typed when somebody else's step came in, and by whom.
        self._unsent = ("", "")

    def ask(self, question: Question) -> str | None:
        message = cache(partial(_message, question))
        session: PromptSession[str | None] = PromptSession(
            lambda: message(get_app().output.get_size()),
            history=InMemoryHistory(question.history),
            completer=None if question.masked else _Words(question),
            complete_while_typing=False,
            reserve_space_for_menu=0,
            is_password=question.masked,
            erase_when_done=True,
        )

        async def watch() -> None:
            await self._moved_on()
            if not session.app.is_done:
                self._unsent = question.fighter, "" if question.masked else session.default_buffer.text
                session.app.exit(result=None)

        def start() -> None:
            session.app.create_background_task(watch())

        (whose, unsent), self._unsent = self._unsent, ("", "")
        return session.prompt(default=unsent if whose == question.fighter else "", pre_run=start)
