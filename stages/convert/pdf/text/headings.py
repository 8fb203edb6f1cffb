"""Headings: paragraphs that a bookmark names, and short ones in a style that text follows.

A run-in heading shares a line with its text, and is set off by its type and a full stop.
"""

from webstages.stages.convert.pdf.text import markers
from webstages.stages.convert.pdf.text.markers import is_caption, numbering_depth
from webstages.stages.convert.pdf.values import RAISED, Line, Paragraph, Style, Table

_MAX_LINES, _MAX_WORDS, _MAX_LEVEL = 3, 24, 6
_OPENINGS = ("abstract", "summary", "introduction", "contents", "background", "overview")
_Page = list[Paragraph | Table]
_Look = tuple[float, bool, bool, bool]
_STOPS = (".", ",", ";", ":")
_MAX_RUN_IN_WORDS = 16
_MIN_UNNUMBERED_RUN_INS = 3  # Without a number, so many must look alike.
# Sizes of type, as ratios to that of the running text.
_LEAST_TEXT, _LEAST_HEADING, _LEAST_BOLD = 0.8, 0.85, 0.95
_LARGER, _LARGE = 1.08, 1.12  # The one may head a section in any face, and the other is no text.
_LEAST_TITLE, _HUGE = 1.15, 1.25  # A huge line is a heading even if it ends with a full stop.
_TEXT_WORDS, _TEXT_CHARS = 4, 25  # A line with more is text, in whatever style.
_LEAST_LETTERS, _LETTER_SHARE = 3, 0.4  # A title needs more letters, and a heading this share.
_TITLE_LINES, _TITLE_CHARS, _LENGTH_POWER = 7, 40, 0.7  # How a title's length counts for it.
_FRONT_MATTER = 3  # So many of one look are headings, although all are on the first page.


def mark_headings(pages: list[_Page], body: Style, marks: dict[int, list[tuple[str, int]]]) -> None:
    """Set the kind and level of each heading. `marks` are each page's bookmarks, with depths."""
    candidates = _split_run_in(pages, body)
    for index, page in enumerate(pages):
        candidates.update(_mark_bookmarked(page, marks.get(index, [])))
    blocks = [block for page in pages for block in page]
    title = _title(pages[0], body) if pages else None
    by_look: dict[_Look, list[tuple[Paragraph, bool]]] = {}
    leads_text = False
    for at in range(len(blocks) - 1, -1, -1):
        block = blocks[at]
        if isinstance(block, Table):
            leads_text = False
        elif block in candidates or (block is not title and _may_head(block, body)):
            after = blocks[at + 1] if at + 1 < len(blocks) else None
            is_echoed = isinstance(after, Paragraph) and _look(after) == _look(block)
            leads_text = leads_text and not (is_echoed and _depth(after) <= _depth(block))
            by_look.setdefault(_look(block), []).append((block, leads_text))
        else:
            leads_text = _is_text(block, body)
    front = set(pages[0]) if title and len(pages) > 1 else set()
    headings = {
        look: found
        for look, seen in by_look.items()
        if (found := _chosen(seen, body)) and not _is_front_matter(found, front)
    }
    if title and _look(title) in headings:  # Then it only heads the first chapter.
        headings[_look(title)].append(title)
        title = None
    _set_levels(headings, 1 if title is None else 2)
    if title:
        title.kind, title.level = "heading", 1


def _chosen(seen: list[tuple[Paragraph, bool]], body: Style) -> list[Paragraph]:
    """Of the blocks that look alike, and whether each leads text, those that are headings."""
    is_named = sum([block.kind == "heading" for block, _ in seen]) > len(seen) / 2
    leading = sum([leads for _, leads in seen])
    style = seen[0][0].lines[0].style
    is_large = style.size > _LARGE * body.size
    is_strong = is_large or (style.is_bold and style.size > _LEAST_BOLD * body.size)
    is_usual = 2 * leading >= len(seen) and (is_strong or leading > 1)
    return [
        block
        for block, leads in seen
        if block.kind == "heading"
        or (is_strong and (is_named or is_usual) and (leads or is_large or _depth(block)))
        or (leads and (is_usual or _depth(block) > 1))
    ]


def _is_front_matter(alike: list[Paragraph], front: set[Paragraph | Table]) -> bool:
    """Whether they are authors, dates or a journal's name: a look that only the first page has."""
    return len(alike) < _FRONT_MATTER and all(
        block in front
        and block.kind != "heading"
        and not _depth(block)
        and _key(block.text) not in _OPENINGS
        for block in alike
    )


