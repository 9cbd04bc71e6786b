"""Text as it arrives from editors and forums, and as it is safe to show."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from json import detect_encoding
from pathlib import Path
from typing import IO

from ...errors import MalformedInput, expect_type
from ...events import limits

_LARGEST_PIPE = 20 * limits.FILE_BYTES
_LINE_END = re.compile(r"\r\n|\r|\n")
#: What a chat or a forum wraps pasted text in.
FENCE = re.compile(r"\s*(?:```\w*|\[/?code(?:=\w+)?\])\s*", re.IGNORECASE)
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
# Control characters, and the marks that reverse the direction of the text around them.
_ACTIVE = re.compile("[\0-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


@contextmanager
def opened(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """A file that can be read twice, even if it is a pipe."""
    try:
        with Path(path).open("rb") as file:
            yield file if file.seekable() else io.BytesIO(file.read(_LARGEST_PIPE))
    except OSError as error:
        raise MalformedInput(f"Cannot read it: {error.strerror}.").at(str(path)) from None


def read_file(path: str | os.PathLike[str]) -> bytes:
    with opened(path) as file:
        return file.read(limits.FILE_BYTES + 1)


def decode(data: bytes | str) -> str:
    """UTF-8, UTF-16 or Windows-1252, with or without a byte-order mark."""
    if len(data) > limits.FILE_BYTES:
        raise MalformedInput(f"It is larger than the limit of {limits.FILE_BYTES // 10**6} MB.")
    text = _decode_bytes(data) if isinstance(data, bytes) else data
    return storable(text).removesuffix("\x1a").replace("\ufeff", "").replace("\u200b", "")


def _decode_bytes(data: bytes) -> str:
    if data.startswith((b"PK\3\4", b"{\\rtf", b"\xd0\xcf\x11\xe0")):
        raise MalformedInput("This is a word processor's own format.", "Save it as plain text.")
    # Not a statistical detector: those misread short texts, such as one name with an accent.
    form = detect_encoding(data)
    for encoding in (form, "cp1252") if form == "utf-8" else (form,):
        with suppress(UnicodeDecodeError):
            return data.decode(encoding)
    raise MalformedInput("It is not text in UTF-8, UTF-16 or Windows-1252.")


def storable(text: str) -> str:
    expect_type(text, str, "an id, a name or a line")
    if _UNSTORABLE.search(text):
        raise MalformedInput("It is not plain text: it holds a zero byte or a broken character.")
    return text


def split_lines(text: str) -> list[str]:
    # Not str.splitlines, which would also break a note at a form feed or U+2028.
    return _LINE_END.split(text)


def file_lines(data: bytes | str) -> list[str]:
    """A pasted file's fences become blank lines, so that the others keep their numbers."""
    lines = split_lines(decode(data))
    for indexes in (range(len(lines)), range(len(lines) - 1, -1, -1)):
        outermost = next((index for index in indexes if lines[index].strip()), 0)
        if FENCE.fullmatch(lines[outermost]):
            lines[outermost] = ""
    return lines


def printable(text: str) -> str:
    """The text with every control character but the newline spelt out, so no terminal obeys it."""
    return _ACTIVE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
