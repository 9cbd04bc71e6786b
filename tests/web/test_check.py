"""web/check.js by itself, in a browser that has no `crypto.subtle`."""

import hashlib
import hmac
import json
import os
import re
from itertools import islice

import pytest

from duellog import DuelLog, Refusal
from duellog.duels.formats.html import verify_page
from support.duels import OPENING, play_on, rehashed, rows_of, start
from support.forger import cases
from support.page import NO_SUBTLE
from support.server import EXAMPLES
from support.verifying import verify_export

LONG = int(os.environ.get("DUELLOG_FORGERIES", 0))
FIXTURES = EXAMPLES.parent / "tests" / "store" / "fixtures"
CHECK = """async (json) => {
  const [{check}, results] = [await import("duellog/check.js"), []];
  for (const [text, head] of JSON.parse(json)) {
    const {records, lineOf, vouched, ...result} = await check(text, head);
    results.push({...result, records: records.length});
  }
  return JSON.stringify(results);
}"""


@pytest.fixture
def page(visit, tmp_path):
    (file := tmp_path / "verify.html").write_text(verify_page()[0], encoding="utf-8")
    return visit(file.as_uri(), script=NO_SUBTLE)


@pytest.fixture
def check(page):
    return lambda *copies: json.loads(page.evaluate(CHECK, json.dumps(copies)))


@pytest.fixture
def audit(tmp_path):
    def audit(text, head):
        """None if the file is refused."""
        (file := tmp_path / "copy.jsonl").write_bytes(text.encode())
        try:
            return DuelLog.audit_file(file, head=head)
        except Refusal:
            return None

    return audit


def test_the_hashes_are_hashlibs(page):
    texts = ["x" * length for length in range(200)] + ["Zoë ⚔ 🗡\n" * 9, "é" * 1_100_001]
    found = page.evaluate(
        """async (texts) => {
          const {sha256, sha256Slowly, hmac} = await import("duellog/hash.js");
          const all = async (t) => [sha256(t), await sha256Slowly(t, () => {}), hmac(t, "é" + t)];
          return Promise.all(texts.map(all));
        }""",
        texts,
    )
    for text, (plain, slow, keyed) in zip(map(str.encode, texts), found, strict=True):
        assert plain == slow == hashlib.sha256(text).hexdigest()
        assert keyed == hmac.digest(text, "é".encode() + text, "sha256").hex()


def test_keys_and_numbers_are_hashed_as_they_are_written(log, check):
    names = ["__proto__", "47"]
    sheet = log.rules("heroic").ready_made[0]
    duel = log.new("heroic", [sheet | {"name": name} for name in names], words=True).id
    log.do(duel, "47: word owl", "__proto__: word æther", 'referee: note "47": 1.0 \\ \u2028 🗡')
    if not play_on(log, duel, 12).outcome:
        log.do(duel, "referee: end 47")
    rows = rows_of(log, duel)
    rows[-1]["events"].append({"type": "Weighed", "b": 1.0, "47": -0.0, "__proto__": 2**70, "3": [1e-7]})
    text = "".join(
        json.dumps(row, separators=(",", ":"), ensure_ascii=False) + "\n" for row in rehashed(rows)
    )
    spaced = "".join(json.dumps(row) + "\n" for row in rows)
    *sound, respelled = check([text], [spaced], [text.replace('"b":1.0', '"b":1')])
    assert [(each["verdict"], each["head"], each["couldChoose"]) for each in sound] == [
        ("passed", rows[-1]["hash"], False)
    ] * 2
    assert (respelled["verdict"], respelled["badStep"]) == ("failed", rows[-1]["step"])


def test_each_released_export_gets_the_audits_verdict(check, audit):
    texts = [path.read_text(encoding="utf-8") for path in sorted(FIXTURES.glob("*/*.jsonl"))]
    copies = [(text, head) for text in texts for head in (None, json.loads(text.split("\n")[-2])["hash"])]
    found = [(each["verdict"], each["head"]) for each in check(*copies)]
    assert found == [(report.verdict, report.head) for report in (audit(*each) for each in copies)]
    assert {"passed", "open", "incomplete"} <= {verdict for verdict, _ in found}


def test_a_head_is_taken_whole_or_in_part_or_from_a_post(log, check):
    log.do(duel := start(log, dice="table"), *OPENING)
    fork = log.fork(duel, 3, then="referee: note Aside").id
    text, head = log.export(duel, "jsonl", tree=True), log.audit(duel).head
    good = [head, head[:12].upper(), log.posts(duel)[-1], f"http://duels.example/verify#head={head}"]
    bad = [head[:11], head + "0", "g" * 64, "0" * 64, log.audit(fork).head]
    *found, early = check(*([text, each] for each in (*good, *bad, rows_of(log, duel)[2]["hash"])))
    assert [each["verdict"] for each in found] == ["passed"] * len(good) + ["failed"] * len(bad)
    assert all(each["records"] == 0 for each in found[len(good) :])
    assert "step 2. What follows it, up to step 4, is unverified" in early["remarks"][0]
    assert "other lines of play" in early["remarks"][1]


# What the audit finds without the rules.
NEEDS_NO_RULES = re.compile(r"gives '.*: roll|The seed is not|cannot show|adds up to|older rules")


def assert_agreement(case, head, found, report):
    verified, _ = verify_export(case.text, head)
    if found["verdict"] == "failed":
        # The verifier asks less of a record's shape, but only of one that the audit fails.
        assert report is None or report.verdict == "failed", "only the browser fails it"
        assert not case.honest and found["records"] == 0
        assert "could not be checked" not in found["problems"][0]["message"]
        # With several forgeries in one copy, each may stop at another.
        if report and len(case.done) == 2 and "Its hash does not match" in found["problems"][0]["message"]:
            assert found["badStep"] in [each.step for each in report.problems]
        return
    assert found["verdict"] == verified, "the verifier disagrees"
    assert report, "only the browser reads it"
    if report.verdict == "failed":
        assert not any(e.check == "chain" or NEEDS_NO_RULES.search(e.message) for e in report.problems)
    else:
        assert (found["id"], found["step"], found["head"]) == (report.id, report.step, report.head)
        # Only the rules know that they have shown a choice, or are not installed.
        ruled = not case.honest and re.search("but are sealed|There is no rule set", str(report.reasons))
        assert found["verdict"] == report.verdict or ruled, "the audit disagrees"
        if case.honest:
            said = re.search("The referee could (not )?have chosen", " ".join(report.remarks))
            assert found["couldChoose"] == (said and not said[1])


def test_it_agrees_with_the_audit_and_the_verifier_on_the_forgers_copies(check, audit):
    """DUELLOG_FORGERIES=N tries at least N forgeries of other duels, and with -s says how many."""
    source, forged, verdicts = cases(seed=LONG), 0, set()
    while forged < (LONG or 130):
        copies = [(case, head) for case in islice(source, 50) for head in (None, case.head)]
        for (case, head), found in zip(copies, check(*((c.text, h) for c, h in copies)), strict=True):
            try:
                assert_agreement(case, head, found, audit(case.text, head))
            except AssertionError as error:
                error.add_note(f"{case.source} {case.done}, with the head {head}: {found}")
                raise
            forged += bool(head and not case.honest)
            verdicts.add(found["verdict"])
    print(f"{forged:,} forgeries")
    assert verdicts == {"passed", "open", "incomplete", "failed"}
