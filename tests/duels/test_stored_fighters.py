"""The log is the roster: fighters by name, their wounds, rematches and records."""

import json
import sys
from unittest import mock

import pytest

from duellog import Game, MalformedInput, NotFound, get_ruleset
from duellog.cli.interactive import asking
from duellog.cli.interactive.interview import interview
from support.cli import ok, run
from support.duels import EXAMPLES
from support.refusals import refusal
from support.stores import database  # noqa: F401

ALDRIC = {"name": "Aldric", "level": 4, "ac": 15, "damage": "1d8"}


def ended(log, ruleset, fighters, *rulings, name="bridge", **more):
    duel = log.new(ruleset, fighters, name=name, **more)
    return log.do(duel.id, *(f"referee: {each}" for each in rulings), f"{[*duel.fighters][-1]}: yield")


@pytest.fixture
def bridge(log):
    return ended(log, "heroic", [ALDRIC, "Ogre"], "set Aldric con 7", house_rules={"round_limit": 9})


def test_con_7_of_16_is_brought_with_wounded_and_healed_in_a_rematch_that_has_new_dice(log, bridge):
    assert "con 7/16" in bridge.status["Aldric"]
    wounded = ok("new", "heroic", "Aldric@bridge", "Knight", "--wounded", "--json").json
    assert "con 7/16" in wounded["status"]["Aldric"] and wounded["step"] == 0
    again = ok("new", "--rematch", "bridge", "--json").json
    assert "con 16/16" in again["status"]["Aldric"]
    assert log.sheets(again["id"]) == log.sheets("bridge")
    assert len({log.replay(each)[0].events[0]["commitment"] for each in (again["id"], "bridge")}) == 2
    log.do(again["id"], "Aldric: yield")
    assert log.career("Aldric").duels == 3
    aldric = ok("fighters", "--json").json[0]
    assert [aldric[key] for key in ("name", "wins", "losses", "unfinished")] == ["Aldric", 1, 1, 1]
    assert all(each.ok for each in log.audit_all())


def test_a_duel_without_wounds_or_bots_has_the_step_0_that_it_always_had(log, bridge):
    keys = ["type", "ruleset", "version", "title", "house_rules", "sheets", "seeded", "words", "commitment"]
    assert list(log.replay("bridge")[0].events[0]) == keys


def test_a_wounded_swashbuckler_has_the_ap_and_initiative_of_his_wounds_from_the_first_roll(log):
    sheets = [{"name": "Ana", "upp": "7C7777"}, {"name": "Bo"}]
    ended(log, "swashbuckler", sheets, "set Ana dex 2", "set Ana end 3")
    hurt = log.new(rematch="bridge", wounded=True, seed="x")
    frail = log.new("swashbuckler", [{"name": "Ana", "upp": "723777"}, sheets[1]], seed="x")
    whole = log.new(rematch="bridge", seed="x")
    told = [[e for step in log.replay(each.id) for e in step.events][1:] for each in (hurt, frail, whole)]
    assert told[0] == told[1] != told[2]
    assert "Ana starts wounded, with dex 2 and end 3." in log.replay(hurt.id)[0].story[0]


@pytest.mark.parametrize(
    ("ruleset", "fighters", "key", "value"),
    [
        ("heroic", ["Ana=Koll", "Ogre"], "con", 3),
        ("swashbuckler", [{"name": "Ana"}, {"name": "Bo"}], "end", 0),
        ("gladiator", ["Ana=Secutor", "Maximus"], "left_leg", 2),
    ],
)
def test_starting_wounds_survive_exports_forks_and_checks(log, other_log, ruleset, fighters, key, value):
    ended(log, ruleset, fighters, f"set Ana {key} {value}")
    made = log.new(rematch="bridge", wounded=True, name="next")
    wounds = {"Ana": {key: value}}
    copies = [
        other_log.import_text(log.export("next", each, with_secrets=True)) for each in ("duel", "jsonl")
    ]
    assert [other_log.replay(each.id)[0].events[0]["wounds"] for each in copies] == [wounds, wounds]
    fork = log.fork("next", 0, dice="same", rules={"round_limit": 5})
    assert fork.status == made.status != log.new(rematch="bridge").status
    assert log.audit(fork.id).ok and log.check("next", at=0, examples=2, seed=1, keep=False).ok


