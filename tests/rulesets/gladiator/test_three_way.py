"""Three-way combat."""

import pytest

from duellog.commands.questions import DrawQuestion
from duellog.errors import IllegalMove
from duellog.events import gladiator as events
from duellog.events.gladiator import DECK
from duellog.projections.state import Outcome
from support.gladiator import NET, deal, dealt, drawn, duel, played, rollers, ruled, three_way, values


def test_only_those_level_at_the_top_roll_again_for_the_first_initiative():
    table = deal(duel({}, {}, {}), "", "", "").play("Ann: roll 2", "Bob: roll 5", "Cy: roll 5")
    assert rollers(table) == ["Bob", "Cy"]
    assert table.play("Bob: roll 1", "Cy: roll 2").state.initiative == "Cy"
    assert deal(duel({}, {}, {}), "", "", "").play("@ 2 @ 5 @ 2").state.initiative == "Bob"


def test_the_leader_names_an_opponent():
    table = dealt("4h 5h 6h", "", "")
    assert table.moves("Ann") == tuple(f"play {n}h at {foe}" for n in "456" for foe in ("Bob", "Cy"))
    with pytest.raises(IllegalMove, match="it must end in at Bob or at Cy"):
        table.play("play 4h")


def test_then_leads_a_blind_card_from_the_undealt_deck_against_the_other():
    table = drawn({}, {}, {}).play("Ann: keep 2h 3h 4h", "Bob: keep 2s 3s 4s", "Cy: keep 2c 3c 4c")
    table.play("@ 6 @ 1 @ 1", "play 2h at Cy")
    assert table.waiting == [DrawQuestion("Ann", 1, ("6h", "6s", "6c", *DECK[-6:]))]
    assert table.play("draw 6d").events == [events.CardPlayed("Ann", "Bob", "6d", "blind", 6)]
    assert (table["Ann"].hand, "6d" in table.state.undealt()) == (("3h", "4h"), False)


def test_the_named_fighters_exchange_resolves_and_then_the_others():
    table = dealt("6h", "4c", "5c").play("play 6h at Cy", "draw 6s", "Cy: play 5c", "Ann: roll 2")
    assert (table["Cy"].torso, table.waiting_for.fighter) == (1, "Bob")
    table.play("Bob: play 4c", "Ann: roll 1")
    assert (table["Bob"].head, table.state.initiative) == (1, "Ann")


def test_both_leads_keep_the_values_that_they_had_when_the_lead_was_played():
    table = three_way("5c", "6h", "As", "4c")
    assert (table["Ann"].kicked, values(table)) == (True, (6, 4))


def test_a_blind_ace_still_works_if_its_player_was_netted_meanwhile():
    table = three_way("4c", "As", "5s", "4d", bob=NET)
    assert table["Ann"].entangled and table["Cy"].kicked


def test_a_blind_ace_is_barred_by_the_guard_of_the_one_it_meets():
    assert played(three_way("4c", "Ad", "4d", "3d", cy={"armor": ["head"]}), "Ann").blank == "helmet"


def test_wound_modifiers_go_by_the_state_when_the_blow_lands():
    table = three_way("4c", "6h", "5h", None, "Ann right_arm 5", cy_holds="3d").play("@ 3", "Cy: 3d @ 2")
    assert table.last(events.Wounded).modifiers == (("bare hand", -2),)


def test_so_does_the_net():
    table = three_way("4c", "6s", "5h", None, "Ann left_arm 5", cy_holds="3d", ann=NET)
    assert not table.play("@ 4", "Cy: 3d")["Cy"].entangled
    assert three_way("4c", "4d", "5s", "6s", bob=NET, cy=NET).play("@ 2")["Ann"].entangled


