import csv
import io
from collections import Counter
from statistics import fmean
from xml.etree import ElementTree

import pytest
from pytest import approx

from duellog import DuelLog, MalformedInput, NotFound
from duellog.analysis.sweep.grid import read_grid, read_values
from support.analysis import HOSTILE, brawl
from support.cli import ok, run
from support.duels import EXAMPLES
from support.refusals import refusal

KOLL, ZENDA, MAXIMUS = (EXAMPLES / f"{name}.duel" for name in ("koll", "zenda", "maximus"))


@pytest.mark.parametrize(
    ("typed", "values"),
    [
        ("0..3", [0, 1, 2, 3]),
        ("-1 … 1, 7", [-1, 0, 1, "7"]),
        ("6..0..3", [6, 3, 0]),
        ("none, “small shield”", ["none", "small shield"]),
        ("[head,torso],[]", ["[head,torso]", "[]"]),
        ("0.5,1d8+3", ["0.5", "1d8+3"]),
        (range(2), [0, 1]),
        (True, [True]),
    ],
)
def test_values(typed, values):
    assert read_values(typed) == values


def test_each_cell_is_the_sweep_of_a_file_with_those_values():
    sweep = DuelLog.sweep(brawl(), vary={"cook.GRIT": "1,9", "rules.breath": "2..3"}, n=120)
    assert [cell.values for cell in sweep.cells] == [
        {"Cook.grit": grit, "rules.breath": breath} for grit in "19" for breath in "23"
    ]
    (alone,) = DuelLog.sweep(brawl(cook="grit = 9", rules="round_limit = 3\nbreath = 2"), n=120).cells
    assert (alone.win, alone.moves) == (sweep.cells[2].win, sweep.cells[2].moves)
    assert sweep.cells[1].interval["Cook"][1] < sweep.cells[3].interval["Cook"][0]


def test_derived_keys_and_shorthands_follow_a_change(log):
    def sheet(file, index, **options):
        return log.sheets(log.store_simulated(file, bot="random", **options).id).sheets[index]

    beast = sheet(KOLL, 1, vary={"Fell.level": "9"})
    assert (beast["to_hit"], beast["con"]) == (9, 21)
    rudolf = sheet(ZENDA, 0, vary={"Rudolf.str": "3,4"}, cell=2, set={"Rudolf": {"armour": "mesh"}})
    assert (rudolf["str"], rudolf["dex"], rudolf["armor"]) == (4, 10, "mesh")


@pytest.mark.parametrize(("file", "bot"), [(KOLL, "greedy"), (ZENDA, "random"), (MAXIMUS, "greedy")])
def test_a_cells_figures_are_those_of_its_duels_stored_and_replayed(log, file, bot):
    grid = {"vary": {"rules.round_limit": "1,6"}, "bot": bot, "seed": 3}
    cell = log.sweep(file, n=5, **grid).cells[1]
    ends = [log.store_simulated(file, cell=2, number=number, **grid) for number in range(1, 6)]
    assert all(log.audit(end.id).ok for end in ends)
    assert {step.origin for step in log.replay(ends[0].id)[1:]} == {"bot"}
    assert cell.rounds.value == fmean(end.round for end in ends)
    assert cell.steps.value == fmean(end.step for end in ends)
    for name, number in cell.examples.items():
        assert ends[number - 1].outcome.winners == (() if name == "draw" else (name,))
    for name in cell.win:
        stats = log.career(name, simulated=True).fighters[name]
        assert cell.win[name] == stats.wins / 5
        assert {move: use.played for move, use in cell.moves[name].items() if use.played} == stats.moves
        assert all(use.offered >= use.played for use in cell.moves[name].values())
        assert cell.damage[name] == {move: each.damage for move, each in stats.damage.items()}


def test_a_stored_simulation_survives_export_and_a_following_fork(log, other_log):
    duel = log.store_simulated(MAXIMUS, bot="random", name="sim")
    assert other_log.import_text(log.export("sim")).outcome == duel.outcome
    fork = log.fork("sim", 0, follow=True)
    assert fork.outcome == duel.outcome and log.audit(fork.id).ok


