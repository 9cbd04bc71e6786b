"""Every encoding that the manual promises, on the texts that mislead a detector."""

import pytest

from duellog import MalformedInput
from duellog.duels.notation.text import decode
from support.duels import example
from support.refusals import refusal

WESTERN = [
    "",
    "a=1",
    "Zoë\n",
    "con=5\r",
    'name = "Zoë"',
    'name = "5€"\r\n',
    "name = “Œdipe d’Arc”\nlevel = 3\n",
    "referee: note Touché",
    "# coding: cp1251\nname = 'Åsa'\n",
    "# ÀÉÎÕÜ ÀÉÎÕÜ §¶†‡ ½×½×\n",
]
OTHERS = [
    "draw A♠ 5♦️ 6♥ K♣",
    'name = "Иван"\n',
    'name = "宮本武蔵"\n',
    'name = "⚔️🎲🔥"',
    'name = "Ã©"',
    f"# {'━' * 200}\nlevel = 3\n",
    f"referee: note {'→←↑↓★☆§¶†‡' * 50}\n",
]
UNICODE = [
    *((mark, encoding) for mark in ("", "\ufeff") for encoding in ("utf-8", "utf-16-le", "utf-16-be")),
    ("\ufeff", "utf-32-le"),
    ("\ufeff", "utf-32-be"),
]


@pytest.mark.parametrize(("mark", "encoding"), UNICODE)
def test_unicode_is_read_with_or_without_a_mark(mark, encoding):
    assert [decode((mark + text).encode(encoding)) for text in WESTERN + OTHERS] == WESTERN + OTHERS


def test_windows_1252_is_read():
    assert [decode(text.encode("cp1252")) for text in WESTERN] == WESTERN


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_accent_at_the_end_of_a_large_file_is_kept(encoding):
    text = "referee: note plain\n" * 400_000 + "referee: note Touché"
    assert decode(text.encode(encoding)).removeprefix(text[:-6]) == "Touché"


def test_a_short_file_may_end_in_the_dos_end_mark():
    assert decode(b"level = 3\r\n\x1a") == "level = 3\r\n"


@pytest.mark.parametrize(
    ("encoding", "stray", "cause"),
    [
        ("utf-8", b"\x81", "not text in UTF-8, UTF-16 or Windows-1252"),
        ("utf-8-sig", b"\xe9", "not text in UTF-8"),
        ("utf-16", b"\n", "not text in UTF-8"),
    ],
)
def test_a_damaged_file_is_refused(log, encoding, stray, cause):
    damaged = f"{example('koll')}# ".encode(encoding) + stray
    assert cause in refusal(MalformedInput, log.import_text, damaged)


@pytest.mark.parametrize(("mark", "encoding"), UNICODE)
def test_a_jsonl_export_keeps_its_names(log, other_log, mark, encoding):
    duel = log.import_text(example("koll").replace("Koll", "Zoë Иван")).id
    saved = (mark + log.export(duel, "jsonl")).encode(encoding)
    assert other_log.import_text(saved).outcome.winners == ("Zoë Иван",)


def test_a_jsonl_export_in_windows_1252_is_refused(log, other_log):
    saved = log.export(log.import_text(example("koll").replace("Koll", "Zoë")).id, "jsonl").encode("cp1252")
    assert "its hashes cannot hold" in refusal(MalformedInput, other_log.import_text, saved)
