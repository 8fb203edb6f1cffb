import json
from html import escape
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from webstages import convert

READER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
REPORTS = json.loads(Path(__file__).with_name("reports.json").read_bytes())
TEX = '<annotation encoding="application/x-tex">x^2</annotation>'
MATH = f"<math><semantics><msup><mi>x</mi><mn>2</mn></msup>{TEX}</semantics></math>"


@pytest.mark.parametrize("case", REPORTS, ids=lambda case: case["id"])
def test_faults_reported_against_other_tools(case, markdown):
    text = markdown(case["body"].encode(case.get("encoding", "utf-8")), case["content_type"])
    assert [part for part in case["must_contain"] if part not in text] == []
    assert [part for part in case["must_not_contain"] if part in text] == []


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("one<b> two </b>three<i> </i>four", "one **two** three four"),
        ("<b>a</b><b>b</b> <code>c</code><code>d</code>", "**ab** `cd`"),
        (
            "<span class=a>$19</span><span class=b>99</span> <span class=c>T</span><span class=d>he",
            "$19 99 The",
        ),
        ("MAX_POOL_SIZE and _private, 2 * 3", "MAX_POOL_SIZE and _private, 2 * 3"),
        ("__init__ *a* &lt;b&gt; `c`", r"\_\_init\_\_ \*a\* \<b> \`c\`"),
        ("<p># a<p>1. b<p>- c", "\\# a\n\n1\\. b\n\n\\- c"),
        ("10<sup>6</sup> 2<sup>n+1</sup> H<sub>2</sub>O 1<sup>st</sup>", "10^6 2^(n+1) H_(2)O 1st"),
        ("<s>$9</s> <span style='text-decoration: line-through'>$8</span> $7", "~~$9~~ ~~$8~~ $7"),
        ("<del><p>a</p><p>b</p></del><p class=line-through>c", "~~a~~\n\n~~b~~\n\n~~c~~"),
        (
            "<code>a`b</code> <q>c</q> <ruby>漢<rp>(</rp><rt>kan</rt></ruby>",
            "`` a`b `` “c” 漢(kan)",
        ),
        ("a<br>b<br><br><br>c<hr><hr>d", "a  \nb\n\nc\n\n---\n\nd"),
        (f"<span class=katex>{MATH}<span class=katex-html>x2</span></span>", "$x^2$"),
        (f"<span class=mwe-math-element><span hidden>{MATH}</span><img alt=x2></span>", "$x^2$"),
        (f"<mjx-container class=MathJax><mjx-math>x2</mjx-math>{MATH}</mjx-container>", "$x^2$"),
        (
            "<span class=MathJax>x2</span><script type='math/tex; mode=display'>x^2</script>",
            "$$x^2$$",
        ),
        (
            "<math><mfrac><mn>1</mn><msqrt><mi>x</mi></msqrt></mfrac></math>",
            r"$\frac{1}{\sqrt{x}}$",
        ),
        (
            r"<div class=math>\[a_1 * b_\]</div><img class=latex alt='c_1'>",
            "\\[a_1 * b_\\]\n\n$c_1$",
        ),
        (
            "<a href='../c d'>x</a> <a href=#e>y</a>",
            "[x](https://example.org/c%20d) [y](https://example.org/a/b.html#e)",
        ),
        ("<base href='//cdn.example/v/'><a href=w)>[x</a>", r"[\[x](https://cdn.example/v/w%29)"),
        ("<a href='javascript:go()'>x</a> <a href=data:,y>y</a> <a name=z>z</a>", "x y z"),
        ("<a href=https://a.example/>https://a.example/</a>", "<https://a.example/>"),
        (
            "<img alt=Cat src=data:,x data-src=/c.png><img src=/d.png> <img class=emoji alt=😀>",
            "![Cat](https://example.org/c.png) 😀",
        ),
        ("<a href=/p><div>New</div><h3>Card</h3></a>", "New\n\n### [Card](https://example.org/p)"),
        ("<h2><a href=#a>Title</a> <a href=#a>Permalink</a><a href=#a>#</a></h2>", "## Title"),
        (
            "<ul><li>a<ul><li>b</ul><li><p>c<p>d</ul><ol start=9><li>e<li>f</ol>",
            "- a\n  - b\n- c\n\n  d\n\n9. e\n10. f",
        ),
        (
            "<blockquote><p>a<blockquote>b</blockquote></blockquote><blockquote>c",
            "> a\n>\n> > b\n\n> c",
        ),
        (
            "<dl><dt>-a<dt>--all<dd><p>Every one.<dt>-b<dd>None.</dl>",
            "- -a  \n  --all\n\n  Every one.\n\n- -b\n\n  None.",
        ),
    ],
)
def test_markup_keeps_its_meaning(html, expected, markdown):
    assert markdown(html) == expected


