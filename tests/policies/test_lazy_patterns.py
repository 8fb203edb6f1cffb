import copy
import pickle
import re

from hypothesis import example, given
from hypothesis import strategies as st

from webstages.policies.patterns import regex


@given(
    st.sampled_from(["a+", "^b", "(a)|B"]),
    st.sampled_from([(), (re.I,), (re.M,)]),
    st.text("aAb\n"),
)
@example("a+", (re.I,), "A")
@example("a+", (), "A")
def test_a_lazy_pattern_and_its_copies_act_as_the_compiled_one(source, flags, text):
    lazy, compiled = regex(source, *flags), re.compile(source, *flags)
    for one in (copy.deepcopy(lazy), pickle.loads(pickle.dumps(lazy)), lazy, lazy):
        assert (one.findall(text), one.flags) == (compiled.findall(text), compiled.flags)
        assert one.pattern == source
