"""Request headers that a stage adds, and a reply's `Link` header.

An added header stays one header, and none moves the request.
"""

import re
from collections.abc import Iterator, Mapping

from webstages.policies.patterns import regex
from webstages.policies.secret import Secret

Headers = Mapping[str, str | Secret]
_TRANSPORTS_OWN = ("host", "content-length", "transfer-encoding", "connection", "upgrade")
_CREDENTIALS = ("authorization", "cookie")
_MAX_LINKS = 200
_LINK = regex(r"""<([^<>]*+)>((?:[^"<,]++|"(?:[^"\\]|\\.)*+"?+)*+)""")
_PARAMETER = regex(r""";\s*+([\w*-]++)\s*+=\s*+(?:"((?:[^"\\]|\\.)*+)|([^;]*+))""")


def checked_headers(headers: Headers) -> Headers:
    checked: dict[str, str | Secret] = {}
    for name, value in headers.items():
        text = (value.reveal() if isinstance(value, Secret) else value).strip()
        if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name.strip(), re.ASCII):
            raise ValueError("A header's name is one word of ASCII, like If-None-Match.")
        if name.strip().lower() in _TRANSPORTS_OWN:
            raise ValueError(f"The header {name} is the transport's own, and cannot be set.")
        if not re.fullmatch(r"[\t -~\xa0-\xff]*", text):
            raise ValueError(f"The header {name} must be one line of printable Latin-1 text.")
        checked[name.strip()] = Secret(text) if isinstance(value, Secret) else text
    return checked


def merged_headers(base: Headers, added: Headers) -> dict[str, str | Secret]:
    """The added ones win, whatever their letter case."""
    taken = set(map(str.lower, added))
    return {**{name: value for name, value in base.items() if name.lower() not in taken}, **added}


def is_credential(name: str, value: str | Secret) -> bool:
    return isinstance(value, Secret) or name.lower() in _CREDENTIALS


def header_links(header: str) -> Iterator[tuple[str, str, str]]:
    """The target, relation and media type of each link that a `Link` header gives its page.

    By RFC 8288 a parameter's first value counts, and an `anchor` makes it another page's link.
    """
    for target, rest in _LINK.findall(header)[:_MAX_LINKS]:
        pairs = reversed(_PARAMETER.findall(rest.lower()))
        said = {name: quoted or bare.strip("' ") for name, quoted, bare in pairs}
        if not said.get("anchor"):
            relations = dict.fromkeys(said.get("rel", "").split())
            yield from ((target, relation, said.get("type", "")) for relation in relations)
