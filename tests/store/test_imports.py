"""An import speaks for nobody."""

import pytest

from duellog import Conflict, DuelLog, MalformedInput, StoreError
from support import cli
from support.duels import OPENING, as_jsonl, lines_of, play_on, rehashed, rows_of, sealed, start
from support.refusals import refusal
from support.stores import example, problems


@pytest.fixture
def player(tmp_path):
    with DuelLog(tmp_path / "player.db") as opened:
        yield opened


@pytest.fixture
def duel(log, player):
    """A live one, at step 4, of which the player has a copy."""
    duel = log.do(start(log, dice="table"), *OPENING).id
    player.import_text(log.export(duel, "jsonl"))
    return duel


def sent(player, duel, **options):
    return player.export(duel, "jsonl", seat="referee", **options)


def variations(log, duel):
    return [each.id for each in log.tree(duel)[1:]]


def test_a_longer_copy_adds_its_steps_only_when_told_and_lists_them(database, log, player, duel, tmp_path):
    (file := tmp_path / "longer.jsonl").write_text(sent(player, player.do(duel, "Fell Beast: yield").id))
    before = database.dump()
    cause = refusal(Conflict, log.import_file, file)
    assert "5  Fell Beast: yield" in cause and "--extend" in cause and database.dump() == before
    assert "5  Fell Beast: yield" in cli.ok("--db", database.where, "import", file, "--extend").err
    assert log.show(duel).outcome.winners == ("Koll",) and problems(log) == []
    assert "only a jsonl" in refusal(MalformedInput, log.import_text, log.export(duel), extend=True)


def test_a_forks_ancestor_that_goes_on_comes_as_a_variation(database, log, player, duel):
    fork = player.fork(duel, 4, then="Koll: wait").id
    player.do(duel, "Fell Beast: yield")
    head, stored = log.audit(duel).head, log.import_text(sent(player, fork))
    (aside,) = set(variations(log, duel)) - {fork}
    assert (stored.id, log.audit(fork).head) == (fork, player.audit(fork).head) and aside in stored.notice
    assert (log.audit(duel).head, log.show(duel).outcome) == (head, None)
    assert lines_of(log, aside) == lines_of(player, duel) and log.show(aside).private
    assert log.career("Koll").fighters["Koll"].wins == 0
    before = database.dump()
    log.import_text(sent(player, fork))
    assert (database.dump(), problems(log), log.rebuild().ok) == (before, [], True)
    assert database.dump() == before


def test_an_undone_ending_that_is_sent_back_changes_no_winner(log, player):
    player.import_text(log.export(example(log), "jsonl"))
    player.do("koll", "referee: undo 49", "referee: secret why not", "Koll: yield")
    refusal(Conflict, log.import_text, sent(player, "koll"))
    player.comment("koll", 53, "As it should have been.", by="Fell Beast")
    fork = player.fork("koll", 52, set={"Koll": {"con": 1}}, dice="fresh", then="Fell Beast: yield").id
    deeper = player.fork(fork, 52, then="referee: note deeper").id
    player.comment(fork, 3, "Early.")
    stored = log.import_text(sent(player, deeper, tree=True))
    assert (log.show("koll").step, log.show("koll").outcome.winners) == (50, ("Koll",))
    assert stored.id != deeper and lines_of(log, stored.id) == lines_of(player, deeper)
    aside, moved, _ = variations(log, "koll")
    assert (log.show(aside).outcome.winners, log.show(aside).private) == (("Fell Beast",), False)
    assert log.show(moved).fighters == player.show(fork).fighters
    assert [log.replay(each)[at].comments[-1].text for each, at in ((aside, 53), (moved, 3))] == [
        "As it should have been.",
        "Early.",
    ]
    assert {report.verdict for report in log.audit_all()} == {"passed"}
    assert log.import_text(sent(player, deeper, tree=True)).id == stored.id and log.count() == 4


