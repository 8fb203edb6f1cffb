"""Read a status page whose states are shown only as coloured dots."""

from webstages import convert
from webstages.stages import HtmlElement, html_rule

PAGE = b"""<h1>Status</h1>
<table>
  <tr><th>Service<th>State
  <tr><td>Search<td><span class="dot" data-state="working"></span>
  <tr><td>Billing<td><span class="dot" data-state="down"></span>
</table>"""


def state(dot: HtmlElement) -> str | None:
    """Text stands for the element, "" drops it, and None leaves it to the built-in rules."""
    return dot.attr("data-state")


dots = html_rule("dots", "span.dot", state)

# `Web(fetch_pipeline=...)` takes the same function.
document = convert(PAGE, edit=lambda default: default.insert_after("html.parse", dots)).unwrap()
print(document.markdown)
