"""A duel's replay as one HTML file. It is the served page's own code, with the duel built in."""

import re
from base64 import b64encode
from functools import cache
from hashlib import sha256
from html import escape
from pathlib import Path

from msgspec import json

from ..notation.text import printable
from ..queries.position import sheets
from ..queries.replay import replay
from ..queries.seat_view import SeatView

_STYLES = ("base.css", "masthead.css", "board.css", "fighters.css", "replay.css", "story.css")
_IMPORT = re.compile(r'(?<= from ")\./([a-z]+\.js)(?=";)')
_ENTRY = 'import "duellog/offline.js";'


@cache
def static_files() -> dict[str, str]:
    """The page's files by name."""
    folder = Path(__file__).parents[2] / "web"
    found = (path for path in folder.iterdir() if path.suffix in (".html", ".css", ".js", ".svg"))
    return {path.name: path.read_text(encoding="utf-8") for path in found}


def _data_url(media_type: str, text: str) -> str:
    return f"data:{media_type};base64,{b64encode(text.encode()).decode()}"


def _import_map() -> str:
    """A file on disk may not import another, so each module that the replay needs becomes a data URL."""
    names, imports = ["offline.js"], {}
    for name in names:
        source = static_files()[name]
        names += [each for each in dict.fromkeys(_IMPORT.findall(source)) if each not in names]
        imports[f"duellog/{name}"] = _data_url("text/javascript", _IMPORT.sub(r"duellog/\1", source))
    return json.encode({"imports": imports}).decode()


def _allowed(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"


def _html(title: str, duel: object) -> str:
    style, imports = "".join(static_files()[name] for name in _STYLES), _import_map()
    scripts = f"data: {_allowed(imports)} {_allowed(_ENTRY)}"
    policy = f"default-src 'none'; script-src {scripts}; style-src {_allowed(style)}; img-src data:"
    # With no "<" left in it, no name or note can end the element.
    data = json.encode(duel).decode().replace("<", "\\u003c")
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title>
<link rel="icon" href="{_data_url("image/svg+xml", static_files()["icon.svg"])}">
<style>{style}</style>
<script type="importmap">{imports}</script>
<script type="module">{_ENTRY}</script>
<body>
<noscript>This replay needs JavaScript.</noscript>
<script type="application/json" id="duel">{data}</script>
</body>
</html>
"""


def write(view: SeatView, audit: object) -> str:
    stream = view.stream
    steps = replay(view, 0, stream.head.step, positions=True)
    # The sheets and house rules, from each step at which they change.
    editions, last = {}, None
    for record, _, state in stream.walk():
        if (edition := (state.game.sheets, state.game.rules)) != last:
            editions[record.step], last = sheets(state), edition
    title = stream.now.title or stream.label.name or " against ".join(stream.now.game.names)
    data = {"seat": view.seat, "steps": steps, "sheets": editions, "audit": audit}
    return _html(" ".join(printable(title).split()), data)