@pytest.mark.parametrize("extend", [False, True])
def test_so_does_one_that_went_another_way_and_a_later_copy_adds_nothing_to_that(log, player, duel, extend):
    log.do(duel, "Koll: attack @ 3")
    fork = player.fork(player.do(duel, "Koll: wait").id, 5, then="referee: note mine").id
    first = log.import_text(sent(player, fork), extend=extend).id
    player.do(duel, "Fell Beast: yield")
    assert log.import_text(sent(player, fork), extend=extend).id == first
    assert lines_of(log, duel)[5:] == ["Koll: attack", "Koll: roll 3"]
    assert (len(variations(log, duel)), problems(log)) == (2 if extend else 3, [])


def test_steps_of_format_1_come_as_a_variation_in_format_2(log, player, other_log):
    whole = rows_of(other_log, play_on(other_log, start(other_log), 30).id, with_secrets=True)
    rows = rehashed([{k: v for k, v in row.items() if k != "covers"} | {"format": 1} for row in whole])
    duel = log.import_text(as_jsonl(rows[:1])).id
    fork = player.fork(player.import_text(as_jsonl(rows)).id, 0, dice="fresh").id
    log.import_text(player.export(fork, "jsonl", with_secrets=True))
    (aside,) = set(variations(log, duel)) - {fork}
    assert [row.get("covers") for row in rows_of(log, aside, seat="referee")[2:]] == [
        row.get("covers") for row in whole[1:]
    ]
    assert (log.show(duel).step, log.audit(aside).verdict) == (0, "passed")


def test_seeded_rolls_are_held_to_the_stores_own_seed_which_is_not_told(log, player):
    duel = start(log, seed="secret")
    player.import_text(log.export(duel, "jsonl", with_secrets=True))
    rows = rows_of(player, player.do(duel, *OPENING[:2]).id)[:4]
    die = rows[3]["input"]["dice"][0] % 6 + 1
    rows[3]["events"][0]["total"] += die - rows[3]["input"]["dice"][0]
    rows[3]["input"]["dice"] = rows[3]["events"][0]["dice"] = [die]
    cause = refusal(MalformedInput, log.import_text, as_jsonl(rehashed(rows)), extend=True)
    assert "at step 3" in cause and "roll" not in cause and log.show(duel).step == 0


def test_a_spectators_copy_of_a_finished_duel_is_stored_with_its_notes_sealed(database, log, player):
    duel = player.do(start(player), "referee: secret the floor is weak", *OPENING[:2]).id
    player.do(play_on(player, duel, 1).id, "referee: secret and wet", "Koll: yield")
    text = player.export(duel, "jsonl")
    assert "not imported" not in player.left_out(duel, "jsonl")
    assert not log.import_text(text).notice
    assert log.export(duel, "jsonl") == text == log.export(duel, "jsonl", seat="referee")
    assert log.replay(duel) == player.replay(duel, seat="spectator") and log.left_out(duel, "jsonl") == ""
    assert log.audit(duel, head=player.audit(duel).head).verdict == "passed"
    for format in ("duel", "markdown", "csv", "html"):
        assert "floor is weak" not in log.export(duel, format, seat="referee")
    assert log.stats(duel) == player.stats(duel) and len([*log.rows(duel)]) == len([*player.rows(duel)])
    assert [each.input for each in log.follow()][1] == {"type": "secret", "text": ""}
    assert cli.ok("--db", database.where, "follow").out and database.sql("SELECT * FROM event_rows")
    assert log.fork(duel, 0, dice="same", follow=True).outcome == log.show(duel).outcome
    assert log.import_text(sent(player, duel)).id == player.import_text(text).id == duel
    log.do(duel, "referee: undo", "referee: undo")
    assert log.amend(duel, 2, "Koll: push 1").stored
    assert (problems(log), log.rebuild().ok) == ([], True)


