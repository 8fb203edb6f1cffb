"""A chart's figures, each beside its own label.

anydoc lists a series' points without their places, so one gap moves every later figure up a row.
It also labels all series as the first, and reads no scatter charts and no number formats.
"""

from xml.etree.ElementTree import Element, SubElement

from webstages.stages.convert.office.package import Package, is_on, namespace
from webstages.stages.convert.office.sheets import is_date_format, shown_date

_LABELS, _VALUES = ("cat", "xVal"), ("val", "yVal")
_GAP = "\u200b"  # Holds a place. It is invisible, so it is later removed.


def mend_charts(package: Package, holder: str) -> None:
    """Gives all the series of each of a part's charts the same rows."""
    for name in package.related(holder, "chart"):
        with package.editing(name) as root:
            c = namespace(root)
            is_1904 = any(is_on(flag.get("val", "1")) for flag in root.iter(f"{c}date1904"))
            series = {one: _figures(one, is_1904) for one in root.iter(f"{c}ser")}
            rows = list(dict.fromkeys(row for figures in series.values() for row in figures))
            for number, (one, figures) in enumerate(series.items(), 1):
                one[:] = one.findall(f"{c}tx")
                if len(one) == 0:
                    _add_points(one, ("tx", "strRef", "strCache"), [f"Series {number}"])
                _add_points(one, ("cat", "strRef", "strCache"), [label for _, label in rows])
                values = [figures.get(row, "") for row in rows]
                _add_points(one, ("val", "numRef", "numCache"), values)
    package.left_out["charts"] += len(package.related(holder, "chartEx"))


def _figures(series: Element, is_1904: bool) -> dict[tuple[int, str], str]:
    """Each value, by its place and its label."""
    labels, values = (_points(series, tags, is_1904) for tags in (_LABELS, _VALUES))
    return {
        (place, labels.get(place, "" if labels else str(place + 1))): values.get(place, "")
        for place in sorted(labels | values)
    }


def _points(series: Element, tags: tuple[str, str], is_1904: bool) -> dict[int, str]:
    c = namespace(series)
    holder = next((child for child in series if child.tag[len(c) :] in tags), Element(""))
    code = holder.findtext(f".//{c}formatCode")
    points: dict[int, str] = {}
    for point in holder.iter(f"{c}pt"):  # With levels of labels, a place comes once in each.
        place, text = int(point.get("idx", "0")), point.findtext(f"{c}v", "")
        shown = _shown(text, point.get("formatCode", code), is_1904)
        points[place] = f"{shown} {points.get(place, '')}".strip()
    return points


def _shown(text: str, code: str | None, is_1904: bool) -> str:
    try:
        number = float(text)
    except ValueError:
        return text
    if code is None:
        return text
    if is_date_format(code):
        return shown_date(number, code, is_1904) or text
    is_percentage = "%" in code.replace('"%"', "").replace("\\%", "")
    return f"{number * 100:.13g}%" if is_percentage else f"{number:.15g}"


def _add_points(series: Element, path: tuple[str, ...], texts: list[str]) -> None:
    c, holder = namespace(series), series
    for tag in path:
        holder = SubElement(holder, c + tag)
    for place, text in enumerate(texts):
        SubElement(SubElement(holder, f"{c}pt", idx=str(place)), f"{c}v").text = text or _GAP
