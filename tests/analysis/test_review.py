import re
import shlex
from functools import reduce
from html import unescape
from itertools import accumulate
from statistics import fmean
from xml.etree import ElementTree

import pytest
from msgspec.structs import replace
from pytest import approx

from duellog import Game
from duellog.analysis.reports.data import CAUSES
from duellog.analysis.reports.wording import why
from duellog.analysis.review import measuring, reasons
from duellog.analysis.simulation.trials import Trial
from duellog.analysis.valuation import features
from support.analysis import HOSTILE, brawl, nameless, opening, true_chance, twins
from support.cli import ok, run
from support.duels import PAIRS, example, head_of, lines_of

# Each is one blow from the floor, so to wait is a blunder, and to jab is best.
BLUNDER = brawl("Cook: wait", "Sailor: jab @ 6", cook="grit = 1", sailor="grit = 1")
SLUGGING = ("Cook: jab @ 6", "Sailor: jab @ 1", "Cook: haymaker @ 2", "Sailor: haymaker @ 6")


def causes_of(step, name="Cook"):
    return {cause for cause in CAUSES if getattr(step, cause)[name]}


def check_sums(review):
    for name in review.luck:
        for before, step in zip(review.steps, review.steps[1:], strict=False):
            swing = sum(getattr(step, cause)[name] for cause in CAUSES)
            assert swing == approx(step.win[name] - before.win[name])
        whole = sum(getattr(review, cause)[name] for cause in CAUSES)
        assert whole == approx(review.steps[-1].win[name] - review.steps[0].win[name])


def test_every_step_is_known_to_five_points_and_agrees_with_the_exact_odds(log):
    duel = log.import_text(brawl(*SLUGGING)).id
    review = log.review(duel)
    assert [step.line for step in review.steps] == [None, *lines_of(log, duel)[1:]]
    for step in review.steps:
        low, high = step.interval["Cook"]
        assert max(high - step.win["Cook"], step.win["Cook"] - low) <= 0.05
    assert review.steps[0].win["Cook"] == approx(float(true_chance(opening(brawl())[1], "Cook")), abs=0.08)
    assert review.steps[-1].interval == {"Cook": (0, 0), "Sailor": (1, 1)}
    check_sums(review)
    for step in review.steps[1:]:
        assert causes_of(step) <= ({"luck"} if "roll" in step.line else {"choice"})
    assert 8 in review.turning_points and len(review.turning_points) <= 3


def test_the_error_bars_cover_the_exact_odds_and_are_not_much_wider(log, monkeypatch):
    duel = log.import_text(brawl(*SLUGGING)).id
    game = Game(*opening(brawl()))
    games = accumulate(lines_of(log, duel)[1:], Game.play, initial=game)
    exact = [float(true_chance(each.state, "Cook")) for each in games]
    rolls = [step for step, line in enumerate(lines_of(log, duel)) if "roll" in (line or "")]
    luck = sum(exact[step] - exact[step - 1] for step in rolls)
    chances, totals = [], []
    for seed in range(20):
        monkeypatch.setattr(measuring, "PRACTICE_SEED", f"practice {seed}")
        review = log.review(duel, n=60, seed=seed)
        for step, true in zip(review.steps[:-1], exact, strict=False):
            low, high = step.interval["Cook"]
            chances.append((abs(step.win["Cook"] - true), (high - low) / 2, low <= true <= high))
        error = abs(review.luck["Cook"] - luck)
        totals.append((error, review.split_error["Cook"], error <= review.split_error["Cook"]))
    for found in chances, totals:
        errors, margins, covered = zip(*found, strict=True)
        # A 95% margin is 2.5 times the mean error. Checks too small to share dice out overstate it twofold.
        assert fmean(covered) >= 0.9 and fmean(margins) < 6 * fmean(errors)


def test_the_total_luck_hardly_changes_with_the_seed(log):
    duel = log.import_text(brawl(*SLUGGING)).id
    lucks = [log.review(duel, n=100, seed=seed).luck["Cook"] for seed in range(5)]
    assert 0 < max(lucks) - min(lucks) < 0.02


def test_rules_that_a_valuation_cannot_fit_are_played_to_the_end(log, monkeypatch):
    # As if all that mattered were kept where it cannot read.
    monkeypatch.setattr(features, "_flat", lambda path, value: ())
    duel = log.import_text(
        brawl("referee: set Sailor grit 1", "referee: set Sailor grit 9", "referee: set Cook grit 1")
    ).id
    states = accumulate(lines_of(log, duel)[1:], Game.play, initial=Game(*opening(brawl())))
    for step, game in zip(log.review(duel, n=200).steps, states, strict=True):
        assert step.win["Cook"] == approx(float(true_chance(game.state, "Cook")), abs=0.04)


