import pytest

from duellog.duels.decider.registry import registered
from support.analysis import BRAWL


@pytest.fixture(autouse=True)
def plug_in():
    with registered(BRAWL):
        yield
