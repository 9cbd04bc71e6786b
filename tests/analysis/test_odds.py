from dataclasses import replace

import pytest
from pytest import approx

from duellog import MalformedInput, NotFound, RollQuestion
from duellog.analysis.simulation.chance import chance as chance_of
from duellog.analysis.simulation.intervals import wilson, z_for
from duellog.commands.decide import decide
from duellog.duels.secrecy.seat_view import Known
from duellog.events.inputs import Move
from support.analysis import BRAWL, brawl, nameless, opening, true_chance, twins
from support.cli import ok, run
from support.duels import OPENING, PAIRS, example, head_of
from support.refusals import refusal


def agrees(found, state):
    intervals = {
        name: wilson(round(share * found.n), found.n, z_for(0.999)) for name, share in found.win.items()
    }
    return all(low <= true_chance(state, name) <= high for name, (low, high) in intervals.items())


def test_the_odds_and_each_moves_agree_with_the_exact_ones(log):
    file = brawl(sailor="grit = 5")
    state = opening(file)[1]
    odds = log.odds(log.import_text(file).id, n=3000, moves=True)
    assert agrees(odds, state) and sum(odds.win.values()) + odds.draw == approx(1) and odds.draw > 0
    assert sorted(each.move for each in odds.moves) == ["haymaker", "jab", "wait"]
    for each in odds.moves:
        assert agrees(each, decide(BRAWL, state, Move("Cook", each.move)).state)
    shares = [each.win["Cook"] for each in odds.moves]
    assert shares == sorted(shares, reverse=True)


def test_a_rule_set_with_no_policy_says_that_random_bots_played(log):
    assert log.odds(log.import_text(brawl()).id, n=1).bot == "random"


def test_a_seed_repeats_and_another_differs(log):
    duel = log.import_text(brawl()).id
    assert log.odds(duel, n=300, seed=5) == log.odds(duel, n=300, seed=5)
    assert log.odds(duel, n=300, seed=5).win != log.odds(duel, n=300, seed=-5).win


def test_a_finished_duel_is_certain_and_its_earlier_steps_are_not(log, stored_koll):
    end = log.odds("koll")
    assert (end.win, end.interval["Koll"], end.draw) == ({"Koll": 1, "Fell Beast": 0}, (1, 1), 0)
    assert 0 < log.odds("koll", at=0, n=60, bot="random").win["Koll"] < 1


def test_allies_win_together(log):
    sheets = [
        {"name": name, "side": side, "melee": 2, "weapon": "sword"} for name, side in ("AX", "BX", "CY")
    ]
    win = log.odds(log.new("swashbuckler", sheets).id, n=40, bot="random").win
    assert win["A"] == win["B"] > win["C"]


@pytest.mark.parametrize("ruleset", ["heroic", "gladiator"])
def test_odds_use_only_what_the_seat_knows(log, ruleset):
    pair = twins(log, ruleset)
    for seat, versions in ((PAIRS[ruleset][0], 1), ("spectator", 1), ("referee", 2)):
        found = [log.odds(duel, seat=seat, n=40, moves=True, bot="random") for duel in pair]
        assert len(set(map(nameless, found))) == versions


def test_a_hand_is_ranked_only_for_those_who_may_see_it(log):
    duel, _ = twins(log, "gladiator")
    for seat in ("spectator", "Spartacus"):
        assert log.odds(duel, seat=seat, n=1, moves=True).moves == []
    assert len(log.odds(duel, seat="Maximus", n=1, moves=True).moves) == 3
    assert "ask --as that fighter" in ok("odds", duel, "--moves", "-n", 1).out


def test_odds_do_not_foresee_seeded_dice(log):
    heads = [f'seed = "{seed}"\n' + head_of("koll").replace('"table"', '"seeded"') for seed in "ab"]
    found = [log.odds(log.import_text(head).id, seat="referee", n=30, bot="random") for head in heads]
    assert nameless(found[0]) == nameless(found[1])


def test_a_duel_that_will_not_end_is_given_up_and_reported(log):
    duel = log.import_text(brawl(rules='wait_cost = 0\ndisabled_moves = ["jab", "haymaker"]')).id
    odds = log.odds(duel, n=100)
    assert (odds.n, odds.unfinished, odds.draw) == (2, 2, 1)
    assert "2 duels would not end" in ok("odds", duel, "-n", 100).out


