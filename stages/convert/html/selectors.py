"""`html.drop` and `html.keep`: CSS selectors choose what is read.

They cut a copy of the page, so its title, links and metadata still come from all of it.
"""

from copy import deepcopy

from attrs import evolve
from returns.result import Success

from webstages.pipeline import checkpoint
from webstages.policies import Outcome
from webstages.policies.message import Message, Topic, argument
from webstages.stages.convert.html.engines.css import Matcher, parse_selectors
from webstages.stages.convert.html.engines.element import hollow
from webstages.stages.convert.html.user_rules import read_with_rules
from webstages.stages.convert.html.values import ParsedHtml


def selector_fault(selector: str) -> str | None:
    """What is wrong with a selector, or None if it is valid."""
    try:
        parse_selectors(selector)
    except ValueError as fault:
        return str(fault)
    return None


def drop(selector: str, parsed: ParsedHtml) -> Outcome[ParsedHtml]:
    """Leave out the elements that match, and note how many they were."""
    page, matched = _matched(selector, parsed)
    if not matched:
        return Success(parsed)
    for number in matched - page.after(matched, " "):
        hollow(page.elements[number])
    note = Message(
        Topic.MAIN_CONTENT, f"Left out: {_count(matched)} that the drop selector matched."
    )
    return Success(evolve(parsed, cut=page.elements[0], notes=(*parsed.notes, note)))


def keep(selector: str, parsed: ParsedHtml) -> Outcome[ParsedHtml]:
    """Leave out all but the elements that match, unless those show nothing."""
    page, matched = _matched(selector, parsed)
    if matched:
        _cut_around(page, matched, parsed.engine.text_type)
        counts, _, _ = read_with_rules(evolve(parsed, cut=page.elements[0]))
        if counts.chars or counts.images:
            note = Message(
                Topic.MAIN_CONTENT,
                f"Left out: all but {_count(matched)} that the keep selector matched. ",
                argument("whole_page"),
                " keeps the rest.",
            )
            notes = (*parsed.notes, note)
            return Success(evolve(parsed, cut=page.elements[0], is_chosen=True, notes=notes))
    note = Message(
        Topic.NOT_APPLIED,
        "The keep selector matched nothing that the page shows, so it was read as usual.",
    )
    return Success(evolve(parsed, notes=(*parsed.notes, note)))


def _matched(selector: str, parsed: ParsedHtml) -> tuple[Matcher, set[int]]:
    page = Matcher(parsed.engine, deepcopy(parsed.readable))
    return page, page.matches(parse_selectors(selector))


def _cut_around(page: Matcher, matched: set[int], text_type: type) -> None:
    """Empty all but the matches. Their ancestors stay, without their own text, since they may
    hide a match or number it."""
    inside = matched | page.after(matched, " ")
    holders = page.before(matched, " ") - inside
    for number, element in enumerate(page.elements):
        if number in holders:
            checkpoint()
            for child in element:
                if type(child) is text_type:
                    child.data = "\n"  # type: ignore[attr-defined]
        elif number not in inside and page.parents[number] in holders:
            hollow(element)


def _count(matched: set[int]) -> str:
    return "1 element" if len(matched) == 1 else f"{len(matched):,} elements"
