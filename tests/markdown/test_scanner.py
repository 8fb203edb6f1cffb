"""The scanner finds what markdown-it-py finds, and reads back what the writer wrote."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from webstages.stages.markdown import scan, write
from webstages.stages.markdown.headings import sections, slugs
from webstages.stages.markdown.inline import (
    MASK,
    inline_links,
    masked,
    without_link_ends,
    without_link_targets,
)

READER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
TARGETS = st.sampled_from(
    ["/a", "/Mercury_(planet)", "/a(b(c))d", "https://example.org/?q=1#f", ""]
)
TITLES = st.sampled_from(["", ' "a (title"', " 'a title'"])
WORDS = ["word", " ", "!", "(", ")", "[1]", "[a[0]]", r"\[", r"\]", r"\!", "\\\\", r"\`"]
CODE = [" `]` ", " `[a](/code)` ", " `` ` ] `` "]


def joined(pieces, separator="", most=5):
    return st.lists(pieces, min_size=1, max_size=most).map(separator.join)


# No parenthesis follows a bracket, so that every link is one that was meant.
TEXT = joined(st.sampled_from(WORDS + CODE)).map(lambda text: f"{text} ".replace("](", "] ("))
LABEL = TEXT | st.sampled_from(CODE)
IMAGE = st.builds("![{}]({})".format, LABEL, TARGETS)
LINK = st.builds("[{}]({})".format, LABEL | IMAGE, TARGETS) | st.builds(
    "[{}](<{}>{})".format, LABEL, TARGETS, TITLES
)
LINE = joined(LABEL | LINK | IMAGE | st.just("!")).map("Say {}.".format)
HEADING = st.builds(
    "{}{} {}{}".format,
    st.sampled_from(["", "  "]),
    st.integers(1, 6).map("#".__mul__),
    LINE,
    st.sampled_from(["", " ##", "#", " # #"]),
)
FENCES = st.sampled_from(["```", "````", "~~~", "~~~~"])
CODE_LINE = st.sampled_from(["# no", "[no](/link)", "", "> ```", "    ```", "``` x", "| a |"])


@st.composite
def fenced(draw):
    fence, lines = draw(FENCES), draw(st.lists(CODE_LINE | FENCES, max_size=4))
    first, rest = draw(st.sampled_from([("", ""), ("> ", "> "), ("- ", "  "), ("1. ", "   ")]))
    # Inside a list or a quote, the scanner does not count the indentation of a closing fence.
    inner = [line for line in lines if not (line.lstrip("> ") if first else line).startswith(fence)]
    return f"\n{rest}".join([f"{first}{fence}py", *inner, fence])


PARAGRAPH = st.builds("{}{}".format, st.sampled_from(["", "- ", "> "]), LINE)
SETEXT = st.builds("{}\n{}".format, LINE, st.sampled_from(["===", "---"]))
# A paragraph between two blocks ends any list, in which the scanner looks for no headings.
DOCUMENT = joined(PARAGRAPH | HEADING | SETEXT | fenced(), "\n\nText\n\n", 4)


def line_of(text, offset):
    return text.count("\n", 0, offset)


@given(DOCUMENT)
def test_the_scanner_finds_the_same_links(text):
    parts = [part for token in READER.parse(text) for part in token.children or ()]
    expected = [(p.type, p.attrs.get("href", p.attrs.get("src"))) for p in parts if p.attrs]
    found = []
    for link in inline_links(text):
        found += [link, *inline_links(link.text)] if link.kind == "link" else [link]
    assert [(link.kind.replace("link", "link_open"), link.target) for link in found] == expected


@given(DOCUMENT, st.sampled_from([0, 10**6]))
def test_the_scanner_finds_the_same_fences(text, max_lines):
    expected = [token.map for token in READER.parse(text) if token.type == "fence"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scan, "_MAX_LINES", max_lines)  # A very long text is scanned more coarsely.
        code = [block[:2] for block in scan.blocks(text) if block.kind == "code"]
    assert code == list(scan.fenced_code(text))
    assert [[line_of(text, start), line_of(text, end) + 1] for start, end in code] == expected


@given(DOCUMENT)
def test_the_scanner_finds_the_same_headings(text):
    tokens = READER.parse(text)
    assert [(line_of(text, s.start), f"h{s.level}", s.title) for s in sections(text)] == [
        (token.map[0], token.tag, without_link_targets(tokens[at + 1].content))
        for at, token in enumerate(tokens)
        if token.type == "heading_open"
    ]


@given(LINK)
def test_every_reader_agrees_on_where_a_link_ends(link):
    text = f"{link}end"
    (found,) = inline_links(text)
    assert text[found.end :] == "end"
    assert masked(text)[0].endswith(MASK * (len(link) - len(found.text) - 1) + "end")
    assert without_link_ends(text) == f"[{without_link_ends(found.text)}end"


@given(st.lists(st.lists(st.text("a|\\` ").map(str.strip), min_size=2, max_size=2), min_size=1))
def test_a_table_reads_back_with_its_cells(rows):
    text = write.table(rows[0], rows[1:])
    header, _, *body = map(scan.cells, text.split("\n"))
    assert [header, *body] == rows
    parsed = [token.content for token in READER.parse(text) if token.type == "inline"]
    assert parsed == [cell for row in rows for cell in row]


@given(st.text("a`~\n >"))
def test_no_code_ends_its_own_fence(code):
    text = write.fence(code)
    assert [token.content for token in READER.parse(text)] == [f"{code}\n"]
    assert list(scan.fenced_code(f"{text}\n\nafter")) == [(0, len(text))]


def test_a_heading_s_slug_leaves_out_a_target_with_parentheses():
    found = sections("## [Mercury](https://example.org/wiki/Mercury_(planet))\n\n## C # #")
    assert [section.title for section in found] == ["Mercury", "C #"]
    assert next(slugs(found)) == "mercury"
