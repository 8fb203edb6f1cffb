"""What main-content extraction drops stays within reach, and passes every filter."""

import pytest
from attrs import evolve
from returns.result import Success

from tests.convert.html.test_posts import post
from webstages import Settings
from webstages.handlers import MemoryCache
from webstages.handlers.cache.memory import entry_for
from webstages.pipeline import stage
from webstages.policies import Outcome, Secret, Target, normalize_url
from webstages.policies.cache import MAX_BYTES
from webstages.stages import Page, html_rule, map_site_text
from webstages.stages.page import Document, with_extras
from webstages.testing import FakeWeb

URL = "https://example.com/"
PROSE = "<p>The workshop has made these by hand for many years, and the method has hardly changed."


def page(menu="", inside=""):
    return (
        f"<nav><ul><li><a href=/a>Home</a><li><a href=/b>Shop</a>{menu}</ul></nav>"
        f"<main><h1>Lamps</h1>{PROSE * 9}{inside}</main>"
        "<div class=cookie-consent>We use 10<sup>2</sup> cookies. <a href=/c>Settings</a></div>"
    )


def test_it_has_dropped_blocks_menus_and_buttons(document):
    menu = "<li>Only <b>$</b><b>35</b><i>.00</i><li>12<li>34 *a*"
    made = document(page(menu, "<div><button>Add to basket</button></div>"))
    assert made.left_out == (
        "We use 10^2 cookies. Settings\n\nHome Shop Only $35.00 12 34 \\*a\\*\n\nAdd to basket"
    )
    assert not {"cookies.", "Shop", "basket"} & set(made.markdown.split())
    assert document(page(menu), main_content=False).left_out == ""


def test_a_dropped_table_keeps_each_row_together(document):
    table = "<table><tr><th>Name<th>Days<tr><td>session<td>30<tr><td>theme<td>365</table>"
    made = document(page().replace("We use", f"{table}We use"))
    assert made.left_out.startswith("Name Days\n\nsession 30\n\ntheme 365\n\nWe use")


@pytest.mark.parametrize(
    "hidden",
    [
        "<li hidden>secret",
        "<li>Sale <span style='display: none'><b>secret</b></span> now",
        "<li class=d-none>secret",
        "<li><span class=sr-only>secret</span>",
        "<li><span style=font-size:0>secret</span>",
        "<li><script>secret</script><style>secret</style><template>secret</template>",
        "<li><dialog>secret</dialog><div popover>secret</div><!-- secret -->",
        "<li><svg><title>secret</title></svg><iframe>secret</iframe>se\U000e0041cre",
    ],
)
def test_hidden_text_stays_out(hidden, document):
    left_out = document(page(hidden, f"<div><button>Buy<ul>{hidden}</ul></button></div>")).left_out
    assert "Shop" in left_out
    assert "secret" not in left_out
    assert left_out.isascii()


def test_what_a_click_opens_in_a_menu_is_in(document):
    menu = "<li><a href=# aria-controls=m>More</a><ul id=m hidden><li>Repairs</ul>"
    assert "More Repairs" in document(page(menu)).left_out


def test_what_selectors_and_rules_removed_stays_out(document):
    rule = html_rule("no shop", "[href='/b'], .cookie-consent", lambda element: "")
    edited = document(page(), edit=lambda default: default.insert_after("html.parse", rule))
    dropped = document(page(), drop="[href='/b'], .cookie-consent")
    assert edited.left_out == dropped.left_out == "Home"
    assert document(page(), keep="main").left_out == ""


def load(html, edit):
    web = FakeWeb().page(URL, html).web(Settings(), fetch_pipeline=edit)
    return web.load(URL).unwrap().document


def redact(text):
    return text.replace("ann", "someone").replace("Shop", "x")


def test_it_passes_map_site_text_and_so_do_posts():
    html = f"<nav>Shop</nav><h1>Pump</h1><main>{post('ann')}{post('bob')}{post('cy')}</main>"
    made = load(html, lambda default: map_site_text(default, redact))
    assert made.is_as_converted
    assert made.left_out.endswith("x")
    assert [one.author for one in made.posts] == ["someone", "bob", "cy"]
    assert made.markdown[made.posts[2].start : made.posts[2].end].endswith("so free it.")


def test_map_site_text_does_not_bring_back_what_another_stage_made_unusable():
    cut = stage("cut", lambda one: Success(evolve(one, markdown=one.markdown[:50])))
    made = load(page(), lambda default: map_site_text(default.insert_after("html.write", cut), str))
    assert not made.is_as_converted
    assert made.left_out == ""


def test_a_secret_that_only_a_menu_echoes_is_hidden():
    def signed(target: Target) -> Outcome[Target]:
        return Success(evolve(target, headers={"x-key": Secret("tok12345")}))

    made = load(
        page("<li>tok12345"), lambda default: default.insert_after("address", stage("sign", signed))
    )
    assert made.is_as_converted
    assert made.left_out.endswith("Shop [hidden]")


def test_it_counts_in_the_cache_and_goes_before_the_page_does():
    def stored(size):
        document = with_extras(Document("a" * (MAX_BYTES - 1000)), "b" * size, ())
        cache = MemoryCache()
        cache.store("key", Page(normalize_url(URL).unwrap(), document))
        return cache.recall("key")

    assert entry_for("key", stored(1000), 0).size == MAX_BYTES
    assert stored(1000).document.is_as_converted
    assert not stored(1001).document.is_as_converted