@pytest.mark.parametrize("name", ["koll", "zenda", "maximus"])
def test_turning_points_and_mistakes_agree(log, name):
    review = log.review(log.fork(log.import_text(example(name)).id, 14).id, n=60)
    for step in review.steps:
        choice = step.choice.get(step.fighter, 0)
        if step.mistake:
            assert step.mistake.gap.value >= 0.03 and "against" in step.mistake.reason
        if step.step in review.turning_points and abs(choice) > abs(step.luck.get(step.fighter, 0)):
            assert (choice < 0) == bool(step.mistake)
    check_sums(review)


def test_a_mistake_says_what_it_spent_and_what_came_of_that(log):
    lines = ["Koll: push 0", "Fell Beast: push 0", "Koll: roll 6", "Fell Beast: roll 1"]
    duel = log.import_text(head_of("koll") + "\n".join(lines)).id
    rulings = ["Koll con 3", "Koll cp 5", "Koll strikes 0", "Koll blocks 0", "Fell Beast cp 0"]
    log.do(duel, *(f"referee: set {each}" for each in rulings), "Koll: attack")
    review = log.review(duel, n=150)
    reason = review.steps[-1].mistake.reason
    assert re.fullmatch(
        r"The move made leaves no CP to (answer with retreat )?block: "
        r'Koll is wounded this round \d+% .* against \d+% after "[a-z ]+"\.',
        reason,
    )
    assert reason in unescape(review._repr_html_()) and "leaves no CP" in review.svg()


def test_a_reason_never_blames_a_move_for_what_it_did_well():
    lines = ["Koll: push 0", "Fell Beast: push 0", "Koll: roll 1", "Fell Beast: roll 6", "Fell Beast: attack"]
    game = reduce(Game.play, [*lines, "Fell Beast: roll 6"], Game(*opening(head_of("koll").encode())))
    trial = Trial(game.state, False, dict.fromkeys(game.state.names, "greedy"), 0)
    blocked, taken = (reasons._Sequels(game.ruleset, "Koll", move, trial, 40) for move in ("block", "take"))
    # As if to be hit were better by far, for some cause that no fact shows.
    told = reasons._effect(blocked, taken, [0] * 40 + [1] * 40)
    assert "Koll is wounded" not in told and "Koll takes" not in told
    assert "Koll is wounded this round" in reasons._effect(taken, blocked, [0] * 40 + [1] * 40)


def test_a_mistake_that_beats_the_bots_move_says_why_the_chart_does_not_drop(log):
    step = log.review(log.import_text(BLUNDER).id).steps[1]
    assert "no drop" not in why(step, step.mistake)
    assert "The bot does worse still" in why(replace(step, choice={"Cook": 0.1}), step.mistake)


def test_an_amendment_neither_repeats_a_mistake_nor_keeps_a_mistyped_one(log):
    duel = log.import_text(brawl("Cook: jab @ 1", "Sailor: wait", cook="grit = 1", sailor="grit = 1")).id

    def mistakes():
        return [(step.line, step.undone) for step in log.review(duel).steps if step.mistake]

    log.amend(duel, 2, "Cook: roll 2")
    assert mistakes() == [("Sailor: wait", False)]
    log.amend(duel, 6, "Sailor: jab")
    assert mistakes() == []


def test_a_round_that_begins_as_no_bot_would_leave_it_is_studied_too(log, monkeypatch):
    lines = ["Koll: push 0", "Fell Beast: push 0", "Koll: roll 6", "Fell Beast: roll 1"]
    lines += ["Koll: pass", "Fell Beast: pass"]
    state = reduce(Game.play, lines, Game(*opening(head_of("koll").encode()))).state
    studied, learn = set(), measuring.learn

    def watched(played, *rest):
        studied.update(facts for duel in played for facts, _ in duel.rounds)
        return learn(played, *rest)

    monkeypatch.setattr(measuring, "learn", watched)
    log.review(log.import_text(head_of("koll") + "\n".join(lines)).id, n=8)
    assert state.round == 2 and features.facts_of(state) in studied


def test_a_blunder_is_named_with_a_fork_command_that_works(log):
    duel = log.import_text(BLUNDER).id
    blunder, best, _ = log.review(duel).steps[1:]
    assert (blunder.mistake.better, best.mistake) == ("jab", None)
    assert blunder.choice["Cook"] < 0 < blunder.mistake.gap.interval[0]
    fork = ok(*shlex.split(blunder.mistake.fork)[1:], "--json").json["id"]
    assert lines_of(log, fork)[1:] == ["Cook: jab"]


def test_no_mistake_is_called_within_the_sampling_error(log):
    duel = log.import_text(BLUNDER).id
    assert not any(step.mistake for step in log.review(duel, n=4).steps)
    # With so much grit nobody can fall in time, so no move is better than another.
    even = log.import_text(brawl("Cook: wait", "Sailor: wait", cook="grit = 99", sailor="grit = 99")).id
    review = log.review(even)
    assert not any(step.mistake for step in review.steps) and not review.turning_points


