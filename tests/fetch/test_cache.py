import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from attrs import evolve
from returns.result import Failure, Success

from webstages import Document, Problem, Settings
from webstages.handlers.cache.memory import MemoryCache
from webstages.handlers.cache.shared import decode, encode
from webstages.pipeline import stage
from webstages.policies import Url
from webstages.stages import Page, fetch_pipeline
from webstages.stages.effects import Summarize

URL = "https://example.com/"
MB = 1_048_576


def is_cached(web, url=URL, **options):
    return web.fetch(url, "a", "outline", **options).unwrap().cached


def test_a_repeat_makes_no_request_for_15_minutes_even_through_redirects(fake_web):
    web = fake_web.redirect(URL, "/b").page(f"{URL}b", "text").web()
    assert not is_cached(web)
    fake_web.effects.clear()
    fake_web.clock.advance(899)
    assert is_cached(web, "http://EXAMPLE.com/#x")
    assert fake_web.effects == []
    fake_web.clock.advance(1)
    assert not is_cached(web)


def test_64_pages_are_held_and_the_least_recently_used_goes(fake_web):
    web = fake_web.web()
    for number in range(65):
        fake_web.redirect(f"{URL}to/{number}", f"/{number}").page(f"{URL}{number}", "text")
    assert not any(is_cached(web, f"{URL}to/{number}") for number in range(64))
    assert is_cached(web, f"{URL}0")
    assert not is_cached(web, f"{URL}64")
    assert [is_cached(web, f"{URL}{number}") for number in (0, 2, 1)] == [True, True, False]


@pytest.mark.parametrize(("size", "fits"), [(8 * MB, True), (8 * MB + 2, False)])
def test_8_mb_are_held(fake_web, size, fits):
    web = fake_web.page(URL, "small").page(f"{URL}big", "é" * (size // 2), "text/plain").web()
    assert [is_cached(web), is_cached(web, f"{URL}big")] == [False, False]
    assert (is_cached(web, f"{URL}big"), is_cached(web)) == (fits, not fits)


def test_failures_and_the_redirects_to_them_are_not_cached(fake_web):
    web = fake_web.redirect(URL, "/gone").web()
    assert web.fetch(URL, "a").failure().status == 404
    fake_web.page(URL, "mended")
    assert web.fetch(URL, "a").unwrap().text == "mended"


def test_summaries_are_not_cached(fake_web):
    web = fake_web.page(URL, "text").model("one", "two").web()
    assert [web.fetch(URL, "a").unwrap().text for _ in range(2)] == ["one", "two"]
    assert (len(fake_web.recorded(Summarize)), len(fake_web.requested)) == (2, 1)


def test_fresh_passes_by_the_cache_and_renews_it(fake_web):
    web = fake_web.page(URL, "old").web()
    web.fetch(URL, "a")
    fake_web.page(URL, "new")
    assert [web.fetch(URL, "a", fresh=f).unwrap().text for f in (False, True, False)] == [
        "old",
        "new",
        "new",
    ]


def test_a_cache_hit_does_not_pass_by_a_user_s_rule(fake_web):
    verdicts = [Success, lambda url: Failure(Problem("blocked_by_policy", "No."))]
    rule = stage("rule", lambda url: verdicts.pop(0)(url))
    web = fake_web.page(URL, "text").web(
        fetch_pipeline=fetch_pipeline(Settings()).insert_after("credentials", rule)
    )
    assert not is_cached(web)
    assert web.fetch(URL, "a").failure().message == "No."


@pytest.mark.parametrize(
    "other",
    [
        {"allow_networks": "10.0.0.0/8"},
        {"converter": "html5lib"},
        {"main_content": False},
        {"user_agent": "x"},
    ],
)
def test_other_settings_do_not_share_entries(fake_web, other):
    cache = MemoryCache(fake_web.page(URL, "text").clock)
    webs = [
        fake_web.web(Settings(**values), cache=cache) for values in (other, {}, {"max_results": 1})
    ]
    assert [is_cached(web) for web in webs] == [False, False, True]


def test_a_stage_that_shortens_a_page_leaves_no_fragment_past_its_end(fake_web):
    def shorten(page):
        return Success(evolve(page, document=evolve(page.document, markdown="Short")))

    fake_web.page("https://example.com/", "<p>A first paragraph.<p id=end>The end.")
    mine = fetch_pipeline(Settings()).insert_after("convert", stage("shorten", shorten))
    answer = (
        fake_web.web(fetch_pipeline=mine).fetch("https://example.com/#end", "a", "page").unwrap()
    )
    assert (answer.text, "no section" in answer.notes[0]) == ("Short", True)
    page = Page(Url("example.com"), Document("Short", anchors={"start": 0, "end": 20}))
    assert decode(encode(page)).document.anchors == {"start": 0}


def test_a_page_that_fresh_found_gone_is_not_served_again(fake_web):
    web = fake_web.page_replies(URL, "<p>old", 410).web()
    assert web.fetch(URL, "a").unwrap().text == "old"
    assert web.fetch(URL, "a", fresh=True).failure().status == 410
    assert web.fetch(URL, "a").failure().status == 410


@pytest.mark.parametrize("whole_page", [False, True])
def test_fresh_drops_the_other_form_for_every_web_on_the_cache(fake_web, whole_page):
    fake_web.page_replies(URL, "<p>old", "<p>new")
    cache = MemoryCache()
    fake_web.web(cache=cache).fetch(URL, "a", whole_page=whole_page)
    fake_web.web(cache=cache).fetch(URL, "a", whole_page=not whole_page, fresh=True)
    assert fake_web.web(cache=cache).fetch(URL, "a", whole_page=whole_page).unwrap().text == "new"


@pytest.mark.parametrize("fresh", [False, True])
def test_an_older_download_does_not_replace_what_fresh_found(fake_web, fresh):
    began, may_end = threading.Event(), threading.Event()

    def get(effect, deadline):
        reply = fake_web.get(effect, deadline)
        if not began.is_set():
            began.set()
            may_end.wait(10)
        return reply

    web = fake_web.page_replies(URL, "<p>old", "<p>new").web(get=get)
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(web.fetch, URL, "a", fresh=fresh)
        began.wait(10)
        texts = [web.fetch(URL, "a", fresh=one).unwrap().text for one in (True, False)]
        may_end.set()
    assert slow.result().unwrap().text == "old"
    assert [*texts, web.fetch(URL, "a").unwrap().text] == ["new"] * 3
