"""Write the tree's blocks as CommonMark with GitHub's tables."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import accumulate
from typing import NamedTuple

from webstages.pipeline import checkpoint
from webstages.policies.budget import Budget
from webstages.policies.patterns import regex
from webstages.policies.text import printable, without_hidden_text
from webstages.stages.convert.html.engines.element import Engine
from webstages.stages.convert.html.read.tables import grid
from webstages.stages.convert.html.read.tree import Inline, Node, leaves, new_block
from webstages.stages.convert.html.read.vocabulary import HEADINGS
from webstages.stages.markdown.targets import Links
from webstages.stages.markdown.write import (
    LINE_BREAK,
    around,
    before_link,
    can_emphasize,
    code_span,
    escape,
    escape_line_start,
    fence,
    heading,
    image,
    link,
    script,
    table,
)

_MAX_INDENT = 40  # Deeper quotes and lists stop indenting, or they would multiply the output.
_DELIMITERS = {"strong": "**", "em": "*", "del": "~~"}
_PLAIN_BLOCKS = frozenset(("div", "li", "p"))
_LATIN = regex(r"[ -~\xae-\u024f\u2010-\u2027]*+")
_PLAIN_WORDS = regex(r"[A-Za-z0-9][A-Za-z0-9.,%$-]*+(?: [A-Za-z0-9.,%$-]++)*+")


class Caption(NamedTuple):
    """A line of the library's own, which goes before a range of the page's text."""

    start: int
    end: int
    markdown: str


class Writer:
    """Writes one tree, which it leaves unchanged, and remembers where each block went."""

    def __init__(self, engine: Engine, links: Links, budget: Budget) -> None:
        self._write_inline: Callable[[Inline, Links], str] = _write_inline
        if engine.name != "fast":
            from webstages.stages.convert.html.write.pure_inline import write_inline

            self._write_inline = write_inline
        self._links = links
        self._budget = budget
        self._parts: list[str] = []
        """For each block, the gap before it and its text."""
        self._ends: list[int] = []
        self._indent = ""
        self._first_prefix: str | None = None
        """The first line's prefix, while a list marker waits for its text."""
        self._last_indent = ""
        self._after_item = False
        self._starts: list[int] = []
        self._captions: list[Caption] = []
        """Those yet to be written, the next one last."""

    def write(self, root: Node, captions: Iterable[Caption] = ()) -> str:
        self._captions = sorted(captions, key=lambda caption: caption.start, reverse=True)
        self._block(root)
        return "".join(self._parts)

    def spans(self, ranges: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int] | None]:
        """For each range of the page's text, where its blocks were written. None if it has no
        blocks of its own, as in a row of a table."""
        ends, offsets = list(accumulate(self._ends, max)), list(accumulate(map(len, self._parts)))
        for start, end in ranges:
            first, last = bisect_right(ends, start), bisect_right(ends, end)
            is_own = first < last and self._starts[first] >= start
            yield (offsets[2 * first], offsets[2 * last - 1]) if is_own else None

    def offsets(self, positions: Mapping[str, int]) -> dict[str, int]:
        """For each position in the page's text, where the block that holds it was written."""
        if not positions:
            return {}
        ends = list(accumulate(self._ends, max))
        starts = list(accumulate(map(len, self._parts)))[::2]
        return {
            name: starts[bisect_right(ends, position)]
            for name, position in positions.items()
            if ends and position < ends[-1]
        }

    def _block(self, node: Node) -> None:
        tag = node.tag
        if self._captions and node.start >= self._captions[-1].start:
            for text in self._captions_of(node):
                self._emit(text, new_block("p", [], node.start, node.start + 1))
        if tag in _PLAIN_BLOCKS:
            self._content(node)
        elif tag in HEADINGS:
            text = " ".join(line for leaf in leaves(node) for line in self._lines(_unlinked(leaf)))
            if text:
                self._emit(heading(int(tag[1]), text), node)
        elif tag == "pre":
            self._fence(node)
        elif tag == "table":
            self._table(node)
        elif tag == "hr":
            if self._parts and self._first_prefix is None and self._parts[-1] != "---":
                self._emit("---", node)
        elif tag == "blockquote":
            self._nested([node], "> ", "> ")
        elif (tag == "ul" or tag == "ol") and not node.is_leaf:
            self._list(node)
        elif tag == "dl" and not node.is_leaf:
            self._definitions(node)
        else:
            self._content(node)

    def _captions_of(self, node: Node) -> Iterator[str]:
        """The captions of the ranges that start with this block. Those of dropped ranges go."""
        while self._captions and self._captions[-1].start <= node.start < node.end:
            caption = self._captions[-1]
            if node.start < caption.end < node.end or not any(leaves(node)):
                return  # A box around the range, or one that was emptied.
            self._captions.pop()
            if node.start < caption.end:
                yield caption.markdown

    def _content(self, node: Node) -> None:
        if not node.is_leaf:
            for child in node.children:
                self._block(child)
        elif len(lines := self._lines(node.children)) == 1:
            self._emit(escape_line_start(lines[0]), node)
        elif lines:
            text = "  \n".join(map(escape_line_start, lines))
            self._emit(text.replace("  \n  \n", "\n\n"), node)

    def _lines(self, content: Inline) -> list[str]:
        if len(content) > 1 or not len(self._parts) & 63:
            checkpoint()
        text = self._write_inline(content, self._links)
        if LINE_BREAK not in text:
            line = _clean_line(text)
            return [line] if line else []
        lines = map(_clean_line, text.split(LINE_BREAK))
        joined = re.sub(r"\n\n\n+", "\n\n", "\n".join(lines).strip())
        return joined.split("\n") if joined else []

    def _emit(self, text: str, node: Node) -> None:
        """Add one block, with the gap before it and the current indentation."""
        indent, prefix, gap, is_item = self._indent, self._first_prefix, "\n\n", False
        if indent:
            is_item = prefix is not None and "\n" not in text
            if prefix is not None and self._after_item:
                gap = "\n"
            elif ">" in indent:
                gap = f"\n{_shared_quotes(indent, self._last_indent)}\n"
            self._budget.spend(len(indent) * (text.count("\n") + 2))
            text = (prefix or indent) + (_indented(text, indent) if "\n" in text else text)
        self._parts += (gap if self._parts else "", text)
        self._starts.append(node.start)
        self._ends.append(node.end)
        self._first_prefix, self._last_indent, self._after_item = None, indent, is_item

    def _nested(self, nodes: list[Node], marker: str, indent: str) -> None:
        """Write blocks one level deeper: the first line after `marker`, the rest after `indent`."""
        outer, outer_prefix, written = self._indent, self._first_prefix, len(self._parts)
        if len(outer) < _MAX_INDENT:
            self._indent += indent
            if marker != indent or outer_prefix is not None:
                self._first_prefix = (outer if outer_prefix is None else outer_prefix) + marker
        for node in nodes:
            (self._content if node.tag == "blockquote" and marker == indent else self._block)(node)
        self._indent = outer
        self._first_prefix = outer_prefix if len(self._parts) == written else None
        if marker == indent:
            self._last_indent = outer

    def _list(self, node: Node) -> None:
        items = [part for child in node.children for part in _items(child)]
        first = next((item.value for item in items if item.tag == "li"), None)
        if first not in (None, "1") or not self._indent:
            self._after_item = False
        indent = "  "
        for item in items:
            if item.tag == "li" and item.value and node.tag == "ol":
                indent = self._numbered(item)
            elif item.tag in ("ul", "ol") or node.tag == "ol":  # It belongs to the item before.
                self._nested([item], indent, indent)
            elif not item.is_leaf and next(leaves(item), item).tag in HEADINGS:
                self._block(item)
            else:
                self._nested([item], "- ", "  ")

    def _numbered(self, item: Node) -> str:
        """Write an item of an ordered list, and return the indentation of what belongs to it.

        Markdown has no lettered lists, so a letter follows a bullet.
        """
        marker = f"{item.value}. "
        if item.value.isdigit():
            self._nested([item], marker, " " * len(marker))
            return " " * len(marker)
        if item.is_leaf or (item.children and item.children[0].tag == "p"):
            self._nested([item], f"- {marker}", "  ")
        else:
            self._nested([new_block("p", [marker], item.start, item.start), item], "- ", "  ")
        return "  "

    def _definitions(self, node: Node) -> None:
        """Write each term as a list item, with its definition indented under it."""
        entry: list[Node] = []
        for child in node.children:
            for part in child.children if child.tag == "div" and not child.is_leaf else [child]:
                follows_term = bool(entry) and entry[-1].tag == "dt"
                if part.tag == "dt" and follows_term and part.is_leaf and entry[-1].is_leaf:
                    entry[-1].children += [Node("br", []), *part.children]
                    entry[-1].end = part.end
                    continue
                if part.tag == "dt" and entry:
                    self._nested(entry, "- ", "  ")
                    entry = []
                if part.tag == "dt" and part.is_leaf:  # A copy, since further terms may join it.
                    part = new_block("dt", list(part.children), part.start, part.end)
                entry.append(part)
        self._nested(entry, "- ", "  ")

    def _fence(self, node: Node) -> None:
        code = without_hidden_text(node.children[0]).replace("\r", "").rstrip("\n")
        self._emit(fence(code, node.value), node)

    def _table(self, node: Node) -> None:
        rows = [row for row in node.children if row.tag == "tr"]
        for other in node.children:
            if other.tag != "tr":
                self._block(other)
        long_code: list[Node] = []
        lines = grid(rows, lambda cell: self._cell(cell, long_code), self._budget)
        width = max(map(len, lines), default=0)
        header = lines.pop(0) if node.value and lines else []
        filled = list(filter(any, lines))
        if filled or any(header):
            self._emit(table(header, filled, width), node)
        # A cell cannot hold lines, so such code follows the table once more, exactly.
        for code in long_code:
            self._fence(code)

    def _cell(self, cell: Node, long_code: list[Node]) -> str:
        content = cell.children
        if len(content) == 1 and type(content[0]) is str and _PLAIN_WORDS.fullmatch(content[0]):
            return content[0]
        lines: list[str] = []
        self._cell_lines(cell, lines, long_code)
        return "<br>".join(lines)

    def _cell_lines(self, node: Node, lines: list[str], long_code: list[Node]) -> None:
        lines += self._captions_of(node) if self._captions else ()
        if node.tag == "pre":
            lines.append(code_span(" ".join(printable(node.children[0]).split())))
            if "\n" in node.children[0].strip():
                long_code.append(node)
        elif node.is_leaf:
            lines += filter(None, self._lines(node.children))
        elif node.tag == "tr":  # Of a table in the cell, each row is a line.
            cells: list[list[str]] = [[] for _ in node.children]
            for cell, own in zip(node.children, cells, strict=True):
                self._cell_lines(cell, own, long_code)
            if any(cells):
                lines.append(" | ".join(["; ".join(own) for own in cells]))
                self._budget.spend(len(lines[-1]))
        else:
            for child in node.children:
                at = len(lines)
                self._cell_lines(child, lines, long_code)
                if child.tag == "li" and child.value and len(lines) > at:
                    lines[at] = f"{child.value}. {lines[at]}"


