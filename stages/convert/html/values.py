"""The values at the joints of the HTML pipeline."""

from functools import cached_property

from attrs import field, frozen

from webstages.stages.convert.body import Body
from webstages.stages.convert.html.about.structured_data import StructuredData
from webstages.stages.convert.html.engines.element import Element, Engine
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.tree import Node


@frozen(eq=False)
class ParsedHtml:
    """A page's elements, as `html.parse` gives them."""

    body: Body
    engine: Engine = field(repr=False)
    root: Element = field(repr=False)
    skips_menus: bool = False
    """Set by `html.main_content`: passing over menus unread saves a sixth of the time."""
    notes: tuple[str, ...] = ()
    cut: Element | None = field(default=None, repr=False)
    """A copy of `root` without what selectors left out."""
    is_chosen: bool = False
    """Set by `html.keep`: all that is left is content."""

    @cached_property
    def structured_data(self) -> StructuredData:
        """What the page states for machines."""
        return StructuredData(self.root)

    @property
    def readable(self) -> Element:
        """What `html.read` reads."""
        return self.root if self.cut is None else self.cut


@frozen(eq=False)
class HtmlBlocks:
    """What a visitor can see of a page, as `html.read` gives it."""

    parsed: ParsedHtml
    tree: Node = field(repr=False)
    counts: Builder = field(repr=False)
    title: str
    scant_text: str | None
    """All of the text, if the page is nearly empty."""
    notes: tuple[str, ...] = ()
