"""`html.drop` and `html.keep`: CSS selectors choose what is read.

They cut a copy of the page, so its title, links and metadata still come from all of it.
"""

from copy import deepcopy

from attrs import evolve
from returns.result import Success

from webstages.pipeline import checkpoint
from webstages.policies import Outcome
from webstages.stages.convert.html.engines.css import Matcher, parse_selectors
from webstages.stages.convert.html.engines.element import Element
from webstages.stages.convert.html.read.reader import read_page
from webstages.stages.convert.html.rules import built_in_rules
from webstages.stages.convert.html.values import ParsedHtml

_SHOWN_WHEN_EMPTY = frozenset(("br", "hr", "input", "q", "rt"))


def selector_fault(selector: str) -> str | None:
    """What is wrong with a selector, or None if it is valid."""
    try:
        parse_selectors(selector)
    except ValueError as fault:
        return str(fault)
    return None


def drop(selector: str, parsed: ParsedHtml) -> Outcome[ParsedHtml]:
    page, matched = _matched(selector, parsed)
    if not matched:
        return Success(parsed)
    gone: set[int] = set()
    for number, parent in enumerate(page.parents):
        if parent in gone:
            gone.add(number)
        elif number in matched:
            gone.add(number)
            _hollow(page.elements[number])
    note = f"Left out: {_count(matched)} that the drop selector matched."
    return Success(evolve(parsed, cut=page.elements[0], notes=(*parsed.notes, note)))


def keep(selector: str, parsed: ParsedHtml) -> Outcome[ParsedHtml]:
    page, matched = _matched(selector, parsed)
    if matched:
        _cut_around(page, matched, parsed.engine.text_type)
        counts, _ = read_page(
            parsed.engine, page.elements[0], built_in_rules(), skip_navigation=False
        )
        if counts.chars or counts.images:
            note = (
                f"Left out: all but {_count(matched)} that the keep selector matched. "
                "whole_page keeps the rest."
            )
            notes = (*parsed.notes, note)
            return Success(evolve(parsed, cut=page.elements[0], is_chosen=True, notes=notes))
    note = "The keep selector matched nothing that the page shows, so it was read as usual."
    return Success(evolve(parsed, notes=(*parsed.notes, note)))


def _matched(selector: str, parsed: ParsedHtml) -> tuple[Matcher, set[int]]:
    page = Matcher(parsed.engine, deepcopy(parsed.readable))
    return page, page.matches(parse_selectors(selector))


def _cut_around(page: Matcher, matched: set[int], text_type: type) -> None:
    """What holds a match stays, without its own text: it may hide the match, or number it."""
    holders: set[int] = set()
    inside: set[int] = set()
    for number, parent in enumerate(page.parents):
        if number in matched or parent in inside:
            inside.add(number)
    for number in reversed(range(len(page.parents))):
        if (number in inside or number in holders) and page.parents[number] not in inside:
            holders.add(page.parents[number])
    for number, element in enumerate(page.elements):
        if number in holders:
            checkpoint()
            for child in element:
                if type(child) is text_type:
                    child.data = "\n"  # type: ignore[attr-defined]
        elif number not in inside and page.parents[number] in holders:
            _hollow(element)


def _hollow(element: Element) -> None:
    """It keeps its place, so that later cells keep their columns and later items their numbers."""
    checkpoint()
    if element.tag in _SHOWN_WHEN_EMPTY:
        element.extract()
        return
    element.clear()
    for name in set(element.attrs) - {"colspan", "rowspan", "value", "role"}:
        del element.attrs[name]


def _count(matched: set[int]) -> str:
    return "1 element" if len(matched) == 1 else f"{len(matched):,} elements"
