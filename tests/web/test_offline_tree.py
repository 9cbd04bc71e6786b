"""The charts of a family's offline file."""

from msgspec.structs import replace

from duellog import DuelLog
from duellog.analysis import charts
from support.duels import OPENING, start


def test_a_shared_step_has_one_figure_unless_the_fork_changed_it(visit, expect, tmp_path, monkeypatch):
    with DuelLog(tmp_path / "tree.db") as log:
        duel = start(log, dice="table")
        log.do(duel, *OPENING[:3], "referee: set Koll con 1", "referee: set Fell Beast con 1")
        same = log.fork(duel, 4, then="referee: note x").id
        changed = log.fork(duel, 5, set={"Koll": {"con": 2}}).id
        real, shares = log.review(duel, n=2, workers=1), {duel: 0.25, same: 0.5, changed: 0.75}

        def chart(_, line, seat):
            win = {"Koll": shares[line], "Fell Beast": 1 - shares[line]}
            return replace(real, steps=[replace(step, win=win, draw=0) for step in real.steps])

        monkeypatch.setattr(charts, "chart", chart)
        (file := tmp_path / "tree.html").write_text(log.export(duel, "html", tree=True), encoding="utf-8")
    page = visit(file.as_uri())
    expect(page.locator(".share").first).to_have_text("Koll25%")
    for line, step, share in ((same, 5, 50), (same, 4, 25), (changed, 5, 75), (changed, 4, 25)):
        page.goto(f"{file.as_uri()}#duel={line}&step={step}")
        expect(page.locator(".share").first).to_have_text(f"Koll{share}%")
