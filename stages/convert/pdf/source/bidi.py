"""Right-to-left text, put in reading order by the places of its letters.

PDFium's own order depends on how the text was drawn, and is often backwards. A page that is
mostly right-to-left is then mirrored, so that the layout steps find its first word, first column
and bullets on the left, as on any other page. A phrase in the opposite direction is one word.
"""

from bisect import bisect_left
from itertools import groupby

from webstages.stages.convert.pdf.text.markers import is_bullet
from webstages.stages.convert.pdf.values import BY_LEFT, CELL_GAP, LettersOf, Word

_LINE_SPREAD = 0.7  # How far from its line's baseline a vowel sign may be drawn.
_SPACE = 0.24  # A gap that is a space although PDFium saw none,
_BY_LETTERS, _BY_SIGNS = 0.08, 0.15  # and those that confirm one. A sign's box may be only its ink.
_LAM, _ALEFS = "\u0644", "\u0622\u0623\u0625\u0627"
_OPENING, _CLOSING = str.maketrans(")]}»", "([{«"), str.maketrans("([{«", ")]}»")
_STOPS = ".,:;!?،؛؟"
_Letter = tuple[float, float, str, Word]
"""Left, right, text, and the word that it was read in. A space is a letter too."""


def count_right_to_left(text: str) -> int:
    """How many of its characters are Hebrew, Arabic or of a script near them."""
    if text.isascii() or not any(map(_is_right_to_left, set(text))):
        return 0
    return sum(map(_is_right_to_left, text))


def _is_right_to_left(letter: str) -> bool:
    return ("\u0590" <= letter < "\u0900" or "\ufb1d" <= letter < "\ufe00") and letter[0].isalpha()


def in_logical_order(words: list[Word], letters_of: LettersOf, is_mirrored: bool) -> list[Word]:
    """The words of each line, made anew and in the order of the page, mirrored or not."""
    lines: list[list[Word]] = []
    for word in words:
        first = lines[-1][0] if lines else word
        if not lines or abs(word.y - first.y) > _LINE_SPREAD * first.style.size:
            lines.append([])
        lines[-1].append(word)
    result: list[Word] = []
    for line in lines:
        if not is_mirrored and not count_right_to_left("".join([word.text for word in line])):
            result += sorted(line, key=BY_LEFT)
            continue
        phrases = _phrases(_letters(line, letters_of))
        phrases = phrases[::-1] if is_mirrored else phrases
        made = [w for phrase in phrases for w in _words(phrase, is_mirrored)]
        start = min([word.order for word in line])
        for at, word in enumerate(made):
            word.order = start + at + 0.25  # It is not whole, as the word has no index any more.
            if is_mirrored:
                word.left, word.right = -word.right, -word.left
        result += made
    return result


def _letters(line: list[Word], letters_of: LettersOf) -> list[_Letter]:
    """A line's letters from left to right. A ligature is one, and so is a letter with its signs."""
    from unicodedata import combining

    letters: list[_Letter] = []
    signs = []
    for word in line:
        for left, right, text in letters_of(word):
            if combining(text[0]):
                signs.append((left, right, text))
            elif letters and letters[-1][:2] == (left, right) and letters[-1][3] is word:
                before = letters[-1][2]  # PDFium turns a ligature's letters round with the rest.
                is_turned = _is_right_to_left(text) and not (before == _LAM and text in _ALEFS)
                letters[-1] = (left, right, text + before if is_turned else before + text, word)
            else:
                letters.append((left, right, text, word))
    letters.sort(key=lambda letter: letter[0] + letter[1])
    middles = [left + right for left, right, _, _ in letters]
    for left, right, sign in signs if letters else ():
        at = bisect_left(middles, left + right)
        if at == len(letters) or (at and letters[at][0] - right > left - letters[at - 1][1] + 0.1):
            at -= 1
        start, end, text, word = letters[at]
        letters[at] = (min(start, left), max(end, right), text + sign, word)
    return letters


