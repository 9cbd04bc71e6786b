"""Export and import, as duel and as jsonl."""

from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from duellog import Conflict, DuelLog, MalformedInput
from duellog.testing import duels
from support.duels import OPENING, PAIRS, as_jsonl, example, lines_of, play_on, rows_of, start
from support.refusals import refusal

NOTES = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\r\n\ufeff\u200b"), min_size=1)


def whole(log, duel):
    """Table dice take a commitment that nothing uses, so that is left out."""
    steps = log.replay(duel, positions=True)
    told = [(s.line, s.origin, s.undone, s.story, s.position.fighters, s.position.waiting) for s in steps]
    return told, log.sheets(duel), log.show(duel).title, log.show(duel).outcome


@pytest.mark.parametrize("ruleset", PAIRS)
@settings(max_examples=10)
@given(data=st.data())
def test_export_as_duel_then_import_gives_the_same_duel(ruleset, data):
    played = data.draw(duels(ruleset, rules={"round_limit": 4}, vary_rules=True, yields=True, rulings=True))
    note, secret = data.draw(NOTES), data.draw(NOTES)
    undo = data.draw(st.integers(0, len(played.inputs)))
    with TemporaryDirectory() as folder, DuelLog(f"{folder}/trip.db") as log:
        duel = log.import_text(played.text).id
        log.do(duel, f"referee: note «{note}»", f"referee: undo {undo}", f"referee: secret «{secret}»")
        assert whole(log, log.import_text(log.export(duel, seat="referee")).id) == whole(log, duel)
        assert f"referee: note «{note}»" in lines_of(log, duel)


@pytest.mark.parametrize(
    "name", ["Ælfrēd", "Коля", "武蔵", "صلاح الدين", 'D\'Art "the" \\ [b]', "🗡️ Zed", "A=B, C.D"]
)
@pytest.mark.parametrize("format", ["duel", "jsonl"])
def test_any_scripts_names_survive_a_round_trip(log, other_log, name, format):
    koll = log.rules("heroic").ready_made[0]
    duel = log.new(
        "heroic", [koll | {"name": name}, "Ogre", koll | {"side": "Ogre"}], title=f"{name} — #1"
    ).id
    log.do(duel, f"referee: set {name} con 40", f"referee: bonus {name} +1", f"referee: note {name}: # @ ---")
    play_on(log, duel, 25)
    copy = other_log.import_text(log.export(duel, format, with_secrets=True)).id
    assert whole(other_log, copy) == whole(log, duel)


@pytest.mark.parametrize("ruleset", PAIRS)
def test_a_file_that_carries_its_seed_keeps_its_dice_labelled_as_seeded(log, ruleset):
    duel = start(log, ruleset, words=True)
    log.do(duel, *(f"{name}: word {name}" for name in PAIRS[ruleset]))
    play_on(log, duel, 5)
    log.do(duel, "referee: undo", "referee: commit", *(f"{name}: word again" for name in PAIRS[ruleset]))
    play_on(log, duel)
    copy = log.import_text(log.export(duel)).id
    assert whole(log, copy) == whole(log, duel)
    assert log.audit(copy).dice == "ok"


def test_a_fork_is_exported_flat_with_its_changes_as_rulings(log, stored_koll):
    fork = log.fork("koll", 30, set={"Koll": {"armor": 5}}, rules={"round_limit": 9}, follow=True)
    text = log.export(fork.id)
    assert "referee: set Koll armor 5\n" in text
    assert log.import_text(text).fighters == fork.fighters


@pytest.mark.parametrize("step", [0, 10, 42])
@pytest.mark.parametrize("dice", ["same", "fresh", "table"])
@pytest.mark.parametrize("keys", [{}, {"upp": "555555"}, {"str": 2, "armour": "mesh"}])
def test_every_kind_of_fork_imports_to_the_same_position(log, step, dice, keys):
    zenda = log.import_text(example("zenda")).id
    fork = log.fork(zenda, step, dice=dice, set={"Rupert": keys} if keys and step < 42 else None)
    copy = log.import_text(log.export(fork.id, with_secrets=True))
    assert (copy.fighters, copy.waiting, log.sheets(copy.id)) == (
        fork.fighters,
        fork.waiting,
        log.sheets(fork.id),
    )


def test_a_copy_that_renames_a_stored_duel_says_so(log, stored_koll):
    assert "already as 'koll'" in log.import_text(log.export("koll", "jsonl"), name="saga").notice


def test_jsonl_moves_a_duel_with_its_ancestors_and_their_hashes(log, other_log, stored_koll):
    child = log.fork("koll", 35, then="Koll: roll 15", name="child").id
    grandchild = log.fork(child, 36, then="Koll: pass").id
    assert other_log.import_text(log.export(grandchild, "jsonl", seat="referee")).id == grandchild
    assert other_log.tree(grandchild) == log.tree(grandchild)
    for duel in ("koll", "child", grandchild):
        assert other_log.audit(duel) == log.audit(duel)


def test_importing_again_is_harmless_and_a_longer_copy_extends_the_stored_one(log, other_log):
    duel = log.do(start(log, dice="table"), *OPENING).id
    short = log.export(duel, "jsonl")
    assert other_log.import_text(short) == other_log.import_text(short)
    log.do(duel, "Koll: attack @ 3")
    assert other_log.import_text(log.export(duel, "jsonl"), extend=True).step == 6
    assert other_log.import_text(short).step == 6
    assert (other_log.count(), other_log.audit(duel)) == (1, log.audit(duel))


def test_a_copy_that_diverges_is_refused_at_the_step(log, other_log):
    duel = log.do(start(log, dice="table"), *OPENING).id
    other_log.import_text(log.export(duel, "jsonl"))
    other_log.do(duel, "Koll: wait")
    log.do(duel, "Koll: attack @ 3")
    assert "at step 5" in refusal(Conflict, other_log.import_text, log.export(duel, "jsonl"))
    assert lines_of(other_log, duel)[5:] == ["Koll: wait"]


def test_a_live_duel_moved_without_its_seed_says_so_and_takes_a_new_commitment(log, other_log):
    duel = start(log)
    assert "without its seed" in other_log.import_text(log.export(duel, "jsonl")).notice
    other_log.do(duel, *OPENING[:2])
    assert lines_of(other_log, duel)[3] == "referee: commit"
    assert other_log.audit(duel).dice == "ok"


def test_a_live_duel_moved_with_its_seed_rolls_the_same(log, other_log):
    duel = start(log)
    assert not other_log.import_text(log.export(duel, "jsonl", with_secrets=True)).notice
    assert play_on(other_log, duel, 9).fighters == play_on(log, duel, 9).fighters


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 99}, "Upgrade duellog"),
        ({"extra": 1}, "unknown field"),
        ({"step": 10**6}, "limit of 100,000"),
    ],
)
def test_a_row_that_is_not_of_this_format_is_refused_at_its_line(log, other_log, stored_koll, change, cause):
    rows = rows_of(log, "koll")
    rows[9] |= change
    message = refusal(MalformedInput, other_log.import_text, as_jsonl(rows))
    assert message.startswith("line 10: ")
    assert cause in message
