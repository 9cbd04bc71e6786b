import re
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import json

from duellog import DuelLog, MalformedInput, Refusal, get_ruleset
from support.cli import ok, run
from support.duels import OPENING, hash_of, play_on, rows_of, start
from support.refusals import refusal

DECK = get_ruleset("gladiator").deck
FORMATS = ("duel", "jsonl", "markdown", "bbcode", "csv", "html")


def everything(log, duel, seat, attempts=()):
    """All that a seat can get out of a duel, without the ids, times, salts and hashes that always differ."""
    steps = range(log.show(duel).step + 1)
    shown = [
        [(log.show(duel, at=at, seat=seat), log.choices(duel, at=at, seat=seat)) for at in steps],
        log.replay(duel, seat=seat, positions=True),
        log.diff(duel, duel, seat=seat),
        log.stats(duel, seat=seat),
        log.audit(duel, seat=seat),
        log.tree(duel),
        [log.export(duel, format, seat=seat) for format in FORMATS],
        [
            (refusal(Refusal, log.do, duel, *lines, "referee: undo 999", seat=seat, by=by))
            for lines, by in attempts
        ],
    ]
    text = json.encode(shown).decode().replace(duel, "ID")
    return re.sub(r"[0-9a-f]{32,64}|\d{4}-\d\d-\d\dT[\d:.]+Z", "", text)


@settings(max_examples=12)
@given(st.permutations(DECK), st.permutations(range(5, 24)), st.integers(0, 5), st.booleans())
def test_two_duels_that_differ_only_in_one_hand_look_the_same_to_the_others(deck, order, length, undone):
    own, hands = deck[:5], [deck[5:10], [deck[index] for index in order[:5]]]
    attempts = [
        ([f"Maximus: {verb} {' '.join(deck[5 : 5 + n])}"], "Maximus")
        for verb, n in (("keep", 3), ("play", 1))
    ]
    attempts += [
        ([f"Spartacus: play {deck[5]}"], "Maximus"),
        (["Maximus: break", "Maximus: break"], "Maximus"),
    ]
    seen = set()
    with TemporaryDirectory() as folder, DuelLog(f"{folder}/twins.db") as log:
        for hand in hands:
            duel = start(log, "gladiator", dice="table")
            lines = [
                *(f"Maximus: draw {' '.join(own)}", f"Spartacus: draw {' '.join(hand)}"),
                *(f"Spartacus: keep {' '.join(hand[1:4])}", f"referee: secret He holds {hand[0]}."),
                *(f"Maximus: keep {' '.join(own[:3])}", "Maximus: roll 6", "Spartacus: roll 1"),
            ]
            log.do(duel, *lines[: length + 2], *["referee: undo 1"] * undone)
            seen.add((everything(log, duel, "Maximus", attempts), everything(log, duel, "spectator")))
    assert len(seen) == 1


def test_an_unrevealed_push_shows_in_nothing_not_even_cp(log):
    seen, own = set(), set()
    for push in range(4):
        duel = log.do(start(log), f"Fell Beast: push {push}").id
        seen.add(everything(log, duel, "Koll", [(["Koll: attack"], "Koll"), (["Koll: push 0 @ 3"], "Koll")]))
        own.add(everything(log, duel, "Fell Beast"))
    assert (len(seen), len(own)) == (1, 4)


def test_a_fighter_cannot_try_a_line_to_see_what_follows(log):
    duel = start(log, "gladiator")
    log.do(duel, f"Spartacus: {log.show(duel).waiting['Spartacus']['moves'][0]}")
    keep = log.show(duel).waiting["Maximus"]["moves"][0]
    assert "must be the last input" in refusal(Refusal, log.do, duel, keep, "play As", by="Maximus")


@pytest.mark.parametrize("last", ["word x", "attack", "block", "take @ 3"])
def test_standing_orders_before_a_refused_line_foretell_no_roll(log, last):
    answers = set()
    for seed in range(12):
        duel = start(log, dice="table", seed=str(seed))
        log.do(duel, *OPENING, "referee: dice Fell Beast seeded", "Koll: attack @ 12")
        before = log.show(duel)
        assert "parry free" in before.waiting["Fell Beast"]["moves"]
        answers.add(refusal(Refusal, log.do, duel, "orders parry free", last, "word x", by="Fell Beast"))
        assert (log.show(duel), log.orders(duel)) == (before, {})
    assert len(answers) == 1


def test_a_seed_that_was_public_is_not_made_secret_by_a_guests_fresh_fork(log):
    duel = play_on(log, start(log, "gladiator")).id
    log.fork(duel, 2, dice="fresh", by="spectator")
    assert log.fork(duel, 2, dice="fresh", by="Maximus").step == 2
    assert log.do(duel, "referee: undo 2").known_dice


def test_a_live_seed_leaves_the_store_only_with_secrets(log):
    duel = start(log, seed="sesame")
    assert "sesame" not in everything(log, duel, "referee")
    for format in ("duel", "jsonl"):
        assert "sesame" in log.export(duel, format, with_secrets=True)
        refusal(MalformedInput, log.export, duel, format, seat="Koll", with_secrets=True)


