"""What the child process does with a PDF: it lays out each page, and then the document."""

from itertools import pairwise

from webstages.stages.convert.pdf import values
from webstages.stages.convert.pdf.source.file import PdfFile, PdfPage, Unreadable
from webstages.stages.convert.pdf.tables.finding import find_tables
from webstages.stages.convert.pdf.text.headings import mark_headings
from webstages.stages.convert.pdf.text.lines import add_bullets, joined, lines_of
from webstages.stages.convert.pdf.text.markers import is_bullet, is_number
from webstages.stages.convert.pdf.text.paragraphs import blocks_of, code_text, line_pitches
from webstages.stages.convert.pdf.text.running import edge_lines, find_running
from webstages.stages.convert.pdf.values import Line, Paragraph, Part, Style, Table, Word

_MAX_PAGE_CHARACTERS = 40_000  # A page with more is read as plain text.
_PAGE_WORK, _OBJECT_WORK = 300, 2  # What a page and a drawn object cost, where a character costs 1.
_LOADED_WORK = 30_000  # Pages are closed in batches, as their fonts are unloaded with them.
_CAPTION_GAP_PT = 60  # A line that is further above a table does not lead into it.
_COLUMN_DRIFT_PT = 25  # How far a table's columns may move from one page to the next.
_LATE, _LATE_WEIGHT, _CODE_WEIGHT = 0.6, 0.3, 0.1  # Where references may start, and what counts.
_MAX_HEADER_ROWS = 3
LaidOut = tuple[list[Line | Table], list[Line]]
"""A page's lines and tables in reading order, and the lines that may be running ones."""


def read_pdf(data: bytes, _seconds_left: object, max_chars: int, work: int) -> dict[str, object]:
    """The report on a PDF: its pages' parts, flaws, labels, links and metadata, or an `error`.

    Pages are laid out until `work` is spent, and are plain text after that. Work is counted and
    not timed, so that the same bytes give the same text on any machine.
    """
    pages: list[LaidOut] = []
    plain: dict[int, str] = {}
    flaws: list[tuple[str, int]] = []
    loaded: dict[PdfPage, int] = {}  # With the work that each took.
    try:
        file = PdfFile(data, system_fonts=False)
        for index in range(file.page_count):
            page = PdfPage(file, index)
            if (max_chars := max_chars - len(page.text)) < 0:
                return {"error": "long"}
            is_laid_out = work > 0 and len(page.text) <= _MAX_PAGE_CHARACTERS
            pages.append(lay_out(page.uprights() if is_laid_out else []))
            loaded[page] = _PAGE_WORK + len(page.text) + _OBJECT_WORK * page.drawings.count()
            if is_laid_out:
                work -= loaded[page]
            else:
                plain[index] = page.plain_text()
            flaws.append(page.flaw())
            if sum(loaded.values()) > _LOADED_WORK:
                while loaded:
                    loaded.popitem()[0].close()
    except Unreadable as error:
        return {"error": error.args[0]}
    blocks, printed = finish(pages, file.bookmarks())
    for index, text in plain.items():
        blocks[index] = [("plain", 0, text)] if text else []
    backgrounds = {a for a, b in pairwise(sorted([picture for _, picture in flaws])) if a == b > 0}
    return {
        "about": file.about(),
        "pages": blocks,
        "flaws": ["" if picture in backgrounds else flaw for flaw, picture in flaws],
        "labels": [file.label(index) or printed.get(index, "") for index in range(len(pages))],
        "links": list(file.targets),
    }


def lay_out(uprights: list[values.UprightPage]) -> LaidOut:
    items: list[Line | Table] = []
    edges: list[Line] = []
    for upright in uprights:
        asides = [Line([word]) for word in upright.asides]
        for line in asides:
            line.is_aside = True
        add_bullets(lines := lines_of(upright.words), upright.dots)
        tables, lines = find_tables(lines + asides, upright.rules)
        heights = [y for table in tables for y in table.box[1::2]]
        edges += edge_lines(lines, heights, upright.box)
        items += _interleaved(lines, tables)
    return items, edges


