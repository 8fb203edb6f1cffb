import pytest

from webstages import Code
from webstages.policies.budget import MAX_OUTPUT_CHARS, Budget, OverLimit


def test_spending_adds_up_and_is_refused_just_past_the_limit():
    budget = Budget()
    budget.spend(MAX_OUTPUT_CHARS - 1)
    budget.spend(1)
    with pytest.raises(OverLimit) as caught:
        budget.spend(1)
    assert caught.value.failure.code is Code.TOO_LARGE
    assert "would pass the limit of 30,000,000 characters" in caught.value.failure.message