def _write_inline(content: Inline, links: Links) -> str:
    """The text, links and emphasis of one block, for the `fast` engine."""
    if len(content) == 1 and isinstance(only := content[0], str):
        return escape(only)
    parts: list[str] = []
    for index, item in enumerate(content):
        if isinstance(item, str):
            parts.append(item if item == " " else escape(item))
        elif (tag := item.tag) == "a":
            if parts:
                parts[-1] = before_link(parts[-1])
            parts.append(link(_write_inline(item.children, links), links.absolute(item.value)))
        elif tag == "code":
            parts.append(code_span("".join(item.children)))
        elif tag == "br":
            parts.append(LINE_BREAK)
        elif tag == "img":
            parts.append(image(item.value[0], links.absolute(item.value[1])))
        elif tag == "verbatim":
            parts += item.children
        else:
            after = content[index + 1] if index + 1 < len(content) else ""
            following = after if isinstance(after, str) else ""
            parts.append(_marked(item, parts[-1] if parts else "", following, links))
    return "".join(parts)


def _marked(node: Node, before: str, after: str, links: Links) -> str:
    """Emphasized, struck, raised or lowered text."""
    text = _write_inline(node.children, links)
    if node.tag not in _DELIMITERS:
        return script(text, "^" if node.tag == "sup" else "_", after)
    if node.tag != "del" and not can_emphasize(text, before, after):
        return text
    return around(text, _DELIMITERS[node.tag], _DELIMITERS[node.tag])


