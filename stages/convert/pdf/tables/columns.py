"""A table's words by baseline and by column, and the columns that each title heads.

A run is the words on one baseline that no wide gap parts. A gutter, the space between two
columns, lies where few of the table's lines have a run.
"""

from bisect import bisect_left
from itertools import islice, pairwise, product, takewhile

from webstages.stages.convert.pdf import values
from webstages.stages.convert.pdf.text.markers import is_number
from webstages.stages.convert.pdf.values import BY_LEFT, SURE_GAP, Line, Rule, Table, Word

Run = list[Word]
_PREFIX_SIGNS = frozenset("$€£¥±<>≤≥=~")
_SUFFIX_SIGNS = frozenset("%±=")
_DOTS = ".…·_ "
Gutter = tuple[float, float]
"""Where the space between two columns starts and ends."""
_MAX_COLUMNS = 100
_OFF_CENTRE = 1  # How far a group's title may be from the middle of its columns.
_FLUSH_PT = 0.7  # Edges or middles that are nearer were set in line.
_MAX_SPAN, _MAX_CHOICES = 24, 2000  # Columns under one title; ways to share them that are tried.
_TITLE_REACH = 3.5  # How far from a table's first row the foot of a turned title may be,
_SAME_FOOT = 1.5  # and from that foot an upright title.
_RUN_GAP, _MONO_RUN_GAP = 0.48, 0.85  # A narrower gap is a space within a cell.
_SIGN_GAP = 1.5  # How far a sign may stand before its number.
_LEADER_DOTS = 4  # So many dots in a row only lead the eye.
_SPARSE = 0.4  # A gutter is crossed by at most this share of the runs in the columns beside it.
_UNDERLINE = 1.2  # A title's own rule is so near under it.
_GUTTER_SHARE = 0.6  # A space that fills this share of a gutter parts two cells.


def baselines(words: list[Word]) -> list[list[Word]]:
    """The words from top to bottom, and on each baseline from left to right."""
    rows: list[list[Word]] = []
    limit = float("-inf")
    for word in sorted(words, key=values.BY_HEIGHT):
        if word.y > limit:
            rows.append([])
            limit = word.y + values.SAME_ROW * word.style.size
        rows[-1].append(word)
    for row in rows:
        row.sort(key=BY_LEFT)
    return rows


def runs_of(row: list[Word]) -> list[Run]:
    """Split a baseline's words at wide gaps, and drop leader dots. A sign stays with its number."""
    runs: list[Run] = []
    last = None
    for word in _without_leaders(row):
        size = word.style.size
        gap = word.left - last.right if last else 0
        if last and (
            gap < (_MONO_RUN_GAP if word.style.is_mono else _RUN_GAP) * size
            or (last.text in _PREFIX_SIGNS and _takes_sign(word, runs[-1], gap / size))
            or (word.text in _SUFFIX_SIGNS and gap < size and is_number(last.text))
        ):
            runs[-1].append(word)
        else:
            runs.append([word])
        last = word
    return runs


def _takes_sign(word: Word, run: Run, gap: float) -> bool:
    return gap < _SIGN_GAP or (len(run) == 1 and run[0].text in "$€£¥" and is_number(word.text))


def _without_leaders(row: list[Word]) -> list[Word]:
    dotted = [word for word in row if word.text[-1] in _DOTS and word.text[-2:-1] in _DOTS]
    if sum([len(word.text) for word in dotted]) <= _LEADER_DOTS:
        return row
    is_spaced = sum([word.text == "." for word in dotted]) >= _LEADER_DOTS
    kept = []
    for word in row:
        text = word.text.rstrip(_DOTS)
        if len(word.text) - len(text) < _LEADER_DOTS and not (is_spaced and word.text == "."):
            kept.append(word)
        elif text:
            right = min(word.right, word.left + values.LETTER_WIDTH * word.style.size * len(text))
            kept.append(Word(text, word.left, right, word.y, word.style, word.order))
    return kept


def text_of(run: Run) -> str:
    return run[0].text if len(run) == 1 else " ".join([word.text for word in run])


class TableLine:
    """One baseline of a table. `cells` has its words by column, and `spans` their last columns."""

    def __init__(self, y: float, size: float) -> None:
        self.y, self.size = y, size
        self.cells: dict[int, Run] = {}
        self.spans: dict[int, int] = {}
        self.has_groups = False  # Whether its titles are known to head several columns.


