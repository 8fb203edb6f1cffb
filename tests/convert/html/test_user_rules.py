"""Rules of a user's own, built-in rules switched off, and `convert(edit=)`."""

import re
from pathlib import Path

import pytest
from attrs import evolve
from returns.result import Success

from webstages import Document, Settings, convert
from webstages.handlers import MemoryCache
from webstages.pipeline import stage, wrapper
from webstages.stages import Page, file_format, html_rule, map_site_text, without_html_rules
from webstages.stages.convert.html import user_rules
from webstages.stages.convert.html.rules import OPTIONAL_RULES
from webstages.stages.effects import Note
from webstages.testing import FakeWeb

URL = "https://example.com/"
DOT = '<span class="x" data-state="up"></span>'
STATE = html_rule("state", ".x", lambda element: element.attr("data-state"))


def adding(*stages):
    """An edit that puts the stages after `html.parse`, in this order."""

    def edit(default):
        for added in reversed(stages):
            default = default.insert_after("html.parse", added)
        return default

    return edit


def giving(text, selector=".x", name="giving"):
    return html_rule(name, selector, lambda element: text)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<p>API<span class=x></span>now", "API new now"),
        ("<p>a<span class=x>old</span>b", "anewb"),
        ("<p>a<span class=x> old </span>b", "a new b"),
        (
            "<p>a <a class=x href=/u>old</a> <del class=x>old</del> <code class=x>old</code>",
            "a new new new",
        ),
        ("<p>a <a href=/u><img class=x src=i.png alt=old></a>", "a [new](https://example.com/u)"),
        (
            "<p>a <svg class=x><path/></svg> <input class=x> <button class=x>Copy</button>",
            "a new new new",
        ),
        (
            "<p>a <canvas class=x></canvas> <i class='x icon-check'></i><br class=x>b",
            "a new new new b",
        ),
        ("<p>a <span class='x sr-only'>old</span>", "a new"),
        ("<h2 class=x>old</h2><p>a", "## new\n\na"),
        ("<p>a<nav class=x><a href=/u>old</a></nav>b", "a\n\nnew\n\nb"),
        ("<p>a<ul class=x><li>old</ul><table class=x><tr><td>1<td>2</table>", "a\n\nnew\n\nnew"),
        ("<ol start=3><li class=x>old<li>b</ol>", "3. new\n4. b"),
        (
            "<pre>f(<b class=x>old</b>)\n<span class=x>old\n</span>g</pre>",
            "```\nf(new)\nnew\ng\n```",
        ),
        ("<pre><code class='x language-c'>old</code></pre>", "```c\nnew\n```"),
        ("<p>a <code>f(<b class=x>old</b>)</code>", "a `f(new)`"),
        ("<p>a <select><option class=x>old<option>b</select>", "a new; b"),
    ],
)
def test_text_stands_for_the_element(markdown, html, expected):
    assert markdown(html, edit=adding(giving("new")), url=URL) == expected


@pytest.mark.parametrize(
    ("cells", "text", "row"),
    [
        ("<tr><td class=x>1<td>2<td>3", "a|b", r"| a\|b | 2 | 3 |"),
        ("<tr><td class=x>1<td>2<td>3", "", "| | 2 | 3 |"),
        ("<tr><td class=x colspan=2>1<td>3", "new", "| new | new | 3 |"),
        ("<tr class=x><td>1<td>2<td>3", "new", "9 | | new |"),
        ("<tbody class=x><tr><td>1<td>2<td>3<tr><td>4", "new", "9 | | new |"),
    ],
)
def test_cells_keep_their_columns(markdown, cells, text, row):
    table = f"<table><tr><th>A<th>B<th>C<tr><td>7<td>8<td>9{cells}</table>"
    shown = " ".join(markdown(table, edit=adding(giving(text))).split())
    assert row in shown
    assert "| 7 | 8 | 9 |" in shown


@pytest.mark.parametrize("text", ["# *a* [b](c) <script>d</script> &amp; `e`", "1. a\n\n- b"])
def test_text_is_never_markup(markdown, text):
    written = text.replace("&", "&amp;").replace("<", "&lt;")
    assert markdown("<p class=x>old", edit=adding(giving(text))) == markdown(f"<p>{written}")


def test_a_dropped_element_is_noted_and_none_changes_nothing(document):
    html = "<ol><li class=x>a<li>b <img class=x alt=c src=c.png></ol>"
    dropped = document(html, edit=adding(giving("")))
    assert dropped.markdown == "2. b"
    assert "Left out: 2 elements that an HTML rule dropped." in dropped.notes
    assert document(html, edit=adding(giving(None))) == document(html)


@pytest.mark.parametrize(
    "hidden",
    [
        "<span class=x hidden>old</span>",
        "<img class='x d-none' alt=old>",
        "<div style='display:none'><b class=x>old</b></div>",
        "<dialog class=x>old</dialog>",
        "<script class=x>old</script><template class=x>old</template><input class=x type=hidden>",
    ],
)
def test_what_is_hidden_stays_hidden(markdown, hidden):
    assert markdown(f"<p>a</p>{hidden}", edit=adding(giving("new"))) == "a"