@pytest.mark.parametrize(
    ("options", "kind", "words"),
    [
        ({"n": 0}, MalformedInput, "number of duels"),
        ({"n": 10**10}, MalformedInput, "number of duels"),
        ({"n": 2.5}, MalformedInput, "number of duels"),
        ({"bot": "clever"}, MalformedInput, "not a bot"),
        ({"workers": 0}, MalformedInput, "workers"),
        ({"scheduler": " "}, MalformedInput, "address is empty"),
        ({"at": 51}, NotFound, "no step 51"),
        ({"seat": "Nobody"}, NotFound, "not a seat"),
    ],
)
def test_refusals(log, stored_koll, options, kind, words):
    assert words in refusal(kind, log.odds, "koll", **options)


def test_the_command(log, stored_koll):
    asked = ("odds", "koll", "--at", 6, "-n", 20, "--bot", "Random", "--moves", "--workers", 1)
    found, shown = ok(*asked, "--json").json, ok(*asked).out
    assert (found["n"], found["seat"], found["bot"]) == (20, "spectator", "random")
    assert sum(found["win"].values()) + found["draw"] == approx(1)
    assert "Random bots played on 20 times" in shown and f"{found['win']['Koll']:.1%}" in shown
    assert shown.splitlines()[-len(found["moves"])].strip().startswith(found["moves"][0]["move"])
    assert "attack roll succeeds 75.0% of the time" in ok("odds", "koll", "--at", 5, "-n", 1).out
    assert "Koll wins" in ok("odds", "koll").out
    assert run("odds", "koll", "-n", 0).status == 2


@pytest.mark.parametrize(("answer", "chance"), [("block", 33 / 36), ("bash", 15 / 36)])
def test_the_exact_chance_of_the_rulebooks_own_figures(log, answer, chance):
    lines = f"Rudolf: roll 2 3\nRupert: roll 4 4\nRupert: attack @ 3 3\nRudolf: {answer}"
    assert log.chance(log.import_text(head_of("zenda") + lines).id) == {"Rudolf": chance}


@pytest.mark.parametrize(("bonus", "chance"), [(1, 17 / 20), (30, 19 / 20), (-30, 1 / 20)])
def test_the_exact_chance_counts_a_referees_bonus_and_natural_rolls(log, bonus, chance):
    duel = log.import_text(head_of("koll") + "\n".join([*OPENING, "Koll: attack"])).id
    assert log.chance(duel) == {"Koll": 16 / 20}
    log.do(duel, f"referee: bonus Koll {bonus}")
    assert log.chance(duel) == {"Koll": chance}


def pool(count, sides, needed):
    """A rule set that awaits one roll, of these dice."""
    asked = RollQuestion("Cook", "pool", count, sides)
    rules = replace(
        BRAWL, waiting=lambda _: [asked], on_roll=lambda turn, *roll: turn.roll(*roll, (), needed(turn.state))
    )
    return rules, asked


def test_the_exact_chance_of_a_large_pool_of_dice():
    known = Known(opening(brawl())[1], False)
    rules, asked = pool(15, 2, lambda _: 23)
    assert chance_of(rules, known, asked) == 0.5
    rules, asked = pool(100, 1000, lambda _: 23)
    assert chance_of(rules, known, asked) is None


def test_a_chance_that_hangs_on_a_secret_is_not_told():
    rules, asked = pool(1, 6, lambda state: state.fighter("Sailor").grit)
    rules = replace(
        rules, resample=lambda view, random: view.with_fighter("Sailor", grit=random.randint(1, 6))
    )
    state = opening(brawl())[1]
    assert [chance_of(rules, Known(state, hidden), asked) for hidden in (False, True)] == [0.5, None]


def test_a_roll_that_cannot_fail_has_no_chance(log):
    duel = log.import_text(example("koll")).id
    assert [log.show(duel, at=at).waiting["Koll"]["for"] for at in (2, 49)] == ["initiative", "damage"]
    assert [log.chance(duel, at=at) for at in (0, 2, 49, 50)] == [{}] * 4
