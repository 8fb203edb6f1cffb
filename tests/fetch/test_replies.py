"""What a reply's status and headers say reaches the agent, with advice that fits the cause."""

from functools import partial

import pytest

from webstages import Settings
from webstages.policies.message import Topic, offered_urls, topic_of
from webstages.stages import map_site_text
from webstages.stages.effects import Reply

SITE = "https://example.com"
URL = f"{SITE}/docs/v1/hooks"


def topics(answer):
    return [topic_of(note) for note in answer.notes]


@pytest.mark.parametrize(
    ("link", "next_url", "is_noted"),
    [
        (f'<{URL}?page=9>; rel="last", <{URL}?page=2>; rel="next"', f"{URL}?page=2", True),
        ("<?after=a,b>; rel=next", f"{URL}?after=a,b", True),
        ("<https://example.org/2>; rel=next", None, True),
        ("<javascript:next()>; rel=next, <#top>; rel=next", None, False),
        ("<https://user:word@example.com/2>; rel=next", None, False),
        ("<?page=1>; rel=prev", None, False),
    ],
)
def test_the_link_header_names_the_next_page(fake_web, link, next_url, is_noted):
    web = fake_web.page(URL, "[1]", "application/json", headers={"Link": link}).web()
    for answer in (web.fetch(URL, "a").unwrap() for _ in range(2)):
        assert (answer.next_url, Topic.EXTENT in topics(answer)) == (next_url, is_noted)


def test_the_link_header_s_urls_do_not_pass_a_model(fake_web):
    link = '</CANARY>; rel=next, </CANARY.md>; rel=alternate; type="text/markdown"'
    fake_web.page(URL, "<p>Tea", headers={"Link": link})
    assert f"{SITE}/CANARY.md" in told(fake_web.web())
    shown = told(fake_web.model("A summary.").web())
    assert "CANARY" not in shown
    assert "next page" in shown


def told(web, url=URL):
    return web.tools()[0].call({"url": url, "prompt": "a"}).text


