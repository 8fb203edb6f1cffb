"""The manual's table of guarantees names tests that exist, and leaves no policy out."""

import re

from tests.support.shared import ROOT

TABLE = (ROOT / "docs/testing.md").read_text("utf-8").partition("## What holds each guarantee")[2]
ROWS = [line for line in TABLE.partition("\n## ")[0].splitlines() if line.startswith("| ")][1:]


def test_each_guarantee_names_a_test_that_exists():
    assert ROWS
    for row in ROWS:
        named = re.findall(r"`([\w/]+\.py)::(\w+)`", row)
        assert named, row
        for path, name in named:
            source = (ROOT / "tests" / path).read_text("utf-8")
            assert re.search(rf"(?m)^(?:(?:async )?def {name}\(|{name} = )", source), (path, name)


def test_every_policy_has_a_file_of_properties():
    elsewhere = {"dates": "written_dates", "months": "written_dates", "domains": "hosts"}
    elsewhere["patterns"] = "lazy_patterns"
    for module in (ROOT / "policies").glob("[a-z]*.py"):
        tests = ROOT / f"tests/policies/test_{elsewhere.get(module.stem, module.stem)}.py"
        assert "@given(" in tests.read_text("utf-8"), module.name
