import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from duellog import DuelLog, MalformedInput, get_ruleset, step_invariant
from duellog.duels.decider.registry import registered
from support.duels import OPENING, as_jsonl, example, play_on, rehashed, rows_of, start
from support.refusals import refusal


@pytest.fixture
def rows(log, stored_koll):
    return rows_of(log, "koll")


@pytest.fixture
def audit(tmp_path):
    def of(rows, **options):
        (file := tmp_path / "copy.jsonl").write_text(as_jsonl(rows))
        return DuelLog.audit_file(file, **options)

    return of


def blame(report):
    return report.ok, report.bad_step, report.problems[0].check


def test_a_sound_duel_passes_in_the_store_and_as_a_file(log, rows, audit):
    report = log.audit("koll")
    assert (report.ok, report.chain, report.rules, report.dice) == (True, "ok", "ok", "ok")
    assert report.head == rows[50]["hash"]
    assert audit(rows) == report
    assert audit(rehashed(rows)) == report


def test_a_changed_die_fails_at_its_step(rows, audit):
    rows[36]["input"]["dice"] = rows[36]["events"][0]["dice"] = [15]
    assert blame(audit(rows)) == (False, 36, "chain")


def test_a_removed_step_fails_at_that_step(rows, audit):
    del rows[20]
    assert blame(audit(rows)) == (False, 20, "chain")


def test_two_swapped_steps_fail_at_the_first(rows, audit):
    rows[3], rows[4] = rows[4], rows[3]
    assert blame(audit(rows)) == (False, 3, "chain")


def test_an_illegal_move_fails_though_every_hash_is_recomputed(rows, audit):
    rows[19]["input"]["move"] = "attack"
    report = audit(rehashed(rows))
    assert (blame(report), report.chain) == ((False, 19, "rules"), "ok")
    assert "The rules refuse it" in report.problems[0].message


def test_a_wrong_total_fails_though_every_hash_is_recomputed(rows, audit):
    rows[8]["events"][0]["total"] = 21
    report = audit(rehashed(rows))
    assert blame(report) == (False, 8, "rules")
    assert "= 21" in report.problems[0].message
    assert "= 20" in report.problems[0].message


@pytest.mark.parametrize(
    ("field", "value"),
    [("author", "Fell Beast"), ("origin", "order"), ("time", "noon"), ("rules_version", 99)],
)
def test_an_envelope_that_duellog_would_never_write_fails(rows, audit, field, value):
    rows[8][field] = value
    assert blame(audit(rehashed(rows))) == (False, 8, "rules")


def test_only_a_noted_head_shows_a_log_cut_short_or_rewritten_whole(rows, audit):
    head = rows[-1]["hash"]
    assert audit(rows[:40]).ok
    assert not audit(rows[:40], head=head).ok
    assert "has gone on since" in audit(rows, head=rows[39]["hash"][:12]).remarks[0]
    rows[0]["events"][0]["title"] = "Another tale"
    assert audit(rehashed(rows)).ok
    assert not audit(rows, head=head).ok
    refusal(MalformedInput, audit, rows, head="abc")


def test_a_fork_is_audited_through_its_ancestors(log, db, stored_koll):
    late, early = log.fork("koll", 35).id, log.fork("koll", 5).id
    with closing(sqlite3.connect(db)) as raw, raw:
        for (name,) in raw.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall():
            raw.execute(f"DROP TRIGGER {name}")
        raw.execute("UPDATE steps SET events = replace(events, '[12]', '[13]') WHERE step = 8")
    report = log.audit(late)
    assert (blame(report), report.problems[0].duel) == ((False, 8, "chain"), stored_koll)
    assert {each.id: each.ok for each in log.audit_all()} == {
        stored_koll: False,
        late: False,
        early: True,
        "(store)": False,
    }


def test_a_tampered_copy_is_not_imported(other_log, rows):
    rows[8]["events"][0]["total"] = 21
    assert "at step 8" in refusal(MalformedInput, other_log.import_text, as_jsonl(rehashed(rows)))
    assert other_log.count() == 0


def test_once_the_duel_is_over_a_spectators_file_alone_reproduces_every_roll(log, audit):
    duel = start(log, "gladiator")
    play_on(log, duel, 6)
    assert audit(rows_of(log, duel)).dice == "unchecked"
    play_on(log, duel)
    report = audit(rows_of(log, duel, seat="spectator"))
    assert (report.chain, report.rules, report.dice) == ("ok", "ok", "ok")


