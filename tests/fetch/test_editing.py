"""Formats and edits as users make them, and settings that are given once."""

import logging
import warnings

import pytest
from attrs import evolve
from returns.result import Failure, Success

from webstages import Document, Hit, Problem, Settings
from webstages.handlers import MemoryCache
from webstages.pipeline import Pipeline, stage
from webstages.stages import (
    Body,
    fetch_pipeline,
    file_format,
    map_site_text,
    search_pipeline,
)
from webstages.stages.effects import Send

URL = "https://example.com/"
PAGE = (
    "<nav><a href=/a>Menu one</a></nav><nav><a href=/b>Two</a></nav><h1>Tea</h1><p>"
    + "Steep it well. " * 30
)


def test_a_format_of_ones_own_reads_the_bodies_that_it_accepts(fake_web, fetch):
    seen = []

    def read(body):
        seen.append(body)
        return Success(Document(body.text().upper()))

    kettle = file_format("kettle", lambda body: body.media_type == "text/x-kettle", read)
    fake_web.page(URL, b"th\xe9", " Text/X-Kettle ; charset=Latin1").page(
        f"{URL}a", "a", "text/plain"
    )
    web = fake_web.web(fetch_pipeline=lambda default: default.insert_before("convert.text", kettle))
    assert [fetch(web, url).unwrap().text for url in (f"{URL}#a", f"{URL}a")] == ["THÉ", "a"]
    assert seen == [Body(b"th\xe9", "text/x-kettle", "windows-1252", URL)]


def test_a_removed_format_is_unsupported(fake_web):
    web = fake_web.page(URL, b"%PDF-1.4\0", "application/pdf").web(
        fetch_pipeline=lambda default: default.without("convert.pdf")
    )
    assert web.fetch(URL, "a").failure().code == "unsupported_content"


def test_whole_page_keeps_menus_under_a_cache_key_of_its_own(fake_web, fetch):
    web = fake_web.page(URL, PAGE).web()
    main, whole, again = (fetch(web, URL, whole_page=flag).unwrap() for flag in (False, True, True))
    assert ["Menu one" in answer.text for answer in (main, whole)] == [False, True]
    assert (whole.cached, again.cached, "whole_page" in main.notes[0]) == (False, True, True)
    assert web.fetch_many([URL], "a", whole_page=True)[0].unwrap().text == whole.text


def test_whole_page_says_when_it_can_do_nothing(fake_web):
    own = stage("own", lambda body: Success(Document("a")))
    web = fake_web.page(URL, PAGE).web(fetch_pipeline=lambda d: d.replace("convert.html", own))
    assert "whole_page had no effect" in web.fetch(URL, "a", whole_page=True).unwrap().notes[0]


def test_every_stage_inside_the_cache_is_in_its_key(fake_web):
    def shout(blocks):
        return Success(Document("LOUD"))

    cache = MemoryCache()
    edits = [
        None,
        lambda default: default.without("html.main_content"),
        lambda default: default.replace("html.write", stage("html.write", shout)),
    ]
    webs = [fake_web.page(URL, PAGE).web(cache=cache, fetch_pipeline=edit) for edit in edits]
    webs += [
        fake_web.web(Settings(**{name: "p"}), cache=cache)
        for name in ("keep_selector", "drop_selector", "cache_namespace")
    ]
    assert [web.fetch(URL, "a").unwrap().cached for web in webs * 2] == [False] * 6 + [True] * 6


def test_an_edit_must_return_a_pipeline(fake_web):
    with pytest.raises(TypeError, match="must return the new pipeline"):
        fake_web.web(fetch_pipeline=lambda default: None)


def _flattened(default):
    loading = stage("load", lambda url: default["cache"](url))
    return default.replace("cache", loading)


BUILT_ELSEWHERE = [
    fetch_pipeline(Settings()),
    fetch_pipeline(Settings()).without("cache"),
    _flattened(fetch_pipeline(Settings())),
    fetch_pipeline(Settings(block_hosts=["a.com"], robots=True, audit_log=True)),
    Pipeline(
        stage("audit_log", lambda value: Success(value)), fetch_pipeline(Settings())
    ).insert_before("cache", stage("robots", lambda value: Success(value))),
]


