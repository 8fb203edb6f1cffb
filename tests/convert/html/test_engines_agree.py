import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from markdownify import markdownify

from webstages import convert
from webstages.testing import strategies

READER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
TAGS = (
    "a b br code dd div dl dt h1 li math nav ol p pre sup table td th tr ul blockquote del".split()
)
ATTRIBUTES = ["", " href=#x", " hidden", " class=math", " colspan=2", " class=line-through"]
SOUP = st.lists(
    st.builds("<{}{}>".format, st.sampled_from(TAGS), st.sampled_from(ATTRIBUTES))
    | st.sampled_from([*(f"</{tag}>" for tag in TAGS), "word", " ", "\n"] + ["text"] * 10),
    max_size=25,
).map("".join)
WORDS = st.sampled_from(
    ["a", "b c", " ", "&nbsp;", "!", '"q"', "*", "_", "`", "[", "]", "\\", "1."]
)
WRAPPERS = ["b", "i", "del", "code", "sup", "sub", "a href=/x", "a href=javascript:x", "span"]
INLINE = st.recursive(
    WORDS | st.sampled_from(["<br>", "<img src=/i.png alt=picture>"]),
    lambda inner: (
        st.lists(inner, min_size=2, max_size=4).map("".join)
        | st.builds(
            lambda tag, text: f"<{tag}>{text}</{tag.split()[0]}>", st.sampled_from(WRAPPERS), inner
        )
    ),
    max_leaves=8,
).filter(lambda html: html.count("<a ") < 2)


def tokens(markdown):
    parts = [part for token in READER.parse(markdown) for part in token.children or [token]]
    return [(part.type, part.tag, part.attrs, part.content) for part in parts]


def words_and_code(markdown):
    tokens = READER.parse(markdown)
    text = " ".join(part.content for token in tokens for part in token.children or ())
    return re.findall(r"[^\W_]+", text), [
        token.content for token in tokens if token.type == "fence"
    ]


def converted(html, converter):
    options = {"content_type": "text/html;charset=utf-8", "converter": converter}
    return convert(html.encode(), url="https://example.org/", **options).unwrap().markdown


@pytest.mark.slow
@given(strategies.html())
def test_the_engines_agree_on_tokens(html):
    assert tokens(converted(html, "fast")) == tokens(converted(html, "html5lib"))


@given(st.lists(INLINE, max_size=4).map("".join))
def test_the_engines_agree_on_inline_markup(html):
    assert tokens(converted(f"<p>{html}", "fast")) == tokens(converted(f"<p>{html}", "html5lib"))


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('Buy now!<a href="/x">Offer</a>', r"Buy now\![Offer](https://example.org/x)"),
        ('a<b>"q"</b>b', 'a"q"b'),
        ("<i>our&nbsp;</i>page", "*our* page"),
        ("<i>one<br></i> two", "*one*  \ntwo"),
    ],
)
def test_markup_is_never_misread_because_of_its_neighbours(html, expected, markdown):
    assert markdown(html) == expected


@given(strategies.html().filter(lambda html: not re.search("hidden|<table|<pre", html)))
def test_plain_markdownify_finds_the_same_words(html):
    plain = markdownify(html, bs4_options="html5lib", escape_misc=True, heading_style="atx")
    assert words_and_code(converted(html, "fast"))[0] == words_and_code(plain)[0]


@given(SOUP, st.sampled_from(["fast", "html5lib"]))
def test_tag_soup_converts(html, converter):
    assert "\0" not in converted(html, converter)