@pytest.mark.parametrize(
    "html",
    [
        "<div class=highlight-python><div class=highlight><pre>if a:\n\n\tb</pre></div></div>",
        "<pre><code class='hljs python'>if a:<br><br>\tb<button>Copy</button></code></pre>",
        "<pre data-lang=Python><span class=line>if a:</span>\n<span class=line></span>\n<span class=line>\tb</span></pre>",
        "<pre class=language-python><span class=line>if a:</span><span class=line></span><span class=line>\tb</span></pre>",
        "<pre class=language-python><div class=token-line>if a:<br></div><div class=token-line><br></div><div class=token-line>\tb<br></div></pre>",
        "<pre class='line-numbers lang-python'><span class=line><span class=ln>1</span>if a:\n</span><span class=line><span class=ln>2</span>\n</span><span class=line><span style='user-select: none'>3</span>\tb\n</span></pre>",
        "<div class=highlight-python><table><tr><td class=linenos><pre>1\n2\n3</pre><td><pre>if a:\n\n\tb</pre></table></div>",
        "<div class=cm-content data-language=python><div class=cm-line>if&nbsp;a:</div><div class=cm-line></div><div class=cm-line>\tb</div></div>",
        "<table class='js-file-line-container lang-python'><tr><td class=blob-num>1<td class=blob-code>if a:<tr><td class=blob-num>2<td class=blob-code>\n<tr><td class=blob-code>\tb</table>",
        "<code class=language-python>if a:\n\n\tb</code>",
    ],
)
def test_code_from_any_highlighter(html, markdown):
    assert markdown(html) == "```python\nif a:\n\n\tb\n```"


def test_two_dialects_in_one_block_are_not_glued(markdown):
    html = "<pre><code class='language-js mjs'>a();</code><code class='language-js cjs'>b();</code></pre>"
    assert markdown(html) == "```js\na();\n\nb();\n```"


@given(
    st.text("ab`~ \t\n<&>-#|\\\xa0"),
    st.sampled_from(["{}", "<ul><li>a{}</ul>", "<ol><li>{}", "<dl><dt>a<dd>{}"]),
)
def test_code_survives_character_for_character(text, place):
    code = f"x{text}x"
    body = place.format(f"<pre>{escape(code)}</pre>").encode()
    tokens = READER.parse(convert(body, content_type="text/html;charset=utf-8").unwrap().markdown)
    assert [token.content for token in tokens if token.type == "fence"] == [code + "\n"]


@given(
    st.lists(st.sampled_from([*"ab1.)*_`~<>&#-+=|[]!: \n", "amp;", "](x)"]), max_size=12).map(
        "".join
    )
)
@example(" * a")
@example(" * * * ")
def test_plain_text_is_never_read_as_markup(text):
    tokens = READER.parse(convert(f"<p>{escape(text)}".encode()).unwrap().markdown)
    read = "".join(part.content for token in tokens for part in token.children or ())
    assert read == " ".join(text.split())


@pytest.mark.parametrize(
    ("html", "rows"),
    [
        ("<tr><th>A<th>B<tr><td rowspan=2>x<td>1<tr><td>2|3", ["A | B", "x | 1", r"x | 2\|3"]),
        (
            "<tr><th>A<th colspan=2>B<tr><td>x<td>1<td>2<tr><td colspan=3>all",
            ["A | B | B", "x | 1 | 2", "all |  | "],
        ),
        (
            "<tr><th>A<th>B<th>C<tr><td>x<td rowspan=0>y<td>z<tr><td><td>w",
            ["A | B | C", "x | y | z", " | y | w"],
        ),
        ("<tr><th>A<th colspan=999999999999>B<tr><td>x<td>y", ["A | B", "x | y"]),
        (
            "<tr><th>Size<td>9<tr><th>Mass<td><ul><li>1<li>2</ul>",
            [" | ", "Size | 9", "Mass | 1<br>2"],
        ),
        ("<tr><td><b>A</b><td><b>B</b><tr><td>x", ["**A** | **B**", "x | "]),
    ],
)
def test_each_value_stays_under_its_heading(html, rows, markdown):
    lines = markdown(f"<table>{html}</table>").split("\n")
    assert [line[2:-2] for line in lines if "---" not in line] == rows


def test_a_caption_and_code_in_a_cell(markdown):
    html = "<table><caption>Uses</caption><tr><th>A<th>B<tr><td>x<td><pre>a:\n  b</pre></table>"
    assert markdown(html) == "Uses\n\n| A | B |\n| --- | --- |\n| x | `a: b` |\n\n```\na:\n  b\n```"


@pytest.mark.parametrize("table", ["<table>", "<table role=presentation>"])
def test_a_layout_table_becomes_blocks(table, markdown):
    html = f"{table}<tr><td>Side<td><h2>Title</h2><p>Text<table><tr><th>A<tr><td>1</table></table>"
    assert markdown(html) == "Side\n\n## Title\n\nText\n\n| A |\n| --- |\n| 1 |"


def test_the_title_and_anchors(document):
    page = document(
        "<title> A\n title </title><h1>One</h1><section id=b><h2>Two</h2></section><p id=end>"
    )
    assert (page.title, page.anchors) == ("A title", {"b": page.markdown.index("## Two")})
    assert document("<h1>Only <i>this</i></h1>").title == "Only this"
    assert document("<a href='/a b'>x</a>", url="").markdown == "[x](/a%20b)"
