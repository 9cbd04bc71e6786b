"""Comments and speech."""

import sqlite3
from contextlib import closing

import pytest

from duellog import Conflict, DuelLog, Forbidden, MalformedInput, NotFound
from support.cli import ok, run
from support.duels import OPENING, example, head_of, start

NASTY = "@everyone `x` *y* [/spoiler] </script> =1+1 [red] \x1b[2J # é♠"


def texts(log, duel, step, seat="referee", private=False):
    (found,) = log.replay(duel, first=step, last=step, seat=seat)
    return [each.text for each in found.comments if private or each.kind != "private"]


@pytest.mark.parametrize(("nobody", "error"), [(None, TypeError), (0, TypeError), ("", NotFound)])
def test_a_missing_seat_is_not_taken_for_the_referee(log, nobody, error):
    duel = start(log)
    log.do(duel, "Koll: push 0")
    said = log.comment(duel, 0, "Mine", by="Koll")
    for ask in (
        lambda: log.comment(duel, 0, "Whose?", by=nobody),
        lambda: log.retract(duel, said.id, by=nobody),
        lambda: log.fork(duel, 1, by=nobody),
        lambda: log.amend(duel, 1, "Koll: push 1", by=nobody),
    ):
        with pytest.raises(error, match="seat"):
            ask()
    assert texts(log, duel, 0) == ["Mine"] and len(log.list()) == 1


def test_a_comment_is_no_step(log):
    duel = start(log)
    before, head = log.do(duel, "Koll: push 0"), log.audit(duel).head
    made = ok("comment", duel, 0, "At\ndawn", "--by", "fell", "--json").json
    assert (made["author"], made["text"]) == ("Fell Beast", "At dawn") and made["time"]
    assert "Koll says: Ha: #1!" in ok("do", duel, "Koll: say Ha: #1!", "--expect", 1).out
    assert (log.show(duel, seat="spectator"), log.audit(duel).head) == (before, head)
    steps = ok("replay", duel, "--json").json
    assert [[each["text"] for each in step["comments"]] for step in steps] == [["At dawn"], ["Ha: #1!"]]


def test_speech_lands_with_its_move_or_not_at_all_and_once_under_a_key(log):
    duel = start(log, dice="table")
    with pytest.raises(MalformedInput):
        log.do(duel, "say first", "push nonsense", by="Koll")
    with pytest.raises(Forbidden):
        log.do(duel, "Fell Beast: say I yield", by="Koll")
    for _ in range(2):
        log.do(duel, "push 1", "say Come on", by="Koll", key="a")
        log.do(duel, "say Well?", by="Koll", key="b")
        log.comment(duel, 0, "once", key="c")
    assert (texts(log, duel, 0), texts(log, duel, 1, "Fell Beast")) == (["once"], ["Come on", "Well?"])


def test_its_author_replaces_it_and_the_referee_may_retract_it(log, stored_koll):
    made = log.comment("koll", 5, "first", by="Koll")
    for seat in ("Fell Beast", "referee"):
        with pytest.raises(Forbidden):
            log.comment("koll", 5, "not mine", by=seat, replaces=made.id)
    with pytest.raises(Forbidden):
        log.retract("koll", made.id, by="spectator")
    ok("comment", "koll", 5, "second", "--by", "Koll", "--replaces", made.id)
    (now,) = log.replay("koll")[5].comments
    assert (now.id, now.text, now.time) == (made.id, "second", made.time) and now.edited
    assert '"first"' not in log.export("koll", "jsonl", seat="spectator")
    ok("retract", "koll", made.id)
    assert texts(log, "koll", 5) == [] and "second" not in log.export("koll", "jsonl", seat="Koll")
    with pytest.raises(Conflict):
        log.comment("koll", 5, "back again", by="Koll", replaces=made.id)
    assert '"first"' in log.export("koll", "jsonl", seat="referee")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((51, "x"), "no step 51"),
        ((1, " \n"), "1 to 4,000 characters"),
        ((1, "x" * 4001), "1 to 4,000 characters"),
        ((1, "x", "--by", "Nobody"), "not a seat"),
        ((1, "x", "--by", "Koll", "--private"), "Only the referee"),
        ((1, "x", "--replaces", "abcd"), "No comment 'abcd'"),
    ],
)
def test_a_bad_comment_is_refused(stored_koll, arguments, cause):
    ran = run("comment", "koll", *arguments)
    assert ran.status == 1 and cause in ran.err