def _phrases(letters: list[_Letter]) -> list[list[_Letter]]:
    """Split letters at the gaps between cells, and put a space in each smaller gap."""
    phrases = [letters[:1]] if letters else []
    for letter in letters[1:]:
        _, end, last, before = phrases[-1][-1]
        start, _, text, word = letter
        least = _SPACE if word is before else _BY_LETTERS if (last + text).isalnum() else _BY_SIGNS
        gap = (start - end) / word.style.size
        if gap > CELL_GAP:
            phrases.append([])
        elif gap > least or (word is not before and is_bullet(text)):
            phrases[-1].append((end, start, " ", word))
        phrases[-1].append(letter)
    return phrases


def _words(phrase: list[_Letter], is_mirrored: bool) -> list[Word]:
    """A phrase's words, from the side at which the page starts."""
    leftward = sum([_is_right_to_left(letter[2]) for letter in phrase])
    alphabetic = sum([letter[2][0].isalpha() for letter in phrase])
    if is_mirrored:
        units = _read_leftwards(phrase) if leftward or not alphabetic else [phrase]
    elif 2 * leftward > alphabetic:
        units = [[letter for unit in _read_leftwards(phrase) for letter in unit]]
    else:
        units = _read_rightwards(phrase)
    words: list[Word] = []
    last = None
    for unit in units:
        text, source = "".join([letter[2] for letter in unit]), unit[0][3]
        left, right = min([x[0] for x in unit]), max([x[1] for x in unit])
        if text == " ":
            last = None
        elif last and last.style.size == source.style.size:
            last.text += text
            last.left, last.right = min(last.left, left), max(last.right, right)
        else:
            words.append(word := Word(text, left, right, source.y, source.style, 0))
            word.is_glued, last = last is not None, word
    for word in words if leftward or not alphabetic else ():
        word.text = " ".join(map(_with_brackets_facing_in, word.text.split(" ")))
    return words


def _read_rightwards(letters: list[_Letter]) -> list[list[_Letter]]:
    """The letters from the left, but each right-to-left phrase as one unit, from its right."""
    units: list[list[_Letter]] = []
    for _, group in groupby(letters, lambda x: x[2].isalpha() and not _is_right_to_left(x[2])):
        part = list(group)
        places = [at for at, letter in enumerate(part) if _is_right_to_left(letter[2])]
        start, end = (places[0], places[-1] + 1) if places else (0, 0)
        inner = [letter for unit in _read_leftwards(part[start:end]) for letter in unit]
        units += filter(None, [*([x] for x in part[:start]), inner, *([x] for x in part[end:])])
    return units


def _read_leftwards(letters: list[_Letter]) -> list[list[_Letter]]:
    """The letters from the right, but each number or Latin phrase as one unit, from its left."""
    units: list[list[_Letter]] = []
    run: list[_Letter] | None = None  # The open unit that reads from the left.
    pending: list[_Letter] = []  # The signs and spaces since, which belong to it if it goes on.
    for letter in letters:
        text = letter[2]
        if not text[0].isalnum() and not (run and not pending and text in "%°+"):
            pending.append(letter)
            continue
        is_spaced = any(sign[2] == " " for sign in pending)
        if run and not _is_right_to_left(text) and (run[0][2].isalpha() or not is_spaced):
            run += [*pending, letter]
        else:
            is_signed = text.isdigit() and pending and pending[-1][2] in "-−+$€£₪"
            is_signed = is_signed and (pending[-2][2] == " " if pending[1:] else not units)
            first = [pending.pop(), letter] if is_signed else [letter]
            units += [*([sign] for sign in pending), first]
            run = None if _is_right_to_left(text) else units[-1]
        pending = []
    return [*units, *([sign] for sign in pending)][::-1]


def _with_brackets_facing_in(word: str) -> str:
    """A bracket is drawn mirrored, and files differ in which of the two they name."""
    core = word.rstrip(_STOPS)
    turned = core[:1].translate(_OPENING) + core[1:-1] + core[-1:].translate(_CLOSING)
    return turned + word[len(core) :] if len(core) > 1 else word