def test_the_bots_own_move_is_no_swing(log):
    duel = log.import_text(example("koll")).id
    fork = log.fork(duel, 6).id
    log.bot_move(fork, "Koll")
    assert log.review(fork, n=10).steps[-1].choice == {"Koll": 0, "Fell Beast": 0}


def test_rulings_undos_and_a_forks_changes_are_accounted_for(log):
    duel = log.import_text(brawl("Cook: jab @ 6", "referee: undo 0", "Cook: wait", "referee: note Hm")).id
    fork = log.fork(duel, 5, set={"Cook": {"skill": 2}}, then="referee: end Sailor").id
    review = log.review(fork, n=100)
    check_sums(review)
    assert [step.undone for step in review.steps] == [False, True, True, False, False, False, False]
    assert review.steps[3].win == review.steps[0].win
    assert review.luck == {"Cook": 0, "Sailor": 0}
    assert review.steps[5].ruling["Cook"] > 0 > review.steps[6].ruling["Cook"]
    assert not {1, 2, 3} & set(review.turning_points)


def test_to_yield_is_a_choice(log):
    last = log.review(log.import_text(brawl("Cook: yield")).id, n=20).steps[-1]
    assert causes_of(last) == {"choice"}


@pytest.mark.parametrize("ruleset", ["heroic", "gladiator"])
def test_a_review_uses_only_what_the_seat_knows(log, ruleset):
    pair = twins(log, ruleset)
    for duel, secret in zip(pair, ("poison", "a bribe"), strict=True):
        log.do(duel, f"referee: secret {secret}")
    for seat, versions in ((PAIRS[ruleset][0], 1), ("spectator", 1), ("referee", 2)):
        assert len({nameless(log.review(duel, seat=seat, n=20, bot="random")) for duel in pair}) == versions


def test_even_the_referee_judges_a_move_by_what_the_mover_knew(log):
    found = []
    for duel in twins(log, "gladiator"):
        log.do(duel, "Maximus: play 2s")
        found.append(log.review(duel, seat="referee", n=30, bot="random").steps[-1])
        assert any(found[-1].choice.values())
    assert found[0].choice == found[1].choice and found[0].luck != found[1].luck


def test_the_command_charts_every_step_and_suggests_its_own_store(db, log, tmp_path):
    duel = log.import_text(BLUNDER).id
    shown = ok("--db", db, "review", duel, "--steps", "--svg", tmp_path / "a.svg", "--workers", 1).out
    lines = shown.splitlines()
    top = next(index for index, line in enumerate(lines) if line.startswith("100%"))
    columns = zip(*(line.ljust(18)[6:18] for line in lines[top : top + 10]), strict=True)
    heights = [sum(" ▁▂▃▄▅▆▇█".index(block) for block in column) / 80 for column in columns]
    review = log.review(duel)
    assert heights[::3] == approx([step.win["Cook"] for step in review.steps], abs=0.01)
    assert f"duellog --db {db} fork {duel} --at 0 --then 'Cook: jab'" in shown
    assert "Cook: wait ?" in shown and "by choice" in shown
    assert review.steps[1].mistake.reason in " ".join(shown.split())
    assert (tmp_path / "a.svg").read_text() == review.svg() == ok("review", duel, "--svg", "-").out


def test_the_plot_has_a_point_for_each_step_and_names_stay_text(log):
    text = BLUNDER.decode().replace("Cook", HOSTILE[0]).replace("Sailor", HOSTILE[1])
    review = log.review(log.import_text('title = "</svg>\\u001b\\uffff"\n' + text).id, n=60)
    root = ElementTree.fromstring(review.svg())
    assert set(HOSTILE) <= set(root.itertext()) and not root.findall(".//{*}script")
    first, second = (
        [float(p.split(",")[1]) for p in e.get("points").split()] for e in root.findall("{*}polyline")
    )
    assert len(first) == 4 and first[-1] > first[0] and second[-1] < second[0]


def test_a_duel_with_no_steps_or_with_three_sides_is_shown(log):
    duel = log.new("gladiator", [{"name": name} for name in "ABC"], dice="table").id
    assert ok("review", duel, "-n", 3, "--bot", "random").out.count("The chance that") == 3
    assert len(ElementTree.fromstring(log.review(duel, n=3).svg()).findall("{*}polyline")) == 3


def test_a_bad_path_is_refused_before_the_work(stored_koll, tmp_path):
    ran = run("review", "koll", "--svg", tmp_path / "nowhere" / "a.svg")
    assert (ran.status, ran.out) == (1, "") and "no such folder" in ran.err
    assert run("review", "koll", "--svg", "-", "--json").status == 2


def test_a_duel_that_will_not_end_is_given_up_and_reported(log):
    endless = brawl("Cook: wait", rules='wait_cost = 0\ndisabled_moves = ["jab", "haymaker"]')
    review = log.review(log.import_text(endless).id, n=30)
    assert [(step.draw, step.unfinished) for step in review.steps] == [(1, 30)] * 2
