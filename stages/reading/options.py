"""The settings of reading: how much of a page is given, and when a model stands between."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from attrs import field, frozen

from webstages import policies
from webstages.policies.hosts import is_docs_host, parse_docs_hosts
from webstages.policies.limits import MAX_MARKDOWN_CHARS, MAX_RESPONSE_BYTES, MAX_VERBATIM_BYTES
from webstages.stages import options

_CHARS = options.between(1, MAX_MARKDOWN_CHARS)


@cache
def _default_docs_hosts() -> tuple[str, ...]:
    return tuple(Path(policies.__file__).with_name("docs-hosts.txt").read_text("utf-8").split())


def _docs_hosts(value: Iterable[str] | None) -> tuple[str, ...]:
    defaults = _default_docs_hosts()
    return defaults if value is defaults else parse_docs_hosts(value)


def is_docs(settings: "ReadOptions", hosts: Iterable[str]) -> bool:
    """Whether a page counts as documentation, given its requested and its final host."""
    return any(is_docs_host(host, settings.docs_hosts) for host in hosts)


@frozen(kw_only=True, slots=False, field_transformer=options.as_settings)
class ReadOptions:
    """What `truncate`, the modes and `answer` read."""

    docs_hosts: tuple[str, ...] = field(factory=_default_docs_hosts, converter=_docs_hosts)
    page_chars: int = field(default=MAX_MARKDOWN_CHARS, converter=options.whole, validator=_CHARS)
    excerpt_chars: int = field(default=8000, converter=options.whole, validator=_CHARS)
    whole_up_to: int = field(
        default=MAX_VERBATIM_BYTES,
        converter=options.whole,
        validator=options.between(0, MAX_RESPONSE_BYTES),
    )
    llm_input_chars: int = field(
        default=MAX_MARKDOWN_CHARS, converter=options.whole, validator=_CHARS
    )
    allow_verbatim: bool = field(default=False, converter=options.switch)
    images: bool = field(default=False, converter=options.switch)
    on_summary_failure: str = field(
        default="fail", converter=options.word, validator=options.one_of("fail", "excerpts")
    )
