"""A duel's story as posts for a chat or a forum."""

import re
from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct

from ...errors import MalformedInput
from ..notation.text import printable
from ..queries.comments import Comment
from ..queries.position import Position, asked_in_words, labels, position
from ..queries.replay import Step, marks, replay
from ..secrecy.seat_view import SeatView

_SHORTEST = 200
# No two forums escape alike, but on all of them a zero-width space breaks up a tag or a mention.
_BREAK = "\u200b"


class Markup(Struct, frozen=True):
    escape: Callable[[str], str]
    bold: str
    struck: str
    item: str
    #: The longest post that the usual home of this markup takes.
    limit: int


def _markdown(text: str) -> str:
    text = re.sub(r"[\\`*_~|\[\]<>#&$]", r"\\\g<0>", text)
    return re.sub(r"@|:(?=\w+:|//)", rf"\g<0>{_BREAK}", text)


def _bbcode(text: str) -> str:
    return re.sub(r"[\[<@]|&(?=#?\w+;)", rf"\g<0>{_BREAK}", text)


MARKUPS = {
    "markdown": Markup(_markdown, "**{}**", "~~{}~~", "- {}", 2_000),
    # Stock phpBB has no [s]. An undone step also says so in words.
    "bbcode": Markup(_bbcode, "[b]{}[/b]", "[i]{}[/i]", "{}", 10_000),
}


def _length(text: str) -> int:
    # Chats count in UTF-16, where an emoji is two.
    return len(text.encode("utf-16-le")) // 2


def _pieces(markup: Markup, text: str, room: int) -> Iterator[str]:
    """The text escaped, in as many pieces as it needs. It is cut first, so that no escape is cut."""
    text = printable(text).replace("\n", " ").strip()
    while text:
        end = min(len(text), room)
        while (over := _length(markup.escape(text[:end])) - room) > 0:
            end -= max(1, over // 2)
        if end < len(text) and (space := text.rfind(" ", end // 2, end)) > 0:
            end = space
        yield markup.escape(text[:end].rstrip())
        text = text[end:].lstrip()


def _items(markup: Markup, label: str, text: str, limit: int, *, struck: bool = False) -> list[str]:
    start = markup.bold.format(markup.escape(printable(label))) + " "
    wrap = markup.struck if struck else "{}"
    room = limit - _length(markup.item.format(start + wrap.format("")))
    return [markup.item.format(start + wrap.format(piece)) for piece in _pieces(markup, text, max(room, 8))]


def _speech(markup: Markup, said: Comment, limit: int) -> list[str]:
    """A post carries what is said in character, and no other comment."""
    if said.kind != "speech":
        return []
    words = f"“{said.text}”" if said.fighter else said.text
    return _items(markup, f"{said.fighter or 'The referee'}:", words, limit)


def _blocks(markup: Markup, steps: Iterable[Step], end: Position, limit: int) -> Iterator[list[str]]:
    """Lines that belong together in one post, if they fit."""
    title = end.title or end.name or " against ".join(end.fighters)
    yield [*(markup.bold.format(piece) for piece in _pieces(markup, title, limit - 10)), ""]
    for step in steps:
        told = " ".join(step.story) or step.line or ""
        told += "".join(f" ({mark})" for mark in marks(step))
        forks = " ".join(text for fork in step.forks for text in fork.story)
        yield [
            *_items(markup, str(step.step), told, limit, struck=step.undone),
            *(line for each in step.comments for line in _speech(markup, each, limit)),
            *_items(markup, "Fork", forks, limit),
        ]
    now = [f"{name}: {status}" for name, status in end.status.items()]
    now += [asked_in_words(name, asked) for name, asked in end.waiting.items()]
    now += labels(end)
    lines = [line for text in now for line in _items(markup, "Now", text, limit)]
    yield ["", *lines]


def _footer(head: str, url: str | None, limit: int) -> str:
    """It is brief where the whole of it would take more than half of a post."""
    where = f"at {url}/verify" if url else "into /verify or a trusted html export's Audit tab"
    command = f"duellog audit FILE --head {head}"
    whole = f"\n\nTo check a copy, paste this line {where}, or run: {command}"
    return whole if 2 * _length(whole) <= limit else f"\n\nPaste at /verify or run: {command}"


def write(view: SeatView, format: str, first: int, limit: int | None, url: str | None = None) -> list[str]:
    """Split between steps, or within one that is too long for a post. A limit of 0 gives one post.

    Each ends with the head's hash. Once posted, that is a copy which the store's holder cannot change.
    """
    markup, stream = MARKUPS[format], view.stream
    steps, end = replay(view, *stream.check_range(first, None)), position(view, stream.now)
    if limit is not None and limit != 0 and limit < _SHORTEST:
        raise MalformedInput(f"A post's limit is at least {_SHORTEST} characters, or 0 for none.")
    limit = markup.limit if limit is None else limit or 2**31
    footer = _footer(stream.head.hash, url, limit)
    room = limit - _length(footer)
    return [
        text + footer
        for post in _filled(_blocks(markup, steps, end, room), room)
        if (text := post.strip("\n"))
    ]


def _filled(blocks: Iterable[list[str]], room: int) -> Iterator[str]:
    post: list[str] = []
    used = 0
    for block in blocks:
        whole = "\n".join(block)
        for part in [whole] if _length(whole) <= room else block:
            if used + _length(part) > room:
                yield "\n".join(post)
                post, used = [], 0
            post.append(part)
            used += _length(part) + 1
    yield "\n".join(post)
