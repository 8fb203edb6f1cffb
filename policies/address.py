"""Only public addresses are dialled.

The table is our own because `ipaddress.is_global` differs between Python versions, and passes
multicast, NAT64 forms of private addresses and some clouds' metadata services. It refuses every
IANA special-purpose block, also those that IANA calls reachable: none is meant for web sites.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

from attrs import field, frozen
from attrs.validators import instance_of
from returns.result import Failure, Success

from webstages.policies.headers import checked_headers
from webstages.policies.patterns import regex
from webstages.policies.problem import Code, Outcome, Problem
from webstages.policies.secret import Secret
from webstages.policies.url import Url, browser_href

Address = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network

_REFUSED_V4 = [
    IPv4Network(block)
    for block in (
        "0.0.0.0/8",  # this network
        "10.0.0.0/8",  # private
        "100.64.0.0/10",  # carrier-grade NAT
        "127.0.0.0/8",  # loopback
        "168.63.129.16/32",  # Azure's platform address
        "169.254.0.0/16",  # link-local, with most clouds' metadata
        "172.16.0.0/12",  # private
        "192.0.0.0/24",  # IETF protocol assignments
        "192.0.2.0/24",  # documentation
        "192.31.196.0/24",  # AS112
        "192.52.193.0/24",  # AMT
        "192.88.99.0/24",  # 6to4 relays
        "192.168.0.0/16",  # private
        "192.175.48.0/24",  # AS112
        "198.18.0.0/15",  # benchmarking
        "198.51.100.0/24",  # documentation
        "203.0.113.0/24",  # documentation
        "224.0.0.0/3",  # multicast, reserved and broadcast
    )
]
_GLOBAL_V6 = IPv6Network("2000::/3")
_REFUSED_V6 = [
    IPv6Network(block)
    for block in (
        "2001::/23",  # IETF protocol assignments, with Teredo
        "2001:db8::/32",  # documentation
        "2002::/16",  # 6to4
        "2620:4f:8000::/48",  # AS112
        "3ffe::/16",  # 6bone
        "3fff::/20",  # documentation
    )
]
# Judged by the IPv4 address inside, so that IPv6-only networks with DNS64 work.
_NAT64 = IPv6Network("64:ff9b::/96")
# Reserved for local use, or in common use for it (RFC 6762, appendix G), and Kubernetes's.
_LOCAL_SUFFIXES = frozenset(
    "alt arpa corp home internal intranet lan local localdomain localhost private svc".split()
)
_DNS_LABEL = regex(r"[a-z0-9_-]{1,63}")
_ADVICE = "Use a public URL. The operator can open a network with allow_networks."


@lru_cache(maxsize=256)  # One fetch asks about each of its addresses several times.
def parse_address(text: str) -> Address | None:
    """An IP address in any spelling that a browser accepts, or None for anything else."""
    text = text.strip()
    try:
        return ip_address(text)
    except ValueError:
        href = browser_href(f"https://{text}/") or ""
    literal = re.fullmatch(r"https://(?:\[([\da-f:]+)\]|(\d+\.\d+\.\d+\.\d+))/", href)
    return ip_address(literal[1] or literal[2]) if literal else None


def literal_address(url: Url) -> str | None:
    """The URL's host if it is an address, which needs no look-up."""
    return url.host.strip("[]") if re.fullmatch(r"\[.*\]|\d+(\.\d+){3}", url.host) else None


def is_public_address(address: str | Address) -> bool:
    """False also for text that is no address."""
    return _is_allowed(str(address), ())


def _is_allowed(text: str, allow_networks: Sequence[Network]) -> bool:
    address = parse_address(text)
    return address is not None and (
        any(address in network for network in allow_networks) or _is_public(address)
    )


def _is_public(address: Address) -> bool:
    if isinstance(address, IPv4Address):
        return not any(address in block for block in _REFUSED_V4)
    if address in _NAT64:
        return _is_public(IPv4Address(address.packed[-4:]))
    return address in _GLOBAL_V6 and not any(address in block for block in _REFUSED_V6)


def _canonical(addresses: Iterable[str]) -> tuple[str, ...]:
    """One spelling, so that the socket cannot read an address otherwise than the check did."""
    return tuple(str(parse_address(address) or "invalid") for address in addresses)


@frozen
class Target:
    """A URL with the addresses that may be dialled for it. It cannot hold an unchecked one."""

    url: Url = field(validator=instance_of(Url))
    addresses: tuple[str, ...] = field(converter=_canonical)
    allow_networks: tuple[Network, ...] = ()
    headers: Mapping[str, str | Secret] = field(factory=dict, converter=checked_headers, hash=False)
    """Added to this one request. What is loaded with a `Secret` is neither cached nor shared."""

    def __attrs_post_init__(self) -> None:
        allowed = [_is_allowed(address, self.allow_networks) for address in self.addresses]
        if not allowed or not all(allowed):
            raise ValueError(f"{self.url.host} is not, or does not resolve to, a public address.")


def check_addresses(
    url: Url, addresses: Iterable[str], allow_networks: Sequence[Network] = ()
) -> Outcome[Target]:
    """One non-public address refuses the name. The message keeps private DNS answers private."""
    try:
        return Success(Target(url, addresses, tuple(allow_networks)))
    except ValueError as refusal:
        return Failure(Problem(Code.NON_PUBLIC_ADDRESS, f"{refusal} {_ADVICE}", url=str(url)))


@frozen
class _NameForProxy(Target):
    """A name that local DNS does not know. It has no address, so nothing can dial it directly."""

    def __attrs_post_init__(self) -> None:
        if self.addresses:
            super().__attrs_post_init__()
        elif not _may_be_public(self.url):
            raise ValueError(f"{self.url.host} is not the name of a public host.")


@frozen
class Unresolved(Problem):
    """The reply to a look-up that found nothing, under `proxy_by_name` and only then."""

    def target(self, url: Url) -> Outcome[Target]:
        """Leave the name to the proxy, unless it can only be a local one."""
        try:
            return Success(_NameForProxy(url, ()))
        except ValueError as refusal:
            return Failure(Problem(Code.NON_PUBLIC_ADDRESS, f"{refusal} {_ADVICE}", url=str(url)))


def _may_be_public(url: Url) -> bool:
    """Whether the host is a plain DNS name, of several labels and with no local suffix."""
    labels = url.host.removesuffix(".").split(".")
    is_name = all(map(_DNS_LABEL.fullmatch, labels)) and parse_address(url.host) is None
    return is_name and len(labels) > 1 and labels[-1] not in _LOCAL_SUFFIXES


def unchecked_target(url: Url) -> Problem:
    """A handler's refusal of a target that has no address, while `proxy_by_name` is off."""
    message = f"No address of {url.host} was checked, and proxy_by_name is off. {_ADVICE}"
    return Problem(Code.NON_PUBLIC_ADDRESS, message, url=str(url))
