"""A secret is write-only: nothing prints it, and text that echoes it is scrubbed."""

from collections.abc import Iterable
from urllib.parse import quote

from attrs import frozen

HIDDEN = "[hidden]"


@frozen(repr=False)
class Secret:
    """Text that no repr, message or log shows. `reveal()` gives it."""

    _value: str

    def __repr__(self) -> str:
        return HIDDEN

    def reveal(self) -> str:
        return self._value


def scrub(text: str, secrets: Iterable[Secret]) -> str:
    # Longest first, or a secret inside another would leave the rest of that one showing.
    for value in sorted((secret.reveal() for secret in secrets), key=len, reverse=True):
        text = text.replace(value, HIDDEN).replace(quote(value, safe=""), HIDDEN)
    return text
