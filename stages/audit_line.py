"""One line of the audit log, for a fetch or for a load that it led to."""

from returns.result import Success

from webstages.policies import Outcome, parse_url
from webstages.stages.basic_effects import Audit


def audit_line(url: str, outcome: Outcome[tuple[str, str]]) -> Audit:
    """A success is a word for what came, and the URL that it came from."""
    if isinstance(outcome, Success):
        word, final_url = outcome.unwrap()
        return Audit(_loggable(url), f"{word} {_loggable(final_url)}")
    return Audit(_loggable(url), str(outcome.failure().code))


def _loggable(text: str) -> str:
    """Without credentials, query or fragment, which is where URLs carry tokens."""
    url = parse_url(text).map(lambda parsed: str(parsed.url.without_fragment()))
    return url.value_or("(invalid URL)").partition("?")[0]
