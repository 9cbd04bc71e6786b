"""Exports come back, alone or as a tree, and can be read with no store."""

import json
import re
from dataclasses import replace

import pytest

from duellog import DuelLog, IllegalMove, MalformedInput, NotFound, get_ruleset
from duellog.duels.decider.registry import registered
from support.cli import ok, run
from support.duels import EXAMPLES, OPENING, as_jsonl, example, play_on, rows_of, start
from support.verifying import verify_export


@pytest.fixture
def family(log, stored_koll):
    """Three forks at one step, forks of those, an undo past a fork, an amendment and an archived line."""
    holds = log.fork("koll", 35, then="Koll: roll 15", name="holds").id
    log.fork("koll", 35, then="Koll: roll 1", name="fumble")
    log.archive(log.fork("koll", 35, set={"Koll": {"con": 40}}, name="tough").id)
    log.fork("tough", 35, rules={"disabled_moves": ["trip"]}, then="Koll: roll 2", name="tougher")
    log.fork("holds", 36, then="referee: undo 20", name="back")
    log.fork("fumble", 36, name="deeper")
    log.fork("koll", 0, set={"Koll": {"armor": 1}}, follow=True)
    log.amend("koll", 37, "Fell Beast: roll 2")
    log.comment(holds, 3, "on a shared step", by="Koll")
    log.comment("koll", 39, "edited", replaces=log.comment("koll", 39, "drafted").id)
    log.retract("fumble", log.comment("fumble", 36, "regretted", by="spectator").id)
    log.do("tougher", "Koll: say Still here")
    return log.tree("koll")


def ids_in(text):
    return set(re.findall(r'"duel_id":"(\w+)"', text))


def built_in(html):
    return json.loads(re.search(r'id="duel">(.*?)</script>', html, re.DOTALL)[1])


@pytest.mark.parametrize("asked", ["koll", "fumble"])
def test_a_tree_comes_back_whole(log, other_log, family, asked, tmp_path):
    path = tmp_path / "tree.jsonl"
    ok("export", asked, "--tree", "--as", "referee", "-o", path)
    text = path.read_text(encoding="utf-8")
    assert verify_export(text, log.audit(asked).head)[0] == "passed"
    assert DuelLog.audit_file(path, head=log.audit(asked).head).id == log.show(asked).id
    for _ in range(2):
        assert other_log.import_text(text).name == asked
    assert other_log.tree("koll") == family
    assert all(other_log.replay(each.id) == log.replay(each.id) for each in family)
    assert other_log.export(asked, "jsonl", seat="referee", tree=True) == text
    assert all(each.ok for each in other_log.audit_all())
    assert DuelLog.replay_file(path) == log.replay(asked)


def test_the_verifier_checks_each_duel_of_a_tree(log, family):
    verdict, told = verify_export(log.export("koll", "jsonl", tree=True))
    assert verdict == "passed"
    assert {each.split()[2] for each in told} == {log.audit(each.id).head for each in family}


def test_any_changed_line_of_a_tree_is_refused(log, other_log, family):
    text = log.export("koll", "jsonl", tree=True)
    assert '"variations"' in text
    for each in family[1:]:
        forged = re.sub(rf'("duel_id":"{each.id}".*?"time":")2', r"\g<1>1", text, count=1)
        with pytest.raises(MalformedInput, match="fails the audit"):
            other_log.import_text(forged)
    with pytest.raises(MalformedInput, match="by nobody in this duel"):
        other_log.import_text(text.replace('"fighter":"Koll","text"', '"fighter":"Nobody","text"'))
    assert other_log.count() == 0


def test_a_step_with_megabytes_of_comments_comes_back(log, other_log):
    duel = start(log)
    log.do(duel, *[f"Koll: say {'é' * 4000}"] * 130)
    other_log.import_text(log.export(duel, "jsonl"))
    assert other_log.replay(duel) == log.replay(duel)


