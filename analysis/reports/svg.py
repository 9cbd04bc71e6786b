"""A page to draw on. The XML library writes it, so a name stays text whatever is in it."""

import re
from collections.abc import Iterable, Mapping
from unicodedata import east_asian_width
from xml.etree.ElementTree import Element, SubElement, tostring

from ...duels.notation.text import printable

WIDTH, MARGIN = 760, 20
INK, FAINT, RULE = "#1f2328", "#59636e", "#d8dde3"
# Okabe and Ito's, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6a51a3", "#8c6d31")
GREY = "#9aa4ae"
_LETTER = 6.6
_NOT_XML = re.compile("[\ufffe\uffff]")


def _plain(words: str) -> str:
    return _NOT_XML.sub("\ufffd", printable(words))


def width_of(words: str) -> float:
    """A guess, since the reader's browser picks the font."""
    return _LETTER * sum(1 + (east_asian_width(letter) in "WF") for letter in words)


def fitted(words: str, room: float) -> str:
    if width_of(words) <= room:
        return words
    words = words[: int(room / _LETTER)]
    while words and width_of(words + "…") > room:
        words = words[:-1]
    return words + "…"


class Page:
    def __init__(self, title: str, subtitle: str) -> None:
        self._root = Element("svg", xmlns="http://www.w3.org/2000/svg", role="img")
        self._root.attrib |= {"font-family": "system-ui, sans-serif", "font-size": "12", "fill": INK}
        SubElement(self._root, "title").text = _plain(title)
        self.add("rect", width="100%", height="100%", fill="white")
        self.text(MARGIN, 28, fitted(title, (WIDTH - 2 * MARGIN) * 12 / 17), font_size=16, font_weight=600)
        self.text(MARGIN, 47, fitted(subtitle, 1.1 * (WIDTH - 2 * MARGIN)), fill=FAINT)

    def add(self, tag: str, tip: str = "", **attributes: object) -> Element:
        values = {
            key.replace("_", "-"): f"{round(value, 2):g}" if isinstance(value, float) else str(value)
            for key, value in attributes.items()
        }
        element = SubElement(self._root, tag, values)
        element.tail = "\n"
        if tip:
            SubElement(element, "title").text = _plain(tip)
        return element

    def text(self, x: float, y: float, words: str, anchor: str = "start", **attributes: object) -> None:
        self.add("text", "", x=x, y=y, text_anchor=anchor, **attributes).text = _plain(words)

    def line(self, x1: float, y1: float, x2: float, y2: float, stroke: str = RULE, **more: object) -> None:
        self.add("line", "", x1=x1, y1=y1, x2=x2, y2=y2, stroke=stroke, **more)

    def through(self, tag: str, points: Iterable[tuple[float, float]], **attributes: object) -> None:
        self.add(tag, "", points=" ".join(f"{x:.1f},{y:.1f}" for x, y in points), **attributes)

    def legend(self, y: float, colours: Mapping[str, str]) -> float:
        """Returns the baseline of its last row."""
        x: float = MARGIN
        for label, colour in colours.items():
            label = fitted(label, WIDTH - 3 * MARGIN)
            if x > MARGIN and x + 16 + width_of(label) > WIDTH - MARGIN:
                x, y = MARGIN, y + 18
            self.add("rect", x=x, y=y - 10, width=11, height=11, rx=2, fill=colour)
            self.text(x + 16, y, label)
            x += 34 + width_of(label)
        return y

    def finish(self, height: float) -> str:
        self._root.attrib |= {"width": str(WIDTH), "height": f"{height:.0f}"}
        self._root.set("viewBox", f"0 0 {WIDTH} {height:.0f}")
        return tostring(self._root, encoding="unicode") + "\n"