def gutters_of(rows: list[list[Run]]) -> list[Gutter]:
    """The gutters between the columns, from the runs on each baseline."""
    split = [row for row in rows if len(row) > 1]
    if not split:
        return []
    gutters = _sparse_stretches(split)[:_MAX_COLUMNS]
    size = split[0][0][0].style.size
    gaps = [(a[-1].right, b[0].left) for row in split for a, b in pairwise(row)]
    # A title that is not set over its numbers, or a loose line, makes a gutter that parts nothing.
    at = 0
    while at < len(gutters):
        start, end = gutters[at]
        before = gutters[at - 1][1] if at else float("-inf")
        after = gutters[at + 1][0] if at + 1 < len(gutters) else float("inf")
        is_wide = end - start > size
        parting = (b - a for a, b in gaps if before < a <= end and start <= b < after)
        widths = list(islice(parting, 2))
        is_sure = is_wide or len(split) < 3 or len(widths) > 1 or sum(widths) > SURE_GAP * size
        if (widths and is_sure) or (is_wide and _is_filled(split, before, start, after)):
            at += 1
        else:
            del gutters[at]
    return gutters


def _is_filled(rows: list[list[Run]], before: float, gutter: float, after: float) -> bool:
    """Whether both sides hold enough to be columns, though no line uses both."""
    lefts = [run[0].left for row in rows for run in row]
    sides = sum([before <= x < gutter for x in lefts]), sum([gutter < x < after for x in lefts])
    return min(sides) > max(2, len(rows) / 8)


def _sparse_stretches(rows: list[list[Run]]) -> list[Gutter]:
    """Stretches that far fewer runs cover than do the columns on both sides."""
    runs = [run for row in rows for run in row]
    changes = sorted([(run[0].left, 1) for run in runs] + [(run[-1].right, -1) for run in runs])
    valleys: list[Gutter] = []
    depth = peak = 0
    lowest, valley = 0, (0.0, 0.0)
    for (x, change), (next_x, _) in pairwise(changes):
        depth += change
        if next_x - x < 0.01:
            continue
        is_gutter = lowest <= _SPARSE * min(peak, depth) and valley[1] > valley[0]
        if is_gutter:
            valleys.append(valley)
        if is_gutter or depth >= peak:
            peak, lowest, valley = depth, depth, (x, x)
        elif depth < lowest or (depth == lowest and next_x - x > valley[1] - valley[0]):
            lowest, valley = depth, (x, next_x)
    return valleys


def table_line(row: list[Run], gutters: list[Gutter], horizontal: list[Rule]) -> TableLine:
    """Put each run in the first column that it, or the short rule under it, reaches into."""
    starts, ends = [start for start, _ in gutters], [end for _, end in gutters]
    line = TableLine(row[0][0].y, row[0][0].style.size)
    under = [rule for rule in horizontal if 0 < rule[0] - line.y < _UNDERLINE * line.size]
    for whole in row:
        first, last = _columns(whole[0].left, whole[-1].right, starts, ends)
        for run in _parted(whole, gutters[first:last]) if last > first else (whole,):
            if run is not whole:
                first, last = _columns(run[0].left, run[-1].right, starts, ends)
            for _, left, right in under:
                covered = [r for r in row if left - 2 < r[-1].right and r[0].left < right + 2]
                if len(covered) == 1 and covered[0] is run and left > starts[0] - line.size:
                    wide = _columns(left + line.size, right - line.size, starts, ends)
                    first, last = min(first, max(wide[0], 1)), max(last, wide[1])
                    line.has_groups = last > first or line.has_groups
            line.cells[first] = line.cells.get(first, []) + run
            line.spans[first] = last
    return line


def _columns(left: float, right: float, starts: list[float], ends: list[float]) -> tuple[int, int]:
    first, last = bisect_left(starts, left + 1), bisect_left(ends, right - 1)
    if first > last:  # It lies within a gutter.
        first = last = first if left - starts[last] > ends[last] - right else last
    return first, last


def _parted(run: Run, gutters: list[Gutter]) -> list[Run]:
    """Split a run of cells that nearly touch, at each space that lies in a gutter."""
    *words, last = sorted(run, key=values.BY_ORDER)
    follows_words = any(word.text.isalpha() for word in words[-2:])
    if is_amount(last.text) and follows_words and last.left > gutters[0][0]:
        return [words, [last]]  # A description runs up to its amount, or over it.
    parts = [[run[0]]]
    for before, word in pairwise(run):
        if any(
            min(word.left, end) - max(before.right, start) > _GUTTER_SHARE * (end - start)
            or (before.right < end and word.left > start and _are_figures(before.text, word.text))
            for start, end in gutters
        ):
            parts.append([])
        parts[-1].append(word)
    return parts if len(parts) > 1 else [run]


def is_amount(text: str) -> bool:
    return text[-3:-2] in (".", ",") and is_number(text)


def _are_figures(first: str, second: str) -> bool:
    return first[-1] in "0123456789)%" and second.lstrip("$(-−<")[:1].isdecimal()