def test_a_name_is_the_latest_sheet_of_a_played_duel_under_these_rules(database):  # noqa: F811
    with database.open() as log:
        ended(log, "heroic", [ALDRIC, "Ogre"])
        ended(log, "heroic", [ALDRIC | {"level": 5}, "Ogre"], "set Aldric armor 2", name="ford")
        log.fork("ford", 0, set={"Aldric": {"level": 9}})
        log.store_simulated("bridge")
        log.new("gladiator", [{"name": "Aldric"}, "Maximus"])
        listed = [(each.name, each.ruleset, each.duels, each.duel_name) for each in log.fighters("heroic")]
        assert listed == [("Aldric", "heroic", 2, "ford"), ("Ogre", "heroic", 2, "ford")]
        assert [each.name for each in log.fighters(limit=2, after="Aldric@gladiator")] == [
            "Aldric",
            "Maximus",
        ]
        sheets = log.sheets(log.new("heroic", [" aldric", "Young=ald @ bridge"]).id).sheets
        assert [(each["name"], each["level"], each["armor"]) for each in sheets] == [
            ("Aldric", 5, 2),
            ("Young", 4, 0),
        ]


def test_a_whole_stored_name_wins_over_the_start_of_a_ready_made_one(log):
    ended(log, "heroic", [ALDRIC | {"name": "Fen"}, ALDRIC], "set Fen con 3")
    assert "con 3/16" in ok("new", "heroic", "Fen", "Aldric", "--wounded", "--json").json["status"]["Fen"]
    assert "Fencer" in log.new("heroic", ["Fenc", "Aldric"]).fighters


def test_a_stored_and_a_ready_made_fighter_that_differ_are_asked_about(log):
    ended(log, "heroic", ["Koll", "Ogre"], "set Koll armor 5")
    for typed in ("Koll", "Kol", "Kay=koll", {"from": "Koll"}):
        assert refusal(MalformedInput, log.new, "heroic", [typed, "Ogre"]) == (
            "Koll could be the ready-made fighter, or the stored one, who has armor 5.\n"
            "Write 'Koll@bridge' or 'Koll@ready-made'."
        )
    piped = run("new", "heroic", "--dice", "table", stdin="Koll\nOgre\nKnight\n\n")
    assert piped.status == 1 and "Koll@ready-made" in piped.err and log.count() == 1
    made = ok("new", "heroic", "Koll@bridge", "Kay=Koll@ready-made", "--json").json
    assert [each["armor"] for each in log.sheets(made["id"]).sheets] == [5, 3]
    assert Game.new("heroic", ["Koll@ready-made", "Ogre"]).state.sheet("Koll").armor == 3


def test_wounds_tell_them_apart_only_where_they_are_brought(log, bridge):
    ended(log, "heroic", ["Koll", "Ogre"], "set Koll con 9", name="ford")
    assert "who has wounds (con 9)" in run("new", "heroic", "Koll", "Ogre", "--wounded").err
    assert "con 7/16" in log.new("heroic", ["Aldric", "Ogre"], wounded=True).status["Aldric"]
    assert "con 16/16" in log.new("heroic", ["Koll", "Ogre"]).status["Koll"]


def test_a_rematch_is_set_up_as_the_duel_was_played_but_for_what_is_asked(log):
    def set_up(duel):
        opened = log.replay(duel)[0].events[0]
        return opened["title"], list(opened["seeded"]), opened["words"]

    log.new("heroic", [ALDRIC | {"dice": "table"}, "Ogre"], title="At the ford", words=True, name="ford")
    same = [log.new(rematch="ford").id, ok("new", "--rematch", "ford", "--json").json["id"]]
    same.append(ok("new", "--json", stdin="rematch ford\n\n\n").json["id"])
    assert [set_up(each) for each in same] == [("At the ford", ["Ogre"], True)] * 3
    other = [log.new(rematch="ford", title="", dice="seeded", words=False).id]
    options = ("--title", "", "--dice", "seeded", "--no-words", "--json")
    other.append(ok("new", "--rematch", "ford", *options).json["id"])
    assert [set_up(each) for each in other] == [("", ["Aldric", "Ogre"], False)] * 2
    assert set_up(log.new(rematch=log.store_simulated("ford").id).id)[0] == ""


def test_changes_go_over_a_stored_sheet_and_derived_values_follow(log, bridge):
    made = ok("new", "heroic", "Aldric", "Koll", "--wounded", "--set", "Aldric.level=8", "--json").json
    assert "con 7/20" in made["status"]["Aldric"]
    ended(log, "swashbuckler", [{"name": "Ana", "upp": "888888"}, {"name": "Bo"}], name="ford")
    changed = log.new("swashbuckler", [{"from": "Ana", "upp": "999999"}, "Bo"])
    assert log.sheets(changed.id).sheets[0]["dex"] == 9
    assert (
        log.sheets(log.new(rematch="bridge", house_rules={"Round Limit": 3}).id).house_rules["round_limit"]
        == 3
    )