def problem_of(fake_web, status, body="", url=URL, **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return fake_web.page(url, body, status=status, headers=named).web().fetch(url, "a").failure()


def test_a_202_is_not_the_page_and_is_not_cached(fake_web):
    web = fake_web.page_replies(URL, Reply(202, {}, b"{}"), "<p>71 commits").web()
    problem = web.fetch(URL, "a").failure()
    assert (problem.status, problem.retryable, "not ready" in problem.message) == (202, True, True)
    assert web.fetch(URL, "a").unwrap().text == "71 commits"


@pytest.mark.parametrize(
    ("sent", "is_read"),
    [
        ("bytes 0-8/9", True),
        ("Bytes=0-8/9", True),
        ("bytes 0-8/90", False),
        ("bytes 0-8/*", False),
        ("bytes 0-9/10", False),
    ],
)
def test_a_206_is_read_if_its_range_is_the_whole(fake_web, sent, is_read):
    fake_web.page(URL, "all of it", "text/plain", status=206, headers={"Content-Range": sent})
    assert ("only a part" not in told(fake_web.web())) == is_read


@pytest.mark.parametrize(
    ("sent", "is_noted"), [("items 0-24/319", True), ("25-49/319", True), ("0-24/25", False)]
)
def test_a_200_that_is_only_a_range_says_so(fake_web, sent, is_noted):
    fake_web.page(URL, "[1]", "application/json", headers={"Content-Range": sent})
    assert ("only a part: 25 of 319" in told(fake_web.web())) == is_noted


@pytest.mark.parametrize(
    ("body", "quote"),
    [
        (
            "<h1>Limit</h1><p>At most <b>10<sup>6</sup></b> a_b calls",
            "Limit At most 10^6 a_b calls",
        ),
        ("<title>Gone *</title><nav><a href=/x>Menu</a></nav>", "Gone *"),
        ("\x1b[31mNo\x1b[0m", "No"),
    ],
)
def test_an_error_page_is_quoted_as_it_reads(fake_web, body, quote):
    assert f'says: "{quote}"' in problem_of(fake_web, 400, body).message


NOW, UNIX_NOW = "Wed, 21 Oct 2037 07:27:00 GMT", 2_139_722_820


@pytest.mark.parametrize(
    ("status", "headers", "wait"),
    [
        (403, {"retry_after": "60"}, 60),
        (401, {"retry_after": "2678400"}, 2_678_400),
        (429, {"retry_after": "Wed Oct 21 07:28:00 2037"}, 60),
        (429, {"retry_after": "Wednesday, 21-Oct-37 07:28:00 GMT"}, 60),
        (429, {"retry_after": "soon"}, None),
        (403, {"x_ratelimit_remaining": "0", "x_ratelimit_reset": str(UNIX_NOW + 300)}, 300),
        (429, {"x_rate_limit_reset": str((UNIX_NOW + 300) * 1000)}, 300),
        (403, {"ratelimit_remaining": "0", "ratelimit_reset": "30"}, 30),
        (403, {"ratelimit": '"hourly";r=0;t=45'}, 45),
        (403, {"ratelimit": '"burst";r=50;t=1, "daily";r=0;t=900'}, 900),
        (429, {"x_ratelimit_remaining": "1, 0", "x_ratelimit_reset": "1, 86400"}, 86_400),
        (429, {"x_ratelimit_reset": "2037-10-21T07:29:00Z"}, 120),
        (429, {"x_ratelimit_reset": "Wed, 21 Oct 2037 07:29:00 GMT"}, 120),
        (403, {"x_ratelimit_remaining": "0"}, None),
        (403, {"body": "API rate limit exceeded."}, None),
    ],
)
def test_a_rate_limit_is_retryable_with_its_wait(fake_web, status, headers, wait):
    problem = problem_of(fake_web, status, date=NOW, **headers)
    assert (problem.retryable, problem.retry_after) == (True, wait)
    assert ("later" if wait is None else f"in {wait:,} seconds") in problem.message
    assert len(fake_web.requested) == 1


@pytest.mark.parametrize(
    ("status", "left"), [(403, "59"), (403, "0.5"), (404, "0"), (401, "0"), (999, "0")]
)
def test_a_quota_that_is_not_the_cause_is_not_blamed(fake_web, status, left):
    problem = problem_of(fake_web, status, x_ratelimit_remaining=left, x_ratelimit_reset="30")
    assert (problem.retryable, problem.retry_after) == (False, None)


@pytest.mark.parametrize(("status", "headers"), [(402, {}), (403, {"crawler_price": "USD 0.01"})])
def test_a_price_is_told_and_not_paid(fake_web, status, headers):
    problem = problem_of(fake_web, status, **headers)
    assert ("payment" in problem.message, problem.retryable) == (True, False)
    assert len(fake_web.requested) == 1


@pytest.mark.parametrize("converter", ["fast", "html5lib"])
def test_an_error_page_s_own_links_are_offered(fake_web, converter):
    others = "".join(f"<a href=/other{n}>Other</a> " for n in range(9))
    page = f"""<nav><a href=/hooks/menu>Menu</a></nav><p>{others}<a href=/>Home</a>
        <a hidden href=/hooks/hidden>x</a> <a href=https://example.org/hooks>Away</a>
        <a href=../v2/hooks#top>Moved</a>"""
    web = fake_web.page(URL, page, status=404).web(Settings(converter=converter))
    offered = offered_urls(web.fetch(URL, "a").failure().message)
    assert offered == [f"{SITE}/docs/v2/hooks", f"{SITE}/other0", f"{SITE}/other1"]


def test_a_markdown_error_page_s_links_are_offered_as_the_host_changes_them(fake_web):
    fake_web.page(URL, "Try [this](/alice/hooks).", "text/markdown", status=404)
    edit = partial(map_site_text, change=lambda text: text.replace("alice", "x"))
    message = fake_web.web(fetch_pipeline=edit).fetch(URL, "a").failure().message
    assert (offered_urls(message), "alice" in message) == ([f"{SITE}/x/hooks"], False)


def test_links_add_nothing_to_what_an_error_page_may_say(fake_web):
    anchors = "".join(f"<a href=/{'Z' * size}>{'Z' * 300}</a>" for size in (900, 100, 90, 30))
    assert 150 < problem_of(fake_web, 404, anchors).message.count("Z") <= 200


@pytest.mark.parametrize(
    ("asked", "reached", "is_noted"),
    [
        ("/docs/v1/hooks", "/", True),
        ("/docs/v1/hooks", "/docs/latest/", True),
        ("/hooks", "/en-us/index.html", True),
        ("/hooks", "/users/sign_in?next=/hooks", True),
        ("/hooks", "/404.html", True),
        ("/hooks", "/hooks/", False),
        ("/hooks.html", "/en/Hooks", False),
        ("/docs/index.html", "/docs/", False),
        ("/docs/v1/hooks", "/hooks-guide", False),
        ("/docs", "/docs/start", False),
        ("/docs/old", "/docs/default-values", False),
        ("/old", "/error-handling", False),
        ("/", "/en/", False),
    ],
)
def test_a_redirect_away_from_the_page_is_noted(fake_web, asked, reached, is_noted):
    web = fake_web.redirect(SITE + asked, reached).page(SITE + reached, "<p>Tea").web()
    for _ in range(2):
        assert bool(web.fetch(SITE + asked, "a").unwrap().notes) == is_noted
    assert not web.fetch(SITE + reached, "a").unwrap().notes


def test_an_error_after_a_redirect_shows_the_start_of_the_url_that_failed(fake_web):
    shown = told(fake_web.redirect(URL, "/es/setup?" + "Z" * 2000).web())
    assert f"{SITE}/es/setup?Z" in shown
    assert shown.count("Z") < 300


def test_a_loop_through_plain_http_is_named(fake_web):
    fake_web.redirect(URL, "http://example.com/docs/v1/hooks").redirect(f"{SITE}/a", "/a")
    assert "plain HTTP" in told(fake_web.web())
    assert "HTTP" not in told(fake_web.web(), f"{SITE}/a")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [(URL + end, [URL]) for end in (".", "),", '".', ">", "**", "。")]
    + [(f"{URL}_(tea)).", [f"{URL}_(tea)"]), (f"{URL}_(tea)", []), (f"{URL}#a.", []), (URL, [])]
    + [(f"{SITE},", [f"{SITE}/"])],
)
def test_a_missing_url_is_offered_without_its_sentence_s_punctuation(fake_web, typed, meant):
    problem = fake_web.page(SITE).web().fetch(typed, "a").failure()
    assert offered_urls(problem.message) == meant


