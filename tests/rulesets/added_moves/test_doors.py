"""An added move through the store, the command line and the files."""

import csv
import shutil

import pytest

from duellog import DuelLog, IllegalMove, MalformedInput
from support.added import CALLED_SHOT, HOUSE, move
from support.cli import ok, run
from support.duels import EXAMPLES, OPENING, play_on, start
from support.refusals import refusal


@pytest.mark.parametrize("format", ["duel", "jsonl"])
@pytest.mark.parametrize("at", [0, 4])
def test_a_fork_adds_a_move_and_its_export_comes_back_whole(log, other_log, format, at):
    log.do(duel := start(log, dice="table"), *OPENING)
    rules = {"disabled_moves": "ruse", "moves.gambit.help": "The #1\n'trick'", "moves.gambit.bars": ["ruse"]}
    rules |= move("attack") | move("parry", "ruse")
    fork = log.fork(duel, at, rules=rules, then=[*OPENING[at:], "Koll: gambit"]).id
    last = play_on(log, fork, 80)
    copy = other_log.import_text(log.export(fork, format))
    assert (copy.fighters, other_log.sheets(copy.id)) == (last.fighters, log.sheets(fork))
    assert log.audit(fork).ok and other_log.audit(copy.id).ok
    assert "is not a move" in refusal(MalformedInput, log.do, duel, "Koll: gambit")


def test_it_has_its_choice_its_statistics_and_its_standing_orders(log):
    duel = start(log, dice="table", house_rules=CALLED_SHOT | move("block", help="Lean in."))
    log.do(duel, *OPENING, "Fell Beast: orders gambit, take")
    (choice,) = (each for each in log.choices(duel)["Koll"] if each.move == "called shot")
    assert (choice.cost, choice.help) == (
        "the free strike and 1 CP",
        "Like attack: -2 to the roll; ignores armor.",
    )
    assert "never answers" in refusal(IllegalMove, log.do, duel, "Koll: orders called shot")
    log.do(duel, "Koll: called shot @ 19", "@ 2 @ 5")
    koll, beast = log.stats(duel).fighters.values()
    assert (koll.moves["called shot"], koll.damage["called shot"].damage) == (1, 8)
    assert (koll.attempts["called shot"].rate, beast.attempts["gambit"].rate, beast.moves["gambit"]) == (
        1,
        0,
        1,
    )


def test_an_undo_takes_a_referees_move_away_again(log):
    duel = start(log, dice="table")
    log.do(duel, *OPENING, "referee: rule moves.gambit.like=trip", "Koll: gambit", "referee: undo 4")
    assert "gambit" not in log.show(duel).waiting["Koll"]["moves"]
    log.do(duel, "referee: rule moves.gambit.like=attack", "Koll: knock gambit")
    assert log.audit(log.import_text(log.export(duel)).id).ok


def test_it_is_played_at_the_prompt_and_keeps_its_spelling(tmp_path):
    (rules := tmp_path / "r.toml").write_text('[moves."armour-breaker"]\nlike = "attack"\n')
    ok("new", "heroic", "Koll", "Ogre", "--dice", "table", "--name", "d", "--rules", rules)
    ok("do", "d", "Koll: push 0", "Ogre: push 0 @ 6 @ 1")
    assert "Koll declares armour breaker at Ogre" in ok("play", "d", stdin="Armour-Breaker\n").out


def test_a_rules_file_may_come_from_a_word_processor_but_a_move_with_no_keys_is_refused(tmp_path):
    new = ("new", "heroic", "Koll", "Ogre", "--name", "d", "--rules", rules := tmp_path / "r.toml")
    rules.write_text('[house_rules.moves."called shot"]\n')
    assert "'moves.called shot' is not moves.NAME.KEY." in run(*new).err
    rules.write_text("[house_rules.moves.“Called Shot”]\nlike = “attack”\nmodifier = −2\n", encoding="utf-8")
    ok(*new)
    assert ok("sheets", "d", "--json").json["house_rules"]["moves.called shot.modifier"] == -2


def test_a_sweep_varies_its_numbers_and_forbids_it():
    vary = {"rules.moves.called shot.modifier": "-20,4"}
    cells = DuelLog.sweep(
        HOUSE / "shields.duel", rules=CALLED_SHOT, vary=vary, forbid={"Koll": "called shot"}, n=5
    ).cells
    played = [
        [any(use.played for each, use in moves.items() if "called" in each) for moves in cell.moves.values()]
        for cell in cells
    ]
    assert played == [[False, False], [False, False], [True, True], [False, True]]
    ran = run("sweep", HOUSE / "shields.duel", "--vary", "rules.moves.x.like=trip,attack")
    assert "cannot vary moves.x.like" in ran.err


def test_check_takes_a_change_to_a_move_that_its_file_adds(tmp_path):
    text = (HOUSE / "shields.duel").read_text() + (HOUSE / "called-shot.toml").read_text()
    (file := tmp_path / "with.duel").write_text(text)
    report = ok("check", file, "--rule", "moves.called shot.modifier=0", "--examples", 3, "--json").json
    assert report["ok"] and "distract called shot lunge" in report["moves"]