def test_stored_allies_stay_allies_unless_they_face_only_each_other(log):
    log.new("heroic", [ALDRIC | {"side": "red"}, ALDRIC | {"name": "Bram", "side": "red"}, "Ogre"])
    assert log.game(log.new("heroic", ["Aldric", "Bram", "Koll"]).id).state.side_of("Bram") == (
        "Aldric",
        "Bram",
    )
    assert log.game(log.new("heroic", ["Aldric", "Bram"]).id).state.side_of("Bram") == ("Bram",)


def test_what_cannot_be_brought_is_refused_with_its_cause(log, bridge, stored_koll):
    def why(kind, *given, **more):
        return refusal(kind, log.new, *given, **more)

    assert "Fell Beast is too badly wounded" in why(MalformedInput, rematch="koll", wounded=True)
    assert "none has wounds" in why(MalformedInput, "heroic", ["Knight", "Fencer"], wounded=True)
    assert "is a heroic duel" in why(MalformedInput, "gladiator", ["Aldric@bridge", "Maximus"])
    assert "is a heroic fighter" in why(NotFound, "gladiator", ["Aldric", "Maximus"])
    assert "no duel 'nowhere'" in why(NotFound, "heroic", ["Aldric@nowhere", "Koll"])
    assert "Aldric and Ogre" in why(MalformedInput, "heroic", ["Bram@bridge", "Koll"])
    assert "from cannot be" in why(MalformedInput, "heroic", [{"from": 5}, "Koll"])
    assert "give neither" in why(MalformedInput, "heroic", ["Koll", "Ogre"], rematch="bridge")
    assert "the sheet has 16" in why(MalformedInput, rematch="bridge", wounds={"Aldric": {"con": 17}})
    assert "'cp'" in why(MalformedInput, rematch="bridge", wounds={"Aldric": {"cp": 1}})
    assert run("new", "heroic", "--rematch", "bridge").status == 2
    assert log.count() == 2


def test_the_questions_take_stored_fighters_and_a_rematch(log, bridge):
    made = ok("new", "--wounded", "--dice", "seeded", "--json", stdin="heroic\nald@bridge\nOgre\n\n").json
    assert "con 7/16" in made["status"]["Aldric"]
    again = ok("new", "--json", stdin="rematch bridge\ntable\nseeded\n").json
    assert (list(again["fighters"]), again["seeded"]) == (["Aldric", "Ogre"], ["Ogre"])


def test_a_script_that_repeats_a_name_types_a_new_sheet(log):
    def script(name, end):
        typed = {"end": end}
        return "\n".join([name, *(typed.get(key.key, "") for key in log.rules("swashbuckler").sheet[1:]), ""])

    for end in ("5", "9"):
        made = ok("new", "swashbuckler", "--dice", "table", "--json", stdin=script("Ana", end) + "Rupert\n\n")
        assert log.sheets(made.json["id"]).sheets[0]["end"] == int(end)
    assert "The stored one is Ana@" in made.err


def test_at_a_terminal_a_stored_name_is_the_stored_fighter_who_may_start_wounded(log, bridge):
    def answered(*answers):
        with (
            mock.patch.object(asking, "answer_to", side_effect=answers),
            mock.patch.object(sys, "stdin", mock.Mock(isatty=lambda: True)),
        ):
            return interview(log.roster, get_ruleset("heroic"), ask_dice=False, wounded=False)

    head = answered("aldric", "Koll", "", "perhaps", "Y")
    assert "con 7/16" in log.new("heroic", head["fighters"]).status["Aldric"]
    with pytest.raises(MalformedInput, match="answers ended"):
        answered("Aldric=new", "Koll", "", None, None)
    ended(log, "heroic", [ALDRIC | {"name": "Knight"}, "Ogre"], name="ford")
    head = answered("Knight", "", "s", "Kay=Knight", "ready", "")
    assert [each["level"] for each in log.sheets(log.new("heroic", head["fighters"]).id).sheets] == [4, 6]


def test_sweep_takes_a_stored_duels_set_up_with_its_wounds(log, stored_koll):
    assert log.sweep("koll", n=20).cells == log.sweep(EXAMPLES / "koll.duel", n=20).cells
    log.new(rematch="koll", wounds={"Koll": {"con": 1}}, name="hurt")
    hurt, whole = (ok("sweep", each, "-n", 20, "--workers", 1, "--json").json for each in ("hurt", "koll"))
    assert hurt["cells"] != whole["cells"]
    varied = [log.sweep(each, n=20, vary={"Koll.con": [16]}).cells for each in ("hurt", "koll")]
    assert varied[0] == varied[1]
    assert (
        json.dumps(log.replay(log.store_simulated("hurt").id)[0].events[0]["wounds"])
        == '{"Koll": {"con": 1}}'
    )
    assert "no file 'nowhere'" in run("sweep", "nowhere").err