def _interleaved(lines: list[Line], tables: list[Table]) -> list[Line | Table]:
    """Lines and tables in one order. A table follows the line above it, often its caption."""
    after: dict[Line | None, list[Table]] = {}
    for table in sorted(tables, key=lambda table: table.box[1]):
        left, top, right, _ = table.box
        above = [o for o in lines if o.y < top and o.left < right and o.right > left]
        nearest = max(reversed(above), key=lambda line: (not line.is_aside, line.y), default=None)
        if nearest is None or top - nearest.y > _CAPTION_GAP_PT:
            start = table.words[0].order
            earlier = [line for line in lines if line.words[0].order < start]
            if earlier and (earlier[-1].right < left or (not nearest and earlier[-1].y < top)):
                nearest = earlier[-1]
        for line, below in pairwise(lines):  # A paragraph's last line may end short of the table.
            if line is nearest and line.y < below.y < top and abs(line.left - below.left) < 1:
                nearest = below
        after.setdefault(nearest, []).append(table)
    items: list[Line | Table] = [*after.get(None, ())]
    for line in lines:
        items.append(line)
        items += after.get(line, ())
    return items


def finish(
    pages: list[LaidOut], bookmarks: dict[int, list[tuple[str, int]]]
) -> tuple[list[list[Part]], dict[int, str]]:
    """Each page's blocks, and the numbers that pages print on themselves."""
    lines = [[item for item in items if isinstance(item, Line)] for items, _ in pages]
    body, pitches = _body_style(lines), line_pitches(lines)
    running, printed = find_running([edges for _, edges in pages], body.size)
    kept = [[item for item in items if item not in running] or items for items, _ in pages]
    blocks = [_blocks(items, body, pitches) for items in kept]
    mark_headings(blocks, body, bookmarks)
    for before, page in pairwise(blocks):
        if before and page and isinstance(before[-1], Table) and isinstance(page[0], Table):
            _carry_header(before[-1], page[0])
    return [[_part(block) for block in page] for page in blocks], printed


def _body_style(pages: list[list[Line]]) -> Style:
    """The style of most of the text. Code and the references at the end count for little."""
    weights: dict[Style, float] = {}
    for index, lines in enumerate(pages):
        late = _LATE_WEIGHT if index > _LATE * len(pages) else 1
        for line in lines:
            weight = (line.right - line.left) * late * (_CODE_WEIGHT if line.style.is_mono else 1)
            weights[line.style] = weights.get(line.style, 0) + weight
    return max(weights, key=weights.__getitem__, default=Style("", 10))


def _blocks(
    items: list[Line | Table], body: Style, pitches: dict[float, float]
) -> list[Paragraph | Table]:
    blocks: list[Paragraph | Table] = []
    lines: list[Line] = []
    for item in items:
        if isinstance(item, Table):
            blocks += [*blocks_of(lines, body, pitches), item]
            lines = []
        else:
            lines.append(item)
    return [*blocks, *blocks_of(lines, body, pitches)]


def _carry_header(before: Table, table: Table) -> None:
    """Repeat a table's header where it goes on over a page, unless it has its own there."""
    rows = before.rows
    if len(before.edges) != len(table.edges) or rows[0] == table.rows[0]:
        return
    drift = max([abs(a - b) for a, b in zip(before.edges, table.edges, strict=True)])
    titles, last, first = (list(map(is_number, row)) for row in (rows[0], rows[-1], table.rows[0]))
    if drift < _COLUMN_DRIFT_PT and (titles != first or not any(titles + last)):
        # Under the titles of groups, the header goes on until the first column is filled again.
        start = next((at for at in range(1, len(rows)) if rows[at][0]), 1)
        table.rows[:0] = rows[: start if start <= _MAX_HEADER_ROWS and "" in rows[0][1:] else 1]


def _part(block: Paragraph | Table) -> Part:
    if isinstance(block, Table):
        return "table", 0, block.rows
    if block.kind == "code":
        return "code", 0, code_text(block.lines)
    words = [line.words for line in block.lines]
    if block.kind == "item" and _is_mere_bullet(*words[0][:2]):
        return "bullet", block.level, joined([words[0][1:], *words[1:]])
    text = joined(words)
    is_closed = block.kind == "heading" and text[-1] == "." and text[-4:-1].islower()
    return block.kind, block.level, text[:-1] if is_closed else text


def _is_mere_bullet(mark: Word, word: Word) -> bool:
    """Whether an item's mark says nothing. A tick, an empty box or a number's sign has to stay."""
    is_sign = mark.text in ("−", values.UNKNOWN) and word.text[0].isdecimal()
    return is_bullet(mark.text) and not is_sign and mark.text not in "□✓✔"