def test_a_fork_shows_what_it_shares_and_cannot_write_on_its_parent(log, stored_koll):
    fork = log.fork("koll", 10, by="Koll", then="Fell Beast: take").id
    parents = log.comment("koll", 10, "shared")
    log.comment("koll", 11, "not shared")
    log.comment(fork, 10, "the fork's")
    assert (texts(log, fork, 10), texts(log, fork, 11)) == (["shared", "the fork's"], [])
    assert texts(log, "koll", 10) == ["shared"]
    with pytest.raises(NotFound):
        log.retract(fork, parents.id)
    # A guest referees their fork, but gains none of the first referee's private comments.
    assert texts(log, "koll", 0, private=True) and not texts(log, fork, 0, private=True)
    for format in ("duel", "jsonl", "html"):
        assert "Howard" not in log.export(fork, format, seat="referee")


@pytest.mark.parametrize("format", ["duel", "jsonl", "html", "markdown", "bbcode", "csv"])
def test_a_comment_on_a_secret_is_kept_with_it(log, format):
    duel = start(log, dice="table")
    log.do(duel, "Koll: push 2")
    log.comment(duel, 1, "TWO for luck", by="Koll")
    log.comment(duel, 1, "TWO is bold")
    log.comment(duel, 0, "TWO in private", private=True)
    log.comment(duel, 1, "I wonder", by="Fell Beast")
    assert "TWO" not in log.export(duel, format, seat="Fell Beast")
    assert texts(log, duel, 1, "spectator") == ["I wonder"] and len(texts(log, duel, 1, "Koll")) == 3
    log.do(duel, "Fell Beast: push 0", "Koll: yield")
    assert len(texts(log, duel, 1, "spectator")) == 3
    assert "in private" not in log.export(duel, format, seat="Koll")


def test_posts_carry_speech_and_it_stays_text(log):
    duel = start(log, dice="table")
    log.do(duel, *OPENING, f"Koll: say {NASTY}", "Koll: comment out of character")
    (markdown,), (bbcode,) = log.posts(duel), log.posts(duel, "bbcode")
    assert "**Koll:** “@\u200beveryone \\`x\\`" in markdown and "[b]Koll:[/b] “" in bbcode
    assert "[/spoiler]" not in bbcode and "out of character" not in markdown + bbcode
    assert "\x1b" not in markdown + bbcode + ok("replay", duel).out
    assert log.export(duel, "html").count("</script>") == log.export(start(log), "html").count("</script>")
    log.do(duel, "Koll: say " + "word " * 700)
    assert all(len(post) <= 2000 for post in log.posts(duel))
    back = log.import_text(log.export(duel)).id
    assert texts(log, back, 4) == texts(log, duel, 4)


def test_a_files_comments_are_the_referees_and_come_back(log):
    head = head_of("koll").replace("con = 16", "con = 16 # rested").replace("Koll and", "#1 and")
    body = "# one\n# two\nKoll: push 0 # wary\nreferee: note a # b\n\n# last\n"
    duel = log.import_text(head + body).id
    exported = log.export(duel, seat="referee")
    assert exported.endswith(
        "Jones.\n# rested\n# one\n# two\nKoll: push 0\n# wary\nreferee: note a # b\n# last\n"
    )
    assert log.export(log.import_text(exported).id, seat="referee") == exported
    assert "wary" not in log.export(duel, seat="Koll") + ok("replay", duel, "--as", "Koll").out
    assert log.import_text(example("koll") + "# " + "x" * 9000).outcome


def test_comments_only_gain_rows_and_are_backed_up_and_audited(log, stored_koll, db, tmp_path):
    log.comment("koll", 5, "kept")
    with DuelLog(log.backup(tmp_path / "copy.db").to) as copy:
        assert texts(copy, "koll", 5) == ["kept"]
    with closing(sqlite3.connect(db, isolation_level=None)) as raw:
        for change in ("DELETE FROM duellog_comments", "UPDATE duellog_comments SET kind = 'comment'"):
            with pytest.raises(sqlite3.DatabaseError):
                raw.execute(change)
        raw.execute("DROP TRIGGER duellog_comments_no_update")
        raw.execute(change)
    assert texts(log, "koll", 0, "spectator") == []
    assert "comment" in log.audit("koll").problems[0].message


def test_the_prompt_speaks_comments_replays_and_shows_sheets_and_odds(log):
    duel = start(log, dice="table")
    log.do(
        duel,
        *OPENING,
        "referee: secret the floor",
        "referee: set Fell Beast con 1",
        "referee: set Koll con 1",
    )
    typed = "say Have at you: now\ncomment 3 A six!\nreplay 3 5\nsheets\nodds\nreplay x\n"
    out = run("play", duel, "--as", "Koll", stdin=typed).out
    assert "Koll says: Have at you: now" in out and "Koll comments: A six!" in out
    assert "medium shield" in out and "%" in out and "Write: replay [FROM [TO]]." in out
    assert "the floor" not in out
