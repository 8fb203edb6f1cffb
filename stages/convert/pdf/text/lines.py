"""Words into lines, in the order of drawing. Raised and lowered pieces join their words."""

from operator import attrgetter

from webstages.stages.convert.pdf.text.letters import is_unspaced
from webstages.stages.convert.pdf.values import (
    END,
    LINE_END_HYPHEN,
    LINK,
    LINK_END,
    LINK_TEXT,
    LOWERED,
    RAISED,
    Box,
    Line,
    Word,
)

_MAX_DOTS = 200
_LINK_OF = attrgetter("link")


def lines_of(words: list[Word]) -> list[Line]:
    """It uses the words up: pieces are merged in place."""
    runs: list[list[Word]] = []
    run: list[Word] = []
    for word in words:
        if not run:
            runs.append(run := [word])
            continue
        last = run[-1]
        if word.y == last.y and not word.is_glued and word.left > last.left:
            run.append(word)
        elif _is_overprint(word, run):
            continue
        elif not _is_on_line(word, last):
            runs.append(run := [word])
        elif not _merged(last, word):
            run.append(word)
    return [Line(run) for run in runs]


def _is_overprint(word: Word, run: list[Word]) -> bool:
    """Bold is sometimes faked by printing the same words again, a hair to one side."""
    near = 0.1 * word.style.size
    return abs(word.y - run[-1].y) < near and any(
        abs(word.left - other.left) < near and word.text == other.text for other in run[-40:]
    )


def _is_on_line(word: Word, last: Word) -> bool:
    size, other = max(word.style.size, last.style.size), min(word.style.size, last.style.size)
    is_near = word.left - last.right < size
    if abs(word.y - last.y) > (0.62 if is_near else 0.3) * min(size, 2 * other):
        return False
    is_right_to_left = "\u0590" <= max(word.text[0], last.text[0]) <= "\u08ff"
    return is_right_to_left or word.left > min(last.left, last.right - 2 * size) - 0.1


def _merged(last: Word, word: Word) -> bool:
    """Whether `word` became a part of `last`."""
    size, rise, gap = last.style.size, last.y - word.y, word.left - last.right
    is_smaller = word.style.size < 0.9 * size
    touches = gap < (0.5 if word.is_glued else 0.12) * size and word.right > last.left
    if gap < 0.6 * size and (is_smaller or touches) and size < 2.5 * word.style.size:
        if rise > (0.15 if is_smaller else 0.25) * size and last.style.size > 0.9 * word.style.size:
            return _attach(last, word, RAISED, gap)
        if rise < (-0.08 if is_smaller else -0.2) * size and size > 0.98 * word.style.size:
            return _attach(last, word, LOWERED, gap)
    if size < 0.9 * word.style.size and rise < -0.15 * word.style.size and gap < 1.5 * size:
        if len(last.text) > 12 or END in last.text:
            return False
        # A mark that comes first, as in a footnote or an isotope.
        last.text = f"{RAISED}{last.text}{END}{'' if touches else ' '}"
        last.y, last.style, touches = word.y, word.style, True
    elif not word.is_glued:  # PDFium puts a space after a script, whether or not one shows.
        touches = last.text[-1] == END and gap < (0.3 if word.text[0] in ",.;:)" else 0.12) * size
    if touches:
        if len(word.text) > len(last.text):
            last.style = word.style if abs(rise) < 0.1 * size else last.style
        last.text += word.text
        last.right, last.link = max(last.right, word.right), last.link or word.link
    return touches


def _attach(last: Word, word: Word, mark: str, gap: float) -> bool:
    text = last.text
    if text[-1] == END and text.rfind(mark) == max(text.rfind(RAISED), text.rfind(LOWERED)):
        last.text = f"{text[:-1]}{' ' * (gap > 0.2 * word.style.size)}{word.text}{END}"
    elif gap > 0.2 * last.style.size and not word.is_glued:
        last.text = f"{text} {mark}{word.text}{END}"
    else:
        last.text = f"{text}{mark}{word.text}{END}"
    last.right = max(last.right, word.right)
    return True


def with_bullets(lines: list[Line], dots: list[Box]) -> list[Line]:
    """A small shape just before a line is its bullet."""
    if not 0 < len(dots) <= _MAX_DOTS:
        return lines
    result = []
    for line in lines:
        first, size = line.words[0], line.style.size
        for left, top, right, bottom in dots:
            if (
                0 < line.left - right < 2 * size
                and 0.1 < (line.y - (top + bottom) / 2) / size < 0.6
            ):
                line = Line([Word("•", left, right, line.y, line.style, first.order), *line.words])
                break
        result.append(line)
    return result


def joined(lines: list[list[Word]]) -> str:
    """The lines as one text, with their links marked. A hyphen at a line's end stays in doubt."""
    parts: list[str] = []
    link = 0
    for words in lines:
        end, start = parts[-1][-2:] if parts else "", words[0].text[0]
        space = " " if end else ""
        if end[-1:] in ("-", "\xad", "‐") and end[0].isalnum() and start.isalnum():
            parts[-1], space = parts[-1][:-1] + LINE_END_HYPHEN, ""
        elif end and (
            end[-1] == LINE_END_HYPHEN
            or (is_unspaced(end[-1]) and is_unspaced(start))
            or (end[-1] in "–—/" and end[0].isalnum())
        ):
            space = ""
        if not link and not any(map(_LINK_OF, words)):
            parts.append(space + " ".join([word.text for word in words]))
            continue
        for word in words:
            if word.link != link:
                opening = f"{LINK}{word.link}{LINK_TEXT}" if word.link else ""
                space, link = f"{LINK_END if link else ''}{space}{opening}", word.link
            parts.append(space + word.text)
            space = " "
    return "".join(parts) + (LINK_END if link else "")
