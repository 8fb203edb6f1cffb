import html
import json
from urllib.parse import urldefrag, urlencode

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from returns.result import Success

from webstages.policies import normalize_url
from webstages.policies.known_urls import check_known, is_route, urls_in

PATHS = st.sampled_from(["/", "/a", "/A", "/a/", "/%61", "/Tea_(drink)", "/a.b,c", "/a[1]"])
QUERIES = st.dictionaries(st.sampled_from("ab"), st.text("a &é", min_size=1, max_size=2))
URLS = st.builds(
    lambda host, path, query, fragment: (
        f"https://{host}{path}{'?' * bool(query)}{urlencode(query)}{fragment}"
    ),
    st.sampled_from(["example.com", "a.example.com", "example.com:8443"]),
    PATHS,
    QUERIES,
    st.sampled_from(["", "#a", "#/b"]),
)
FRAMES = ["{}", "See {}.", "({})", "[a]({})", "<{}>", "`{}`", "**{}**", "'{}',", "“{}”", "见{}。"]
ESCAPES = [
    str,
    html.escape,
    lambda url: json.dumps(url).replace("/", "\\/").replace("&", "\\u0026"),
    lambda url: url.replace("_", "\\_"),
    lambda url: url.replace("(", "\\(").replace(")", "\\)").replace("[", "\\["),
]


@given(URLS, st.lists(URLS, max_size=3), st.booleans(), st.booleans())
def test_a_url_passes_only_if_all_that_would_be_sent_is_known(text, known, is_given, sends):
    known = [*known, urldefrag(text).url] if is_given else known
    url = normalize_url(text).unwrap()
    outcome = check_known(url, known, sends_fragment=sends)
    if (text if sends else urldefrag(text).url) in known:
        assert outcome == Success(url)
    else:
        assert outcome.failure().code == "blocked_by_policy"
        assert "You may fetch" in outcome.failure().message
        assert "example" not in repr(outcome)


@given(URLS, st.sampled_from(FRAMES), st.sampled_from(ESCAPES), st.booleans())
@example("https://example.com/a_b?a=1&b=X", "See {}.", ESCAPES[1], False)
@example("https://example.com/a_b?a=1&b=X", "{}", ESCAPES[2], False)
@example("https://example.com/a_b?a=1&b=X", "**{}**", ESCAPES[3], True)
def test_a_url_is_found_however_a_text_sets_it(url, frame, escape, is_typed):
    assert url in urls_in(frame.format(escape(url)), is_typed=is_typed)


@pytest.mark.parametrize(
    "frame",
    ["{},12,b", "a;{};b", "|{}|b|", "<{}|b>", "{0}y,{0}", "请看{}这页", "{}\\nb", "{}…", "~~{}~~"],
)
def test_a_url_may_end_where_a_cell_or_a_word_does(frame):
    url = "https://example.com/x"
    assert url in urls_in(frame.format(url))
    assert url in urls_in(frame.format(url), is_typed=True)


@pytest.mark.parametrize(
    "frame", ["See {}.", "{}: good", "请看{}这页", "Mail ab.cd.ef@g.org on {}"]
)
@pytest.mark.parametrize("typed", ["www.example.org", "bücher.de/x", "a.xn--p1ai", "a.org#/b"])
def test_a_typed_host_is_found_whole(frame, typed):
    found = urls_in(frame.format(typed), is_typed=True)
    assert min(found, key=len) == f"https://{typed}"


@given(st.lists(URLS | st.sampled_from([" ", ".", "\n", ")", "a", "?"]), max_size=6).map("".join))
def test_no_url_is_found_that_the_text_does_not_spell(text):
    assert all(url.startswith("https://") and url in text for url in urls_in(text))


@given(URLS)
def test_only_a_person_may_leave_out_the_scheme(url):
    text = f"Read {url.removeprefix('https://')}, and mail me.too@example.org"
    found = list(urls_in(text, is_typed=True))
    assert list(urls_in(text)) == []
    assert url in found
    assert not any("example.org" in one or "me.too" in one for one in found)


@pytest.mark.parametrize(
    ("fragment", "expected"),
    [("/a", True), ("!/a", True), ("a/", False), ("!", False), (None, False)],
)
def test_a_route_starts_with_a_slash(fragment, expected):
    assert is_route(fragment) is expected
