"""Words into lines, and lines into reading order.

Raised and lowered pieces join their words. The order of drawing is nearly always the order of
reading: the exception is columns of prose that were drawn across the page, line by line.
"""

from operator import attrgetter

from webstages.stages.convert.pdf import values
from webstages.stages.convert.pdf.text.markers import is_unspaced
from webstages.stages.convert.pdf.values import END, LOWERED, RAISED, Box, Line, Word

_MAX_DOTS = 200
_LINK_OF = attrgetter("link")
_MIN_LINES, _PROSE_WORDS = 5, 4  # The least that a column of prose has, and each of its lines.
_OVERPRINT, _OVERPRINT_WORDS = 0.1, 40  # How near a word's copy is, and how far back it is sought.
_NEAR_SHIFT, _FAR_SHIFT = 0.62, 0.3  # How far off its line a word may be: close by, or after a gap.
_STEP_BACK = 2  # How far back over its line a word may start, as a limit does under its sign.
_GLUED_GAP, _TIGHT_GAP, _STOP_GAP = 0.5, 0.12, 0.3  # No space, if PDFium saw none; else; at a stop.
_SMALLER, _NOT_LARGER, _TINY = 0.9, 0.98, 2.5  # Ratios of a script's size to its word's, and back.
_RAISED, _LOWERED = (0.25, 0.15), (-0.2, -0.08)  # The least shift of a script: full size, or small.
_SCRIPT_GAP, _SCRIPT_SPACE = 0.6, 0.2  # The widest gap before a script, and one that is a space.
_MARK_GAP, _MARK_CHARS = 1.5, 12  # Limits on a raised mark that comes before its word.
_BULLET_GAP, _BULLET_LOW, _BULLET_HIGH = 2, 0.1, 0.6  # Where a drawn bullet stands by its line.
_COLUMN_SHIFT, _GUTTER_PT = 2, 3  # How far two columns' baselines differ, and their lines' starts.
_NARROWER, _FILLED = 0.75, 0.7  # The least share of a column in the other's width, and in its room.
_LEAST_CUT = 0.3  # The share of the lines across a gutter that must be prose on both sides.


def lines_of(words: list[Word]) -> list[Line]:
    """Group words into lines. Pieces are merged in place, so the words cannot be used again."""
    runs: list[list[Word]] = []
    run: list[Word] = []
    for word in words:
        if not run:
            runs.append(run := [word])
            continue
        last = run[-1]
        is_next = word.y == last.y and word.left > last.left
        if is_next and not word.is_glued and last.text[-1] != END:
            run.append(word)
        elif _is_overprint(word, run):
            continue
        elif not _is_on_line(word, last):
            runs.append(run := [word])
        elif not _merged(last, word):
            run.append(word)
    return [Line(run) for run in runs]


def _is_overprint(word: Word, run: list[Word]) -> bool:
    """Whether the word repeats one a hair to its side, which is how some files fake bold."""
    near = _OVERPRINT * word.style.size
    return abs(word.y - run[-1].y) < near and any(
        abs(word.left - other.left) < near and word.text == other.text
        for other in run[-_OVERPRINT_WORDS:]
    )


def _is_on_line(word: Word, last: Word) -> bool:
    size, other = max(word.style.size, last.style.size), min(word.style.size, last.style.size)
    is_near = word.left - last.right < size
    if abs(word.y - last.y) > (_NEAR_SHIFT if is_near else _FAR_SHIFT) * min(size, 2 * other):
        return False
    return word.left > min(last.left, last.right - _STEP_BACK * size) - 0.1


def _merged(last: Word, word: Word) -> bool:
    """Whether `word` became a part of `last`."""
    size, rise, gap = last.style.size, last.y - word.y, word.left - last.right
    is_smaller = word.style.size < _SMALLER * size
    touches = gap < (_GLUED_GAP if word.is_glued else _TIGHT_GAP) * size and word.right > last.left
    if gap < _SCRIPT_GAP * size and (is_smaller or touches) and size < _TINY * word.style.size:
        if rise > _RAISED[is_smaller] * size and size > _SMALLER * word.style.size:
            return _attach(last, word, RAISED, gap)
        if rise < _LOWERED[is_smaller] * size and size > _NOT_LARGER * word.style.size:
            return _attach(last, word, LOWERED, gap)
    is_mark = size < _SMALLER * word.style.size and -rise > _RAISED[1] * word.style.size
    if is_mark and gap < _MARK_GAP * size:
        if len(last.text) > _MARK_CHARS or END in last.text:
            return False
        # A mark that comes first, as in a footnote or an isotope.
        last.text = f"{RAISED}{last.text}{END}{'' if touches else ' '}"
        last.y, last.style, touches = word.y, word.style, True
    elif not word.is_glued:  # PDFium puts a space after a script, whether or not one shows.
        reach = _STOP_GAP if word.text[0] in ",.;:)" else _TIGHT_GAP
        touches = last.text[-1] == END and gap < reach * size
    if touches:
        if len(word.text) > len(last.text):
            last.style = word.style if abs(rise) < values.SAME_BASELINE * size else last.style
        last.text += word.text
        last.right, last.link = max(last.right, word.right), last.link or word.link
    return touches


