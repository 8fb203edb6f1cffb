"""Values that a program pickled under an earlier release open whole."""

import copyreg
import pickle

import pytest
from attrs import asdict

from webstages import Answer, Document, Hit, Kind, Passage, Results, Settings, ToolResult
from webstages.policies import Url
from webstages.stages import Page

URL = "https://example.com/"


@pytest.mark.parametrize(
    ("value", "added"),
    [
        (Answer(Kind.PAGE, "Tea", URL, "", 3, None, False, ()), ("age", "unverified", "image")),
        (Passage(URL, "", 0, "Tea"), ("headings", "score")),
        (Document("Tea"), ("left_out", "posts", "checksum")),
        (Page(Url("example.com", 443, "/"), Document("Tea")), ("age", "file")),
        (Hit("Tea", URL, ""), ("published",)),
        (Results("tavily", ()), ("passages", "summary")),
        (ToolResult("Tea"), ("image",)),
        (Settings(robots=True), ("images", "proxy_by_name")),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_field_that_a_pickle_lacks_gets_its_default(value, added):
    state = {name: held for name, held in asdict(value, recurse=False).items() if name not in added}

    class Old:
        def __reduce__(self):
            return copyreg._reconstructor, (type(value), object, None), state

    assert asdict(pickle.loads(pickle.dumps(Old()))) == asdict(value)


def test_a_value_is_found_by_its_earlier_path():
    assert pickle.loads(b"cwebstages.stages.fetch.values\nKind\n(Vpage\ntR.") is Kind.PAGE