def test_search_keeps_to_its_bans_too():
    file = brawl(cook="grit = 1", sailor="grit = 1")
    whole, without = DuelLog.sweep(file, forbid={"Cook": "jab"}, bot={"Cook": "search"}, n=2).cells
    assert whole.moves["Cook"]["jab"].played > 0 == without.moves["Cook"]["jab"].played


@pytest.mark.parametrize(("bot", "n"), [("random", 20), ("greedy", 6)])
def test_a_forbidden_move_is_played_in_no_form_by_that_fighter_only(bot, n):
    bots = {"Koll": bot, "Fell Beast": "random"}
    whole, without = DuelLog.sweep(KOLL, forbid={"Koll": ["Attack", "minor"]}, bot=bots, n=n).cells

    def attacks(cell, name):
        return sum(
            use.played for move, use in cell.moves[name].items() if "attack" in move or move == "minor"
        )

    assert attacks(whole, "Koll") and attacks(without, "Fell Beast") and not attacks(without, "Koll")
    assert without.worth["Koll"].value == whole.win["Koll"] and without.win["Koll"] == 0


def test_the_first_movers_edge():
    # Cook always opens the brawl, so there is nothing to compare his opening with.
    (cell,) = DuelLog.sweep(brawl(), n=50).cells
    assert cell.first_mover_wins.value == cell.win["Cook"] and cell.first_mover_edge is None
    # Here whoever has the first attack nearly always kills with it.
    deadly = {"upp": "717777", "melee": 6, "weapon": "20d6", "armor": 0, "off_hand": "none"}
    rules = {"disabled_moves": "parry,dodge,bullfight,disarm"}
    (cell,) = DuelLog.sweep(ZENDA, set={"Rudolf": deadly, "Rupert": deadly}, rules=rules, n=100).cells
    assert cell.first_mover_wins.value > 0.9 and cell.first_mover_edge.interval[0] > 0.7


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"vary": {"armor": "1"}}, "does not say whose"),
        ({"vary": {"Kolk.armor": "1"}}, "Kolk"),
        ({"vary": {"Koll.armer": "1"}}, "The nearest is 'armor'"),
        ({"vary": {"rules.costs.lung": "1"}}, "The nearest is 'costs.lunge'"),
        ({"vary": {"Koll.armor": "1,thick"}}, "'thick'"),
        ({"vary": {"Koll.armor": ""}}, "no values"),
        ({"vary": {"Koll.armor": "1..x"}}, "not a range"),
        ({"vary": {"Koll.armor": "1..5..0"}}, "not a range"),
        ({"vary": {"Koll.armor": "0..99999999999"}}, "limit of 1,000 cells"),
        ({"vary": {"Koll.name": "a,b"}}, "name"),
        ({"vary": {"Koll.armor": "1", "koll.armour": "2"}}, "given twice"),
        ({"vary": {"Koll.armor": "1"}, "set": {"Koll": {"armor": 2}}}, "given twice"),
        ({"forbid": {"Koll": "lung"}}, "not a move"),
        ({"forbid": {"Koll": "pass"}}, "could stall"),
        ({"forbid": {"Koll": ""}}, "No move is named"),
        ({"bot": {"Koll": "clever"}}, "not a bot"),
    ],
)
def test_refusals(options, words):
    assert words in refusal(MalformedInput, DuelLog.sweep, KOLL, **options)


def test_only_a_duel_of_the_sweep_can_be_stored(log):
    assert "no cell 2" in refusal(NotFound, log.store_simulated, KOLL, cell=2)
    assert "no duel 0" in refusal(NotFound, log.store_simulated, KOLL, number=0)
    assert log.list() == []


