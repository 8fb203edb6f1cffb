"""Running headers and footers: lines that page after page repeats at its edge."""

from webstages.stages.convert.pdf.values import Box, Line

_EDGE_ROWS = 3
_MARGIN = 0.16  # Of the page's height.
_NEAR_PAGES = 4
_NO_DIGITS = str.maketrans("0123456789", " " * 10)
_APART_PT, _FAR_APART_PT = 16, 22  # The gap that sets a line apart: in the margin, or anywhere.
_SAME_HEIGHT_PT = 4  # From page to page.
_MAX_CHARS, _MAX_DIGITS = 150, 5  # Of a line with a page number, and of that number.
_LARGEST_NUMBER, _LARGEST_COUNTING = 1.3, 1.15  # Against the text's size: larger ones number parts.
_KEPT_LETTERS = 8  # A running line with more is kept once.


def edge_lines(lines: list[Line], others: list[float], page: Box) -> list[Line]:
    """The outermost lines, where space sets them apart from the rest, and those in the margins.

    `others` are the heights of what else is on the page.
    """
    found = [line for line in lines if line.is_aside]
    upright = [line for line in lines if not line.is_aside]
    margin = _MARGIN * (page[3] - page[1])
    for way, edge in ((1, page[1]), (-1, page[3])):
        heights = sorted({round(way * y) for y in (*others, *[line.y for line in upright])})
        limit = None
        for at, y in enumerate(heights[: min(2 * _EDGE_ROWS, len(heights) - 1)]):
            gap = heights[at + 1] - y
            if gap > _APART_PT and (y - way * edge < margin or (at == 0 and gap > _FAR_APART_PT)):
                limit = y
        if limit is not None:
            found += [line for line in upright if round(way * line.y) <= limit]
    return found


def find_running(pages: list[list[Line]], body_size: float) -> tuple[set[Line], dict[int, str]]:
    """From each page's edge lines: those to drop, and the page numbers that they print.

    Words that run through the document are kept where they first appear.
    """
    repeats: dict[str, list[tuple[int, Line, list[int]]]] = {}
    counters: dict[tuple[int, int], list[tuple[int, Line]]] = {}
    for index, lines in enumerate(pages):
        for line in lines:
            text = line.text
            key = "".join(text.translate(_NO_DIGITS).split())
            repeats.setdefault(key, []).append((index, line, _numbers(text)))
            for word in (line.words[0], line.words[-1]) if len(text) < _MAX_CHARS else ():
                if word.text.isdecimal() and len(word.text) <= _MAX_DIGITS and _stands_apart(line):
                    place = (int(word.text) - index, round(line.y / _SAME_HEIGHT_PT))
                    counters.setdefault(place, []).append((index, line))
    running: set[Line] = set()
    printed: dict[int, str] = {}
    for (offset, _), found in counters.items():
        if len({index for index, _ in found}) > 1:
            for index, line in found:
                if line.style.size < _LARGEST_NUMBER * body_size:
                    running.add(line)
                    printed[index] = str(index + offset)
    numbered = running.copy()
    for key, seen in repeats.items():
        repeated = _repeated(seen, body_size)
        running.update(repeated)
        if repeated and sum(map(str.isalpha, key)) > _KEPT_LETTERS:
            first = repeated[0]
            first.is_aside = True
            if first not in numbered:
                running.discard(first)
    return running, printed


def _repeated(seen: list[tuple[int, Line, list[int]]], body_size: float) -> list[Line]:
    """Those that a page nearby has at the same height, with no number changed but the page's."""
    found = []
    for at, (index, line, numbers) in enumerate(seen):
        for other_index, other, others in seen[max(at - _NEAR_PAGES, 0) : at + _NEAR_PAGES + 1]:
            step = other_index - index
            steps = (0, step) if line.style.size < _LARGEST_COUNTING * body_size else (0,)
            if (
                0 < abs(step) <= _NEAR_PAGES
                and abs(other.y - line.y) < _SAME_HEIGHT_PT
                and len(numbers) == len(others)
                and all(b - a in steps for a, b in zip(numbers, others, strict=True))
            ):
                found.append(line)
                break
    return found


def _numbers(text: str) -> list[int]:
    digits = "".join([letter if "0" <= letter <= "9" else " " for letter in text])
    return [int(run[-9:]) for run in digits.split()]


def _stands_apart(line: Line) -> bool:
    return len(line.words) == 1 or 1 in line.gaps or len(line.words) - 1 in line.gaps
