import json
import pickle
import string

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from returns.result import Failure, Success

from webstages.policies import Code, Problem
from webstages.policies.problem import narrowed

SIGNS = set(string.ascii_letters + string.digits + "_.:-")


@given(st.text("aZ9_.:- \né", max_size=5))
@example("a" * 64)
@example("a" * 65)
@example("two\n")
@example("é")
@example("Acme.quota:2-a")
@example(7)
def test_a_code_is_one_short_word_that_is_safe_in_any_log_line(code):
    if isinstance(code, str) and 0 < len(code) <= 64 and SIGNS.issuperset(code):
        assert Problem(code, "a").code == code
        return
    with pytest.raises(ValueError, match=r"^A code is one word of .*, like quota_spent\.$"):
        Problem(code, "a")


@given(st.sampled_from(Code))
def test_a_built_in_code_comes_back_as_itself_from_json_and_pickle(code):
    problem = Problem(json.loads(json.dumps(code)), "a")
    assert problem.code is code
    assert pickle.loads(pickle.dumps(problem)) == problem


def test_narrowing_changes_only_the_type():
    assert all(narrowed(outcome) is outcome for outcome in (Success(1), Failure(2)))
