"""Lines into paragraphs, list items and code."""

from itertools import pairwise

from webstages.stages.convert.pdf import values
from webstages.stages.convert.pdf.text import markers
from webstages.stages.convert.pdf.text.markers import is_bullet, is_caption, is_counter
from webstages.stages.convert.pdf.values import LINE_END_HYPHEN, Line, Paragraph, Style

_SENTENCE_ENDS = ".:!?。：”\"')"
_NEAR_LINES, _LEADER_CHARS = 4, 40  # How far to look for a right edge, and for dots at an end.
_MAX_INDENT = 120
_LEAST_PITCH, _USUAL_PITCH, _MOST_PITCH = 0.8, 1.3, 2.6  # From one baseline of prose to the next.
_PITCH_WORDS, _PITCH_SLACK = 5, 1.15  # Longer lines set the pitch, and one may pass it by so much.
_BLANK_LINE, _CODE_BREAK = 1.9, 3.2  # Steps down in code that leave a line blank, and that end it.
_LEAST_NESTING, _MOST_NESTING, _INDENT = 0.8, 6, 0.6  # An inner list's shift; a first line's.
_SAME_COLUMN = 4  # Lines that start nearer to each other share a right edge.
_RAGGED, _LEAST_FULL = 1.5, 8  # The room that a full line may leave, and its least width.
_SIZE_SLACK, _SIZE_SLACK_PT = 0.11, 0.2  # How far sizes differ in a paragraph, and in a title.
_SAME_LINE, _SAME_LINE_GAP, _ROW_GAP = 0.5, 2, 5  # A line in two parts; a gap that shows a row.
_LARGEST_CODE, _LEAST_TITLE = 1.15, 1.25  # As ratios to the size of the running text.
_TITLE_PITCH, _BOLD_LINES = 1.45, 3  # How loosely a title is set; the lines of a bold heading.


def line_pitches(pages: list[list[Line]]) -> dict[float, float]:
    """For each size of type, the usual distance between the lines of a paragraph."""
    counts: dict[float, dict[float, int]] = {}
    for lines in pages:
        for above, line in pairwise(lines):
            size, step = line.style.size, round(2 * (line.y - above.y)) / 2
            is_prose = above.style.size == size and len(above.words) > _PITCH_WORDS
            if is_prose and _LEAST_PITCH * size < step < _MOST_PITCH * size:
                steps = counts.setdefault(size, {})
                steps[step] = steps.get(step, 0) + 1
    return {
        size: min(step for step, count in steps.items() if 3 * count >= most)
        for size, steps in counts.items()
        if (most := max(steps.values())) > 2
    }


def blocks_of(lines: list[Line], body: Style, pitches: dict[float, float]) -> list[Paragraph]:
    """Group lines, in reading order, into paragraphs. `body` is the style of the running text."""
    blocks: list[Paragraph] = []
    indents: list[float] = []
    for at, line in enumerate(lines):
        block = blocks[-1] if blocks else None
        is_code = _is_code(line, body)
        is_marked = len(line.words) > 1 and _is_marker(line.words[0].text) and not is_code
        if block and block.kind == "code":
            above = block.lines[-1]
            if is_code and 0 <= line.y - above.y < _CODE_BREAK * line.style.size:
                block.lines.append(line)
                continue
        elif block:
            edge = _right_edge(lines, at - 1)
            pitch = pitches.get(line.style.size, _USUAL_PITCH * line.style.size)
            if (
                _continues(block, line, edge, pitch) or _continues_title(block, line, body)
            ) and not (
                (is_marked and _starts_item(block, line, edge))
                or (is_code and not _is_full(block.lines[-1], line, edge))
            ):
                block.lines.append(line)
                continue
        if is_marked:
            while indents and line.left < indents[-1] + _LEAST_NESTING * line.style.size:
                indents.pop()
            if indents and not 0 < line.left - indents[-1] < _MOST_NESTING * line.style.size:
                indents.clear()
            indents.append(line.left)
            blocks.append(Paragraph("item", [line], len(indents) - 1))
        else:
            indents.clear()
            blocks.append(Paragraph("code" if is_code else "text", [line]))
    return blocks


def _is_marker(text: str) -> bool:
    return is_bullet(text) or is_counter(text) or text in (*values.MARKS, *"☐☑☒")


def _is_code(line: Line, body: Style) -> bool:
    if not line.style.is_mono or body.is_mono or line.style.size > _LARGEST_CODE * body.size:
        return False
    words = line.words
    return words[0].style.is_mono and (
        line.is_uniform or all(word.style.is_mono or not word.text.isalpha() for word in words)
    )


