import json
import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tests.support.programs import run_python
from tests.support.shared import shared
from webstages import excerpt
from webstages.stages.markdown.scan import blocks
from webstages.stages.reading.fragments import find_section
from webstages.stages.reading.outline import outline
from webstages.stages.reading.page import page_end

PIECES = [
    "\n",
    "\n\n",
    "\r\n",
    "# ",
    "## ",
    "```",
    "- ",
    "  ",
    "| a |",
    "|---|",
    "===",
    "> ",
    "日本",
]
MARKDOWN = st.lists(st.sampled_from([*PIECES, "alpha ", "beta. ", "gamma" * 9]), max_size=120).map(
    "".join
)
FILLER = "".join(
    f"## Part {n}\n\nNothing of note happens in this stretch of text.\n\n" for n in range(60)
)


def slices(text):
    """(offset, text) for each passage under a source line."""
    parts = re.split(r"(?:^|\n\n)\[offset (\d+)\].*\n", text)
    return [(int(at), part) for at, part in zip(parts[1::2], parts[2::2], strict=True)]


@given(MARKDOWN, st.integers(1, 200))
def test_parts_join_up_to_the_whole_at_any_size(markdown, size):
    start, parts = 0, []
    while start < len(markdown):
        end = page_end(markdown, start, size)
        assert start < end <= start + size
        parts.append(markdown[start:end])
        start = end
    assert "".join(parts) == markdown


@given(MARKDOWN, st.integers(1, 200))
@example("# One two\n", 9)
def test_a_block_that_fits_is_never_cut(markdown, size):
    end = page_end(markdown, 0, size)
    assert all(b.end - b.start > size for b in blocks(markdown) if b.start < end < b.end)


def test_a_heading_stays_with_its_text():
    assert page_end("One.\n\n# Two\n\nThree three.", 0, 15) == len("One.\n\n")


@given(
    MARKDOWN,
    st.sampled_from(["alpha", "gammas beta", "日本", "summarise this", ""]),
    st.integers(-1, 400),
)
def test_the_budget_holds_and_every_passage_is_in_the_page_at_its_offset(markdown, prompt, budget):
    text = excerpt(markdown, prompt, budget)
    assert len(text) <= max(budget, 0)
    found = slices(text)
    for at, part in found:  # A table's header or a fence may stand around it.
        assert markdown[at:].strip().partition("\n")[0].strip()[:3] in part or len(part) < 3
        assert all(line.strip() in markdown for line in part.split("\n"))
    assert [at for at, _ in found] == sorted({at for at, _ in found})


@pytest.mark.parametrize(
    ("passage", "prompt", "expected"),
    [
        (
            "# API\n\n## Files\n\nCall `fs.watchFile` to poll.",
            "fs.watchFile",
            ["] API > Files\n", "to poll"],
        ),
        ("Die Häuser der Hafenstädte brannten.", "Wo brannte ein Haus?", ["Hafenstädte"]),
        ("Корабли стояли в гавани.", "Где стоял корабль?", ["гавани"]),
        ("東京の図書館は月曜日に休館します。", "図書館はいつ休み", ["月曜日"]),
        (
            "- --follow\n\n" + "  Padding words here.\n\n" * 90 + "  Tracks renames.",
            "renames",
            ["] Here > --follow\n"],
        ),
        ("term\n\n: " + "Padding words here. " * 90 + "Tracks renames.", "renames", ["term"]),
        (
            "| Name | Port |\n|---|---|\n" + "| x | 1 |\n" * 300 + "| redis | 6379 |",
            "redis",
            ["| Name | Port |", "| redis | 6379 |"],
        ),
        (
            "```py\n" + "step()\n\n# no heading\n" * 40 + "launch()\n```",
            "launch",
            ["```py\n" + "step()\n\n# no heading\n" * 40],
        ),
        (
            "```py\n" + "step()\n" * 900 + "launch()\n" + "step()\n" * 900 + "```",
            "launch",
            ["```py\n", "launch()\n", "step()\n```"],
        ),
        (
            "Intro\r\n=====\r\n\r\n" + "word " * 900 + "needle " + "word " * 900,
            "needle",
            ["Intro", "needle"],
        ),
    ],
    ids=[
        "api",
        "german",
        "russian",
        "japanese",
        "term",
        "definition",
        "table",
        "code",
        "long-code",
        "one-line",
    ],
)
def test_the_answer_comes_with_what_explains_it(passage, prompt, expected):
    text = excerpt(f"{FILLER}## Here\n\n{passage}\n\n{FILLER}", prompt, 1500)
    assert [part for part in expected if part not in text] == []


@pytest.mark.parametrize("prompt", ["Summarise this page", "xylophones", "?"])
def test_no_match_gets_the_start_and_the_outline(prompt):
    text = excerpt(FILLER, prompt, 1000)
    assert text.startswith(FILLER[:200])
    assert "## Part 1 (offset 61, 61 characters)" in text


def test_an_outline_has_offsets_and_sizes_and_sheds_its_deepest_headings_first():
    page = "# [A](x)\n\n```\n# no\n```\n\n## B\n\nb\n\n# C"
    lines = [
        "# A (offset 0, 33 characters)",
        "## B (offset 24, 9 characters)",
        "# C (offset 33, 3 characters)",
    ]
    assert outline(page, 1000) == ("\n".join(lines), ())
    assert outline(page, 70) == (
        "\n".join(lines[::2]),
        ("Shown: 2 of 3 headings, the highest first.",),
    )
    assert outline("text", 70) == ("", ("The page has no headings.",))


def test_a_fragment_is_found_by_id_or_by_heading():
    page = "# Über uns\n\n- f()\n\n  Does.\n\n- g()\n\n# End"
    assert find_section(page, {}, "%C3%BCber-uns") == (0, page.index("# End"))
    assert page[slice(*find_section(page, {"Mod.f": 12}, "mod.F"))] == "- f()\n\n  Does.\n\n"
    assert find_section(page, {}, "absent") is None


@pytest.mark.slow
def test_the_corpus_scores():
    code = "import json, sys; sys.path[0] = sys.argv[1]; from score import MEASURES as M; "
    code += "print(json.dumps([M[name]() for name in ('questions', 'structure')]))"
    questions, structure = json.loads(run_python(code, str(shared("score.py").parent)))
    assert questions["found"] >= 23
    assert min(structure.values()) >= 0.97
