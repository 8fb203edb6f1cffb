"""The product's fixed limits, and the checks that hold them."""

from collections.abc import Iterable

from returns.result import Failure, Success

from webstages.policies.problem import Code, Outcome, Problem

KB = 1024
MB = 1024 * KB

MAX_URL_CHARS = 8192
MAX_PROMPT_CHARS = 10_000
MAX_REDIRECTS = 3
MAX_RESPONSE_BYTES = 10 * MB
MAX_MARKDOWN_CHARS = 100_000
MAX_VERBATIM_BYTES = 50 * KB
MIN_QUERY_CHARS = 2
MAX_QUERY_CHARS = 400
MAX_SNIPPET_CHARS = 300
MAX_TITLE_CHARS = 300
MAX_IMAGE_BYTES = 3840 * KB  # This and the next are what model APIs take: see docs/reading.md.
MAX_IMAGE_SIDE = 8000
TRUNCATED = "\n\n[Content truncated]"


def check_prompt(prompt: object) -> Outcome[str]:
    """The prompt, or `invalid_prompt` if it is blank or too long."""
    if not isinstance(prompt, str) or not prompt.strip():
        message = "The prompt is required: say, as text, what you want from the page."
    elif len(prompt) > MAX_PROMPT_CHARS:
        message = f"The prompt has {len(prompt):,} characters. Shorten it to {MAX_PROMPT_CHARS:,}."
    else:
        return Success(prompt)
    return Failure(Problem(Code.INVALID_PROMPT, message))


def check_query(query: object) -> Outcome[str]:
    """The trimmed query, or `invalid_query` if it is too short or too long."""
    text = query.strip() if isinstance(query, str) else ""
    if MIN_QUERY_CHARS <= len(text) <= MAX_QUERY_CHARS:
        return Success(text)
    message = (
        f"The query has {len(text):,} characters of text. "
        f"Give one of {MIN_QUERY_CHARS} to {MAX_QUERY_CHARS}."
    )
    return Failure(Problem(Code.INVALID_QUERY, message))


def check_size(size: int, limit: int = MAX_RESPONSE_BYTES) -> Outcome[int]:
    """A number of bytes, or `too_large` past the limit."""
    return Success(size) if size <= limit else Failure(too_large(limit))


def too_large(limit: int) -> Problem:
    return Problem(
        Code.TOO_LARGE,
        f"The response is too large: the limit is {limit / MB:g} MB. Look for a smaller page.",
    )


def fits_verbatim(markdown: str, limit: int = MAX_VERBATIM_BYTES) -> bool:
    """Whether a page is small enough to be returned whole without being asked for."""
    return len(markdown[: limit + 1].encode()) <= limit


def fair_share(sizes: Iterable[int], limit: int) -> int:
    """The most that each size may keep for the sum to fit, so that the small ones stay whole."""
    waiting = sorted(sizes, reverse=True)
    left = limit
    while waiting and waiting[-1] * len(waiting) <= left:
        left -= waiting.pop()
    return left // len(waiting) if waiting else limit


def clamp(text: str, limit: int) -> str:
    """At most `limit` characters, the ellipsis included."""
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"
