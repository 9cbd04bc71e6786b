"""What people really type, and the limits."""

import pytest

from duellog import MalformedInput, Refusal
from duellog.events import limits
from support.duels import OPENING, example, head_of, lines_of, start
from support.refusals import refusal


def as_word_would(text):
    quotes = iter("“”" * text.count('"'))
    return "".join(next(quotes) if letter == '"' else letter for letter in text).replace("\n---\n", "\n—\n")


def in_the_body(change):
    return lambda text: text.partition("\n---\n")[0] + "\n---\n" + change(text.partition("\n---\n")[2])


def swap(old, new):
    def change(text):
        assert old in text
        return text.replace(old, new)

    return change


SAVED = {
    "Notepad, UTF-8 with a mark": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "Notepad, Unicode": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "Notepad, Unicode big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "UTF-16 with no mark": lambda text: text.encode("utf-16-le"),
    "Word, as plain text": lambda text: as_word_would(text).replace("\n", "\r\n").encode("cp1252"),
    "Word, with an en dash": lambda text: text.replace("\n---\n", "\n–\n"),
    "a chat's code block": lambda text: f"```toml\n{text}```\n",
    "a forum's code block": lambda text: f"\n[CODE]\n{text}[/CODE]",
    "an old Mac": lambda text: text.replace("\n", "\r"),
    "a forum": lambda text: as_word_would(text).replace(" ", "\xa0").replace("\n", " \n\n"),
    "indented, with no last newline": lambda text: text.replace("\n", "\n\t ").strip(),
    "shouted": in_the_body(str.upper),
    "whispered": in_the_body(str.lower),
    "spaced out": in_the_body(lambda body: body.replace(" ", "   ").replace(":", " :")),
    "cramped": in_the_body(lambda body: body.replace(": ", ":").replace(" @ ", "@")),
}
SPELT = [
    ("koll", swap("1d8+3", "1D8 + 3")),
    ("koll", swap("1d8+3", "d8+3")),
    ("koll", swap("armor", "armour")),
    ("koll", swap("to_hit", "TO_HIT")),
    ("koll", swap('"medium shield"', '"Medium  Shield"')),
    ("koll", swap('"heroic"', '"Heroic"')),
    ("koll", swap("[[fighters]]", "[[Fighters]]")),
    ("koll", swap(": block", ": shield block")),
    ("koll", swap("attack lunge", "lunge attack")),
    ("koll", swap("knock attack", "attack knock")),
    ("koll", swap("Fell Beast:", "fell:")),
    ("zenda", swap("roll 2 3", "roll 2, 3")),
    ("maximus", swap("As", "A♠")),
    ("maximus", swap("draw 5d Ad 6h", "draw 5♦️, A♦, 6♥")),
]


def same(log, changed, clean):
    ours, theirs = (log.import_text(each).id for each in (changed, clean))
    assert log.sheets(ours) == log.sheets(theirs)
    assert (log.show(ours).title, lines_of(log, ours)) == (log.show(theirs).title, lines_of(log, theirs))


@pytest.mark.parametrize("name", ["koll", "zenda", "maximus"])
@pytest.mark.parametrize("saved", SAVED)
def test_a_file_is_the_same_duel_however_it_was_saved(log, name, saved):
    same(log, SAVED[saved](example(name)), example(name))


@pytest.mark.parametrize(("name", "change"), SPELT)
def test_another_spelling_is_the_same_duel(log, name, change):
    same(log, change(example(name)), example(name))


def test_manoeuvre_and_travellers_2d_are_read(log):
    assert lines_of(log, log.do(start(log, dice="table"), *OPENING, "manoeuvre").id)[-1] == "Koll: maneuver"
    same(log, swap("1d8+3", "2D")(head_of("koll")), swap("1d8+3", "2d6")(head_of("koll")))