def _right_edge(lines: list[Line], at: int) -> float:
    """How far the lines of this column reach."""
    line = lines[at]
    edge, reach = line.right, _SAME_COLUMN * line.style.size
    for other in lines[max(at - _NEAR_LINES, 0) : at + _NEAR_LINES]:
        if other.right > edge and abs(other.left - line.left) < reach:
            edge = other.right
    return edge


def _is_full(above: Line, line: Line, edge: float) -> bool:
    """Whether the line above had no room for this one's first word."""
    first, size = line.words[0], line.style.size
    width = size if markers.is_unspaced(first.text[0]) else first.right - first.left
    is_long = above.right - above.left > _LEAST_FULL * size
    return is_long and edge - above.right < width + _RAGGED * size


def _continues(block: Paragraph, line: Line, edge: float, pitch: float) -> bool:
    above, size = block.lines[-1], line.style.size
    step, end, start = line.y - above.y, above.words[-1].text[-1], line.words[0].text[0]
    if line.is_aside or above.is_aside or abs(above.style.size - size) > _SIZE_SLACK * size + 0.1:
        return False
    if end == LINE_END_HYPHEN and start.islower():
        return True
    for at in line.gaps:  # A row of a table that was not found starts a paragraph.
        if line.words[at].left - line.words[at - 1].right > _ROW_GAP * size:
            return False
    is_full = _is_full(above, line, edge) or end in ("-", LINE_END_HYPHEN)
    if step < -size and line.left > above.right - size:  # The top of the next column.
        return is_full and end not in _SENTENCE_ENDS and above.style is line.style
    if abs(step) < _SAME_LINE * size:
        return 0 < line.left - above.right < _SAME_LINE_GAP * size
    is_under = line.left <= above.right and above.left <= line.right
    if not (is_under and 0 < step < _PITCH_SLACK * pitch + 0.5):
        return False
    if above.style is not line.style and _sets_apart(block, line, is_full):
        return False
    if (above.gaps and not is_full) or markers.has_leader(above.text[-_LEADER_CHARS:]):
        return False
    if start.islower() and (is_full or end not in _SENTENCE_ENDS):
        return True
    if is_caption(line) and end in _SENTENCE_ENDS:
        return False
    shift = line.left - above.left
    is_centred = abs(shift + line.right - above.right) < size < abs(shift)
    is_bold = above.style is line.style and line.style.is_bold and len(block.lines) < _BOLD_LINES
    if is_centred or is_bold:
        return is_full or is_centred or (end not in _SENTENCE_ENDS and not start.isdecimal())
    if len(block.lines) > 1 and abs(shift) > _INDENT * size and end in _SENTENCE_ENDS:
        return False
    return is_full


def _continues_title(block: Paragraph, line: Line, body: Style) -> bool:
    """Whether the line goes on with a title. Large type is broken where its author likes."""
    above, size = block.lines[-1], line.style.size
    return (
        size > _LEAST_TITLE * body.size
        and abs(above.style.size - size) < _SIZE_SLACK_PT
        and 0 < line.y - above.y < _TITLE_PITCH * size
        and line.left < above.right
        and above.left < line.right
        and not (line.is_aside or above.is_aside or markers.numbering_depth(line.words[0].text))
    )


def _sets_apart(block: Paragraph, line: Line, is_full: bool) -> bool:
    """Whether a change of type between two lines is that between a heading and its text."""
    above = block.lines[-1]
    if above.words[-1].style is line.words[0].style or line.words[0].text[0].islower():
        return False
    if above.style.is_bold != line.style.is_bold:
        return True
    return not is_full or (above.is_uniform and len(block.lines) == 1 and not above.style.is_mono)


def _starts_item(block: Paragraph, line: Line, edge: float) -> bool:
    """Whether a dash or a number starts an item, and does not just happen to come first."""
    above, marker = block.lines[-1], line.words[0].text
    if not is_counter(marker) and marker not in "-–—−*\ufffd":
        return True
    if block.kind == "item":
        return line.left < block.lines[0].words[1].left - 1 or not _is_full(above, line, edge)
    return above.words[-1].text[-1] == ":" or not _is_full(above, line, edge)


def code_text(lines: list[Line]) -> str:
    """The lines with their indentation, their columns and their blank lines."""
    first = max((word for line in lines for word in line.words), key=lambda word: len(word.text))
    width = max((first.right - first.left) / len(first.text), 0.1)
    left = min(line.left for line in lines)
    rows = []
    for at, line in enumerate(lines):
        if at and line.y - lines[at - 1].y > _BLANK_LINE * line.style.size:
            rows.append("")
        parts: list[str] = []
        end = left
        for word in line.words:
            spaces = min(max(round((word.left - end) / width), bool(parts)), _MAX_INDENT)
            parts.append(" " * spaces + word.text)
            end = word.right
        rows.append("".join(parts))
    return "\n".join(rows).replace(LINE_END_HYPHEN, "-")
