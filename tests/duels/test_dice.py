import hmac
from collections import Counter
from hashlib import sha256

import pytest

from duellog import IllegalMove, OutOfTurn, get_ruleset
from duellog.duels.decider import dice
from support.duels import OPENING, PAIRS, head_of, lines_of, play_on, rows_of, start
from support.refusals import refusal

DECK = get_ruleset("gladiator").deck
# Taken before a fixture makes it repeatable.
NEW_SEED = dice.new_seed


def by_the_docs(seed, *parts):
    return hmac.new(seed.encode(), "\n".join(map(str, parts)).encode(), sha256).digest()


def test_the_vectors_never_change():
    assert dice.commitment_of("example") == "07b054e5aad9f69477bee6ffa7993c5ee360476575f831fe15f66d472f384e9c"
    assert [dice.roll("example", [], "Koll", "attack", n, 1, 20)[0] for n in range(5)] == [3, 20, 1, 12, 6]
    assert dice.roll("example", ["owl", "æther"], "Rudolf", "initiative", 0, 2, 6) == (2, 3)
    assert dice.shuffle("example", [], 1, DECK)[:5] == ["2d", "3s", "Ad", "4h", "4s"]


def test_a_new_seed_is_32_random_bytes():
    assert len({bytes.fromhex(NEW_SEED()) for _ in range(100)}) == 100
    assert len(NEW_SEED()) == 64


def test_a_duels_dice_and_deals_are_those_that_the_docs_specify(log):
    duel = start(log, "gladiator", seed="s", words=True)
    log.do(duel, "Spartacus: word two words", "Maximus: word one")
    order = sorted(DECK, key=lambda card: by_the_docs("s", "card", 1, card, "one", "two words"))
    assert [each["hand"] for each in log.show(duel).fighters.values()] == [order[:5], order[5:10]]
    play_on(log, duel, 2)
    block = by_the_docs("s", "roll", "Maximus", "initiative", 0, 0, 0, "one", "two words")
    assert lines_of(log, duel)[7] == f"Maximus: roll {int.from_bytes(block[:8]) % 6 + 1}"


@pytest.mark.parametrize("sides", [6, 20])
def test_seeded_dice_are_even(sides):
    faces = Counter(dice.roll("even", [], "A", "attack", n, 1, sides) for n in range(1000 * sides))
    chi_squared = sum((count - 1000) ** 2 / 1000 for count in faces.values())
    assert len(faces) == sides
    assert chi_squared < {6: 20.5, 20: 43.8}[sides]  # the 99.9% points


def test_a_number_that_would_favour_the_low_faces_is_thrown_again(monkeypatch):
    blocks = iter([b"\xff" * 32, (5).to_bytes(8) + bytes(24)])
    monkeypatch.setattr(dice, "_block", lambda *_: next(blocks))
    assert dice.roll("s", [], "A", "attack", 0, 1, 6) == (6,)


def test_the_published_commitment_does_not_give_the_dice(log):
    duel = start(log, "gladiator", seed="the real seed")
    commitment = rows_of(log, duel, seat="spectator")[0]["events"][0]["commitment"]
    hand = log.show(duel).fighters["Maximus"]["hand"]
    assert hand == dice.shuffle("the real seed", [], 1, DECK)[:5] != dice.shuffle(commitment, [], 1, DECK)[:5]


def test_with_words_nothing_is_rolled_until_everyone_has_given_one_and_they_cannot_be_undone(log):
    duel = start(log, "swashbuckler", words=True)
    assert log.do(duel, "Rudolf: word owl").waiting == {"Rupert": {"word": True}}
    assert "Rupert must first give a word" in refusal(OutOfTurn, log.do, duel, "Rudolf: attack")
    assert log.do(duel, "Rupert: word oak").step >= 4
    assert "cannot be undone" in refusal(IllegalMove, log.do, duel, "referee: undo 1")


@pytest.mark.parametrize("ruleset", PAIRS)
def test_every_rule_set_finishes_with_one_fighter_typing_dice_and_one_seeded(log, ruleset):
    typing, seeded = PAIRS[ruleset]
    sheet = next(each for each in log.rules(ruleset).ready_made if each["name"] == typing)
    duel = log.new(ruleset, [sheet | {"dice": "table"}, seeded]).id
    assert play_on(log, duel).outcome
    chance = [step for step in log.replay(duel, first=1) if ": roll " in step.line]
    assert {(step.fighter, step.origin) for step in chance} == {(typing, "typed"), (seeded, "seeded")}
    assert log.audit(duel).dice == "ok"


@pytest.mark.parametrize("roll", ["7", "0", "3 3"])
def test_a_roll_that_the_die_cannot_show_is_refused(log, roll):
    duel = log.do(start(log, dice="table"), *OPENING[:2]).id
    assert "d6" in refusal(IllegalMove, log.do, duel, f"Koll: roll {roll}")


def test_dice_for_a_seeded_fighter_are_refused_in_play_and_taken_from_a_file_as_typed(log):
    duel = log.do(start(log, dice="table"), *OPENING, "referee: dice Koll seeded").id
    assert "are seeded" in refusal(IllegalMove, log.do, duel, "Koll: attack @ 20")
    written = log.import_text(head_of("koll").replace('"table"', '"seeded"') + "\n".join(OPENING)).id
    assert [(step.line, step.origin) for step in log.replay(written, first=3)] == [
        (line, "typed") for line in OPENING[2:]
    ]


def test_seeded_play_after_a_reveal_or_an_undone_ending_is_labelled_until_a_new_commitment(log):
    for lines in (["referee: reveal"], ["Koll: yield", "referee: undo"]):
        duel = start(log)
        assert [log.do(duel, line).known_dice for line in lines][-1]
        log.do(duel, *OPENING[:2])
        assert "Played with known dice" in log.audit(duel).remarks[1]
        assert not log.do(duel, "referee: commit").known_dice