def test_a_move_that_is_sealed_in_the_store_is_damage(database, log):
    duel = log.do(start(log, dice="table"), *OPENING).id
    row = sealed(rows_of(log, duel)[1])
    events = as_jsonl([row["events"]]).strip().replace(", ", ",").replace(": ", ":")
    database.unguard()
    database.sql(
        "UPDATE steps SET input = 'null', salt = ?, events = ?, covers = '' WHERE step = 1",
        row["digest"],
        events,
    )
    assert "It has been sealed" in log.audit(duel).problems[0].message
    assert "damaged at step 1" in refusal(StoreError, log.replay, duel)


SPEECH = {"author": "Koll", "kind": "speech", "fighter": "Koll", "text": "I yield."}


@pytest.mark.parametrize(
    ("forged", "cause"),
    [
        ({"author": "Fell Beast", "replaces": "said"}, "Fell Beast cannot change it"),
        ({"author": "Fell Beast", "replaces": "said", "text": ""}, "Fell Beast cannot change it"),
        ({"author": "referee", "replaces": "said"}, "referee cannot change it"),
        ({"author": "Fell Beast"}, "cannot speak for Koll"),
        ({"fighter": None}, "cannot speak for the referee"),
        ({"kind": "comment"}, "no speech"),
        ({"kind": "private", "fighter": None}, "Only the referee"),
        ({"replaces": "gone"}, "has been retracted"),
        ({"replaces": "none"}, "no such comment"),
        ({"author": "Ogre"}, "by nobody"),
        ({"text": "  "}, "no text"),
    ],
)
def test_an_imported_comment_obeys_the_rules_of_a_typed_one(log, player, duel, other_log, forged, cause):
    player.do(duel, "Koll: say Never!", "Koll: say Oops.")
    said, gone = player.replay(duel)[4].comments
    player.retract(duel, gone.id)
    honest, rows = sent(player, duel), rows_of(player, duel, seat="referee")
    row = {"id": "forged", "duel": duel, "time": said.time} | SPEECH | forged
    row["replaces"] = {"said": said.id, "gone": gone.id}.get(row.get("replaces"), row.get("replaces"))
    rows[4]["comments"].append(row)
    assert cause in refusal(MalformedInput, other_log.import_text, as_jsonl(rows))
    log.import_text(honest, extend=True)
    rows[4]["comments"] = [row]
    assert cause in refusal(MalformedInput, log.import_text, as_jsonl(rows), extend=True)
    assert [each.text for each in log.replay(duel)[4].comments] == ["Never!"] and other_log.count() == 0


def test_a_comment_on_a_stored_duel_needs_the_owners_word_too(log, player, duel):
    player.do(duel, "Fell Beast: say I am a coward.")
    assert "1 new comment" in log.import_text(sent(player, duel)).notice
    assert "coward" not in log.export(duel, "markdown")
    log.import_text(sent(player, duel), extend=True)
    assert "coward" in log.export(duel, "markdown")


def test_an_ending_that_was_public_before_it_was_undone_is_so_in_an_extended_duel(log, player):
    duel = log.do(start(log), *OPENING[:2]).id
    player.import_text(log.export(duel, "jsonl", with_secrets=True))
    player.do(player.do(duel, "Koll: yield").id, "referee: undo")
    log.import_text(text := player.export(duel, "jsonl"), extend=True)
    assert log.export(duel, "jsonl") == text


def test_a_withheld_seed_does_not_pass_for_a_secret_one_in_a_variation(database, log, player):
    duel = start(player)
    log.import_text(player.export(duel, "jsonl"))
    fork = player.fork(player.do(duel, *OPENING[:2], "Koll: yield").id, 4).id
    seedless = as_jsonl({k: v for k, v in row.items() if k != "seed"} for row in rows_of(player, fork))
    before = database.dump()
    assert "dice are unverified" in refusal(MalformedInput, log.import_text, seedless)
    assert database.dump() == before
