import json

import pytest
from attrs import evolve

from tests.fetch.test_accounts import with_token
from tests.support.servers import response
from webstages import Code, Hit, Settings
from webstages.stages.effects import Reply, Send
from webstages.testing import FakeWeb, record
from webstages.testing.fake_web import search_reply
from webstages.testing.recording import read_recording, send_key

URL = "https://example.com/"


def test_a_page_gives_its_replies_in_turn(fake_web):
    web = fake_web.page_replies(URL, 503, Code.TIMEOUT, "<h1>Up</h1>").web()
    first, second, *later = (web.fetch(URL, "a", fresh=True) for _ in range(4))
    assert (first.failure().status, second.failure().code) == (503, "timeout")
    assert [outcome.unwrap().text for outcome in later] == ["# Up", "# Up"]


def test_a_real_run_is_replayed_with_other_keys_and_holds_no_secret(site, endpoint, tmp_path):
    async def summarize(request):
        return f"About {request.prompt}"

    def run(web):
        urls = [site.url(path, "localhost") for path in ("/", "/", "/cut")]
        return [*(web.fetch(url, "tea") for url in urls), web.search("one"), web.search("two")]

    site.serve("/", response("", 503), response("<p>Hello site-token", set_cookie="id=cookie-1"))
    site.serve("/cut", response("", 200, content_encoding="br"))
    hits = [search_reply([Hit(word, URL, "search-key")]).body for word in ("One", "Two")]
    settings = Settings(
        allow_networks="127.0.0.0/8,::1",
        tavily_api_key="search-key",
        tavily_url=endpoint.serve("/", *map(response, hits)),
    )
    path, edit = tmp_path / "run.json", with_token("site-token")
    with record(path, settings, summarize=summarize, fetch_pipeline=edit) as web:
        real = run(web)
    fake = FakeWeb().replay(path)
    replayed = fake.web(evolve(settings, tavily_api_key="another-key"), fetch_pipeline=edit)
    assert run(replayed) == real
    assert (real[1].unwrap().text, real[4].unwrap().hits[0].title) == ("About tea", "Two")
    assert "Record it again" in replayed.search("three").failure().message
    stored = read_recording(path)
    replies = [
        r.value_or(None) for held in (stored.gets, stored.sends) for rs in held.values() for r in rs
    ]
    shown = path.read_text() + repr([reply.body for reply in replies if reply])
    assert not any(secret in shown for secret in ("site-token", "search-key", "cookie-1"))


def test_a_file_that_is_no_recording_is_named(tmp_path):
    (tmp_path / "run.json").write_text('{"version": 9}')
    with pytest.raises(ValueError, match="no recording of version 1"):
        FakeWeb().replay(tmp_path / "run.json")


def as_before_0_3(path, *keys):
    """Rewrite a recording as an earlier release wrote it, with these keys for its requests."""
    stored = json.loads(path.read_text())
    del stored["repeats"]
    stored["sends"] = dict(zip(keys, stored["sends"].values(), strict=True))
    path.write_text(json.dumps(stored))


OLD_SEARCHES = {
    "serper": Send("https://google.serper.dev/search", json={"q": "tea", "gl": "us", "num": 10}),
    "brave": Send(
        "https://api.search.brave.com/res/v1/web/search?q=tea&count=20&text_decorations=false"
    ),
}


@pytest.mark.parametrize("provider", OLD_SEARCHES)
def test_an_earlier_release_s_search_is_replayed(fake_web, tmp_path, provider):
    path = tmp_path / "run.json"
    settings = Settings(provider=provider, **{f"{provider}_api_key": "search-key"})
    with record(path, settings, send=fake_web.search_results([URL]).send) as web:
        real = web.search("tea").unwrap()
    as_before_0_3(path, send_key(OLD_SEARCHES[provider]))
    replayed = FakeWeb().replay(path).web(settings)
    assert "Record it again" in replayed.search("coffee").failure().message
    assert replayed.search("tea").unwrap() == real


def test_an_earlier_release_s_summaries_are_replayed_in_order(fake_web, tmp_path):
    def said(text):
        return Reply(200, {}, json.dumps({"choices": [{"message": {"content": text}}]}).encode())

    path, settings = tmp_path / "run.json", Settings(llm_url="https://m.test/v1", llm_model="m")
    fake = fake_web.page(URL, "Tea.").endpoint_replies(said("One"), said("Two"))
    with record(path, settings, resolve=fake.resolve, get=fake.get, send=fake.send) as web:
        assert [web.fetch(URL, prompt).unwrap().text for prompt in "ab"] == ["One", "Two"]
    assert FakeWeb().replay(path).web(settings).fetch(URL, "c").failure().code == "summary_failed"
    as_before_0_3(path, "of other text", "of yet other text")
    replayed = FakeWeb().replay(path).web(settings)
    assert [replayed.fetch(URL, prompt).unwrap().text for prompt in "aba"] == ["One", "Two", "One"]
    assert replayed.fetch(URL, "c").failure().code == "summary_failed"
