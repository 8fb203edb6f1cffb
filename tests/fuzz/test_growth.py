import random

import pytest

from tests.fuzz.growth import MOST_GROWTH, SHAPES, calls, draw, fetching, peak_bytes
from tests.fuzz.replies import REPLIES


@pytest.mark.slow
@pytest.mark.parametrize("name", REPLIES)
def test_calls_grow_in_step_with_the_reply(name):
    chance = random.Random(name)
    for _ in range(12 if name in ("html", "markdown") else 2):
        case = draw(chance, [name])
        fetching(case, 1)()  # Imports are not the reply's cost.
        assert calls(fetching(case, 300)) < MOST_GROWTH * calls(fetching(case, 30)), str(case)


@pytest.mark.parametrize("case", SHAPES.values(), ids=SHAPES)
def test_calls_and_memory_grow_in_step_with_a_known_shape(case):
    assert fetching(case, 1)().unwrap()
    for cost in (calls, peak_bytes):
        assert cost(fetching(case, 400)) < MOST_GROWTH * cost(fetching(case, 40))


@pytest.mark.parametrize("name", ["html", "rss", "atom", "pdf", "docx", "xlsx", "pptx", "epub"])
def test_the_seeds_are_read_as_their_format(name):
    case = draw(random.Random(0), [name])._replace(mode="page", fragment="", has_model=False)
    text = fetching(case, 1)().unwrap().text
    assert "tea" in text.lower()
    assert "xmlns" not in text
