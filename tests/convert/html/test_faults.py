"""One case for each kind of silent misreading. `test_meanings.py` has their other forms."""

import json
import re
from pathlib import Path

import pytest

from webstages.pipeline.halting import checked
from webstages.stages.convert.html.engines import load_engine
from webstages.stages.convert.html.read.bounded_dom import BoundedDom

FAULTS = json.loads(Path(__file__).with_name("faults.json").read_bytes())
CASES = json.loads(Path(__file__).with_name("cases.json").read_bytes())


@pytest.mark.parametrize("case", FAULTS + CASES, ids=lambda case: case["id"])
def test_a_page_is_not_misread(case, document):
    body = case["body"].encode(case.get("encoding", "utf-8"))
    page = document(body, case["content_type"], url="https://www.example.org/a/b.html")
    fields = (page.markdown, page.metadata.author, page.metadata.published, page.next_url)
    text = "\n".join(filter(None, fields))
    assert [part for part in case["must_contain"] if part not in text] == []
    assert [part for part in case["must_not_contain"] if part in text] == []
    assert [one for one in case.get("must_match", ()) if not re.search(one, text, re.S)] == []


def test_looking_at_other_elements_stops_at_a_deadline():
    """One element's rule makes all these looks, so the reader's own checkpoints never come."""
    engine = load_engine("fast")
    root = engine.parse(b"<p>" + b"<b>x</b>" * 3000, None)
    dom, checks = BoundedDom(engine, root), []
    checked(lambda: checks.append(1), lambda: list(dom.within(root, 3000)))
    assert len(checks) > 1
