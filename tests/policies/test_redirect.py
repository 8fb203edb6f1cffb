from ipaddress import ip_network
from urllib.parse import unquote_to_bytes

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from returns.result import Failure, Success

from webstages.policies import Problem, Url, next_hop, normalize_url, same_site
from webstages.policies.redirect import quoted_location
from webstages.testing import strategies

HERE = Url("example.com", path="/a/b")


@pytest.mark.parametrize(
    ("location", "target"),
    [
        ("c", "https://example.com/a/c"),
        ("http://example.com:80/", "https://example.com/"),
        ("//WWW.example.com./x#y", "https://www.example.com./x#y"),
    ],
)
def test_the_same_host_and_port_are_followed(location, target):
    assert str(next_hop(HERE, location).unwrap()) == target


@pytest.mark.parametrize(
    "target",
    [
        *("https://example.org/", "https://example.com:8443/", "https://a.example.com/"),
        *("https://www.www.example.com/", "https://wwwexample.com/", "https://8.8.8.8/"),
    ],
)
def test_another_host_or_port_is_handed_back(target):
    message = (
        f"The page redirects to another host or port: {target} "
        "To read it, call WebFetch again with that URL and the same prompt."
    )
    assert next_hop(HERE, target) == Failure(Problem("redirect_elsewhere", message, url=target))


@pytest.mark.parametrize(
    ("location", "code", "cause"),
    [
        ("https://me:pw@example.org/", "credentials_in_url", "The URL carries a user name"),
        ("http://0x7f.1/", "non_public_address", "127.0.0.1 is not"),
        ("file:///etc/passwd", "invalid_url", "This is not a valid"),
    ],
)
def test_a_target_that_needs_no_dns_to_be_refused_gets_that_refusal(location, code, cause):
    problem = next_hop(HERE, location).failure()
    assert (problem.code, problem.url) == (code, None)
    assert problem.message.startswith(f"The page redirects to a refused URL. {cause}")


def test_an_allowed_network_may_redirect_within_itself():
    inside = Url("10.0.0.1")
    assert next_hop(inside, "/", 0, [ip_network("10.0.0.0/8")]) == Success(inside)


def test_a_location_that_is_no_url():
    message = "The page redirects to an invalid URL. Look for another source."
    assert next_hop(HERE, "https://[") == Failure(Problem("invalid_url", message, url=str(HERE)))


def test_the_third_redirect_is_followed_and_the_fourth_is_not():
    message = (
        "The page redirects more than 3 times, and may need cookies or a login. "
        "Look for another source."
    )
    assert next_hop(HERE, "b", 2) == Success(HERE)
    assert next_hop(HERE, "b", 3) == Failure(Problem("too_many_redirects", message, url=str(HERE)))


@given(strategies.redirect_chains())
def test_no_chain_leaves_the_host_or_passes_three_hops(chain):
    visited = [normalize_url(chain[0]).unwrap()]
    for location in chain[1:]:
        hop = next_hop(visited[-1], location, len(visited) - 1)
        if isinstance(hop, Failure):
            break
        visited.append(hop.unwrap())
    assert len(visited) <= 4
    assert len({(url.host.removeprefix("www."), url.port) for url in visited}) == 1


@given(strategies.hosts(), strategies.hosts(), strategies.hosts())
def test_being_the_same_site_is_symmetric_and_transitive(one, two, three):
    a, b, c = map(Url, (one, two, three))
    assert same_site(a, b) == same_site(b, a)
    assert same_site(a, c) or not (same_site(a, b) and same_site(b, c))


@given(st.binary(max_size=8))
@example(b" \tX/\xff ?a=#X\t")
def test_a_location_s_bytes_reach_the_server_as_they_came(raw):
    raw = raw.replace(b"%", b"")
    quoted = quoted_location(raw.decode("latin-1"))
    assert unquote_to_bytes(quoted) == raw.strip(b" \t")
    assert all("!" <= sign <= "~" for sign in quoted)


def test_a_location_that_is_already_text_or_escaped_is_not_encoded_twice():
    assert quoted_location("/é日?a=%20#\ud800") == "/%C3%A9%E6%97%A5?a=%20#?"
    assert quoted_location("") == ""
    assert quoted_location("/\xc3\xa0") == "/%C3%A0"
