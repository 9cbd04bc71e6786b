"""What bots make of moves that they have never seen, and of tricks that are taken from them."""

import pytest

from duellog import DuelLog, Game, MalformedInput
from duellog.testing import check
from support.added import move
from support.duels import EXAMPLES
from support.refusals import refusal


def swept(ruleset, **options):
    return DuelLog.sweep(EXAMPLES / "balance" / f"{ruleset}.duel", n=20, workers=1, **options).cells


def played(ruleset, like, **keys):
    """How often the first fighter plays the added move, and its base, in any stack."""
    (cell,) = swept(ruleset, rules=move(like, **keys))
    moves = next(iter(cell.moves.values()))
    return [
        sum(use.played for name, use in moves.items() if word in name.split()) for word in ("gambit", like)
    ]


BETTER_AND_WORSE = [
    ("heroic", "attack", "modifier", 4),
    ("heroic", "attack", "damage_bonus", 3),
    ("heroic", "parry", "modifier", 4),
    ("heroic", "bind", "modifier", 4),
    ("swashbuckler", "attack", "modifier", 2),
    ("swashbuckler", "attack", "damage_bonus", 3),
    ("swashbuckler", "parry", "modifier", 3),
]


@pytest.mark.parametrize(("ruleset", "like", "key", "amount"), BETTER_AND_WORSE)
def test_greedy_plays_a_plainly_better_move_and_shuns_a_plainly_worse_one(ruleset, like, key, amount):
    added, base = played(ruleset, like, **{key: amount})
    assert added > 4 * base
    added, base = played(ruleset, like, **{key: -amount})
    assert added <= base / 20


@pytest.mark.parametrize("ruleset", ["heroic", "swashbuckler"])
def test_greedy_weighs_a_price_and_a_bar_too(ruleset):
    added, base = played(ruleset, "attack", extra_cost=1)
    assert added <= base / 20
    added, base = played(ruleset, "attack", bars=["parry", "dodge"])
    assert added > 0


@pytest.mark.parametrize("ruleset", ["heroic", "swashbuckler"])
def test_check_draws_added_moves_and_plays_them(ruleset):
    report = check(ruleset, vary_rules=True, examples=25, seed=2)
    assert report.ok, report.failure.text
    assert report.moves["gambit"] > 0


@pytest.mark.parametrize("trick", ["kick", "eye gouge"])
def test_a_trick_is_forbidden_by_itself_and_to_one_fighter(trick):
    free, barred = swept("gladiator", forbid={"Maximus": trick})
    other = "kick" if trick != "kick" else "eye gouge"
    assert free.named_plays["Maximus"][trick].played and free.damage["Maximus"][trick]
    assert (barred.named_plays["Maximus"][trick].played, trick in barred.damage["Maximus"]) == (0, False)
    assert barred.damage["Maximus"][other] and barred.damage["Twin"][trick]


def test_a_disabled_trick_is_a_blank_and_the_others_still_work():
    game = Game.new(
        "gladiator", [{"name": "Ann"}, {"name": "Bob"}], house_rules={"disabled_moves": ["Headbutt"]}
    )
    game = game.play("Ann: draw Ad 2h 3h", "Bob: draw As 4h 5h", "@ 6 @ 1", "Ann: play Ad")
    assert (game.events[0].blank, game.events[0].trick) == ("house rules", "")
    game = game.play("Bob: play As")
    assert (game.state.fighter("Ann").torso, game.state.fighter("Bob").head) == (1, 0)
    assert "The nearest is 'kick'" in refusal(MalformedInput, game.play, "referee: rule disabled_moves=kik")
