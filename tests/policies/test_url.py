import json
import re

import pytest
from attrs import evolve, fields_dict
from hypothesis import example, find, given
from hypothesis import strategies as st
from returns.result import Failure, Success

from tests.support.shared import shared
from webstages.policies import Problem, Url, normalize_url, parse_url
from webstages.policies.url import browser_href, without_punctuation
from webstages.testing import strategies

INVALID = "This is not a valid http:// or https:// URL. Give one like https://example.com/."
URL_LIKE = st.text(":/\\@?#[]%. \t\n0aAéß。x", max_size=24).map("https://{}".format)


def cases(name):
    return [case for case in json.loads(shared(name).read_bytes()) if isinstance(case, dict)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("http://example.com", "https://example.com/"),
        ("http://example.com:80/a", "https://example.com/a"),
        ("http://example.com:443/a", "https://example.com/a"),
        ("http://example.com:8080/a", "https://example.com:8080/a"),
        ("https://example.com:80/a", "https://example.com:80/a"),
        ("https://example.com:0/#", "https://example.com:0/#"),
        ("\xa0 HTTP://Faß.example/a b?q#é\n", "https://xn--fa-hia.example/a%20b?q#%C3%A9"),
        ("https://0x7f.1/a@b", "https://127.0.0.1/a@b"),
        ("https://@[::0:1]:65535", "https://[::1]:65535/"),
    ],
)
def test_a_url_is_read_as_a_browser_does_and_upgraded(text, expected):
    assert str(normalize_url(text).unwrap()) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("example.com/a", "The URL has no scheme. Did you mean https://example.com/a ?"),
        ("localhost:3000", "The URL has no scheme. Did you mean https://localhost:3000/ ?"),
        ("//example.com", "The URL has no scheme. Did you mean https://example.com/ ?"),
        ("me@example.com", "The URL has no scheme. Did you mean https://example.com/ ?"),
        (None, "The URL must be text, such as https://example.com/page."),
        *[
            (text, INVALID)
            for text in ("", "two words", "/path", "ftp://a.example", "mailto:a@b.c")
        ],
        *[(text, INVALID) for text in ("https://u:pw@", "u:pw@example.com", "https://\ud800.com")],
    ],
)
def test_what_is_no_web_url_is_refused_with_advice(text, message):
    assert normalize_url(text) == Failure(Problem("invalid_url", message))


def test_a_url_has_at_most_8192_characters_before_and_after_encoding():
    longest = "https://example.com/".ljust(8192, "a")
    too_long = Failure(
        Problem("invalid_url", "The URL has over 8,192 characters. Use a shorter one.")
    )
    assert str(normalize_url(f" {longest} ").unwrap()) == longest
    assert str(normalize_url(longest.replace("https", "HTTPS")).unwrap()) == longest
    assert normalize_url(longest + "a") == too_long
    assert normalize_url(longest[:-1] + "é") == too_long
    assert normalize_url(longest[:-2] + "/..") == too_long


@pytest.mark.parametrize("login", ["me:pw@", "me@", ":pw@", "a@b:c@"])
def test_credentials_are_refused_and_not_repeated(login):
    message = "The URL carries a user name or password. Remove it: only public pages are read."
    assert normalize_url(f"https://{login}example.com/") == Failure(
        Problem("credentials_in_url", message)
    )


@pytest.mark.parametrize(
    "change",
    [{"host": "me:pw@a.example"}, {"host": ""}, {"path": "@a"}, {"path": "/\r\n"}, {"port": 65536}],
)
def test_a_url_value_cannot_be_made_to_hold_credentials_or_headers(change):
    assert set(fields_dict(Url)) == {"host", "port", "path", "fragment"}
    with pytest.raises(ValueError, match=next(iter(change))):
        evolve(Url("example.com"), **change)


@given(strategies.urls() | URL_LIKE | st.text())
def test_normalising_twice_changes_nothing(text):
    once = normalize_url(text)
    assert once.bind(lambda url: normalize_url(str(url))) == once


@given(strategies.urls(), st.data())
def test_every_spelling_gives_one_https_url(url, data):
    normal = normalize_url(url).unwrap()
    assert normalize_url(data.draw(strategies.url_spellings(url))) == Success(normal)
    assert str(normal).startswith("https://")
    assert str(normal.without_fragment()) == str(normal).partition("#")[0]


@given(URL_LIKE)
def test_no_result_holds_a_password(text):
    assert "s3cret" not in repr(normalize_url(f"https://me:s3cret@{text[8:]}"))


