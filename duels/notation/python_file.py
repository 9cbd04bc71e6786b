"""Reports a fault in a user's Python file by its line, as a fault in any other file is."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from ...errors import MalformedInput


@contextmanager
def loading(path: str) -> Iterator[None]:
    try:
        yield
    except SyntaxError as error:
        cause = f"This is not Python: {error.msg}."
        raise MalformedInput(cause).at(error.filename or path, error.lineno) from None
    except (Exception, SystemExit) as error:
        lines = [each.lineno for each in traceback.extract_tb(error.__traceback__) if each.filename == path]
        cause = f"It fails to load: {type(error).__name__}: {error}"
        raise MalformedInput(cause).at(path, lines[-1] if lines else None) from None
