from duellog.projections.ranking import in_order, scored, to_roll, without


def ranking(**scores):
    return tuple(scores.items())


def test_a_roll_lengthens_only_its_fighters_score():
    assert scored(ranking(A=(3,), B=(3,)), "B", 5, 1) == ranking(A=(3,), B=(3, 5, 1))


def test_the_highest_score_comes_first_and_later_rolls_only_break_ties():
    assert in_order(ranking(C=(3, 6), A=(4,), B=(3, 1), D=(3, 2))) == ("A", "C", "D", "B")


def test_a_fighter_can_leave_the_order():
    assert without(ranking(A=(1,), B=(2,)), "A") == ranking(B=(2,))


def test_everyone_rolls_at_first_and_then_the_rest_of_those_who_began():
    assert to_roll(ranking(A=(), B=(), C=())) == ["A", "B", "C"]
    assert to_roll(ranking(A=(), B=(4,), C=())) == ["A", "C"]
    assert to_roll(ranking(A=(2, 2), B=(2, 2, 6), C=(5,), D=(5,))) == ["A"]


def test_the_highest_level_group_is_settled_first():
    assert to_roll(ranking(A=(2,), B=(5,), C=(2,), D=(5,), E=(6,))) == ["B", "D"]
    assert to_roll(ranking(A=(2,), B=(5,))) == []


def test_a_tie_below_the_top_can_be_left():
    assert to_roll(ranking(A=(2,), B=(2,), C=(6,)), top_only=True) == []
    assert to_roll(ranking(A=(6,), B=(2,), C=(6,)), top_only=True) == ["A", "C"]
