"""Find the tables of a plain text: CSV with commas, semicolons or tabs, and tables of pipes.

A text's label is no guide, since servers send all of these as `text/plain`. So its shape decides.
A wrong header misnames every number under it, so a first row is judged against the rows below.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import NamedTuple

from webstages.pipeline import checkpoint
from webstages.policies.patterns import regex
from webstages.stages.markdown.scan import Span, cells, pipe_tables, table_header

_SAMPLE_CHARS, _SAMPLE_ROWS, _LEAD_LINES = 200_000, 20, 12
_LATER_SAMPLE_CHARS, _LATER_LEAD_LINES = 10_000, 4
_MAX_PARTS, _MAX_PIPE_TABLES = 200, 5000
_NOTES_CHARS = 2000  # With more prose than this after them, lines with commas may be prose too.
_JUDGED_COLUMNS, _NAME_CHARS = 50, 300
_QUOTED = r'"(?:[^"]++|"")*+"'
_SIGNS = "\t;,"
_FIELD = rf"\ufeff? ?{_QUOTED}(?=[,\r\n]|\Z)|[^,\n]*+"  # The comma stands for any of the signs.
_ROW = rf"(?=[^\r\n])(?:{_FIELD})(?:,(?:{_FIELD}))*+\r?"
_ROWS = {sign: regex(_ROW.replace(",", sign)) for sign in _SIGNS} | {"|": regex(".++")}
_FIELDS = {sign: regex(f"(?:^|,)({_FIELD})".replace(",", sign)) for sign in _SIGNS}
# Of comments, only the last may be a header.
_LEAD_LINE = regex(r"(?m)^(?!#.*+\n#)[^\t;,\n]*+[\t;,].*+")
EMPTY_ROWS = regex(r"\n(?:[\t;, \r]*+\n)++")
_LOG_TIME = regex(r":[0-9]{2},[0-9]++ ")
_DIGITS = regex("[0-9]++")
_KIND = regex(
    r"(?P<year>(?:1[6-9]|20)[0-9]{2})|(?P<number>[-+<$€£]{0,2}+[0-9.][0-9.,]*+%?)"
    r"|(?P<date>[0-9].*+)|(?i:n/?a|nan|null|-++|\?)|(?P<word>(?s:.)++)"
)


class Delimited(NamedTuple):
    """A table. Its header is an empty span at its start if the first row is data."""

    header: Span
    end: int
    delimiter: str
    width: int = 0
    is_sure: bool = True
    """Whether it has a header that could not be a row of data."""


def delimited(text: str) -> Delimited | None:
    """The CSV table with which a text starts, after any comments and a few lines of preface."""
    return _table_in(text, Span(0, len(text)), _SAMPLE_CHARS, _LEAD_LINES)


def text_tables(text: str) -> list[Delimited]:
    """The CSV tables in order or, if there are none, the tables of pipes."""
    headers = ((table_header(text, one), one) for one in pipe_tables(text))
    piped = (Delimited(header, one.end, "|") for header, one in headers if header)
    return _csv_tables(text) or list(islice(piped, _MAX_PIPE_TABLES))


def _csv_tables(text: str) -> list[Delimited]:
    """Empty rows part two tables, unless the same columns go on."""
    found: list[Delimited] = []
    prose = 0
    for number, part in enumerate(_parts(text)):
        table = _table_in(text, part, _LATER_SAMPLE_CHARS, _LATER_LEAD_LINES)
        is_sure = table is not None and table.is_sure
        if found and not is_sure and _goes_on(text, part, found[-1]):
            found[-1] = found[-1]._replace(end=part.end)
        elif table and (found or is_sure):
            found.append(table)
        elif found:
            prose += part.end - part.start
        # Two lines of prose may look like a table, so the first is judged by what follows it too.
        elif (first := delimited(text[: part.end + _SAMPLE_CHARS])) and first.header.end < part.end:
            found.append(first._replace(end=part.end, is_sure=False))
        elif number > 1:
            break
    # A few lines such as `Source,World Bank` above a table are its preface.
    if found[1:] and not found[0].is_sure and text.count("\n", 0, found[0].end) < _LEAD_LINES:
        found = found[sum(map(bool, next(row_fields(text, found[0])))) <= 2 :]
    return found if prose < max(len(text) / 3, _NOTES_CHARS) else []


def rows(text: str, table: Delimited) -> Iterator[re.Match[str]]:
    """The rows under the header. A line end in a quoted field ends no row."""
    return _ROWS[table.delimiter].finditer(text, table.header.end, table.end)


def row_fields(text: str, table: Delimited) -> Iterator[list[str]]:
    """The fields of the header and of each row. A column with no name has an empty one."""
    found = _fields(text, Span(table.header.start, table.end), table.delimiter)
    names = next(found) if table.header.start < table.header.end else []
    yield [""] * (table.width - len(names)) + names  # R gives the first column no name.
    yield from islice(found, table.delimiter == "|", None)


def _fields(text: str, span: Span, sign: str) -> Iterator[list[str]]:
    for row in _ROWS[sign].finditer(text, *span):
        checkpoint()
        line = row[0].rstrip("\r")
        found = cells(line) if sign == "|" else _FIELDS[sign].findall(line)
        bare = (one.strip(" \ufeff") for one in found)
        yield [one[1:-1].replace('""', '"') if _is_quoted(one) else one for one in bare]


def _is_quoted(field: str) -> bool:
    return field.startswith('"') and re.fullmatch(_QUOTED, field) is not None


def _parts(text: str) -> Iterator[Span]:
    """The stretches between empty rows. Each has two lines or more, and no open quotation mark."""
    start = 0
    for gap in islice(EMPTY_ROWS.finditer(text), _MAX_PARTS):
        if text.find("\n", start, gap.start()) > 0 and text.count('"', start, gap.start()) % 2 == 0:
            yield Span(start, gap.start())
            start = gap.end()
    yield Span(start, len(text))


def _goes_on(text: str, part: Span, table: Delimited) -> bool:
    first = list(islice(_fields(text, part, table.delimiter), _LATER_LEAD_LINES))
    alike = sum(len(row) > 1 and abs(len(row) - table.width) <= (len(row) > 2) for row in first)
    return 2 * alike >= len(first)


def _table_in(text: str, part: Span, chars: int, lead: int) -> Delimited | None:
    end = min(part.end, part.start + chars)
    for line in islice(_LEAD_LINE.finditer(text, part.start, end), lead):
        for sign in sorted(filter(line[0].count, _SIGNS), key=line[0].count, reverse=True):
            if table := _table_at(text, Span(line.start(), end), sign):
                return table._replace(end=part.end)
    return None


def _table_at(text: str, span: Span, sign: str) -> Delimited | None:
    names, *below = islice(_fields(text, span, sign), _SAMPLE_ROWS)
    if not below or len(below[0]) < 2 or names[0].startswith(("{", "[{", '["')):
        return None
    first, second = islice(_ROWS[sign].finditer(text, *span), 2)
    named, alike = _evidence(names, below)
    next_named, next_alike = _evidence(below[0], below[1:])
    # A second row of names has units, or stands under the names of groups.
    has_second = next_named > 0 and not next_alike and len(below) > 2
    is_prose = sign == "," and first[0].count(", ") == len(names) - 1
    is_sure, width = named > 0 and len(below) > 1 and not is_prose, len(names)
    # Some programs leave out a row's last fields where they are empty, or add an empty one.
    same = sum(len(row) == width or 2 < len(row) == width - 1 for row in below)
    near = sum(1 < len(row) <= width + 1 for row in below)
    is_title = names[0].startswith("#") or sum(map(bool, names)) < 2
    is_title |= has_second and is_prose and ", " not in second[0]
    # Sentences have commas too, and indented lines or a list in code have one value each.
    is_wordy = not named and all("".join(row).count(" ") > len(row) for row in (names, *below))
    is_list = all(sum(map(bool, row)) < 2 for row in below)
    if (is_prose and is_wordy) or (is_list and (is_prose or is_title)):
        return None
    if is_sure and not has_second and near >= 0.85 * len(below):
        width += all(len(row) > width and row[-1] for row in below)
    elif is_title or same < 0.85 * len(below) or max(map(len, names)) > _NAME_CHARS:
        return None
    if alike > named and not _counts_up(names):
        is_text = is_prose or _LOG_TIME.search(first[0])
        return None if is_text else Delimited(Span(span.start, span.start), 0, sign, width, False)
    last = second if has_second else first
    header = Span(span.start, last.start() + len(last[0].rstrip("\r")))
    return Delimited(header, 0, sign, width, is_sure)


def _evidence(names: list[str], below: list[list[str]]) -> tuple[int, int]:
    """How much a row's fields look like the names of their columns, and how much like data."""
    named = alike = 0
    others = (row[:_JUDGED_COLUMNS] for row in below if row != names)
    for name, *column in zip_longest(names[:_JUDGED_COLUMNS], *others, fillvalue=""):
        own, kinds = _kind(name), Counter(filter(None, map(_kind, column)))
        few = kinds.total() / 3
        if own == "word" and kinds:
            # A word above nothing but numbers outweighs all else.
            named += kinds["word"] < few if kinds["word"] else _JUDGED_COLUMNS
            alike += _DIGITS.sub("0", name) in {_DIGITS.sub("0", field) for field in column}
        elif own and kinds:
            is_name = own != "number" and max(kinds[own], kinds["word"]) < few
            named, alike = named + is_name, alike + (own == "number" or kinds[own] >= few)
    return named, alike


def _kind(field: str) -> str | None:
    return (found := _KIND.fullmatch(field)) and found.lastgroup


def _counts_up(names: list[str]) -> bool:
    """Whether a row ends in even steps, as the numbers of months or ages do."""
    last = [int(name) for name in names[-3:] if name.isdecimal() and len(name) < 5]
    return len(last) == 3 and last[2] - last[1] == last[1] - last[0] > 0
