"""A site chooses what the patterns see, so none may take more than linear time."""

import re

import pytest

from tests.project.backtracking import Machine
from tests.project.patterns import patterns


def faults(found):
    for place, pattern, methods in found:
        if pattern is None:
            yield f"{place}: cannot be worked out, so make it a constant"
            continue
        for method in sorted(methods):
            if text := Machine(pattern).costly_input(method):
                yield f"{place}: {method} is slow on {text}"


def test_no_pattern_in_the_source_backtracks():
    pytest.importorskip("mcp")  # Every module is imported.
    found = list(patterns())
    assert len(found) > 50
    assert "\n".join(faults(found)) == ""


@pytest.mark.parametrize(
    ("source", "method", "is_slow"),
    [
        (r"(a+)+$", "match", True),
        (r"\s*x", "search", True),
        (r"\s*+x", "search", True),
        (r";\s*charset\s*=\s*[\"']?\s*(\w+)", "search", True),
        (r"\s*[\d.]+\s*[;,\s]\s*(?:url=)?\s*([^']*[^'\s])", "match", True),
        (rb"(?s)<!--.*?-->", "sub", True),
        (r"(?:a|aa)*b", "fullmatch", True),
        (r"(?=\w+!)", "finditer", True),
        (r"\s*x", "match", False),
        (r"(?<!\s)\s++x", "search", False),
        (r"(?s)<!--.*?(?:-->|\Z)", "sub", False),
        (r"\w{1,200}x", "search", False),
        (r"[^()]*+(?:\([^()]*+\)[^()]*+)*+", "fullmatch", False),
    ],
)
def test_the_check_tells_slow_patterns_from_quick_ones(source, method, is_slow):
    assert bool(list(faults([("", re.compile(source), {method})]))) == is_slow