def test_a_changed_reveal_fails(log, audit):
    duel = start(log)
    log.do(duel, *OPENING[:2], "referee: reveal")
    rows = rows_of(log, duel, seat="spectator")
    assert audit(rows).dice == "ok"
    rows[0]["seed"] = "another"
    assert blame(audit(rows)) == (False, 0, "dice")


def test_a_fudged_roll_that_is_labelled_as_seeded_fails(log, audit):
    honest = log.do(start(log, seed="s"), *OPENING[:2]).id
    die = rows_of(log, honest)[3]["input"]["dice"][0] % 6 + 1
    fudged = log.fork(honest, 2, dice="same", then=f"Koll: roll {die}").id
    assert "Dice were typed" in log.audit(fudged).remarks[1]
    rows = rows_of(log, log.import_text(log.export(fudged, with_secrets=True)).id, with_secrets=True)
    rows[3]["origin"] = "seeded"
    assert blame(audit(rehashed(rows))) == (False, 3, "dice")


def test_a_seats_copy_has_its_sealed_steps_reported_as_unchecked(log, other_log, audit):
    rows = rows_of(log, start(log, "gladiator"), seat="Maximus")
    report = audit(rows)
    assert (report.verdict, report.chain, report.unchecked) == ("open", "ok", [2])
    assert "one seat's copy" in refusal(MalformedInput, other_log.import_text, as_jsonl(rows))


def test_rolls_are_set_against_expectation_with_typed_and_seeded_apart(log):
    duel = start(log, dice="table")
    log.do(duel, *OPENING, "referee: dice Koll seeded", "Koll: attack")
    tallies = {(each.fighter, each.origin, each.sides): each for each in log.audit(duel).rolls}
    assert {("Koll", "typed", 6), ("Fell Beast", "typed", 6), ("Koll", "seeded", 20)} <= set(tallies)
    six = tallies["Koll", "typed", 6]
    assert (six.faces, six.mean, six.expected, six.z) == ([0, 0, 0, 0, 0, 1], 6, 3.5, 1.46)


def test_the_invariants_are_put_to_real_duels_allowing_for_rulings(log, db, stored_koll):
    @step_invariant("nobody is hurt")
    def unhurt(step):
        return [each.con for each in step.before.fighters] == [each.con for each in step.after.fighters]

    ruled = log.fork("koll", 5, then=["referee: set Koll con 3", "Fell Beast: roll 2"]).id
    with registered(replace(get_ruleset("heroic"), invariants=[unhurt])), DuelLog(db) as stricter:
        assert blame(stricter.audit("koll")) == (False, 37, "rules")
        assert stricter.audit(ruled).ok


def test_a_step_that_an_older_version_decided_otherwise_is_no_tampering(log, db, stored_koll):
    heroic = get_ruleset("heroic")

    def on_roll(turn, question, dice):
        heroic.on_roll(turn, question, (4,) if question.purpose == "damage" else dice)

    with registered(replace(heroic, version=heroic.version + 1, on_roll=on_roll)), DuelLog(db) as newer:
        report = newer.audit("koll")
        assert (report.verdict, report.rules, [each.step for each in report.older]) == (
            "incomplete",
            "older",
            [37, 40, 50],
        )
        assert newer.show("koll").fighters == log.show("koll").fighters


def test_with_a_default_changed_a_stored_duel_goes_on_under_its_own_values(log, db):
    heroic = get_ruleset("heroic")

    class Shorter(heroic.house_rules, frozen=True, kw_only=True):
        round_limit: int = 1

    first_round, rest = example("koll").split("Koll: knock @ 9\n")
    duel = log.import_text(first_round).id
    with registered(replace(heroic, house_rules=Shorter)), DuelLog(db) as newer:
        assert newer.do(duel, "Koll: knock @ 9", rest).outcome.winners == ("Koll",)
        assert newer.audit(duel).rules == "ok"
        assert newer.import_text(first_round + "Koll: knock @ 9").outcome.winners == ()


def test_a_house_rule_added_later_declares_its_value_for_older_duels(log, db, stored_koll):
    heroic = get_ruleset("heroic")

    class Later(heroic.house_rules, frozen=True, kw_only=True):
        mud: int = 2

    with registered(replace(heroic, house_rules=Later, older_values={"mud": 0})), DuelLog(db) as newer:
        assert newer.sheets("koll").house_rules["mud"] == 0
        assert newer.audit("koll").rules == "ok"