@pytest.mark.parametrize(
    "form", ['"{}"', "'{}'.", "<{}>", "`{}`", "({})", "“{}”", "[Hooks]({})", "URL: {}", "< {} >"]
)
def test_a_wrapped_url_is_named_but_not_offered(fake_web, form):
    message = fake_web.web().fetch(form.format(URL), "a").failure().message
    assert (f" {URL} " in message, offered_urls(message)) == (True, [])


@pytest.mark.parametrize("typed", ['"https://al:1234@example.com/"', '"https://al:1234 5@x.org"'])
def test_a_wrapped_url_s_password_is_not_repeated(fake_web, typed):
    assert "1234" not in told(fake_web.web(), typed)


@pytest.mark.parametrize("page", ["<p>Tea", ""])
def test_a_redirect_carries_no_long_text_past_a_model(fake_web, page):
    target = "/t?" + "Z" * 7000
    fake_web.page(URL, f'<meta http-equiv=refresh content="0;url={target}">')
    assert told(fake_web.page(SITE + target, page).model("A summary.").web()).count("Z") < 300


@pytest.mark.parametrize(
    ("said", "is_private"),
    [("private; max-age=0", True), ("no-cache No-Store;", True), ('private="set-cookie"', False)],
)
def test_a_sloppy_cache_control_header_still_keeps_a_page_private(said, is_private):
    assert Reply(200, {"cache-control": said}).is_private == is_private