def _clean_line(text: str) -> str:
    line = text.strip()
    if "  " in line or not line.isprintable():
        line = " ".join(line.split())
        if not line.isprintable():
            return printable(line).strip()
    # The quick test clears Latin text with its usual quotes and dashes.
    return line if line.isascii() or _LATIN.fullmatch(line) else printable(line).strip()


def _indented(text: str, indent: str) -> str:
    first, *rest = text.split("\n")
    blank = indent.rstrip()
    return "\n".join([first, *(indent + line if line else blank for line in rest)])


def _shared_quotes(one: str, other: str) -> str:
    """The quote marks that two indentations share, for the blank line between their blocks."""
    while not other.startswith(one):
        one = one[:-1]
    return one.rstrip()


def _unlinked(leaf: Node) -> Inline:
    """A heading's content, with links into the page itself reduced to their text."""
    return [
        part
        for item in leaf.children
        for part in (
            item.children
            if type(item) is Node and item.tag == "a" and item.value.startswith("#")
            else [item]
        )
    ]


def _items(child: Node) -> list[Node]:
    """The list items inside a `div` that only wraps them, or else the child itself."""
    is_box = child.tag == "div" and not child.is_leaf
    return (
        child.children
        if is_box and any(p.tag == "li" and p.value for p in child.children)
        else [child]
    )