def test_the_table_the_csv_and_the_plot_tell_the_same(tmp_path, db):
    file = tmp_path / "a.duel"
    file.write_text(brawl().decode().replace("Cook", HOSTILE[0]).replace("Sailor", HOSTILE[1]))
    asked = ["sweep", file, "--vary", f"{HOSTILE[0]}.skill=-1..0", "--forbid", f"{HOSTILE[0]}=jab", "-n", 80]
    asked += ["--workers", 1, "--rule", "breath=4", "--set", f"{HOSTILE[1]}.grit=3"]
    cells = ok(*asked, "--json").json["cells"]
    shown = ok(*asked, "--csv", tmp_path / "a.csv", "--svg", tmp_path / "a.svg").out
    rows = list(csv.DictReader(io.StringIO((tmp_path / "a.csv").read_text())))
    root = ElementTree.parse(tmp_path / "a.svg").getroot()
    widths = [float(each.get("width")) for each in root.findall("{*}rect") if len(each)]
    for index, (cell, row) in enumerate(zip(cells, rows, strict=True)):
        win = cell["win"][HOSTILE[0]]
        assert f"{win:.1%}" in shown.partition("\ncell ")[2].splitlines()[1 + index]
        assert float(row[f"win.{HOSTILE[0]}"]) == win
        assert int(row[f"played.{HOSTILE[0]}.jab"]) == cell["moves"][HOSTILE[0]]["jab"]["played"]
        assert widths[3 * index] / sum(widths[:3]) == approx(win, abs=0.001)
    assert [row[f"{HOSTILE[0]}.skill"] for row in rows] == ["-1", "-1", "0", "0"]
    assert set(HOSTILE) <= set(root.itertext()) and not db.exists()


def test_a_name_is_no_formula_in_the_csv():
    file = brawl().replace(b"Sailor", HOSTILE[1].encode())
    sweep = DuelLog.sweep(file, vary={f"{HOSTILE[1]}.grit": "2"}, forbid={HOSTILE[1]: "jab"}, n=2)
    starts = Counter(cell[:2] for row in csv.reader(io.StringIO(sweep.csv())) for cell in row)
    assert starts["'="] == 2 and not starts["=1"]


def test_the_command_says_when_a_forbidden_move_was_never_played():
    shown = ok("sweep", ZENDA, "--forbid", "Rupert=block", "-n", 3, "--workers", 1).out
    assert "never plays block anyway" in shown


def test_the_command_stores_the_duel_that_it_offers(log):
    asked = ["sweep", ZENDA, "--vary", "Rupert.melee=1,2", "--bot", "random", "--bot", "rud=greedy", "-n", 5]
    hint = ok(*asked, "--workers", 1).out.splitlines()[-1]
    stored = ok(*asked, *hint.split()[-2:], "--name", "one", "--json").json
    assert f"one that {stored['outcome']['winners'][0]} won" in hint
    assert log.sheets("one").sheets[1]["melee"] == 2


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["--store", "first"], 2),
        (["--name", "x"], 2),
        (["--vary", "Koll.armor"], 1),
        (["--vary", "Koll.armor=1", "--vary", "Koll.armor=2"], 1),
        (["--bot", "random", "--bot", "greedy"], 1),
        (["--csv", "copy.duel"], 1),
    ],
)
def test_the_command_refuses(tmp_path, monkeypatch, arguments, status):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "copy.duel").write_bytes(KOLL.read_bytes())
    ran = run("sweep", "copy.duel", *arguments)
    assert (ran.status, ran.out) == (status, "") and ran.err


def test_none_is_an_empty_list():
    swept = DuelLog.sweep(KOLL, vary={"rules.disabled_moves": "attack lunge,none"}, n=1, workers=1)
    assert [cell.values["rules.disabled_moves"] for cell in swept.cells] == ["attack lunge", "none"]
    cells, _ = read_grid(
        MAXIMUS, "random", {"rules.disabled_moves": "None", "rules.counters": "6c,none"}, *[None] * 3
    )
    assert [(each.setup.rules.disabled_moves, each.setup.rules.counters) for each in cells] == [
        ((), ("6c",)),
        ((), ()),
    ]


def test_cells_share_their_seeds_so_what_a_move_is_worth_is_paired():
    ran = ok("sweep", EXAMPLES / "zenda.duel", "--forbid", "Rudolf=block", "-n", 300, "--workers", 1)
    assert "+5.0 (+0.6 to +9.4) to Rudolf" in ran.out