@pytest.mark.parametrize("saved", ["Notepad, UTF-8 with a mark", "Notepad, Unicode", "a chat's code block"])
def test_a_jsonl_export_keeps_its_hashes_however_it_was_saved(log, other_log, stored_koll, saved):
    other_log.import_text(SAVED[saved](log.export("koll", "jsonl")))
    assert other_log.audit("koll") == log.audit("koll")


def test_windows_1252_keeps_its_accents(log):
    text = example("koll").replace("Koll", "Zoë d’Arc")
    assert log.import_text(text.encode("cp1252")).outcome.winners == ("Zoë d’Arc",)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (
            swap("armor = 3", "armr = 3"),
            "line 13: 'armr' is not a key of a heroic sheet.\nThe nearest is 'armor'.",
        ),
        (swap("title =", "titel ="), "line 3: 'titel' is not a key of the head.\nThe nearest is 'title'."),
        (swap('"table"\n', '"table"\n[house_rules]\nround_limt = 3\n'), "The nearest is 'round_limit'."),
        (swap('"heroic"', '"chess"'), "Installed: heroic, swashbuckler, gladiator"),
        (swap("level = 8", 'level = "high"'), "line 8: Koll's sheet: level cannot be 'high'"),
        (swap("1d8+3", "1d8*3"), "1d8*3"),
        (swap("\n---\n", "\n"), "a line --- comes before the inputs"),
        (swap('name = "Koll"', 'name = "Referee"'), "cannot be called"),
        (swap('name = "Koll"', 'name = "Koll at Arms"'), "cannot be called"),
        (swap('name = "Koll"', 'name = "fell beast"'), "Two fighters are called"),
        (lambda text: b"PK\3\4" + text.encode(), "Save it as plain text"),
        (lambda text: "{\\rtf1 " + text, "Save it as plain text"),
        (lambda text: text.replace("push 0", "push\0 0").encode(), "zero byte"),
        (lambda text: "", "It is empty"),
        (lambda text: '[{"format": 1}]', "not a step of a duel"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(log, change, cause):
    assert cause in refusal(Refusal, log.import_text, change(example("koll")))
    assert log.count() == 0


BEYOND = {
    "limit of 10 MB": lambda head: head + "#" * limits.FILE_BYTES,
    "limit is 100,000 steps": lambda head: head + "referee: note x\n" * 100_001,
    "limit of 100,000 steps": lambda head: head + f"Koll: push 0{' @ 1' * 999}\n" * 101,
    "limit of 1 MB": lambda head: '{"format":1,"x":"' + "x" * 1_000_000 + '"}\n',
    "100": lambda head: head.replace("1d8+3", "10000000d6"),
    "1,000": lambda head: head.replace("1d8+3", "1d1001"),
    "the limit is 100": lambda head: head + "Koll: roll" + " 1" * 101,
    "1 to 60": lambda head: head.replace('"Koll"', f'"{"K" * 61}"'),
    "1 to 4,000": lambda head: head + "referee: note " + "x" * 4_001,
}


@pytest.mark.parametrize("limit", BEYOND)
def test_beyond_a_limit_is_refused_by_naming_it(log, limit):
    assert limit in refusal(MalformedInput, log.import_text, BEYOND[limit](head_of("koll")))


def test_at_the_limits_is_taken(log):
    text = head_of("koll").replace("1d8+3", "100d1000").replace('"Koll"', f'"{"K" * 60}"')
    assert log.import_text(f"{text}referee: note {'x' * 4_000}\n{'#' * 9_000_000}").step == 1


def test_a_live_duel_and_a_family_stop_at_their_limits(log, monkeypatch):
    monkeypatch.setattr(limits, "STEPS", 3)
    monkeypatch.setattr(limits, "FORK_DEPTH", 2)
    duel = start(log)
    for step in (1, 2):
        duel = log.fork(duel, step - 1, then="referee: note Deeper.").id
    assert "forks 2 deep" in refusal(MalformedInput, log.fork, duel, 2)
    log.do(duel, "referee: note The last.")
    assert "limit of 3 steps" in refusal(MalformedInput, log.do, duel, "referee: note One more.")
