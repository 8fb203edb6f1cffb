"""The mode `links`: where a page leads, with the best fit to the prompt first."""

from urllib.parse import unquote

from webstages.policies.message import Message, Topic, argument
from webstages.policies.text import one_line
from webstages.stages.convert.fields import is_full, within_limits
from webstages.stages.markdown.inline import MASK, bare_urls
from webstages.stages.markdown.write import plain_link
from webstages.stages.page import Link
from webstages.stages.reading.json_text import unescaped
from webstages.stages.reading.ranking import fold, rank
from webstages.stages.values import Kind, Loaded, Selection

_RANKED_URL_CHARS = 300
_NO_LINKS = Message(Topic.NO_MATCH, "The page has no links.")
_TOO_MANY = Message(
    Topic.INCOMPLETE, "The page has more links than are kept: its last ones are left out."
)


def read_links(loaded: Loaded, budget: int) -> Selection:
    """Select as many links as fit. The request's offset is the number of links to pass over."""
    document, request = loaded.page.document, loaded.request
    bare = () if document.links else bare_urls(unescaped(document.markdown).replace(MASK, ""))
    links = document.links or within_limits(Link(one_line(url)) for url in bare)
    if not links:
        return Selection(loaded, Kind.LINKS, "", notes=(_NO_LINKS,))
    addresses = [fold(unquote(link.url.split("/", 2)[-1][:_RANKED_URL_CHARS])) for link in links]
    names = [fold(link.text) for link in links]
    scores = rank(request.prompt, list(map(bytes.__add__, names, addresses)), names)
    order = sorted(range(len(links)), key=lambda at: -scores[at] if scores else 0)
    lines, room, taken = [], budget + 1, request.offset
    for at in order[taken:]:
        line = f"- {plain_link(one_line(links[at].text), links[at].url)}"
        if len(line) <= budget:  # A longer one could never be shown.
            if len(line) >= room:
                break
            lines.append(line)
            room -= len(line) + 1
        taken += 1
    how = "the best fit first" if scores else "in the page's order, as none fits the prompt"
    shown = f"Shown: {len(lines):,} of {len(links):,} links, any menus included, {how}."
    note = Message(Topic.EXTENT, shown)
    if taken < len(links):
        again = (argument("mode", "links"), ", the same prompt and ", argument("offset", taken))
        note = Message(Topic.READ_ON, shown, " For the next, call again with ", *again, ".")
    notes = (note, _TOO_MANY) if is_full(links) else (note,)
    return Selection(loaded, Kind.LINKS, "\n".join(lines), notes=notes)