def test_wpt_url_cases():
    checked = 0
    for case in cases("conformance/wpt/urltestdata.json"):
        text = browser_href(case["input"], case["base"]) or ""
        if case.get("failure") or case["protocol"] not in ("http:", "https:"):
            assert isinstance(parse_url(text), Failure), case
            continue
        parsed = parse_url(text if case["base"] else case["input"]).unwrap()
        expected = (
            case["hostname"],
            int(case["port"] or 443),
            bool(case["username"] or case["password"]),
        )
        assert (parsed.url.host, parsed.url.port, parsed.has_credentials) == expected, case
        assert str(parsed.url).endswith(re.sub(r"^https?://[^/]*", "", case["href"])), case
        checked += 1
    assert checked >= 240


def test_wpt_host_cases():
    for case in cases("conformance/wpt/toascii.json"):
        host = normalize_url(f"https://{case['input']}/x").map(lambda url: url.host)
        assert host.value_or(None) == case["output"], case


@pytest.mark.parametrize(
    ("path", "canonical"),
    [
        ("/", "/"),
        ("/%61dmin?x=/", "/admin"),
        ("//admin//users/", "/admin/users/"),
        ("/a%2F..%2Fadmin", "/admin"),
        ("/a/..;x/admin;y", "/admin"),
        ("/..%5Cadmin%5C.", "/admin/"),
        ("/p%C5%99%C3%ADli%C5%A1", "/příliš"),
    ],
)
def test_the_canonical_forms(path, canonical):
    url = normalize_url(f"https://Example.com.{path}").unwrap()
    assert (url.canonical_host, url.canonical_path) == ("example.com", canonical)


@given(strategies.urls(), st.data())
def test_spellings_share_their_canonical_forms(url, data):
    plain, other, exact = (
        normalize_url(text).unwrap()
        for text in (
            url,
            data.draw(strategies.url_spellings(url)),
            data.draw(strategies.url_spellings(url, exact=True)),
        )
    )
    assert (other.canonical_host, other.canonical_path) == (plain.host, plain.canonical_path)
    assert (hash(other), str(exact)) == (hash(plain), str(plain))


@pytest.mark.parametrize("sign", [".com./", "/%61dmin", "m//admin"])
def test_spellings_include_those_that_fool_a_plain_rule(sign):
    spellings = strategies.url_spellings("https://example.com/admin")
    assert find(spellings, lambda text: sign in str(normalize_url(text).unwrap()))


@pytest.mark.parametrize("mark", ["\u0315", "%CC%95"])
def test_a_host_too_long_to_normalise_is_invalid_but_such_a_path_is_not(mark):
    assert normalize_url(f"https://a{mark * 400}.com/").failure().code == "invalid_url"
    assert normalize_url(f"https://a.com/{mark * 400}").unwrap().host == "a.com"


@pytest.mark.parametrize("label", ["é", "%61", "XN--9ca", "x\tn--9ca"])
def test_a_host_that_needs_normalising_is_refused_when_too_long_for_dns(label):
    assert browser_href(f"https://{label}.com/{'a' * 400}") is not None
    assert browser_href(f"https://{'é' * 400}@{label}.com/") is not None
    assert browser_href(f"https://{label}.{'a.' * 200}com/") is None


def test_a_long_plain_host_or_relative_link_costs_nothing_and_is_parsed():
    plain = f"https://{'a.' * 200}com/"
    assert browser_href(plain) == plain
    assert browser_href("a" * 400, "https://a.com/") == f"https://a.com/{'a' * 400}"


def test_a_host_that_needs_normalising_may_have_300_characters():
    assert browser_href(f"https://é.{'a.' * 148}\tco/") is not None
    assert browser_href(f"https://é.{'a.' * 148}com/") is None


@given(
    st.sampled_from(["/a", "/aX", "/a_(b)", "/a[1]", "/(a[1])"]), st.text(".,;!?)]\"'”", max_size=3)
)
@example("/a_(b)", "]).")
@example("/(a[1])", ".)")
@example("/aX", "))")
@example("/(a[1])", "))")
@example("/X_(b)", ")")
def test_a_sentence_s_punctuation_goes_and_the_url_s_own_brackets_stay(path, signs):
    url = f"https://example.com{path}"
    assert without_punctuation(url + signs) == url


@pytest.mark.parametrize(
    "frame", ["<{}>", "'{}'.", "[a](b) [c]({})", "URL: {}", "view-source:{}", "({})"]
)
def test_a_url_in_other_characters_is_offered_without_them(frame):
    message = "The URL has other characters around it. Did you mean https://example.com/X ?"
    assert normalize_url(frame.format("http://example.com/X")).failure().message == message
    assert normalize_url("'Xa.com/X'").failure().message.endswith(" https://xa.com/X ?")


@given(st.text("aX/", max_size=3), st.text("aX/", max_size=3))
@example("X", "")
def test_urls_are_equal_only_if_they_differ_in_spelling(one, other):
    is_same = one.lstrip("/") == other.lstrip("/")
    assert (Url("a.com", path=f"/{one}") == Url("a.com.", path=f"/{other}")) == is_same
