from functools import partial

import pytest

from duellog.duels.secrecy.seat_view import may_see


def refusal(kind, action, *arguments, **keywords):
    """The whole message of the refusal that the call must raise."""
    with pytest.raises(kind) as caught:
        action(*arguments, **keywords)
    return str(caught.value)


def sees(seat):
    """What `decide` is told of a refusal's reader."""
    return partial(may_see, seat)
