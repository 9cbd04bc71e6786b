"""A changed key brings its derived keys along, and an `ac` that could be descending is asked about."""

import pytest

from duellog import Game, MalformedInput
from support.cli import ok, run
from support.duels import EXAMPLES
from support.refusals import refusal

ODO = {"name": "Odo", "level": 1, "damage": "1d6"}
HEAD = 'ruleset = "heroic"\n' + "".join(
    f'[[fighters]]\nname = "{name}"\nlevel = 1\ndamage = "1d6"\n' for name in ("Bo", "Odo")
)
ASKS = "ac 3 could be ascending or descending."


@pytest.fixture
def duel(log):
    made = log.new("heroic", ["Koll", "Ogre"], dice="table")
    return log.do(made.id, "Koll: push 0", "Ogre: push 0 @ 6 @ 1", "referee: set Koll con 7").id


def koll(log, duel, *keys):
    return [log.sheets(duel).sheets[0][key] for key in keys]


def survives(log, other_log, duel):
    copy = other_log.import_text(log.export(duel, "duel")).id
    return log.audit(duel).ok and other_log.game(copy).state == log.game(duel).state


@pytest.mark.parametrize(
    ("line", "sheet", "status"),
    [
        ("set Koll level 10", [16, 11, 6, 18], "con 9/18"),
        ("add Koll level -1", [16, 11, 3, 15], "con 6/15"),
        ("set Koll dac 1", [18, 13, 4, 16], "con 7/16"),
        ("set Koll aac 3", [3, 0, 4, 16], "con 7/16"),
        ("set Koll level 10 alone", [16, 11, 4, 16], "con 7/16"),
    ],
)
def test_a_ruling_moves_derived_keys_in_one_step_and_wounds_are_kept(
    log, other_log, duel, line, sheet, status
):
    ruled = log.do(duel, f"referee: {line}")
    assert koll(log, duel, "ac", "hit_on", "to_hit", "con") == sheet
    assert status in ruled.status["Koll"] and not ruled.notice
    assert survives(log, other_log, duel)
    log.do(duel, "referee: undo")
    assert koll(log, duel, "level", "ac", "hit_on", "to_hit", "con") == [8, 16, 11, 4, 16]


@pytest.mark.parametrize(("step", "status"), [(0, "con 18/18"), (5, "con 9/18")])
def test_so_does_a_fork_but_for_a_key_that_it_sets_itself(log, other_log, duel, step, status):
    fork = log.fork(duel, step, set={"Koll": {"level": 10, "aac": 9, "to_hit": 1}})
    assert koll(log, fork.id, "ac", "hit_on", "to_hit") == [9, 4, 1] and status in fork.status["Koll"]
    assert survives(log, other_log, fork.id)
    assert log.check(fork.id, examples=1, seed=1, keep=False, guided=False).ok


def test_so_do_a_new_duel_and_a_sweep(log):
    made = ok("new", "heroic", "Koll", "Ogre", "--set", "Koll.level=9", "--json")
    assert koll(log, made.json["id"], "to_hit", "con") == [5, 17] and not made.err
    swept = log.store_simulated(EXAMPLES / "koll.duel", vary={"Koll.ac": [18]})
    assert koll(log, swept.id, "ac", "hit_on") == [18, 13]


def test_a_low_ac_is_asked_about_wherever_it_is_typed(log, duel):
    attempts = [
        lambda: log.new("heroic", [ODO | {"ac": 3}, "Ogre"]),
        lambda: log.new("heroic", [ODO | {"Armour Class": "3"}, "Ogre"]),
        lambda: log.new("heroic", [{"from": "Knight", "ac": 3}, "Ogre"]),
        lambda: log.new("heroic", [{"block": "Orc: HD 1; AC 6[13]; Atk spear (1d6)", "ac": 3}, "Ogre"]),
        lambda: Game.new("heroic", [ODO | {"ac": 3}, "Ogre"]),
        lambda: log.import_text(f"{HEAD}ac = 3\n"),
        lambda: log.import_text(f"{HEAD}---\nreferee: set Odo ac 3\n"),
        lambda: log.do(duel, "referee: set Koll AC 3"),
        lambda: log.fork(duel, 0, set={"Koll": {"ac": 3}}),
        lambda: log.sweep(duel, n=1, vary={"Koll.ac": [12, 3]}),
    ]
    for attempt in attempts:
        assert refusal(MalformedInput, attempt).endswith(f"{ASKS}\nIn its place, give aac=3 or dac=3.")
    assert (
        "--set Koll.aac=3 or --set Koll.dac=3"
        in run("new", "heroic", "Koll", "Ogre", "--set", "Koll.ac=3").err
    )
    assert [each.cause for each in log.read("heroic", ODO | {"ac": 3})[0].questions] == [ASKS]
    assert log.count() == 1


def test_the_prompt_asks_too(log):
    typed = ODO | {"ac": 3}
    sheet = [str(typed.get(key.key, "")) for key in log.rules("heroic").sheet]
    answers = "\n".join([*sheet, "descending", "Ogre", "", ""])
    made = ok("new", "heroic", "--dice", "table", "--json", stdin=answers)
    assert ASKS in made.err and koll(log, made.json["id"], "ac", "hit_on") == [16, 16]


def test_a_stored_low_ac_is_never_asked_about_again(log, other_log):
    made = log.new("heroic", [ODO | {"aac": 3}, "Ogre"], dice="table").id
    assert survives(log, other_log, made) and log.sweep(made, n=1).n == 1
    for again in (log.new(rematch=made), log.new("heroic", ["Odo", "Ogre"])):
        assert koll(log, again.id, "ac", "hit_on") == [3, 3]


def test_an_older_export_means_what_it_meant(log):
    older = log.import_text(
        f"rules_version = 1\n{HEAD}ac = 3\n---\nreferee: set Bo ac 4\nreferee: add Bo level +1\n"
    )
    sheets = log.sheets(older.id).sheets
    assert [[each[key] for key in ("ac", "hit_on", "to_hit")] for each in sheets] == [[4, 10, 1], [3, 3, 1]]


def test_a_ruling_that_is_entered_again_moves_derived_keys_from_where_they_are_then(log):
    duel = log.new("heroic", [ODO, "Ogre"], dice="table").id
    log.do(duel, "referee: add Odo level 1", "referee: add Odo level 1")
    assert koll(log, log.fork(duel, 0, set={"Odo": {"level": 9}}, follow=True).id, "to_hit", "con") == [
        11,
        23,
    ]
    log.amend(duel, 1, "referee: add Odo level 5")
    assert koll(log, duel, "level", "to_hit", "con") == [7, 7, 19] and log.audit(duel).ok


def test_a_fork_that_sets_a_current_value_too_still_moves_the_sheets(log, duel):
    assert "con 5/18" in log.fork(duel, 5, set={"Koll": {"con": 5, "level": 10}}).status["Koll"]


def test_what_is_typed_into_an_export_is_read_like_any_other_line(log, duel):
    text = log.export(duel)
    assert ASKS in refusal(MalformedInput, log.import_text, text.replace("ac = 16", "ac = 3"))
    assert koll(log, log.import_text(f"{text}referee: set Koll level 10").id, "to_hit") == [6]
    rules = "[house_rules]\nround_limit = 9\ndisabled_moves = []\n"
    whole = HEAD.replace("level", "to_hit = 1\nhit_on = 9\ncon = 9\nlevel")
    assert ASKS in refusal(MalformedInput, log.import_text, f"{whole}ac = 3\n{rules}")