def test_the_html_has_every_line_with_its_comments(log, family, monkeypatch):
    # Charts take seconds, so the browser's test has them, on a shorter duel.
    monkeypatch.setattr("duellog.duels.formats.exporting.MOST_CHARTS", 0)
    data = built_in(log.export("koll", "html", tree=True))
    lines = data["lines"] | {family[0].id: data}
    assert [each["id"] for each in data["family"]] == [each.id for each in family]
    for each in family:
        own = lines[each.id]["steps"]
        lines[each.id]["steps"] = [
            *(lines[each.parent]["steps"][: own[0]["step"]] if each.parent else ()),
            *own,
        ]
        told = [
            (s["story"], s["undone"], [c["text"] for c in s["comments"]]) for s in lines[each.id]["steps"]
        ]
        assert told == [
            (s.story, s.undone, [c.text for c in s.comments]) for s in log.replay(each.id, seat="spectator")
        ]


@pytest.mark.parametrize("tree", [False, True])
@pytest.mark.parametrize("seat", ["spectator", "Maximus", "referee"])
def test_the_html_has_the_seats_records_once(log, seat, tree, monkeypatch):
    monkeypatch.setattr("duellog.duels.formats.exporting.MOST_CHARTS", 0)
    log.do(duel := start(log, "gladiator"), "referee: note </script>", "referee: secret Rotten")
    html = log.export(duel, "html", seat=seat, tree=tree)
    records = re.search(r'id="records">(.*?)</script>', html, re.DOTALL)[1]
    assert records == log.export(duel, "jsonl", seat=seat, tree=tree).replace("<", "\\u003c")
    assert not any(
        {"events", "hash", "author", "time", "origin"} & {*each} for each in built_in(html)["steps"]
    )


def test_the_html_of_a_fork_leaves_out_its_parents_later_steps(log, stored_koll):
    fork = log.fork("koll", 10).id
    head = log.audit("koll").head
    assert head in log.export(fork, "jsonl") and head not in log.export(fork, "html")


def test_a_seats_tree_has_no_line_that_foretells_a_live_duels_dice(log):
    duel = start(log)
    at = log.do(duel, *OPENING[:2]).step
    same, fresh = (log.fork(duel, at, dice=dice).id for dice in ("same", "fresh"))
    for each in (same, fresh):
        play_on(log, each, 3)
    below = log.fork(same, log.show(same).step, dice="fresh").id
    text = log.export(duel, "jsonl", seat="Koll", tree=True)
    assert ids_in(text) == {duel, fresh} and '"seed"' not in text
    assert verify_export(text)[0] == "open"
    assert ids_in(log.export(duel, "jsonl", seat="referee", tree=True)) == {duel, same, fresh, below}
    log.do(duel, "referee: end draw")
    assert ids_in(log.export(duel, "jsonl", seat="Koll", tree=True)) == {duel, same, fresh, below}


def test_nor_one_that_shows_its_hidden_cards_or_choices(log):
    duel = start(log, dice="table")
    log.do(duel, "Koll: push 2")
    log.fork(duel, 1, dice="table", then=["Fell Beast: push 0", "referee: end draw"])
    log.do(log.fork(duel, 0, dice="table", follow=True).id, "Fell Beast: push 0")
    harmless = log.fork(duel, 0, dice="table", then="referee: note x").id
    assert ids_in(log.export(duel, "jsonl", seat="Fell Beast", tree=True)) == {duel, harmless}

    cards = start(log, "gladiator")
    playing = log.fork(cards, log.show(cards).step, dice="fresh").id
    play_on(log, playing, 2)
    play_on(log, cards, 2, seed=1)
    assert ids_in(log.export(cards, "jsonl", seat="Maximus", tree=True)) == {cards}


def test_a_tree_is_jsonl_or_html(stored_koll):
    assert "jsonl or html" in run("export", "koll", "--tree", "--format", "csv").err


def test_a_seats_duel_file_warns_at_both_ends(log, tmp_path):
    duel = start(log, "gladiator")
    for inputs in (0, 4):
        play_on(log, duel, inputs)
        path = tmp_path / "seat.duel"
        assert "imports only as far as step 0" in ok("export", duel, "--as", "spectator", "-o", path).err
        assert "one seat's copy" in ok("import", path).err
    unmarked = re.sub("# Sealed.*\n", "", path.read_text(encoding="utf-8"))
    assert "commented out" in log.import_text(unmarked).notice
    whole = ok("export", duel, "--with-secrets")
    assert not whole.err and not log.import_text(whole.out).notice


