"""An agent may fetch only URLs that it was given, so it cannot write what it knows into one."""

import re
from collections.abc import Container, Iterator

from returns.result import Failure, Success

from webstages.policies.limits import MAX_URL_CHARS
from webstages.policies.problem import Code, Outcome, Problem
from webstages.policies.url import Url

_SIGN = r"""(?:[^\s<>"`()\[\]。，、；！？（）「」“”«»]|\([^\s()]{0,200}+\)|\[[^\s\[\]]{0,200}+\])"""
# A URL may also end at the first sign that parts cells or words, or where Asian prose goes on.
_PLAIN_SIGN = r"""[^\s<>"`()\[\]\\,;|'*«»،؟।\u0e00-\U0010ffff]"""
_HOST = (
    r"(?<![^\W\u0e00-\ud7af])(?<![@./:-])"
    r"(?:[0-9a-zß-ԯ-]{1,63}+\.){1,10}(?:xn--[a-z0-9]{1,59}+|[a-zа-я]{2,24}+)(?![0-9_@]|\.\w)"
)
_RESTS = [rf"{sign}{{1,{MAX_URL_CHARS}}}+" for sign in (_SIGN, _PLAIN_SIGN)]
_SCHEME = r"https?:\\?/\\?/"
_WITH_SCHEME = [rf"(?i){_SCHEME}{rest}" for rest in _RESTS]
_TYPED = [rf"(?i){_SCHEME}{rest}|(?P<host>{_HOST})(?:[/:?#]{rest})?" for rest in _RESTS]
_NOT_KNOWN = (
    "This URL was not given to you. You may fetch a URL that the user gave, that a search "
    "returned, that a page which you read links or redirects to, or that a note gave, exactly as "
    "it stands there. Search for the page, or ask the user for its URL."
)


def check_known(url: Url, known: Container[str], *, sends_fragment: bool) -> Outcome[Url]:
    """Refuse a URL unless `known` has it, spelt as it would be sent.

    A fragment counts only with `sends_fragment`: no server gets it, but a page's script can.
    """
    if str(url if sends_fragment else url.without_fragment()) in known:
        return Success(url)
    return Failure(Problem(Code.BLOCKED_BY_POLICY, _NOT_KNOWN))


def urls_in(text: str, *, is_typed: bool = False) -> Iterator[str]:
    """Each URL in any text, with and without the punctuation and the escapes that it may lack.

    With `is_typed`, a person wrote the text, who may leave out the scheme: example.com/a.
    """
    for pattern in _TYPED if is_typed else _WITH_SCHEME:
        for found in re.finditer(pattern, text):
            url = f"https://{found[0]}" if found.lastgroup else found[0]
            plain = url.replace("\\u0026", "&").replace("&amp;", "&").replace("\\", "")
            yield from dict.fromkeys(
                form for one in (url, plain) for form in (one, one.rstrip(".,;:!?'’*_~|}\\"))
            )


def is_route(fragment: str | None) -> bool:
    """Whether a fragment names a page of an app, as `#/plans` does, and not a part of a page."""
    return (fragment or "").startswith(("/", "!/"))
