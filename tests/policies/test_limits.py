import pytest
from hypothesis import given
from hypothesis import strategies as st
from returns.result import Failure, Success

from webstages.policies import Problem, check_prompt, check_query, check_size, clamp
from webstages.policies.limits import fair_share, fits_verbatim

MB = 1_048_576


@pytest.mark.parametrize("prompt", ["", " \n", None, 3])
def test_a_prompt_is_required(prompt):
    message = "The prompt is required: say, as text, what you want from the page."
    assert check_prompt(prompt) == Failure(Problem("invalid_prompt", message))


def test_a_prompt_has_at_most_10000_characters():
    message = "The prompt has 10,001 characters. Shorten it to 10,000."
    assert check_prompt("😀" * 10_000) == Success("😀" * 10_000)
    assert check_prompt("a" * 10_001) == Failure(Problem("invalid_prompt", message))


@pytest.mark.parametrize(("query", "size"), [(" a ", 1), ("a" * 401, 401), (None, 0)])
def test_a_query_outside_its_limits(query, size):
    message = f"The query has {size} characters of text. Give one of 2 to 400."
    assert check_query(query) == Failure(Problem("invalid_query", message))


@given(st.sampled_from([2, 400]) | st.integers(2, 400), st.text(" \t\n"))
def test_a_query_is_measured_after_trimming(size, space):
    assert check_query(space + "é" * size + space) == Success("é" * size)


def test_a_response_may_have_10_mb():
    message = "The response is too large: the limit is 10 MB. Look for a smaller page."
    assert check_size(10 * MB) == Success(10 * MB)
    assert check_size(10 * MB + 1) == Failure(Problem("too_large", message))
    assert "0.5 MB" in check_size(MB, MB // 2).failure().message


@given(st.sampled_from("aé日😀"), st.integers(-3, 3))
def test_50_kb_are_counted_in_utf8(letter, beyond):
    text = letter * (51_200 // len(letter.encode()) + beyond)
    assert fits_verbatim(text) == (len(text.encode()) <= 51_200)


@given(st.text(), st.integers(1, 20))
def test_clamping_keeps_a_prefix_within_the_limit(text, limit):
    short = clamp(text, limit)
    assert len(short) <= limit
    assert short == text if len(text) <= limit else text.startswith(short.removesuffix("…"))


def test_clamping_marks_the_cut():
    assert [clamp(" ab cd", limit) for limit in (3, 5, 6)] == [" a…", " ab…", " ab cd"]


@given(st.lists(st.integers(0, 30), max_size=6), st.integers(0, 60))
def test_a_fair_share_is_the_highest_cap_under_which_the_sizes_fit(sizes, limit):
    fitting = (cap for cap in range(limit + 1) if sum(min(size, cap) for size in sizes) <= limit)
    assert fair_share(sizes, limit) == max(fitting)