def span_groups(line: TableLine, lower: list[TableLine], body: list[TableLine]) -> None:
    """Widen each group's title to its columns. `lower` are the header's lines under it.

    Of the ways to do so without overlap, the one that widens most titles, and furthest, is taken.
    """
    extents: dict[int, tuple[float, float]] = {}
    for other in (*lower, *body):
        for column, run in other.cells.items():
            if other.spans[column] == column:
                left, right = extents.get(column, (run[0].left, run[-1].right))
                extents[column] = min(left, run[0].left), max(right, run[-1].right)
    titles = sorted(line.cells.keys() - {0})
    own = tuple((title, line.spans[title]) for title in titles)
    options = [[(a, b), *_spans(line, a, lower, extents)] for a, b in own]
    choices = islice(product(*options), _MAX_CHOICES)
    apart = [spans for spans in choices if all(a[1] < b[0] for a, b in pairwise(spans))]
    best = max(apart or [own], key=lambda s: (sum(b > a for a, b in s), sum(b - a for a, b in s)))
    for title, (first, last) in zip(titles, best, strict=True):
        del line.spans[title]
        line.cells[first], line.spans[first] = line.cells.pop(title), last
    line.has_groups = best != own


def _spans(
    line: TableLine, title: int, lower: list[TableLine], extents: dict[int, tuple[float, float]]
) -> list[tuple[int, int]]:
    """The runs of columns that a title is centred on, or whose titles the next group repeats."""
    run, end = line.cells[title], line.spans[title]
    under = {column: cell for other in lower[::-1] for column, cell in other.cells.items()}
    names = {column: text_of(cell) for column, cell in under.items()}
    free = {c for o in lower for at in o.cells for c in range(at, o.spans[at] + 1)} & {*extents}
    # A title that stands midway between two lines is as high as the header, and under no other.
    for other, final in pairwise(lower):
        if abs(line.y + final.y - 2 * other.y) < 2 and other.cells.keys().isdisjoint(final.cells):
            free -= {column for column in other.cells if other.spans[column] == column}
    free -= {0, *line.cells.keys() - {title}}
    is_wrapped = run[-1].text[-1] in ("-", values.LINE_END_HYPHEN)  # It heads one column.
    if end == title and title in under and under[title][0].style is run[0].style:
        left, right = under[title][0].left - run[0].left, under[title][-1].right - run[-1].right
        is_centred = abs(left + right) < 2 * _FLUSH_PT and not is_number(names[title])
        is_wrapped = is_wrapped or is_centred or min(abs(left), abs(right)) < _FLUSH_PT
    spans = []
    firsts = takewhile(free.__contains__, range(title, title - _MAX_SPAN, -1))
    for first, last in product(firsts, takewhile(free.__contains__, range(end, end + _MAX_SPAN))):
        if len(columns := range(first, last + 1)) > 1:
            own, count = list(map(names.get, columns)), len(columns)
            is_repeated = len({*own} - {None}) == count and any(
                own == [names.get(c + way) for c in columns]
                and sum([c + way in line.cells for c in columns]) == 1
                for way in (-count, count)
            )
            # A cell may reach to its neighbour's text on the side that it is not flush with.
            (left, _), (_, right) = extents[first], extents[last]
            before = extents.get(first - 1, (0, left))[1]
            after = extents.get(last + 1, (right, 0))[0]
            sums = (left + right, before + right, left + after, (before + left + right + after) / 2)
            off = min([abs(run[0].left + run[-1].right - both) / 2 for both in sums])
            if is_repeated or (off < _OFF_CENTRE * line.size and not is_wrapped):
                spans.append((first, last))
    return spans


def with_turned_titles(table: Table, lines: list[Line]) -> list[Line]:
    """Give a table the slanted or sideways titles that stand on it, and return the other lines."""
    (left, top, right, _), size = table.box, table.words[0].style.size
    reach = _TITLE_REACH * size
    near = [o for o in lines if -reach < o.y - top < size and left - size < o.left < right + reach]
    turned = [line for line in near if line.is_aside]
    if len({bisect_left(table.edges, line.left) for line in turned}) < 2:
        return lines
    foot = max([line.y for line in turned])
    near = [line for line in near if line.is_aside or abs(line.y - foot) < _SAME_FOOT * size]
    if foot < top - size / 2:  # Else the table's first line holds the upright titles.
        table.rows.insert(0, [""] * len(table.rows[0]))
    header, words = table.rows[0], [word for line in near for word in line.words]
    columns = {word: bisect_left(table.edges, (word.left + word.right) / 2) for word in words}
    # With a title for each column but the first, their order says more than their feet do.
    if len(turned) == len(table.edges) and not any(header[1:]) and len(near) <= len(header):
        feet = sorted([line.words[0] for line in turned], key=BY_LEFT)
        columns |= {word: column for column, word in enumerate(feet, 1)}
    for word in sorted(words, key=BY_LEFT):
        header[columns[word]] = f"{header[columns[word]]} {word.text}".strip()
    return [line for line in lines if line not in near]
