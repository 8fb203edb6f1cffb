"""A table's words by baseline, and along each baseline in runs that no wide gap parts."""

from operator import attrgetter

from webstages.stages.convert.pdf.text.markers import is_bullet, is_number
from webstages.stages.convert.pdf.values import Word

Run = list[Word]
_LEADS = frozenset("$€£¥±<>≤≥=~")
_FOLLOWS = frozenset("%±=")
_DOTS = ".…·_ "


def baselines(words: list[Word]) -> list[list[Word]]:
    """The words from top to bottom, and on each baseline from left to right."""
    rows: list[list[Word]] = []
    limit = float("-inf")
    for word in sorted(words, key=attrgetter("y")):
        if word.y > limit:
            rows.append([])
            limit = word.y + 0.35 * word.style.size
        rows[-1].append(word)
    for row in rows:
        row.sort(key=attrgetter("left"))
    return rows


def runs_of(row: list[Word]) -> list[Run]:
    """A sign stays with its number, and a bullet with its words. Leading dots are dropped."""
    runs: list[Run] = []
    last = None
    for word in _without_leaders(row):
        size = word.style.size
        gap = word.left - last.right if last else 0
        if last and (
            gap < (0.85 if word.style.is_mono else 0.48) * size
            or (last.text in _LEADS and (gap < 1.5 * size or _is_price(last, word, runs[-1])))
            or (word.text in _FOLLOWS and gap < size and is_number(last.text))
            or (len(runs[-1]) == 1 and gap < 2 * size and _is_item(last, word))
        ):
            runs[-1].append(word)
        else:
            runs.append([word])
        last = word
    return runs


def _is_price(sign: Word, word: Word, run: Run) -> bool:
    return len(run) == 1 and sign.text in "$€£¥" and is_number(word.text)


def _is_item(mark: Word, word: Word) -> bool:
    return is_bullet(mark.text) and mark.text not in "-–—−*✓✔" and word.text[0].isalpha()


def _without_leaders(row: list[Word]) -> list[Word]:
    dotted = [word for word in row if word.text[-1] in _DOTS and word.text[-2:-1] in _DOTS]
    if sum([len(word.text) for word in dotted]) < 5:
        return row
    is_spaced = sum([word.text == "." for word in dotted]) > 3
    kept = []
    for word in row:
        text = word.text.rstrip(_DOTS)
        if len(word.text) - len(text) < 4 and not (is_spaced and word.text == "."):
            kept.append(word)
        elif text:
            right = word.left + min(word.right - word.left, 0.5 * word.style.size * len(text))
            kept.append(Word(text, word.left, right, word.y, word.style, word.order))
    return kept


def text_of(run: Run) -> str:
    return run[0].text if len(run) == 1 else " ".join([word.text for word in run])
