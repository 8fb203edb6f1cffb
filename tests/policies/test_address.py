import json
from ipaddress import ip_address, ip_network
from pathlib import Path

import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st
from returns.result import Failure, Success

from webstages.policies import (
    Problem,
    Target,
    Url,
    check_addresses,
    is_public_address,
    normalize_url,
)
from webstages.policies.address import Unresolved, literal_address, unchecked_target
from webstages.testing import strategies

ROWS = json.loads(Path(__file__).with_name("addresses.json").read_bytes())
TABLE = sorted(((ip_network(r["block"]), r["public"]) for r in ROWS), key=lambda r: -r[0].prefixlen)
URL = Url("example.com")


def verdict(address):
    return next(public for block, public in TABLE if address in block)


def test_every_row_of_the_table_at_both_edges_and_just_outside():
    for block, _ in TABLE:
        first, last = int(block[0]), int(block[-1])
        for number in (first - 1, first, (first + last) // 2, last, last + 1):
            if 0 <= number < 2**block.max_prefixlen:
                address = type(block[0])(number)
                assert is_public_address(str(address)) == verdict(address), address


@given(
    strategies.addresses() | st.sampled_from(TABLE).flatmap(lambda r: st.ip_addresses(network=r[0]))
)
def test_any_address_gets_the_table_s_verdict(address):
    assert is_public_address(address) == verdict(ip_address(address))


@given(strategies.addresses(), st.data())
def test_every_spelling_of_an_address_gets_one_verdict(address, data):
    spelling = data.draw(strategies.address_spellings(address))
    assert is_public_address(f" {spelling} ") == is_public_address(address)
    literal = literal_address(normalize_url(f"https://{spelling}/").unwrap())
    assert ip_address(literal) == ip_address(address)
    if is_public_address(address):
        assert Target(URL, [spelling]).addresses == (str(ip_address(address)),)


@given(st.lists(strategies.public_addresses()), strategies.private_addresses(), st.randoms())
def test_one_private_address_refuses_the_name_unless_its_network_is_allowed(
    public, private, random
):
    addresses = random.sample([*public, private], len(public) + 1)
    assert isinstance(check_addresses(URL, addresses), Failure)
    assert check_addresses(URL, addresses, [ip_network(private)]).unwrap().addresses == tuple(
        addresses
    )


@pytest.mark.parametrize(
    "text", ["", "example.com", "8.8.8.8/8", "8.8.8.8:80", "me@8.8.8.8", "fe80::1%1"]
)
def test_what_is_no_public_address(text):
    assert not is_public_address(text)
    assert isinstance(check_addresses(URL, [text], [ip_network("10.0.0.0/8")]), Failure)


def test_the_refusal_names_allow_networks_and_not_the_private_answer():
    message = (
        "example.com is not, or does not resolve to, a public address. "
        "Use a public URL. The operator can open a network with allow_networks."
    )
    refusal = Failure(Problem("non_public_address", message, url="https://example.com/"))
    assert check_addresses(URL, ["10.1.2.3"]) == check_addresses(URL, []) == refusal
    assert check_addresses(URL, ["8.8.8.8"]) == Success(Target(URL, ("8.8.8.8",)))


def test_a_target_cannot_be_built_unchecked():
    with pytest.raises(ValueError, match="public address"):
        Target(URL, ("127.0.0.1",))
    with pytest.raises(TypeError):
        Target("https://me:pw@example.com/", ("8.8.8.8",))
    assert literal_address(Url("1.2.3.4.example")) is None


LABELS = st.from_regex(r"[a-z][a-z0-9-]{0,8}", fullmatch=True)
UNRESOLVED = Unresolved("dns_failure", "")


@given(st.lists(LABELS, min_size=1, max_size=4), st.sampled_from(["", "."]))
def test_only_a_name_that_may_be_public_is_left_to_a_proxy(labels, dot):
    def left(host):
        return UNRESOLVED.target(Url(host + dot)).value_or(None)

    name = ".".join(labels)
    assert left(f"{name}.org").addresses == ()
    local = [f"{name}.{suffix}" for suffix in ("local", "localhost", "internal", "home.arpa")]
    assert not any(map(left, [*local, labels[0], f"{name}..org", f"a;b.{name}.org", "127.1"]))


def test_a_name_that_is_left_to_a_proxy_takes_no_unchecked_address():
    target = UNRESOLVED.target(Url("example.com")).unwrap()
    with pytest.raises(ValueError, match="public address"):
        evolve(target, addresses=["127.0.0.1"])
    with pytest.raises(ValueError, match="public host"):
        evolve(target, url=Url("127.0.0.1"))
    assert unchecked_target(target.url).code == "non_public_address"


def test_a_target_without_an_address_is_refused_with_its_cause_and_its_url():
    advice = "Use a public URL. The operator can open a network with allow_networks."
    for refusal, cause in (
        (unchecked_target(Url("a")), "No address of a was checked, and proxy_by_name is off."),
        (UNRESOLVED.target(Url("a")).failure(), "a is not the name of a public host."),
    ):
        assert refusal == Problem("non_public_address", f"{cause} {advice}", url="https://a/")