def test_nobody_falls_and_the_initiative_does_not_move_until_both_are_done():
    table = three_way("4c", "6h", "As", None, "Ann torso 7", cy_holds="3d")
    assert (table["Ann"].torso, table["Ann"].out, table.state.initiative) == (8, "", "Ann")
    table.play("Cy: 3d @ 2")
    assert (table["Cy"].torso, table["Ann"].out, table.state.initiative) == (3, "was killed", "Bob")


@pytest.mark.parametrize(
    ("bob", "cy", "holder"), [("3c", "3d", "Ann"), ("5c", "3d", "Bob"), ("3c", "5d", "Cy")]
)
def test_one_claim_takes_the_initiative(bob, cy, holder):
    assert three_way("4c", "4d", bob, cy).waiting_for.fighter == holder


def test_two_claims_are_rolled_for():
    table = three_way("4c", "4d", "5c", "6d")
    assert (rollers(table), table.state.initiative) == (["Bob", "Cy"], None)
    assert table.play("@ 3 @ 3", "@ 1 @ 2").waiting_for.fighter == "Cy"


def test_so_is_an_initiative_that_an_entangled_leader_gives_up():
    table = three_way("6c", "6d", "3c", "3d", "Ann entangled true", rules={"net_escape": 3})
    assert (rollers(table), table["Ann"].entangled) == (["Bob", "Cy"], True)
    assert table.play("@ 2 @ 1").events[-2:] == [
        events.InitiativeSettled("Bob", "rolled"),
        events.Freed("Ann"),
    ]


def test_an_entangled_responder_has_no_part_in_that():
    assert (
        three_way("6c", "6d", "3c", "3d", "Ann entangled true", "Bob entangled true").state.initiative == "Cy"
    )


def test_a_responder_who_has_fallen_takes_nothing():
    table = three_way("6h", "4d", "Ah", None, cy_holds="3d").play("@ 1", "Cy: 3d")
    assert (table["Bob"].out, table.state.initiative) == ("was killed", "Ann")


def test_with_two_left_the_round_goes_on_as_a_duel():
    table = three_way("6h", "4d", "Ah", None, cy_holds="3d").play("@ 1", "Cy: 3d")
    assert table.moves("Ann") == ("play 2h", "play 2s")
    assert table.play("play 2h").waiting_for.fighter == "Cy"


def test_if_the_leader_is_out_and_nobody_took_it_the_two_left_roll_entangled_or_not():
    table = three_way("Ah", "4d", "4h", None, "Ann head 5", "Cy entangled true", cy_holds="3c")
    table.play("@ 1", "Cy: 3c")
    assert table.events[-2:] == [events.InitiativeLapsed(), events.InitiativeContested(("Bob", "Cy"))]
    assert table.play("@ 1 @ 2").waiting_for.fighter == "Cy"


def test_at_the_end_of_a_round_that_roll_waits_for_the_next_lead():
    table = ruled(duel({}, {}, {}, rules={"cards_kept": 1}), "Ann head 5")
    table.play("Ann: draw Ah", "Bob: draw 4h", "Cy: draw 3c", "@ 6 @ 1 @ 1")
    table.play("Ah at Bob", "draw 4d", "4h @ 1", "3c")
    assert [(type(each), each.fighter) for each in table.waiting] == [
        (DrawQuestion, "Bob"),
        (DrawQuestion, "Cy"),
    ]
    assert rollers(table.play("Bob: draw 2h", "Cy: draw 2s")) == ["Bob", "Cy"]


def test_the_others_fight_on_when_one_breaks_off():
    table = drawn({}, {}, {}).play("Ann: break", "Bob: keep 2s 3s 4s", "Cy: keep 2c 3c 4c", "@ 3")
    assert (table["Ann"].out, rollers(table)) == ("broke off", ["Bob", "Cy"])


def test_the_last_one_standing_wins():
    table = three_way("Ad", "Ac", "3c", "3d", "Bob head 5", "Cy head 5")
    assert table.state.outcome == Outcome(("Ann",), "Bob was killed, Cy was killed")
