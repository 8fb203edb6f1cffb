import re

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


def words_and_code(markdown):
    tokens = READER.parse(markdown)
    text = " ".join(part.content for token in tokens for part in token.children or ())
    return re.findall(r"[^\W_]+", text), [
        token.content for token in tokens if token.type == "fence"
    ]


def converted(html, converter):
    options = {"content_type": "text/html;charset=utf-8", "converter": converter}
    return convert(html.encode(), url="https://example.org/", **options).unwrap().markdown


@given(strategies.html())
def test_the_engines_agree_on_words_and_code(html):
    assert words_and_code(converted(html, "fast")) == words_and_code(converted(html, "html5lib"))


@given(strategies.html().filter(lambda html: not re.search("hidden|<table|<pre", html)))
def test_plain_markdownify_finds_the_same_words(html):
    plain = markdownify(html, bs4_options="html5lib", escape_misc=True, heading_style="atx")
    assert words_and_code(converted(html, "fast"))[0] == words_and_code(plain)[0]


@given(SOUP, st.sampled_from(["fast", "html5lib"]))
def test_tag_soup_converts(html, converter):
    assert "\0" not in converted(html, converter)
