"""Python variants of the built-in rule sets, on public names."""

import pickle
import sys
from importlib import import_module

import pytest

from duellog import DuelLog, Event, Fighter, Game, RuleSetError, get_ruleset, variant
from duellog.duels.decider.fingerprint import fingerprint
from duellog.duels.decider.registry import registered
from duellog.events import ValueSet
from duellog.events.heroic import MomentumKept
from duellog.testing import check
from support.added import HOUSE, move
from support.duels import OPENING, PAIRS, play_on
from support.refusals import refusal


@pytest.fixture
def shatter(monkeypatch):
    monkeypatch.syspath_prepend(HOUSE)
    with registered(ruleset := import_module("duellog_shatter").RULESET):
        yield ruleset
    del sys.modules["duellog_shatter"]


def test_a_shield_is_dented_and_shatters(shatter, log):
    rules = {"shatter_at": 2} | move("block", "brace")
    duel = log.new("shatter", PAIRS["heroic"], dice="table", house_rules=rules).id
    now = log.do(duel, *OPENING, "minor @ 10", "block @ 19")
    assert now.fighters["Fell Beast"]["dents"] == 1 and now.status["Fell Beast"].endswith("dents 1")
    assert now.scene["variant"] == {"of": "heroic", "values": ["dents"]}
    log.do(duel, "pass", "minor @ 10", "brace @ 19")
    assert "Fell Beast's shield shatters." in log.replay(duel)[-1].story
    assert "block" not in log.do(duel, "pass", "minor @ 10").waiting["Fell Beast"]["moves"]
    game = log.game(duel)
    assert pickle.loads(pickle.dumps(game)) == game
    log.bot_move(duel, "Fell Beast")
    play_on(log, duel)
    assert log.audit(duel).ok


def test_the_example_keeps_its_bases_invariants_and_bot(shatter):
    report = check(shatter, vary_rules=True, rulings=True, examples=20, seed=1)
    assert report.ok and report.events["Dent"]
    base = {each.name for each in get_ruleset("heroic").invariants}
    assert base == {each.name for each in shatter.invariants} and base & set(report.checked)
    swept = DuelLog.sweep(HOUSE / "shatter.duel", vary={"rules.shatter_at": [1]}, n=3, workers=1)
    assert swept.bots == {"Koll": "greedy", "Twin": "greedy"}


class Stubborn(Fighter, frozen=True, kw_only=True):
    grit: int = 0


class Steeled(Event, frozen=True):
    fighter: str
    grit: int


def steel(turn, deed, held):
    if held:
        turn.emit(Steeled(deed.fighter, turn.state.fighter(deed.fighter).grit + 1))


def gritty(base, name="gritty"):
    return variant(
        base,
        name,
        fighter=Stubborn,
        evolve={Steeled: lambda state, event: state.with_fighter(event.fighter, grit=event.grit)},
        defended=steel,
        modifiers=lambda state, deed: [("grit", min(state.fighter(deed.fighter).grit, 2))],
        damage=lambda state, deed: [("spite", 1)],
    )


@pytest.mark.parametrize("base", list(PAIRS))
def test_every_hook_has_its_say_in_each_rule_set_and_breaks_no_law(base, log):
    with registered(ruleset := gritty(base)):
        report = check(ruleset, vary_rules=True, rulings=True, examples=12, seed=1)
        assert report.ok, report.failure.text
        duel = log.new("gritty", PAIRS[base], seed="1").id
        log.do(duel, *(f"referee: set {name} grit 1" for name in PAIRS[base]))
        play_on(log, duel)
        story = " ".join(told for step in log.replay(duel) for told in step.story)
        assert "+1 grit" in story and "+1 spite" in story and "Steeled: " in story
        assert log.audit(duel).ok


def test_a_variant_of_a_variant_has_the_hooks_of_both_and_may_extend_a_fold():
    calm = {MomentumKept: lambda state, event: state.with_fighter(event.fighter, grit=0)}
    with registered(
        variant(gritty("heroic"), "more", evolve=calm, modifiers=lambda state, deed: [("luck", 1)])
    ):
        game = Game.new("more", PAIRS["heroic"]).play(*OPENING, "referee: set Koll grit 1", "trip @ 20")
    assert game.events[0].modifiers[-2:] == (("grit", 1), ("luck", 1))
    assert (game.state.momentum, game.state.fighter("Koll").grit) == ("Koll", 0)


def test_a_hook_that_fells_a_fighter_ends_the_duel():
    def spikes(turn, deed, held):
        turn.emit(ValueSet(deed.opponent, "con", 0))

    with registered(variant("heroic", "spiked", defended=spikes)):
        game = Game.new("spiked", PAIRS["heroic"]).play(*OPENING, "minor @ 10", "block @ 19")
    assert game.outcome.winners == ("Fell Beast",)


def test_a_change_of_hook_retires_the_snapshots():
    assert fingerprint(variant("heroic", "v", defended=steel)) != fingerprint(variant("heroic", "v"))


class Clashing(Fighter, frozen=True, kw_only=True):
    con: int = 0


@pytest.mark.parametrize(
    ("name", "parts", "cause"),
    [
        ("heroic", {}, "needs a name of its own"),
        ("v", {"fighter": Clashing}, "Clashing.con is already a field of Duelist."),
        ("v", {"house_rules": get_ruleset("gladiator").house_rules}, "must be a subclass of HeroicRules."),
        ("v", {"without": ["nothing"]}, "no invariant called 'nothing'"),
    ],
)
def test_a_variant_that_cannot_work_is_refused(name, parts, cause):
    assert cause in refusal(RuleSetError, variant, "heroic", name, **parts)


def test_a_hook_that_gives_no_whole_number_is_blamed():
    with registered(variant("heroic", "v", modifiers=lambda state, deed: [("half", 0.5)])):
        assert "not a name and a whole number" in refusal(
            RuleSetError, Game.new("v", PAIRS["heroic"]).play, *OPENING
        )
