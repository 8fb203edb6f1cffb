from itertools import accumulate

from hypothesis import example, given
from hypothesis import strategies as st
from returns.result import Failure, Success

from webstages.pipeline import run, stage
from webstages.policies import Problem
from webstages.policies.budget import Budget

LIMIT = 30_000_000
TOO_LARGE = Problem(
    "too_large",
    "The page is too large to convert: its Markdown would pass the limit of 30,000,000 "
    "characters. Look for a smaller page.",
)


@given(st.lists(st.integers(0, LIMIT) | st.sampled_from([1, LIMIT // 2]), max_size=6))
@example([LIMIT - 1, 1])
@example([LIMIT - 1, 1, 1, 0])
def test_a_stage_ends_as_too_large_at_the_first_amount_that_passes_the_limit(amounts):
    written = []

    def convert(amounts):
        budget = Budget()
        for amount in amounts:
            budget.spend(amount)
            written.append(amount)
        return Success(None)

    outcome = run(stage("convert", convert)(amounts), {})
    assert outcome == (Success(None) if sum(amounts) <= LIMIT else Failure(TOO_LARGE))
    assert list(accumulate(written)) == [total for total in accumulate(amounts) if total <= LIMIT]