def test_a_reveal_opens_what_went_before_but_no_private_note(log):
    duel = start(log, "gladiator", seed="sesame")
    log.do(duel, "referee: secret The lions are hungry.", "referee: reveal")
    assert log.show(duel, seat="spectator").fighters == log.show(duel).fighters
    play_on(log, duel)
    seen = everything(log, duel, "spectator")
    assert "sesame" in seen
    assert "lions" not in seen


def test_a_seat_cannot_test_guesses_against_a_hash(log):
    duel = log.do(start(log), "Fell Beast: push 2").id
    true, theirs = rows_of(log, duel, seat="referee")[1], rows_of(log, duel, seat="Koll")
    assert hash_of(true) == theirs[1]["hash"]
    assert (theirs[1]["salt"], theirs[1]["input"], len(true["salt"])) == (None, None, 32)
    assert true["salt"] not in everything(log, duel, "Koll") + str(theirs)
    assert all(a["salt"] != b["salt"] for a, b in combinations(rows_of(log, duel, seat="referee"), 2))


def test_what_is_shown_around_defaults_to_the_spectator(log):
    duel = start(log, "gladiator")
    for format in FORMATS:
        assert log.export(duel, format) == log.export(duel, format, seat="spectator")
        assert log.export(duel, format) != log.export(duel, format, seat="referee")
    assert log.do(duel, "referee: note Ave.") == log.show(duel, seat="spectator") != log.show(duel)


@pytest.mark.parametrize("format", FORMATS)
def test_a_finished_duels_export_has_no_private_or_retracted_words_and_says_so(log, format):
    duel = log.do(start(log), "referee: secret Lions.", "Koll: yield").id
    log.comment(duel, 0, "Tigers.", private=True)
    log.retract(duel, log.comment(duel, 0, "Bears.").id)
    ran = ok("export", duel, "--format", format)
    assert not re.search("Lions|Tigers|Bears", ran.out)
    assert "private notes" in ran.err and "--as referee" in ran.err
    ran = ok("export", duel, "--format", format, "--as", "referee")
    assert "Lions" in ran.out and ran.err == ""


@pytest.mark.parametrize("asked", [["--with-secrets"], ["--as", "referee"], ["--as", "Maximus"]])
def test_only_its_owner_can_read_a_file_with_a_secret(log, tmp_path, asked):
    duel, path = start(log, "gladiator"), tmp_path / "copy.jsonl"
    ok("export", duel, "-o", path)
    path.chmod(0o644)
    ok("export", duel, "-o", path, *asked)
    assert path.stat().st_mode & 0o777 == 0o600
    assert log.show(duel).fighters["Maximus"]["hand"][0] in path.read_text()


def test_typed_draws_cannot_search_an_opponents_hand_unseen(log):
    duel = log.do(start(log, "gladiator", dice="table"), "Spartacus: draw As 2s 3s 4s 5s").id
    draws = ["draw As 2h 3h 4h 5h", "draw Ah 2h 3h 4h 5h"]
    assert len({refusal(Refusal, log.do, duel, draw, "word x", by="Maximus") for draw in draws}) == 1
    assert log.show(duel).step == 1
    clash = log.do(duel, draws[0], by="Maximus")
    assert clash.waiting == {"Maximus": {"draw": 5}} and "must draw again" in clash.notice
    (story,) = log.replay(duel, first=2, seat="Spartacus")[0].story
    assert "Maximus typed a card that is no longer in the deck" in story and "♠" not in story
    assert log.do(duel, draws[1], by="Maximus").step == 3


@pytest.mark.parametrize(("fighters", "seat"), [([], "Maximus"), (["Crixus=Maximus"], "spectator")])
def test_a_bots_hand_is_shown_only_if_it_is_asked_for(log, fighters, seat):
    made = log.new("gladiator", ["Maximus", "Spartacus", *fighters], bots={"Spartacus": "greedy"})
    assert made == log.show(made.id) == log.show(made.id, seat=seat) != log.show(made.id, seat="referee")
    assert log.replay(made.id) == log.replay(made.id, seat=seat) != log.replay(made.id, seat="referee")
    assert set(log.fork(made.id, 0).fighters["Spartacus"]["hand"]) == {"??"}
    for command in ("show", "replay"):
        assert ok(command, made.id).out == ok(command, made.id, "--as", seat).out


def test_only_its_owner_can_read_a_counterexample_from_a_live_duel(log, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    claim = "@state_invariant('nobody wins')\ndef _(state):\n    return state.outcome is None\n"
    Path("claims.py").write_text(f"from duellog.testing import state_invariant\n{claim}")
    ran = run(
        "check", start(log, "gladiator"), "--invariants", "claims.py", "-o", "found.duel", "--workers", 1
    )
    assert "FAILED: nobody wins" in ran.out
    assert [Path(each).stat().st_mode & 0o077 for each in ("found.duel", ".hypothesis/duellog")] == [0, 0]


def test_a_career_counts_no_secret_push_of_a_bots(log):
    log.new("heroic", ["Koll", "Ogre"], bots={"Ogre": "random"})
    assert "push" not in ok("stats", "--fighter", "Ogre").out
