"""Where a table without a grid may be: between rules of one length, or where lines have gaps."""

from bisect import bisect_left
from itertools import pairwise
from operator import attrgetter

from webstages.stages.convert.pdf.tables.columns import Run, baselines, gutters_of, runs_of
from webstages.stages.convert.pdf.text.markers import (
    is_bullet,
    is_caption,
    is_counter,
    numbering_depth,
)
from webstages.stages.convert.pdf.values import Line, Rule, Word

_SAME_END = 6
_PROSE_WORDS = 7
_MAX_SINGLES = 4


def words_of(lines: list[Line]) -> list[Word]:
    return [word for line in lines for word in line.words]


def between_rules(lines: list[Line], horizontal: list[Rule]) -> list[list[Line]]:
    """The lines in each stack of rules that start and end alike, the widest first."""
    stacks: list[list[Rule]] = []
    for rule in (rule for rule in horizontal if rule[2] - rule[1] > 60):
        for stack in stacks:
            if abs(stack[0][1] - rule[1]) < _SAME_END > abs(stack[0][2] - rule[2]):
                stack.append(rule)
                break
        else:
            stacks.append([rule])
    by_height = sorted(lines, key=attrgetter("y"))
    heights = [line.y for line in by_height]
    regions: list[list[Line]] = []
    for stack in sorted(stacks, key=lambda stack: stack[0][1] - stack[0][2])[:30]:
        regions.append([])
        for (top, left, right), (bottom, _, _) in pairwise(stack):
            band = by_height[bisect_left(heights, top) : bisect_left(heights, bottom)]
            band = [line for line in band if line.right > left and line.left < right]
            if _is_tabular(band, (left, top, right, bottom)):
                regions[-1] += band
            else:
                regions.append([])
    return [region for region in regions if any(line.gaps for line in region) or len(region) > 3]


def _is_tabular(band: list[Line], box: tuple[float, float, float, float]) -> bool:
    left, top, right, bottom = box
    if not band:
        return bottom - top < 20
    size = band[0].style.size
    if band[0].y - top > 4 * size or bottom - band[-1].y > 4 * size:
        return False
    prose = 0
    for at, line in enumerate(band):
        if line.left < left - 2 * size or line.right > right + 2 * size or is_caption(line):
            return False
        if at and line.y - band[at - 1].y > 5 * size:
            return False
        if not line.gaps and len(line.words) >= _PROSE_WORDS:
            prose += line.right - line.left > 0.75 * (right - left)
    return prose < 2 or prose < 0.1 * len(band)


def gapped_regions(lines: list[Line]) -> list[list[Line]]:
    """Lines with wide gaps that stand near each other, and what lies among them."""
    seeds = [
        line
        for at, line in enumerate(lines)
        if _has_cells(line) or (at and _is_next_cell(lines[at - 1], line))
    ]
    led_on = {a for a, b in pairwise(lines) if len(a.gaps) > 1 and _is_under_cell(a, b)}
    clusters: list[list[Line]] = []
    for line in sorted(seeds, key=attrgetter("y")):
        for cluster in clusters[-4:]:
            last = cluster[-1]
            is_near = line.y - last.y < (12 if last in led_on else 5) * line.style.size
            if is_near and any(line.left < o.right and o.left < line.right for o in cluster[-6:]):
                cluster.append(line)
                break
        else:
            clusters.append([line])
    by_height = sorted(lines, key=attrgetter("y"))
    heights = [line.y for line in by_height]
    regions: list[list[Line]] = []
    for cluster in (cluster for cluster in clusters if len(cluster) > 1):
        left, right = min([s.left for s in cluster]), max([s.right for s in cluster])
        gutters = gutters_of([line.parts() for line in cluster])
        start, end = bisect_left(heights, cluster[0].y - 1), bisect_left(heights, cluster[-1].y + 1)
        regions.append([])
        among = [o for o in by_height[start:end] if o.right > left and o.left < right]
        across = {line for line in among if _is_prose_across(line, gutters, right - left)}
        trios = zip(among, among[1:], among[2:], strict=False)
        seconds = {
            b
            for a, b, c in trios
            if b in across and a.gaps and c.gaps and b.y - a.y < c.y - b.y - 1
        }
        for line in among:
            if is_caption(line) or (line in across and (line not in seconds or len(seconds) < 3)):
                regions.append([])
            else:
                regions[-1].append(line)
    return [trimmed for region in regions if len(trimmed := _trimmed(region, set(seeds))) > 1]


def _trimmed(region: list[Line], seeds: set[Line]) -> list[Line]:
    heights = [line.y for line in region if line in seeds]
    return [line for line in region if heights and heights[0] - 1 < line.y < heights[-1] + 1]


