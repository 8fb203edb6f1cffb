"""What a cache must let go of. The stores in memory and in Redis both ask this."""

from collections.abc import Sequence

from attrs import frozen

from webstages.policies.limits import MB

LIFETIME_SECONDS = 15 * 60
MAX_PAGES = 64
MAX_BYTES = 8 * MB
MAX_REDIRECT_ENTRIES = 256


@frozen
class Entry:
    """What the cache's rules know of a stored page."""

    key: str
    size: int
    stored_at: float
    is_redirect: bool = False


def is_live(entry: Entry, now: float) -> bool:
    return now - entry.stored_at < LIFETIME_SECONDS


def evictions(entries: Sequence[Entry], now: float) -> list[str]:
    """The keys to drop from `entries`, which run from least to most recently used.

    Redirects are counted apart from pages. A page larger than the whole cache displaces nothing.
    """
    dropped = []
    pages = redirects = size = 0
    for entry in reversed(entries):
        keep = is_live(entry, now) and entry.size <= MAX_BYTES
        if keep:
            pages += not entry.is_redirect
            redirects += entry.is_redirect
            size += entry.size
            in_count = (
                redirects <= MAX_REDIRECT_ENTRIES if entry.is_redirect else pages <= MAX_PAGES
            )
            keep = in_count and size <= MAX_BYTES
        if not keep:
            dropped.append(entry.key)
    return dropped
