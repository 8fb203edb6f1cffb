"""Drawn lines, merged where they continue each other, and grouped where they touch."""

from bisect import bisect_left, bisect_right

from webstages.stages.convert.pdf.values import Box

Rule = tuple[float, float, float]
"""Where it lies across its direction, and where it starts and ends along it."""
SLACK = 2.5
_MAX_RULES = 600


def merged_rules(boxes: list[Box]) -> tuple[list[Rule], list[Rule]]:
    """The level rules and the plumb ones, each sorted. A page with too many is a drawing."""
    level = [((y0 + y1) / 2, x0, x1) for x0, y0, x1, y1 in boxes if x1 - x0 >= y1 - y0]
    plumb = [((x0 + x1) / 2, y0, y1) for x0, y0, x1, y1 in boxes if x1 - x0 < y1 - y0]
    level, plumb = _merged(level), _merged(plumb)
    return (level, plumb) if max(len(level), len(plumb)) <= _MAX_RULES else ([], [])


def _merged(rules: list[Rule]) -> list[Rule]:
    tracks: list[list[Rule]] = []
    for rule in sorted(rules):
        if tracks and rule[0] - tracks[-1][0][0] <= SLACK:
            tracks[-1].append(rule)
        else:
            tracks.append([rule])
    merged: list[Rule] = []
    for track in tracks:
        place = track[len(track) // 2][0]
        spans = sorted([rule[1:] for rule in track])
        start, end = spans[0]
        for next_start, next_end in spans:
            if next_start > end + SLACK:
                merged.append((place, start, end))
                start = next_start
            if next_end > end:
                end = next_end
        merged.append((place, start, end))
    return [rule for rule in merged if rule[2] - rule[1] > 6]


def grids(level: list[Rule], plumb: list[Rule]) -> list[tuple[list[Rule], list[Rule]]]:
    """The groups of level and plumb rules that touch each other."""
    heights = [rule[0] for rule in level]
    groups: list[tuple[set[int], list[Rule]]] = []
    for rule in plumb:
        x, top, bottom = rule
        near = range(bisect_left(heights, top - SLACK), bisect_right(heights, bottom + SLACK))
        touched = {at for at in near if level[at][1] - SLACK <= x <= level[at][2] + SLACK}
        if touched:
            joined = [group for group in groups if not touched.isdisjoint(group[0])]
            groups = [group for group in groups if touched.isdisjoint(group[0])]
            rules = [rule, *(other for group in joined for other in group[1])]
            groups.append((touched.union(*(group[0] for group in joined)), rules))
    return [([level[at] for at in sorted(ats)], sorted(rules)) for ats, rules in groups]
