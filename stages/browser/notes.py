"""What an agent is told about a rendering."""

from collections.abc import Iterator

from webstages.policies.limits import MB
from webstages.stages.browser.effect import Incident, Rendering
from webstages.stages.browser.requests import (
    MAX_BYTES,
    MAX_REQUESTS,
    MAX_VISITS,
    NEEDLESS,
    NOT_GET,
    OVER_LIMIT,
)

RENDERED = "The page was rendered in a browser."
NOT_RENDERED = (
    "Rendering in a browser gave little or no text, so this is the page without its scripts. "
    "If content is missing, try another source, or the site's API."
)
SHRUNK = "It shows under half of the text in its HTML: style sheets or scripts hide the rest."
_INCIDENTS = {
    Incident.UNSETTLED: "The page was still loading when it was read, so parts may be missing.",
    Incident.STOPPED: "A script did not end and was stopped, so parts may be missing.",
    Incident.CRASHED: "The page crashed the browser, or passed its memory limit.",
    Incident.CUT: "The rendered page was too large or too deeply nested, so parts are left out.",
    Incident.DIALOG: "The page opened a dialog, which was dismissed.",
    Incident.DOWNLOAD: "The page began a download, which was refused.",
    Incident.SOCKET: "The page's WebSocket was refused, so live data may be missing.",
    Incident.FOREIGN_FRAME: "Frames from other origins are left out.",
}


def shortfalls(rendering: Rendering) -> Iterator[str]:
    """A note for each thing that may have kept content from the page."""
    yield from (note for incident, note in _INCIDENTS.items() if incident in rendering.incidents)
    failures = dict(rendering.failures)
    failures.pop(NEEDLESS, None)
    if count := failures.pop(NOT_GET, 0):
        yield (
            f"Refused: {_requests(count)} by POST or another method that can write, since only GET "
            "is sent. Content that the page loads that way is missing."
        )
    if failures.pop(OVER_LIMIT, 0):
        yield (
            f"The page passed its limit of {MAX_REQUESTS} requests, {MAX_BYTES // MB} MB or "
            f"{MAX_VISITS - 1} reloads, so parts may be missing."
        )
    if failures:
        yield (
            f"Failed or refused: {_requests(sum(failures.values()))} of the page "
            f"({', '.join(sorted(failures))}), so parts may be missing."
        )


def _requests(count: int) -> str:
    return "1 request" if count == 1 else f"{count:,} requests"