def test_rules_act_in_what_a_click_reveals(markdown):
    html = f"<p>a</p><div role=tabpanel hidden>It is {DOT}</div>"
    assert markdown(html, edit=adding(STATE)) == "a\n\nIt is up"


def test_what_a_rule_sees(document):
    seen = []
    html = (
        "<DIV class='x  y' Data-A=1 itemscope> a<b>b</b><p>c<br>d</p>e<i hidden>f</i><!--g-->"
        "<script>h</script></DIV><pre class=x>a\n  b<br>c</pre><svg class=x viewBox=2 xlink:href=3>"
    )
    document(html, edit=adding(html_rule("see", ".x", seen.append)), main_content=False)
    box, code, drawing = seen
    assert (box.tag, box.text(), code.text()) == ("div", "ab c d e", "a\n  b\nc")
    assert [*map(box.attr, ("class", "DATA-a", "itemscope", "id"))] == ["x  y", "1", "", None]
    assert [*map(drawing.attr, ("viewbox", "viewBox", "xlink:href"))] == ["2", "2", "3"]
    with pytest.raises(AttributeError):
        box.tag = "p"


def test_the_first_rule_with_an_answer_wins_and_the_outer_element(markdown):
    rules = [giving(text, name=f"rule {text}") for text in (None, "one", "two")]
    assert markdown("<p class=x>old", edit=adding(*rules)) == "one"
    outer = html_rule("outer", "p", lambda element: element.text().upper())
    assert markdown("<p>a <b class=x>b</b>", edit=adding(rules[1], outer)) == "A B"


def test_rules_act_on_what_keep_and_drop_leave(markdown):
    loud = html_rule("loud", "p, img", lambda element: element.text().upper() or "picture")
    html = f"<p>a <b class=ad>b</b></p><img class=ad><div>c {DOT}</div>"
    assert markdown(html, edit=adding(loud, STATE), drop=".ad") == "A\n\nc up"
    assert markdown(html, edit=adding(loud, STATE), keep=".x") == "up"


def test_a_rule_s_text_is_content(document):
    words = "The bridge closes to lorries from next month, the council has decided. " * 5
    html = "<nav><a href=/>Home</a></nav><div class=x></div><script src=app.js></script>"
    read = document(html, edit=adding(giving(words)))
    assert (read.markdown, read.is_shell) == (words.strip(), False)


def test_nested_matches_visit_each_element_once(markdown, monkeypatch):
    asked = []
    monkeypatch.setattr(user_rules, "is_hidden", asked.append)
    reading = html_rule("reading", "div", lambda element: element.text() and None)
    assert markdown("<div>" * 100 + "<b>a</b> " * 100, edit=adding(reading)).count("a") == 100
    assert len(asked) < 200


def test_the_text_that_rules_read_is_bounded(converter, monkeypatch):
    monkeypatch.setattr(user_rules, "_MAX_TEXT_CHARS", 10_000)
    edit = adding(html_rule("reading", "div", lambda element: element.text() and None))
    refused = convert(b"<div>" * 100 + b"a" * 1000, converter=converter, edit=edit).failure()
    assert (refused.code, "10,000 characters" in refused.message) == ("too_large", True)


@pytest.mark.parametrize(
    ("function", "bug"), [(lambda element: 1 / 0, ZeroDivisionError), (lambda _: 1, TypeError)]
)
def test_a_rule_that_raises_is_named(document, function, bug):
    with pytest.raises(bug) as raised:
        document(DOT, edit=adding(html_rule("broken", ".x", function)))
    assert "in stage 'broken'" in raised.value.__notes__


def test_mistakes_are_refused_when_the_stage_is_made():
    with pytest.raises(ValueError, match=r"'dots' is not valid CSS: it ends too early"):
        html_rule("dots", "span >", str)
    with pytest.raises(TypeError, match="a function"):
        html_rule("dots", "span", "text")
    with pytest.raises(ValueError, match=r"named 'strike'\. Rules: accepted answer, .* struck"):
        without_html_rules("struck", "strike")


def test_built_in_rules_are_switched_off(markdown):
    html = "<p><span class=line-through>a</span> <span hidden>b</span> <img alt=c src=c.png>"
    first, second = without_html_rules(" Struck "), without_html_rules("hidden", "image")
    assert markdown(html, edit=adding(first)).startswith("a !")
    assert markdown(html, edit=adding(first, second)) == "a b"
    assert markdown(html).startswith("~~a~~ !")
    assert without_html_rules("former_price").name == without_html_rules("former price").name


