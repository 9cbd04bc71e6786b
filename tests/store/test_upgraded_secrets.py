"""An upgrade publishes nothing and hides nothing, in stores that the releases themselves wrote."""

import gzip
import json

import pytest

from duellog import DuelLog, Forbidden
from duellog.duels.links.opening import admit
from duellog.duels.links.tokens import Holder
from support.refusals import refusal
from support.released_secrets import END, spectators_view
from support.stores import FIXTURES, RELEASES, problems, repository_of

PRIVATE = {"same dice", "same hands", "followed", "betraying"}


@pytest.fixture(params=RELEASES)
def folder(request):
    return FIXTURES / request.param


@pytest.fixture
def log(folder, tmp_path):
    (path := tmp_path / "older.db").write_bytes(gzip.decompress((folder / "secrets.sqlite.gz").read_bytes()))
    with DuelLog(path) as opened:
        yield opened


def is_public(log, duel):
    seen = spectators_view(log, duel)
    return not seen["sealed"] and bool(seen["seeds"])


def test_a_spectator_sees_what_the_release_showed_but_for_forks_that_are_now_private(log, folder):
    before = json.loads((folder / "secrets.json").read_text())
    assert {each.name for each in log.list() if each.private} == PRIVATE
    for name in before.keys() - PRIVATE:
        # A fork used to hide what it inherited, even if that was public in its parent.
        assert spectators_view(log, name) == before["studied" if name.startswith("studied") else name], name
    assert problems(log) == []


def test_a_private_fork_opens_when_its_secrets_duel_ends(log):
    for name in PRIVATE:
        assert "is private" in refusal(Forbidden, log.show, name, seat="spectator")
    log.do("live", END)
    assert {each.name for each in log.list() if each.private} == {"followed", "betraying"}
    assert log.show("same dice", seat="spectator").known_dice
    log.do("typed", END)
    assert log.show("followed", seat="spectator").known_cards


@pytest.mark.parametrize("dice", ["same", "fresh"])
def test_a_duel_that_waited_for_its_fork_stays_secret_until_it_is_revealed(log, dice):
    parent, fork = f"waiting {dice}", f"awaited {dice}"
    keep = log.show(fork, seat="Maximus").waiting["Maximus"]["moves"][0]
    log.do(fork, keep, by="Maximus")
    log.do(parent, "referee: note Ave.")
    log.do(fork, END)
    assert not is_public(log, parent)
    assert spectators_view(log, fork)["sealed"][:2] == spectators_view(log, parent)["sealed"] != []
    log.do(parent, "referee: reveal")
    assert is_public(log, parent) and is_public(log, fork)


def test_its_forks_are_private_if_its_ending_is_undone(log):
    assert "'referee: reveal'" in log.left_out("waiting same", "markdown")
    link = Holder(log.show("awaited same").id, "referee")

    def seat():
        with repository_of(log).store.reading() as tx:
            return admit(tx, [link], link.duel)[2]

    assert seat() == "referee"
    log.do("waiting same", "referee: undo")
    assert log.show("awaited same").private and "is private" in refusal(Forbidden, seat)


def test_a_seed_that_only_a_fork_revealed_is_published_by_its_own_duels_ending(log):
    assert not log.show("betrayed").known_dice
    assert is_public(log, log.do("betrayed", END).id)