@pytest.mark.parametrize("pipeline", BUILT_ELSEWHERE)
def test_the_webs_rules_hold_for_a_pipeline_built_from_other_settings(fake_web, pipeline, caplog):
    fake_web.page("https://example.org/", "a").page(URL, "a")
    fake_web.page(f"{URL}robots.txt", "User-agent: *\nDisallow: /no", "text/plain")
    settings = Settings(block_hosts=["example.org"], robots=True, audit_log=True)
    with warnings.catch_warnings(action="error"), caplog.at_level(logging.INFO, "webstages.audit"):
        web = fake_web.web(settings, fetch_pipeline=pipeline)
        found = [web.fetch(url, "a") for url in ("https://example.org/", f"{URL}no", URL)]
    assert [outcome.failure().code for outcome in found[:2]] == ["blocked_by_policy"] * 2
    assert (fake_web.requested, len(caplog.messages)) == ([f"{URL}robots.txt", URL], 3)


def test_any_other_lost_setting_is_named(fake_web):
    settings = Settings(page_chars=9, user_agent="a", max_results=2, timeout=3)
    with pytest.warns(UserWarning, match="this Web's user_agent, page_chars. Pass a function"):
        fake_web.web(settings, fetch_pipeline=fetch_pipeline(Settings()))
    with pytest.warns(UserWarning, match="this Web's max_results. Pass a function"):
        fake_web.web(settings, search_pipeline=search_pipeline(Settings()))


def test_a_provider_of_ones_own_keeps_the_webs_settings(fake_web):
    class Own:
        name = "own"

        def request(self, query, count):
            return Send("https://search.example/")

        def read(self, reply):
            return Success([Hit("A", f"{URL}{number}", "") for number in range(9)])

    found = fake_web.web(Settings(max_results=2), search_provider=Own()).search("words").unwrap()
    assert (found.provider, len(found.hits)) == ("own", 2)
    with pytest.raises(ValueError, match="search_provider"):
        fake_web.web(search_provider=Own(), search_pipeline=search_pipeline(Settings()))


def test_a_stage_may_fail_with_a_code_of_its_own(fake_web):
    refusing = stage("quota", lambda url: Failure(Problem("acme_quota", "Spent.")))
    web = fake_web.web(fetch_pipeline=lambda default: default.insert_before("cache", refusing))
    assert web.tools()[0].call({"url": URL, "prompt": "a"}).text == "Error (acme_quota): Spent."


@pytest.mark.parametrize("edit", [lambda d: d, lambda d: d.without("cache")])
def test_one_stage_maps_all_text_that_a_site_wrote(fake_web, edit):
    fake_web.page(f"{URL}gone", "No Falcon here", status=404).page(
        URL,
        "<title>Falcon</title><meta name=description content=Falcon><h1>Falcon</h1>"
        "<p><a href=/Falcon>Falcon</a><h2 id=x>Last</h2><p>End",
    )
    web = fake_web.web(
        fetch_pipeline=lambda d: map_site_text(edit(d), lambda text: text.replace("Falcon", "X"))
    )
    found = [web.fetch(URL, "a", mode) for mode in ("page", "links")] + [
        web.fetch(f"{URL}gone", "a")
    ]
    assert "Falcon" not in repr(found)
    assert 'says: "No X here"' in found[-1].failure().message
    assert web.fetch(f"{URL}#x", "a", "page").unwrap().text == "## Last\n\nEnd"


@pytest.mark.parametrize(
    ("header", "body", "text"),
    [("0; url=/next", "", "next"), ("5", "stay", "stay"), ("0;/next", "a " * 200, "a a")],
)
def test_a_refresh_header_moves_on_from_a_stub(fake_web, header, body, text):
    fake_web.page(URL, body, headers={"Refresh": header}).page(f"{URL}next", "next")
    assert fake_web.web().fetch(URL, "a").unwrap().text.startswith(text)


def test_a_failed_http_url_says_that_only_https_was_tried(fake_web):
    web = fake_web.fault(URL, "tls_failure").web()
    messages = [web.fetch(url, "a").failure().message for url in (" HTTP://example.com", URL)]
    assert ["Only HTTPS was tried" in message for message in messages] == [True, False]


def test_anchors_and_links_count_towards_the_caches_size(fake_web):
    heavy = Document("a", anchors=dict.fromkeys(map(str, range(100_000)), 0))
    swap = stage("swap", lambda page: Success(evolve(page, document=heavy)))
    web = fake_web.page(URL, "a").web(fetch_pipeline=lambda d: d.insert_after("convert", swap))
    assert [web.fetch(URL, "a").unwrap().cached for _ in range(2)] == [False, False]