def test_a_duel_stored_before_choose_wounds_plays_without_it_and_equals_its_own_copy(tmp_path):
    store = shutil.copy(EXAMPLES.parent / "tests" / "store" / "fixtures" / "v0.1" / "store.sqlite", tmp_path)
    with DuelLog(store) as log:
        assert log.sheets("zenda").house_rules["choose_wounds"] is False
        assert log.diff("zenda", log.import_text(log.export("zenda")).id).parts_at is None
        assert log.audit(log.fork("zenda", 0, rules={"choose_wounds": True} | move("attack")).id).ok


@pytest.mark.parametrize(
    "text, key",
    [
        ("armor_bonus = 1\nArmour-Bonus = 2", "armor_bonus"),
        ('"costs.knock" = 1\ncosts.knock = 3', "costs.knock"),
        ('moves.x = { like = "attack", extra_cost = 1, extra-cost = 2 }', "moves.x.extra_cost"),
        ('moves."leg sweep".like = "attack"\nmoves.Leg-Sweep.like = "trip"', "moves.leg sweep"),
        ('moves."leg sweep".like = "attack"\nmoves.leg_sweep.modifier = 2', "moves.leg sweep"),
    ],
)
def test_a_file_that_gives_a_key_or_a_move_in_two_spellings_is_refused(tmp_path, text, key):
    (rules := tmp_path / "r.toml").write_text(text := f"[house_rules]\n{text}\n")
    (head := tmp_path / "h.duel").write_text((HOUSE / "shields.duel").read_text() + text)
    for ran in (run("new", "heroic", "Koll", "Ogre", "--rules", rules), run("import", head)):
        assert f"{key} is given twice." in ran.err.replace("'", "")


def test_a_program_cannot_give_a_key_or_a_move_in_two_spellings_either(log):
    moves = {"moves": {"jab": {"like": "minor"}, "Jab": {"modifier": 1}}}
    assert "'moves.jab' is given twice" in refusal(MalformedInput, start, log, house_rules=moves)
    costs = {"costs.knock": 1, "Costs.Knock": 3}
    assert "given twice" in refusal(MalformedInput, DuelLog.sweep, HOUSE / "shields.duel", rules=costs, n=1)


def test_a_flag_overrides_a_files_move_however_its_name_is_typed(tmp_path):
    rules = ("--rules", HOUSE / "called-shot.toml", "--rule", 'moves."called shot".modifier=-3')
    ok("new", "heroic", "Koll", "Ogre", "--name", "d", *rules)
    assert ok("sheets", "d", "--json").json["house_rules"]["moves.called shot.modifier"] == -3
    text = (HOUSE / "shields.duel").read_text() + '[house_rules.moves."fool’s cut"]\nlike="trip"\nmodifier=1'
    (file := tmp_path / "with.duel").write_text(text, encoding="utf-8")
    assert len(DuelLog.sweep(file, vary={"rules.moves.fool's cut.modifier": "2,3"}, n=1).cells) == 2


@pytest.mark.parametrize("heading", ["house-rules", "House_Rules"])
def test_a_rules_file_may_spell_its_heading_as_a_head_may(tmp_path, heading):
    (rules := tmp_path / "r.toml").write_text(f'[{heading}.moves.jab]\nlike = "minor"\n')
    ok("new", "heroic", "Koll", "Ogre", "--name", "d", "--rules", rules)
    assert ok("sheets", "d", "--json").json["house_rules"]["moves.jab.like"] == "minor"


def test_a_sweeps_csv_counts_each_trick():
    sweep = DuelLog.sweep(EXAMPLES / "maximus.duel", bot="random", forbid={"Maximus": "kick"}, n=10)
    free, forbidden = csv.DictReader(sweep.csv().splitlines())
    kicks = sweep.cells[0].named_plays["Maximus"]["kick"]
    assert int(free["played.Maximus.kick"]) == kicks.played > int(forbidden["played.Maximus.kick"])
    assert int(free["offered.Maximus.kick"]) == kicks.offered


@pytest.mark.parametrize(
    "before, changes",
    [
        ({}, move("trip", extra_cost=-2) | {"costs.trip": 3}),
        (move("trip", extra_cost=-1), {"costs.trip": 1, "moves.gambit.extra_cost": 0}),
    ],
)
def test_a_forks_changes_of_cost_come_back_though_one_alone_would_be_endless(log, other_log, before, changes):
    log.do(duel := start(log, dice="table", house_rules=before), *OPENING)
    fork = log.fork(duel, 4, rules=changes, then=["Koll: gambit"]).id
    copy = other_log.import_text(log.export(fork))
    assert (copy.fighters, other_log.sheets(copy.id)) == (log.show(fork).fighters, log.sheets(fork))


def test_a_misspelt_move_is_pointed_to_the_one_that_exists():
    rules = ("--rules", HOUSE / "called-shot.toml", "--vary", "rules.moves.caled shot.modifier=0,1")
    assert "the nearest is 'called shot'" in run("sweep", HOUSE / "shields.duel", *rules).err
