"""With `main_content` off, every visible word and number comes out, in order, and none fused."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from webstages import convert

READER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
# `@` is a place for a visible word, and `%` for one that nobody sees.
INLINE = [
    *("<b>{}</b>", "<em>{}</em>", "<del>{}</del>", "<span class=x>{}</span>", "<q>{}</q>"),
    *("<span style=text-decoration:line-through>{}</span>", "<label>{}</label>", "<x-y>{}</x-y>"),
    "<span style=white-space:pre-line>{}\n@</span>",
]
TOUCHING = [
    *("@<sup>@</sup>", "@<sub>@</sub>@", "@<span style=vertical-align:super>@</span>", "@<br>@"),
    *(
        "@<span style=display:block>@</span>@",
        "<kbd>@</kbd><kbd>@</kbd>",
        "<code>@<sup>@</sup></code>",
    ),
    *("<a href=/a>@</a><a href=/b>@</a>", "<span class=flex><span>@</span><b>@</b></span>"),
    *("<span class=flex><b>@</b><b>@</b></span>", "<s class=mr-2>@</s><s>@</s>"),
    *(
        "@<span class=sidenote>@</span>",
        "@<button>@</button>@",
        "@<input value=@>@",
        "<code>@</code>",
    ),
    *(
        "<select><option>@<option>@</select>",
        "@<input type=checkbox>@",
        "@<span class=badge>@</span>",
    ),
    *("@ <span hidden>%</span> @", "<!--%-->@<script>%</script>", "<ruby>@<rt>@</rt></ruby>"),
    "<svg width=9><text y=1>@</text><text y=2>@</text></svg>",
]
BLOCKS = [
    *("<div>{}</div>", "<div>@{}@</div>", "<blockquote>{}</blockquote>", "<nav>{}</nav>"),
    *(
        "<ul><li>{}<li>@</ul>",
        "<ol reversed><li>@</li><div>@</div><li>{}</ol>",
        "<footer>{}</footer>",
    ),
    *("<dl><dt>@<dt>@<dd>{}</dl>", "<details><summary>@</summary>{}</details>"),
    *("<table><tr><th>@<th>@<tr><td>{}<td>@</table>", "<table><tr><td>@<td>{}</table>"),
    "<div role=table><div role=row><span role=cell>@</span><div role=cell>{}</div></div></div>",
    "<div role=list><div role=listitem>{}</div><span role=listitem>@</span></div>",
    "<div><button aria-expanded=false>@</button><div hidden>{}</div></div>",
    "<section>{}<p style=display:none>%</p><dialog>%</dialog></section>",
]
LEAVES = ["<p>{}</p>", "<h2>{}</h2>", "<div role=heading>{}</div>", "<div>{}</div><pre>@ @</pre>"]


def inside(templates, content):
    return st.builds(str.format, st.sampled_from(templates), content)


def several(content, gap):
    return st.lists(content, min_size=1, max_size=3).map(gap.join)


WORDS = st.recursive(
    st.sampled_from(["@", *TOUCHING]),
    lambda inner: inside(INLINE, several(inner, " ")),
    max_leaves=4,
)
PAGES = st.recursive(
    inside(LEAVES, WORDS), lambda inner: inside(BLOCKS, several(inner, "")), max_leaves=5
)


@pytest.mark.slow
@settings(max_examples=300)
@given(PAGES, st.randoms(use_true_random=False), st.sampled_from(["fast", "html5lib"]))
def test_every_visible_word_comes_out_in_order_and_unfused(template, random, converter):
    words = [
        random.choice(["w{}", "7{}", "ü{}"]).format(100 + n) for n in range(template.count("@"))
    ]
    html = template.replace("%", "unseen").replace("@", "{}").format(*words)
    options = {"converter": converter, "main_content": False, "link_urls": False}
    page = convert(html.encode(), content_type="text/html;charset=utf-8", **options).unwrap()
    shown = re.sub(r"<[^>]*>", " ", re.sub("</?(strong|em|s)>", "", READER.render(page.markdown)))
    assert re.findall(r"[^\W_]{4,}", shown) == words
