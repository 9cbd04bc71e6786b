"""Markdown, BBCode and CSV."""

import csv
import io
import json
import re

import pytest
from markdown_it import MarkdownIt

from duellog import MalformedInput
from support.duels import play_on
from support.refusals import refusal

NAMES = [
    "`*_x_*`",
    "[/spoiler][red]",
    "<script>alert(1)</script>",
    "=1+1",
    "[a](b) ~~c~~ ||d||",
    "-2 &amp; \\",
]
NOTE = "@everyone \x1b[31m https://example.org/ [url]x[/url] <@1> :skull:"


@pytest.fixture(params=NAMES)
def hostile(log, request):
    koll = log.rules("heroic").ready_made[0]
    duel = log.new("heroic", [koll | {"name": request.param}, "Ogre"], title=request.param).id
    log.do(duel, f"referee: note {NOTE}")
    play_on(log, duel, 4)
    return duel, request.param


def test_users_text_stays_text_in_markdown(log, hostile):
    duel, name = hostile
    post = log.export(duel, "markdown", limit=0)
    inline = [
        child for token in MarkdownIt().enable("strikethrough").parse(post) for child in token.children or ()
    ]
    assert {token.type for token in inline} == {"text", "strong_open", "strong_close"}
    assert f"{name} and Ogre meet" in "".join(token.content for token in inline)
    assert not re.search(r"@everyone|<@1|\x1b|://|:skull:|(?<!\\)\|", post)


def test_users_text_stays_text_in_bbcode(log, hostile):
    duel, name = hostile
    post = log.export(duel, "bbcode", limit=0)
    assert set(re.findall(r"\[/?\w+\]", post)) == {"[b]", "[/b]"}
    assert not re.search(r"@everyone|<script|\x1b|&amp;", post)
    assert f"{name} and Ogre meet" in post.replace("\u200b", "")


def test_users_text_stays_text_in_a_spreadsheet(log, hostile):
    duel, name = hostile
    cells = [cell for row in csv.reader(io.StringIO(log.export(duel, "csv"))) for cell in row]
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@\t")) or "\x1b" in cell]
    assert name in [cell.removeprefix("'") for cell in cells]


def test_csv_has_a_row_an_event(log, stored_koll):
    rows = list(csv.DictReader(io.StringIO(log.export("koll", "csv", first=36))))
    events = [(str(step.step), event) for step in log.replay("koll", first=36) for event in step.events]
    assert [(row["step"], json.loads(row["event"])) for row in rows] == events


@pytest.mark.parametrize(("format", "bold"), [("markdown", ("- **{}** ")), ("bbcode", "[b]{}[/b] ")])
@pytest.mark.parametrize("limit", [520, 2000])
def test_posts_split_between_steps_with_their_markup_whole(log, stored_koll, format, bold, limit):
    posts, (whole,) = log.posts("koll", format, limit=limit), log.posts("koll", format, limit=0)
    assert len(posts) > 1
    assert max(map(len, posts)) <= limit
    footer = (
        "\n\nTo check a copy, paste this line into /verify or a trusted html export's Audit tab, or run: "
    )
    footer += f"duellog audit FILE --head {log.audit('koll').head}"
    assert all(post.endswith(footer) for post in (*posts, whole))
    assert "\n".join(posts).replace(footer, "").split() == whole.replace(footer, "").split()
    for step in range(51):
        assert sum(line.startswith(bold.format(step)) for post in posts for line in post.split("\n")) == 1


@pytest.mark.parametrize("format", ["markdown", "bbcode"])
def test_the_shortest_posts_have_a_brief_footer(log, stored_koll, format):
    posts = log.posts("koll", format, limit=200)
    footer = f"\n\nPaste at /verify or run: duellog audit FILE --head {log.audit('koll').head}"
    assert all(len(post) <= 200 and post.endswith(footer) for post in posts)


def test_markdown_fits_discord_unless_told_otherwise_even_with_one_long_note(log, stored_koll):
    log.do("koll", "referee: note " + "🗡*" * 2000)
    posts = log.posts("koll", first=51)
    assert max(len(post.encode("utf-16-le")) // 2 for post in posts) <= 2000
    assert "".join(posts).count("🗡") == "".join(posts).count("\\*") == 2000
    assert "**50**" not in "".join(posts)


@pytest.mark.parametrize(
    ("format", "options"),
    [("pdf", {}), ("duel", {"first": 3}), ("csv", {"limit": 500}), ("bbcode", {"limit": 5})],
)
def test_an_option_that_a_format_cannot_honour_is_refused(log, stored_koll, format, options):
    refusal(MalformedInput, log.export, "koll", format, **options)


def test_bbcode_has_only_tags_that_stock_phpbb_knows(log, stored_koll):
    log.do(stored_koll, "referee: undo")
    post = log.export(stored_koll, "bbcode", first=50)
    assert set(re.findall(r"\[/?(\w+)\]", post)) == {"b", "i"} and "(undone)[/i]" in post
