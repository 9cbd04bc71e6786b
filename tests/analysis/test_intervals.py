from itertools import product
from math import comb
from statistics import stdev

import pytest
from pytest import approx

from duellog.analysis.reports.wording import percent, points
from duellog.analysis.simulation.intervals import Z, difference, mean, paired, share, t_for, wilson


def binomial(n, p):
    return [(k, comb(n, k) * p**k * (1 - p) ** (n - k)) for k in range(n + 1)]


def test_each_end_of_a_shares_interval_is_just_consistent_with_the_count():
    for end in wilson(81, 263):
        assert abs(81 / 263 - end) == approx(Z * (end * (1 - end) / 263) ** 0.5)


def test_no_wins_is_not_taken_for_no_chance():
    assert wilson(0, 20) == (0, approx(0.161, abs=0.001))
    assert wilson(20, 20) == (approx(0.839, abs=0.001), 1)


@pytest.mark.parametrize("p", [0.03, 0.2, 0.5, 0.9])
def test_a_shares_interval_holds_the_truth_19_times_in_20(p):
    held = sum(odds for k, odds in binomial(385, p) if wilson(k, 385)[0] <= p <= wilson(k, 385)[1])
    assert 0.94 < held < 0.97


def test_so_does_a_differences():
    held = 0
    for (a, first), (b, second) in product(binomial(60, 0.7), binomial(50, 0.4)):
        low, high = difference(share(a, 60), share(b, 50)).interval
        held += first * second * (low <= 0.3 <= high)
    assert held == approx(0.95, abs=0.01)


def test_so_does_a_paired_gaps():
    held = 0
    for differing, odds in binomial(100, 0.3):
        for better, split in binomial(differing, 2 / 3):
            low, high = paired(better, differing - better, 100).interval
            held += odds * split * (low <= 0.1 <= high)
    assert held == approx(0.95, abs=0.01)


def test_a_mean_from_sums():
    values = [3, 4, 4, 9, 10]
    found = mean(sum(values), sum(each**2 for each in values), 5, 100)
    half = 2.7764 * stdev(values) / 5**0.5
    assert (found.value, *found.interval) == approx((6, 6 - half, 6 + half))


def test_students_quantiles_are_the_tables():
    found = [t_for(each) for each in (1, 4, 5, 9, 29, 10**9)]
    assert found == approx([12.706, 2.776, 2.571, 2.262, 2.045, 1.960], abs=0.001)


def test_one_duel_says_nothing_of_the_mean():
    assert mean(3, 9, 1, 100).interval == (0, 100)


def test_only_a_certainty_is_written_as_one():
    assert [percent(each) for each in (0, 0.001, 0.5, 0.999, 1)] == ["0%", "1%", "50%", "99%", "100%"]
    assert [points(each) for each in (-0.001, 0.031, -0.2)] == ["0", "+3", "-20"]
