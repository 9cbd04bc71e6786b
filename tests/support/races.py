"""Races, through the one seam that `execute` has for them."""

from duellog.duels.handlers import execute


def overtake(monkeypatch, rival, times=1):
    """The next write, once it has decided and before it saves, finds that `rival` has run."""
    left, racing = times, False

    def before_saving():
        nonlocal left, racing
        if left and not racing:
            left, racing = left - 1, True
            rival()
            racing = False

    monkeypatch.setattr(execute, "before_saving", before_saving)
