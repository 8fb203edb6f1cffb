"""Links and form values lie over the page. Here they find the words that they belong to."""

from bisect import bisect_left

from webstages.stages.convert.pdf.values import Box, Style, Word

TICKED, UNTICKED = "[x]", "[ ]"
_ENTRY_STYLE = Style("", 10)
_MAX_NEAR = 400


def mark_links(words: list[Word], links: list[tuple[Box, int]]) -> None:
    """Give each word the number of the link that covers it."""
    by_height = sorted(words, key=_height) if links else []
    for (left, top, right, bottom), number in links:
        for word in _between(by_height, top, bottom + 5):
            shared = min(right, word.right) - max(left, word.left)
            is_level = top <= word.y - 0.3 * word.style.size <= bottom
            if is_level and shared > 0.5 * min(word.right - word.left, right - left):
                word.link = number


def with_entries(words: list[Word], entries: list[tuple[Box, str]]) -> list[Word]:
    """A value follows its label, and a tick comes before its own."""
    if not entries:
        return words
    by_height = sorted(words, key=_height)
    added = []
    for (left, top, right, bottom), value in sorted(entries, key=lambda entry: entry[0][:2]):
        level = _between(by_height, top, min(bottom + 3, top + 24))
        before = max((w for w in level if w.left < left), key=_left, default=None)
        after = min((w for w in level if w.left >= left), key=_left, default=None)
        is_tick = value in (TICKED, UNTICKED)
        above = [w for w in _between(by_height, top - 20, top) if left - 10 < w.right < right]
        if after and (after.left - right < 20 if is_tick else not before and not above):
            label, shift, y = after, -0.5, after.y
        elif before and not (above and left - before.right > 100 and before.text[-1] != ":"):
            label, shift, y = before, 0.5, before.y
        elif earlier := above or _between(by_height, top - 200, top)[-1:] or words[-1:]:
            label, shift, y = max(earlier, key=_order), 0.5, min(bottom - 3, top + 12)
        else:
            label, shift, y = Word("", 0, 0, 0, _ENTRY_STYLE, top), 0, bottom
        right = min(right, left + 0.5 * label.style.size * len(value))
        added.append(Word(value, left, right, y, label.style, label.order + shift))
    return sorted(words + added, key=_order)


def _between(by_height: list[Word], top: float, bottom: float) -> list[Word]:
    start = bisect_left(by_height, top, key=_height)
    return by_height[start : min(bisect_left(by_height, bottom, key=_height), start + _MAX_NEAR)]


def _height(word: Word) -> float:
    return word.y


def _left(word: Word) -> float:
    return word.left


def _order(word: Word) -> float:
    return word.order
