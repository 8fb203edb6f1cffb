"""A secret is write-only: nothing prints it, and text that echoes it is scrubbed."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from attrs import frozen

from webstages.policies.patterns import regex

HIDDEN = "[hidden]"
_SHORTEST_TOKEN = 8
_COOKIE_NAME = regex(r"(?:^|;) ?[\w.$-]++=(?=[^=])")


@frozen(repr=False)
class Secret:
    """Text that no repr, message or log shows. `reveal()` gives it."""

    _value: str

    def __repr__(self) -> str:
        return HIDDEN

    def reveal(self) -> str:
        return self._value


def scrub(text: str, secrets: Iterable[Secret]) -> str:
    """The text with the secrets hidden, in each form and spelling that a server may echo."""
    forms = {form for secret in secrets for form in _forms(secret.reveal())} - {""}
    # Longest first, or a secret inside another would leave the rest of that one showing.
    for form in sorted(forms, key=len, reverse=True):
        text = re.sub(f"(?:{''.join(map(_spellings, form))})", HIDDEN, text)
    return text


def _forms(value: str) -> list[str]:
    """The whole value and its long tokens: `Bearer abc` may come back as `abc`."""
    tokens = re.split(r'[\s;,="]', _COOKIE_NAME.sub(" ", value))
    return [value, *(one for t in tokens for one in (t, unquote(t)) if len(one) >= _SHORTEST_TOKEN)]


def _spellings(sign: str) -> str:
    """A pattern for one character as URLs, JSON, Markdown and HTML write it."""
    if sign.isascii() and sign.isalnum():
        return sign
    code, percent = ord(sign), "".join(f"%(?:25)?{b:02x}" for b in sign.encode(errors="replace"))
    entity = rf"&(?:amp;)?(?:#0{{0,6}}{code}|#x0{{0,6}}{code:x}|[a-z]{{2,6}});"
    itself = "[ +]" if sign in " +" else re.escape(sign)  # A form's decoder swaps the two.
    return rf"(?i:{percent}|{entity}|\\{{1,2}}(?:u{code:04x}|x{code:02x})|\\{{0,3}}{itself})"
