"""A site chooses what the patterns see, so none may take more than linear time."""

import copy
import gc
import pickle
import re
import subprocess
import sys
from importlib import import_module

import pytest

from tests.project.backtracking import Machine
from tests.project.patterns import patterns, source_modules
from webstages.policies.patterns import LazyPattern, regex


def faults(found):
    for place, pattern, methods in found:
        if pattern is None:
            yield f"{place}: cannot be worked out, so make it a constant"
            continue
        for method in sorted(methods):
            if text := Machine(pattern).costly_input(method):
                yield f"{place}: {method} is slow on {text}"


@pytest.mark.slow
def test_no_pattern_in_the_source_backtracks():
    pytest.importorskip("mcp")  # Every module is imported.
    found = list(patterns())
    assert len(found) > 400
    assert "\n".join(faults(found)) == ""


def test_every_lazy_pattern_compiles():
    for name, path in source_modules():
        if b"regex(" in path.read_bytes() or ".html.rules." in name:
            import_module(name)
    lazy = [one for one in gc.get_objects() if type(one) is LazyPattern]
    assert len(lazy) > 300
    assert all(one.groups >= 0 for one in lazy)


def test_importing_web_compiles_few_patterns():
    code = """
import re, sys
compile = re.compile
re.compile = lambda *a, **k: print(sys._getframe(1).f_globals["__name__"]) or compile(*a, **k)
from webstages import Web
"""
    callers = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert callers
    assert len([name for name in callers if name.startswith("webstages")]) < 10, callers


def test_a_lazy_pattern_acts_as_the_compiled_one_and_can_be_copied():
    pattern = regex("a(b)", re.IGNORECASE)
    for one in (copy.copy(pattern), pickle.loads(pickle.dumps(pattern)), pattern, pattern):
        assert (one.pattern, one.groups, one.sub(r"\1", "xAB")) == ("a(b)", 1, "xB")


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