def _set_levels(headings: dict[_Look, list[Paragraph]], highest: int) -> None:
    """Make them headings, with levels by bookmark or number, and else by look."""
    level = highest - 1
    for look in sorted(headings, reverse=True):
        blocks = headings[look]
        depths = [block.level if block.kind == "heading" else _depth(block) for block in blocks]
        known = sorted(filter(None, depths))
        level = known[len(known) // 2] + highest - 1 if known else level + 1
        for block, depth in zip(blocks, depths, strict=True):
            block.kind = "heading"
            block.level = min(depth + highest - 1 if depth else level, _MAX_LEVEL)


def _look(block: Paragraph) -> _Look:
    line = block.lines[0]
    style = max(line.words[0].style, line.style, key=lambda style: style.size)
    return round(2 * style.size) / 2, style.is_bold, line.text.isupper(), not style.is_italic


def _depth(block: Paragraph | Table | None) -> int:
    words = block.lines[0].words if isinstance(block, Paragraph) else []
    return numbering_depth(words[0].text) if len(words) > 1 else 0


def _is_text(block: Paragraph, body: Style) -> bool:
    line = block.lines[0]
    if block.kind in ("item", "code"):
        return True
    is_sized = _LEAST_TEXT * body.size < line.style.size < _LARGE * body.size
    is_long = len(line.words) > _TEXT_WORDS or len(line.text) > _TEXT_CHARS or line.style is body
    return is_sized and is_long and not is_caption(line)


def _may_head(block: Paragraph, body: Style) -> bool:
    first = block.lines[0]
    style = first.style
    if len(block.lines) > _MAX_LINES or block.kind == "code" or first.is_aside:
        return False
    is_larger = style.size > _LARGER * body.size
    if style.size < _LEAST_HEADING * body.size or (style is body and not first.text.isupper()):
        return False
    text, depth = markers.without_scripts(block.text), _depth(block)
    words = [word for line in block.lines for word in line.words]
    if not is_larger and style is not body:
        is_plain = style.font == body.font and not text.isupper()
        if is_plain or style.is_mono or any(w.style is body and w.text.isalpha() for w in words):
            return False
    return (
        len(words) <= _MAX_WORDS
        and sum(map(str.isalpha, text)) > max(1, _LETTER_SHARE * (len(text) - 2 * depth - 2))
        and (is_larger or not text[0].islower())
        and (not text.endswith("," if depth else _STOPS) or style.size > _HUGE * body.size)
        and (first.gaps in ([], [1], [2]) or (depth > 0 and len(block.lines) > 1))
        and not (is_caption(first) or markers.is_bullet(words[0].text) or markers.has_leader(text))
        and not any(map(text.__contains__, ("@", " = ", "://", "www.")))
        and (RAISED not in block.text or "," not in block.text)  # Authors, with their marks.
    )


def _title(page: _Page, body: Style) -> Paragraph | None:
    """The first page's largest words, unless they are few enough to be a logo."""
    blocks = [
        block
        for block in page
        if isinstance(block, Paragraph)
        and block.lines[0].style.size > _LEAST_TITLE * body.size
        and len(block.lines) < _TITLE_LINES
        and not (block.lines[0].is_aside or is_caption(block.lines[0]) or block.kind == "code")
        and sum(map(str.isalpha, block.text)) > _LEAST_LETTERS
    ]
    largest = max(blocks, key=_prominence, default=None)
    if largest is None or _depth(largest):
        return None
    return largest if sum([_look(block) == _look(largest) for block in blocks]) == 1 else None


def _prominence(block: Paragraph) -> float:
    return float(block.lines[0].style.size * min(len(block.text), _TITLE_CHARS) ** _LENGTH_POWER)


def _mark_bookmarked(page: _Page, marks: list[tuple[str, int]]) -> list[Paragraph]:
    depths = {_key(title): depth for title, depth in marks}
    depths.pop("", None)
    found: dict[str, tuple[Paragraph, int]] = {}
    for block in page if depths else ():
        if isinstance(block, Paragraph) and not is_caption(block.lines[0]):
            for count in range(min(len(block.lines), _MAX_LINES + 1), 0, -1):
                key = _key(" ".join([line.text for line in block.lines[:count]]))
                if key in depths:
                    if key not in found or _look(block) > _look(found[key][0]):
                        found[key] = block, count
                    break
    for key, (block, count) in found.items():
        if block.lines[count:]:
            page.insert(page.index(block) + 1, Paragraph("text", block.lines[count:]))
        block.kind, block.level, block.lines = "heading", depths[key], block.lines[:count]
    return [block for block, _ in found.values()]


def _key(title: str) -> str:
    """A title without its numbering, case and punctuation, in which a bookmark may differ."""
    first, _, rest = title.strip().partition(" ")
    return "".join(filter(str.isalnum, rest if numbering_depth(first) else title)).casefold()


def _split_run_in(pages: list[_Page], body: Style) -> set[Paragraph]:
    """Split each run-in heading from the rest of its paragraph, and return the headings."""
    found: dict[Style, list[tuple[Paragraph, int, int]]] = {}
    for block in [block for page in pages for block in page if isinstance(block, Paragraph)]:
        if block.kind == "text" and (end := _run_in_end(block, body)):
            style = block.lines[0].words[_depth(block) > 0].style
            found.setdefault(style, []).append((block, *end))
    rests: dict[Paragraph | Table, Paragraph] = {}
    for alike in found.values():
        for block, row, at in alike:
            if len(alike) >= _MIN_UNNUMBERED_RUN_INS or _depth(block) > 1:
                words = block.lines[row].words
                rests[block] = Paragraph("text", [Line(words[at:]), *block.lines[row + 1 :]])
                block.lines = block.lines[:row] + ([Line(words[:at])] if at else [])
    for page in pages if rests else ():
        page[:] = [part for block in page for part in (block, rests.get(block)) if part]
    return {block for block in rests if isinstance(block, Paragraph)}


def _run_in_end(block: Paragraph, body: Style) -> tuple[int, int] | None:
    """The line and the word at which the text begins."""
    first, skipped = block.lines[0], int(_depth(block) > 0)
    start = first.words[skipped]
    style = start.style
    if style.font == body.font or style.is_mono or start.text[0].islower() or is_caption(first):
        return None
    places = [
        (row, at, word)
        for row, line in enumerate(block.lines[:_MAX_LINES])
        for at, word in enumerate(line.words)
    ][skipped : _MAX_RUN_IN_WORDS + 2]
    for count, (row, at, word) in enumerate(places):
        if word.style is body:
            title = "".join([word.text for _, _, word in places[:count]])
            is_closed = title[-1] in (".:" if skipped else ".") and len(title) - 1 > _LEAST_LETTERS
            return (row, at) if is_closed and word.text[0].isalnum() else None
    return None