def _is_prose_across(line: Line, gutters: list[tuple[float, float]], width: float) -> bool:
    crosses = any(line.left < start and end < line.right for start, end in gutters)
    is_long = len(line.words) >= _PROSE_WORDS and line.right - line.left > 0.6 * width
    return crosses and is_long and line.left < gutters[0][0] and not _has_cells(line)


def _is_under_cell(row: Line, line: Line) -> bool:
    """Whether a line goes on with one of a row's cells, past the first."""
    is_next = 0 < line.y - row.y < 1.35 * line.style.size and not line.gaps
    return is_next and any(abs(row.words[at].left - line.left) < 1 for at in row.gaps)


def _is_next_cell(before: Line, line: Line) -> bool:
    """Whether the drawing went back up, and to the right, from a cell that wrapped."""
    size = line.style.size
    is_beside = line.left - before.right > 0.8 * size and 0.3 * size < before.y - line.y < 5 * size
    return is_beside and before.right - before.left < 18 * size and before.style.size == size


def _has_cells(line: Line) -> bool:
    if not line.gaps:
        return False
    words, size = line.words, line.style.size
    first = words[0].text
    gaps = line.gaps
    if gaps == [1] and (is_bullet(first) or is_counter(first)):
        return False
    if gaps == [1] and numbering_depth(first) and words[1].left - words[0].right < 1.6 * size:
        return False
    widest = max([words[at].left - words[at - 1].right for at in gaps])
    if widest > 2 * size or len(words) < 3:
        return True
    # In a justified line, the other spaces are stretched too.
    spaces = sorted([b.left - a.right for a, b in pairwise(words)])
    is_figures = sum([word.text[-1].isdecimal() for word in words]) > len(words) / 2
    return is_figures or widest > 2.2 * spaces[len(spaces) // 4]


def grown(region: list[Line], lines: list[Line], horizontal: list[Rule]) -> list[Line]:
    """The region with the lines just above and below it that keep to its columns."""
    gutters = gutters_of([runs_of(row) for row in baselines(words_of(region))])
    if not gutters:
        return []
    left, right = min([line.left for line in region]), max([line.right for line in region])
    top, bottom = min([line.y for line in region]), max([line.y for line in region])
    near = [line for line in lines if line.right > left and line.left < right]
    rules = [
        y
        for y, start, end in horizontal
        if min(end, right) - max(start, left) > 0.8 * (right - left)
    ]
    overruns = {round(o.left) for o in region if not o.gaps and _crosses(o.words, gutters)}
    added: list[Line] = []
    for way, edge in ((-1, top), (1, bottom)):
        beyond = sorted([o for o in near if way * (o.y - edge) > 1], key=lambda o: way * o.y)
        added += _extension(beyond, edge, gutters, rules, (left, right), overruns)
    return region + added


def _extension(
    beyond: list[Line],
    edge: float,
    gutters: list[tuple[float, float]],
    rules: list[float],
    width: tuple[float, float],
    overruns: set[int],
) -> list[Line]:
    taken = at = singles = 0
    is_past_rule = False
    while at < len(beyond) and singles <= _MAX_SINGLES:
        first, size = beyond[at], beyond[at].style.size
        row = [line for line in beyond[at : at + 30] if abs(line.y - first.y) < 0.35 * size]
        runs = runs_of(sorted(words_of(row), key=attrgetter("left")))
        step = abs(first.y - edge)
        if not runs or step > 3 * size or any(map(is_caption, row)):
            break
        if runs[0][0].left < width[0] - 4 * size or runs[-1][-1].right > width[1] + 4 * size:
            break
        crossing = [run for run in runs if _crosses(run, gutters)]
        is_inner = runs[0][0].left > gutters[0][0]
        is_above = first.y < edge
        is_second = not is_above and step < 1.35 * size and round(first.left) in overruns
        if not is_second and any(run[0].left < gutters[0][0] or not is_above for run in crossing):
            break
        is_past_rule |= any(min(edge, first.y) < y < max(edge, first.y) for y in rules)
        at, edge, singles = at + len(row), first.y, singles + 1
        is_wrapped = step < 1.35 * size and not is_past_rule and taken == at - len(row)
        if (
            ((len(runs) > 1 and any(map(_has_cells, row))) or len(row) > 1)
            or (not is_past_rule and is_inner and step < 2 * size)
            or (is_wrapped and not is_above and (is_second or runs[0][0].text[0].islower()))
        ):
            taken, singles, is_past_rule = at, 0, False
    return beyond[:taken]


def _crosses(run: Run, gutters: list[tuple[float, float]]) -> bool:
    return any(run[0].left < start and end < run[-1].right for start, end in gutters)
