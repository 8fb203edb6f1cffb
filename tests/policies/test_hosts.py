import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from returns.result import Failure, Success

from webstages.policies import DomainFilter, Problem, domain_filter, is_docs_host, parse_host
from webstages.policies.hosts import parent_domains, parse_docs_hosts
from webstages.policies.url import bare_host
from webstages.testing import strategies

LONGEST = ".".join(["a" * 63] * 4)[2:]
NO_HOSTS = [
    *("https://a.com", "a.com/", "a.com:443", "*.a.com", "me@a.com", "a.com?", "a.com#", "a\\b"),
    *("", ".", ".a.com", "a..com", "-a.com", "a-.com", "a b.com", "a,b.com", "a%41.com", "a.com.."),
    *("[::1]", "0x7f.1", "1", "a" * 64 + ".com", "a" + LONGEST, 7, None),
]


def covers(entry, host):
    return host == entry or host.endswith(f".{entry}")


@pytest.mark.parametrize("entry", NO_HOSTS)
def test_only_host_names_are_taken(entry):
    assert parse_host(entry) is None
    assert parse_docs_hosts([entry, "ok.example"])[-1] == "ok.example"
    assert domain_filter([], ["ok.example", entry]).failure().code == "invalid_domain"


@pytest.mark.parametrize("host", ["localhost", "a_b.example", "127.0.0.1", "x.com", LONGEST])
def test_unusual_host_names(host):
    assert parse_host(host) == parse_host(f"{host}.") == host


@given(strategies.hosts(), st.data())
def test_case_spaces_a_final_dot_and_unicode_make_no_difference(host, data):
    typed = data.draw(strategies.host_spellings(host))
    assert domain_filter([typed, host], typed) == Success(DomainFilter((host,), (host,)))
    assert parse_docs_hosts([typed, f" *.{typed.strip()} "]) == (host, f"*.{host}")


@given(strategies.filters(), strategies.hosts())
def test_a_filter_covers_subdomains_on_label_boundaries_and_blocked_wins(domains, host):
    is_blocked = any(covers(entry, host) for entry in domains.blocked)
    is_allowed = not domains.allowed or any(covers(entry, host) for entry in domains.allowed)
    assert (
        domains.permits(host)
        == domains.permits(f"{host.upper()}.")
        == (is_allowed and not is_blocked)
    )


@given(strategies.hosts(), strategies.hosts())
def test_a_docs_entry_is_exact_and_a_wildcard_covers_only_subdomains(entry, host):
    assert is_docs_host(f"{host.upper()}.", [entry]) == (host == entry)
    assert is_docs_host(host, [f"*.{entry}"]) == host.endswith(f".{entry}")


@pytest.mark.parametrize(
    "stored", ["a.com", None, 3, {"a.com": True}, ["*", "*.", "*.*.a.com", "a.*"]]
)
def test_what_is_no_list_of_hosts_names_no_docs_host(stored):
    assert parse_docs_hosts(stored) == ()


def test_the_refusal_names_the_entry_briefly():
    message = (
        '"{}" is not a host name. Give one like example.com, '
        "with no scheme, path, port or wildcard: it covers its subdomains."
    )
    assert domain_filter(["a.com/\x1b"]) == Failure(
        Problem("invalid_domain", message.format("a.com/"))
    )
    assert domain_filter(["/" * 101]).failure().message == message.format("/" * 99 + "…")


def test_a_filter_is_a_list_of_at_most_1000_entries():
    refusal = Failure(
        Problem("invalid_domain", "A domain filter is a list of at most 1,000 host names.")
    )
    assert domain_filter(["a.com"] * 1000, None) == Success(DomainFilter(("a.com",)))
    assert domain_filter(["a.com"] * 1001) == domain_filter(7) == refusal
    assert domain_filter() == Success(DomainFilter())


@given(st.lists(st.sampled_from(["a", "b", "c" * 63]), min_size=1, max_size=7))
@example(["a", "b", "a"])
@example(["a", *LONGEST.split(".")])
@example(["a", *f"a{LONGEST}".split(".")])
def test_the_parent_domains_are_the_shorter_names_that_dns_could_hold(labels):
    parents = [".".join(labels[at:]) for at in range(1, len(labels))]
    assert parent_domains(".".join(labels)) == [name for name in parents if len(name) <= 253]


def test_only_dots_go_from_the_end_of_a_host():
    assert bare_host("a.MX.") == "a.MX"
