from hypothesis import given
from hypothesis import strategies as st

from webstages.policies import Entry, evictions

MB = 1_048_576
FACTS = st.tuples(
    st.integers(0, 100) | st.integers(0, 9 * MB),
    st.integers(0, 1000),
    st.booleans(),
    st.integers(1, 90),
)
ENTRIES = st.lists(FACTS, max_size=8).map(
    lambda groups: [
        Entry(f"{group}.{copy}", size, stored_at, is_redirect)
        for group, (size, stored_at, is_redirect, copies) in enumerate(groups)
        for copy in range(copies)
    ]
)


def entries(count, size=1, is_redirect=False):
    return [Entry(f"{'r' if is_redirect else 'p'}{n}", size, 0, is_redirect) for n in range(count)]


@given(ENTRIES, st.integers(1000, 2000))
def test_the_cache_never_passes_its_bounds_and_then_needs_no_more_evictions(held, now):
    dropped = set(evictions(held, now))
    kept = [entry for entry in held if entry.key not in dropped]
    assert sum(not entry.is_redirect for entry in kept) <= 64
    assert sum(entry.is_redirect for entry in kept) <= 256
    assert sum(entry.size for entry in kept) <= 8 * MB
    assert all(now - entry.stored_at < 900 for entry in kept)
    assert evictions(kept, now) == []


@given(ENTRIES)
def test_the_least_recently_used_page_goes_first(held):
    dropped = set(evictions(held, 0))
    fates = [e.key in dropped for e in held if not e.is_redirect and e.size <= 8 * MB]
    assert fates == sorted(fates, reverse=True)


def test_each_bound_on_both_sides():
    assert evictions(entries(64) + entries(256, is_redirect=True), 899.9) == []
    assert evictions(entries(65), 0) == ["p0"]
    assert evictions(entries(257, is_redirect=True), 0) == ["r0"]
    assert evictions(entries(1), 900) == ["p0"]
    assert evictions(entries(2, 4 * MB), 0) == evictions(entries(1, 8 * MB), 0) == []
    assert evictions([Entry("old", 1, 0), *entries(2, 4 * MB)], 0) == ["old"]


def test_a_page_larger_than_the_cache_displaces_nothing():
    assert evictions([*entries(3), Entry("huge", 8 * MB + 1, 0)], 0) == ["huge"]
