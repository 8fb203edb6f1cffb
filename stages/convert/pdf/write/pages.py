"""Pages of blocks as one Markdown text, with a mark and an anchor for each page."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

from webstages.pipeline import checkpoint
from webstages.policies.budget import Budget
from webstages.policies.text import one_line
from webstages.stages.convert.pdf.values import LINE_END_HYPHEN
from webstages.stages.convert.pdf.write.inline import Inline
from webstages.stages.markdown.write import escape_line_start, longest_backtick_run

if TYPE_CHECKING:
    from webstages.stages.convert.pdf.layout import Part


_MAX_LABEL_CHARS = 16
_MAX_DEPTH = 8


def write_pages(
    pages: list[list[Part]], labels: list[str], inline: Inline
) -> tuple[str, dict[str, int]]:
    """Pages are the headings only where there are no others, since sections run over pages."""
    has_headings = any(part[0] == "heading" for page in pages for part in page)
    for before, page in pairwise(pages):
        _mend_last_word(before, page)
    texts, anchors, offset, budget = [], {}, 0, Budget()
    for number, (page, label) in enumerate(zip(pages, labels, strict=True), 1):
        label = "".join(c for c in one_line(label[:_MAX_LABEL_CHARS]) if c.isalnum() or c in " -.")
        name = f"Page {number}" + (f" (printed {label})" if label not in ("", str(number)) else "")
        is_plain = bool(page) and page[0][0] == "plain"
        mark = f"[{name}]" if has_headings and not is_plain else f"## {name}"
        texts.append(f"{mark}\n\n{_page(page, inline, budget) or '(no text)'}")
        anchors[f"page={number}"] = offset
        offset += len(texts[-1]) + 2
    return "\n\n".join(texts), anchors


def _mend_last_word(before: list[Part], page: list[Part]) -> None:
    """A word that is split between two pages goes to the first."""
    if before and page and isinstance(end := before[-1][2], str) and page[0][0] == "text":
        word, _, rest = str(page[0][2]).partition(" ")
        is_split = end[-1:] in ("-", LINE_END_HYPHEN) and end[-2:-1].isalpha()
        if is_split and word.islower() and word.isprintable() and rest:
            before[-1] = (*before[-1][:2], end[:-1] + LINE_END_HYPHEN + word)
            page[0] = ("text", 0, rest)


def _page(page: list[Part], inline: Inline, budget: Budget) -> str:
    written: list[str] = []
    indents: list[int] = []
    for kind, level, content in page:
        checkpoint()
        if kind in ("bullet", "item"):
            text = inline.markdown(str(content))
            marker, _, rest = text.partition(" ")
            if kind == "bullet" or not (marker[:-1].isascii() and marker[:-1].isdecimal()):
                marker, rest = "-", text
            gap = "\n" if indents else "\n\n"
            del indents[min(level, _MAX_DEPTH) :]
            text = f"{' ' * sum(indents)}{marker} {escape_line_start(rest)}"
            indents.append(len(marker) + 1)
        else:
            gap, indents, text = "\n\n", [], _block(kind, level, content, inline)
        budget.spend(len(text))
        written += [gap, text] if text.strip() else []
    return "".join(written[1:])


def _block(kind: str, level: int, content: str | list[list[str]], inline: Inline) -> str:
    if not isinstance(content, str):
        rows = [[inline.markdown(cell).replace("|", "\\|") for cell in row] for row in content]
        rows.insert(1, ["---"] * len(rows[0]))
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)
    if kind == "code":
        fence = "`" * max(3, longest_backtick_run(text := inline.verbatim(content)) + 1)
        return f"{fence}\n{text}\n{fence}"
    if kind == "plain":
        lines = inline.verbatim(content).split("\n")
        return "\n".join(_not_markup(line.strip()) for line in lines)
    text = inline.markdown(content).strip()
    return f"{'#' * level} {text}" if kind == "heading" else _not_markup(escape_line_start(text))


def _not_markup(line: str) -> str:
    """A line that would open a heading or a fence hides the pages after it from the outline."""
    return f"\\{line}" if line.startswith(("#", "```", "~~~", "===", "---")) else line