def test_a_duel_file_names_its_rules_version(log, stored_koll):
    text = log.export("koll")
    assert "rules_version = 1\n" in text
    with registered(replace(get_ruleset("heroic"), version=2)):
        assert (
            "version 1 of the heroic rules, and is judged here by version 2" in log.import_text(text).notice
        )
    later = text.replace("rules_version = 1", "rules_version = 2")
    assert "version 2 of the heroic rules" in log.import_text(later).notice
    with pytest.raises(IllegalMove, match="version 2 of the heroic rules"):
        log.import_text(later.replace("Koll: roll 2", "Koll: roll 22"))
    with pytest.raises(MalformedInput, match="whole number"):
        log.import_text(text.replace("rules_version = 1", 'rules_version = "x"'))


def test_two_exports_in_one_file_are_both_stored_or_neither(log, other_log, stored_koll, tmp_path):
    second = start(log, "swashbuckler")
    first, last = log.export("koll", "jsonl"), log.export(second, "jsonl")
    with pytest.raises(MalformedInput, match="fails the audit"):
        other_log.import_text(first.replace('"dice":[14]', '"dice":[15]') + last)
    assert other_log.count() == 0
    (path := tmp_path / "two.jsonl").write_text(f"\ufeff{first}\ufeff{last}", encoding="utf-8")
    assert DuelLog.audit_file(path).ok
    assert stored_koll in other_log.import_file(path).notice
    assert {each.id for each in other_log.list()} == {stored_koll, second}


def test_reordered_keys_are_named_as_the_cause(log, other_log, stored_koll):
    rows = rows_of(log, "koll")
    with pytest.raises(MalformedInput, match="keys in another order"):
        other_log.import_text("".join(json.dumps(row, sort_keys=True) + "\n" for row in rows))
    rows[5]["author"] = "referee"
    with pytest.raises(MalformedInput) as refused:
        other_log.import_text(as_jsonl(rows))
    assert "order" not in str(refused.value)


@pytest.mark.parametrize("name", ["koll", "zenda", "maximus"])
def test_a_file_is_shown_and_replayed_with_no_store(name, db, other_log, tmp_path):
    duel = other_log.import_text(example(name)).id
    (exported := tmp_path / "x.jsonl").write_text(other_log.export(duel, "jsonl"), encoding="utf-8")
    for path in (EXAMPLES / f"{name}.duel", exported):
        stories = [step["story"] for step in ok("replay", path, "--json", "--from", 1).json]
        assert stories == [step.story for step in other_log.replay(duel, first=1)]
        assert ok("show", path, "--at", 9, "--json").json["status"] == other_log.show(duel, at=9).status
        assert "wins" in ok("show", path).out
    assert not db.exists()


def test_a_sealed_copy_is_read_as_far_as_it_goes(log, tmp_path):
    path, duel = tmp_path / "seat.jsonl", start(log, dice="table")
    log.do(duel, "referee: secret x", "referee: note y", "Koll: push 1")
    path.write_text(log.export(duel, "jsonl", seat="Fell Beast"), encoding="utf-8")
    shown = DuelLog.show_file(path)
    assert shown.step == 2 and "Step 3 is sealed" in shown.notice
    with pytest.raises(NotFound):
        DuelLog.show_file(path, at=3)

    cards = start(log, "gladiator")
    play_on(log, cards, 14)
    path.write_text(log.export(cards, "jsonl", seat="Maximus"), encoding="utf-8")
    assert DuelLog.replay_file(path) == log.replay(cards, seat="Maximus")
    assert "sealed" in ok("replay", path).err

    path.write_text(log.export(cards, "jsonl", seat="referee"), encoding="utf-8")
    assert DuelLog.replay_file(path, seat="Maximus") == log.replay(cards, seat="Maximus")
    path.write_text(log.export(cards, "jsonl").replace('"step":3', '"step":4'), encoding="utf-8")
    assert "fails the audit" in run("show", path).err
