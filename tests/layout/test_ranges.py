from itertools import combinations, count

from hypothesis import given, settings
from hypothesis import strategies as st

from bindlens.layout.model import Binding, Kind, Reason, Why
from bindlens.layout.ranges import Ranges, overlapping_bindings

runs = st.lists(st.tuples(st.integers(0, 30), st.integers(1, 5)), max_size=10)
seeded = settings(max_examples=150, derandomize=True, deadline=None, database=None)


@seeded
@given(runs, st.integers(1, 6), st.integers(0, 20))
def test_first_fit_is_the_lowest_free_run(claimed, length, lowest):
    ranges, taken = Ranges(), set()
    for start, size in claimed:
        ranges.claim(start, size, "owner")
        taken.update(range(start, start + size))
    lowest_free = next(at for at in count(lowest) if taken.isdisjoint(range(at, at + length)))
    assert ranges.first_fit(length, lowest) == lowest_free
    assert ranges.first_fit(None) == ranges.top == max(taken, default=-1) + 1


def test_nothing_fits_above_an_unbounded_run():
    ranges = Ranges()
    ranges.claim(2, None, "all")
    assert (ranges.first_fit(2), ranges.first_fit(3)) == (0, None)


@seeded
@given(runs)
def test_overlaps_are_the_pairs_that_share_a_slot(claimed):
    reason = Reason(Why.EXPLICIT)
    bindings = [Binding("r", Kind.T, 0, at, n, None, None, None, reason) for at, n in claimed]
    sharing = {
        (a, b)
        for a, b in combinations(bindings, 2)
        if a.index < b.index + b.count and b.index < a.index + a.count
    }
    assert set(overlapping_bindings(bindings)) == sharing