def _attach(last: Word, word: Word, mark: str, gap: float) -> bool:
    text = last.text
    if text[-1] == END and text.rfind(mark) == max(text.rfind(RAISED), text.rfind(LOWERED)):
        last.text = f"{text[:-1]}{' ' * (gap > _SCRIPT_SPACE * word.style.size)}{word.text}{END}"
    elif gap > _SCRIPT_SPACE * last.style.size and not word.is_glued:
        last.text = f"{text} {mark}{word.text}{END}"
    else:
        last.text = f"{text}{mark}{word.text}{END}"
    last.right = max(last.right, word.right)
    return True


def add_bullets(lines: list[Line], dots: list[Box]) -> None:
    """Give a bullet to each line that has a small shape just before it."""
    for at, line in enumerate(lines if 0 < len(dots) <= _MAX_DOTS else ()):
        size = line.style.size
        for left, top, right, bottom in dots:
            height = (line.y - (top + bottom) / 2) / size
            if 0 < line.left - right < _BULLET_GAP * size and _BULLET_LOW < height < _BULLET_HIGH:
                bullet = Word("•", left, right, line.y, line.style, line.words[0].order)
                lines[at] = Line([bullet, *line.words])
                break


def joined(lines: list[list[Word]]) -> str:
    """The lines as one text, with their links marked. A hyphen at a line's end stays in doubt."""
    parts: list[str] = []
    link = 0
    for words in lines:
        end, start = parts[-1][-2:] if parts else "", words[0].text[0]
        space = " " if end else ""
        if end[-1:] in ("-", "\xad", "‐") and end[0].isalnum() and start.isalnum():
            parts[-1], space = parts[-1][:-1] + values.LINE_END_HYPHEN, ""
        elif end and (
            end[-1] == values.LINE_END_HYPHEN
            or (is_unspaced(end[-1]) and is_unspaced(start))
            or (end[-1] in "–—/" and end[0].isalnum())
        ):
            space = ""
        if not link and not any(map(_LINK_OF, words)):
            parts.append(space + " ".join([word.text for word in words]))
            continue
        for word in words:
            if word.link != link:
                opening = f"{values.LINK}{word.link}{values.LINK_TEXT}" if word.link else ""
                space, link = f"{values.LINK_END if link else ''}{space}{opening}", word.link
            parts.append(space + word.text)
            space = " "
    return "".join(parts) + (values.LINK_END if link else "")


def in_reading_order(lines: list[Line], columns: int = 4) -> list[Line]:
    """Reorder prose that was drawn across its columns: down one side, then down the other."""
    gutter = _gutter(lines) if columns > 1 else None
    if gutter is None:
        return lines
    ordered: list[Line] = []
    left: list[Line] = []
    right: list[Line] = []
    for line in lines:
        if line.right <= gutter or line.left >= gutter:
            (left if line.right <= gutter else right).append(line)
        elif cut := _cut(line, gutter):
            left.append(Line(line.words[:cut]))
            right.append(Line(line.words[cut:]))
        else:
            ordered += [*left, *in_reading_order(right, columns - 1), line]
            left, right = [], []
    return [*ordered, *left, *in_reading_order(right, columns - 1)]


def _cut(line: Line, gutter: float) -> int:
    words = line.words
    return next((at for at in line.gaps if words[at - 1].right <= gutter <= words[at].left), 0)


def _gutter(lines: list[Line]) -> float | None:
    """Where the drawing keeps stepping right, from one full line of prose to another."""
    steps: dict[int, list[tuple[float, float, float]]] = {}
    before = None
    for line in lines:
        for part in line.parts() if line.gaps else (line.words,):
            if (
                before
                and part[0].left - before[-1].right > values.CELL_GAP * line.style.size
                and abs(part[0].y - before[0].y) < _COLUMN_SHIFT * line.style.size
                and min(len(part), len(before)) >= _PROSE_WORDS
            ):
                widths = before[-1].right - before[0].left, part[-1].right - part[0].left
                place = round(part[0].left / _GUTTER_PT)
                steps.setdefault(place, []).append((*widths, before[0].left))
            before = part
    for place, found in sorted(steps.items()):
        if len(found) >= _MIN_LINES:
            middle = len(found) // 2
            first, second, start = (sorted(row)[middle] for row in zip(*found, strict=True))
            gutter = _GUTTER_PT * (place - 1) + 1
            is_even = min(first, second) > _NARROWER * max(first, second)
            cut = sum([bool(_cut(line, gutter)) for line in lines])
            if is_even and first > _FILLED * (gutter - start) and len(found) > _LEAST_CUT * cut:
                return gutter
    return None