def test_any_rule_can_be_off_while_the_others_work(markdown):
    html = (
        "<div role=tablist><button role=tab aria-controls=a>A</button><button role=tab "
        "aria-controls=b>B</button></div><p id=a>1<sup>1</sup>/<sub>2</sub><p id=b hidden>b<hr>"
        "<ol><li>c</ol><pre>d</pre><p>end<script>code</script>"
    )
    for names in (*zip(OPTIONAL_RULES), OPTIONAL_RULES):
        assert markdown(html, edit=adding(without_html_rules(*names))).endswith("end")


def test_the_manual_lists_the_built_in_rules():
    manual = (Path(__file__).parents[3] / "docs/stages.md").read_text()
    rows = manual.partition("| built-in rule |")[2].partition("\n\n")[0]
    first_cells = " ".join(re.findall(r"(?m)^\| (.*?) \|", rows))
    assert sorted(re.findall("`(.*?)`", first_cells)) == sorted(OPTIONAL_RULES)


def test_only_the_same_rule_shares_a_cache_entry():
    fake, cache = FakeWeb().page(URL, "<p><b>a</b> <i class=strike>b</i>"), MemoryCache()

    def fetched(*stages, **options):
        web = fake.web(cache=cache, fetch_pipeline=adding(*stages))
        answer = web.fetch(URL, "What?", **options).unwrap()
        return answer.text, answer.cached

    def keyed(selector):
        return html_rule("keyed", selector, lambda element: "k", key="v1")

    same = giving("1", "b")
    assert fetched(same) == ("1 ~~*b*~~", False)
    assert fetched(same) == ("1 ~~*b*~~", True)
    assert fetched(same, whole_page=True) == ("1 ~~*b*~~", False)
    assert fetched(giving("2", "b")) == ("2 ~~*b*~~", False)
    assert [fetched(keyed(tag))[1] for tag in "bib"] == [False, False, True]
    assert [fetched(without_html_rules(name))[1] for name in ("struck", "icon")] == [False, False]


def test_one_edit_serves_convert_and_web(converter):
    def edit(default):
        shout = file_format(
            "shout",
            lambda body: body.media_type == "text/x-shout",
            lambda body: Success(Document(body.text().upper())),
        )
        signed = stage(
            "signed",
            lambda page: Success(
                evolve(page, document=Document(f"{page.document.markdown} (signed)"))
            ),
        )
        edited = adding(STATE)(default).insert_before("convert.text", shout)
        edited = edited.insert_after("credentials", stage("any_url", lambda url: Success(url)))
        return map_site_text(edited.insert_after("convert", signed), str.title)

    for kind, body in (("text/html", f"<p>it is {DOT}"), ("text/x-shout", "it is up")):
        fake = FakeWeb().page(URL, body, content_type=kind)
        web = fake.web(Settings(converter=converter), fetch_pipeline=edit)
        alone = convert(body.encode(), content_type=kind, converter=converter, edit=edit).unwrap()
        assert alone.markdown == web.fetch(URL, "What?").unwrap().text == "It Is Up (Signed)"


def test_convert_runs_a_replaced_convert_stage_and_needs_no_cache():
    own = stage("convert", lambda got: Success(Page(got.url, Document(got.reply.body.decode()))))
    edited = convert(b"<p>a", edit=lambda default: default.without("cache").replace("convert", own))
    assert edited.unwrap().markdown == "<p>a"
    with pytest.raises(TypeError, match="must return the new pipeline"):
        convert(b"<p>a", edit=lambda default: None)


def test_convert_runs_the_stages_before_and_around_the_formats():
    def relabel(got):
        return Success(evolve(got, reply=evolve(got.reply, headers={"content-type": "text/html"})))

    def titled(formats, got):
        page = (yield from formats(got)).unwrap()
        return Success(evolve(page, document=evolve(page.document, title="Mine")))

    def edit(default):
        around = default.replace("convert", wrapper("titled", titled, default["convert"]))
        return around.insert_after("size", stage("relabel", relabel))

    read = convert(b"a <a href=/b>b</a>", content_type="text/plain", edit=edit).unwrap()
    assert (read.title, read.markdown) == ("Mine", "a [b](/b)")


def test_a_stage_changes_elements_alike_on_both_engines(markdown):
    def change(parsed):
        bold, link, gone, emptied = parsed.root.iter_elements(("b", "a", "u", "s"))
        bold.text, bold.tag = f"<{bold.text}> {bold.attr('class')}", "em"
        link.attrs["href"] = "/new"
        del link.attrs["hidden"]
        gone.extract()
        emptied.clear()
        assert [element.tag for element in parsed.root.iter_elements("span")] == ["span"]
        return Success(parsed)

    html = "<p><b class='k l'>a<i>b</i></b> <a hidden>c</a> <u>d</u><s>e</s><span>f</span>"
    expected = markdown("<p><em>&lt;ab> k l</em> <a href=/new>c</a> f")
    assert markdown(html, edit=adding(stage("change", change))) == expected


def test_convert_keeps_the_note_that_a_stage_yields():
    def remark(parsed):
        yield from Note("Checked.")
        return Success(parsed)

    assert convert(b"<p>a", edit=adding(stage("remark", remark))).unwrap().notes == ("Checked.",)
