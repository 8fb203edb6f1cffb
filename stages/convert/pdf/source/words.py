"""A page's words and styles. Only a word's ends are measured, unless it may be several things."""

from ctypes import byref, c_float, c_void_p
from itertools import accumulate, compress, pairwise, repeat
from operator import attrgetter, itemgetter, sub

from webstages.stages.convert.pdf import values
from webstages.stages.convert.pdf.source import characters
from webstages.stages.convert.pdf.source.characters import PDFIUM_HYPHEN, boxes
from webstages.stages.convert.pdf.source.directions import UPRIGHT, Direction, direction_of, turned
from webstages.stages.convert.pdf.source.library import Handle, pdfium, read_string
from webstages.stages.convert.pdf.values import LINE_END_HYPHEN, LettersOf, Style, Word
from webstages.stages.convert.symbol_fonts import in_unicode

_WIDEST_LETTERS = 0.8  # A chunk whose letters average more may be spaced out into several cells.
_WORD_BREAK = 0.5  # A gap that parts two words, however their letters are spaced.
_SPACE = 0.15  # A gap between letters is a space if it is so much wider than their usual one.
_TOUCH = 0.08  # Pieces with a smaller gap touch, and letters that are nearer lie on each other.
_SHADOW = 0.12  # A letter's copy that is nearer is its shadow. A ligature's share one place.
_SPACED, _SPACED_GAPS = 0.2, 3  # A line with so many smaller gaps among short pieces is spaced out.
_OVERLAP = 0.25  # An italic letter may reach so far into its neighbour.
_LEAST_SIZE_PT, _LETTER_HEIGHTS = 2, 1.2  # A font that claims less is so many times as high as ink.
_PROBES, _PROBE_LETTERS = 4, 9  # How many long words are measured, to see whether spaces are lost.
_BOLD = ("bold", "black", "heavy", "demi", "semib", "medi", "cmbx", "sfbx", "cmb10", "cmssbx")
_BOLD_ENDINGS = (".b", ".bi", "-b", "-bi", "-bd", "-sb", "-bdit", "-bdcn")
_ITALIC = ("ital", "obli", "slant", "cmti", "cmsl", "sfti", "sfsl")
_ITALIC_ENDINGS = (".i", ".bi", "-i", "-bi", "it")
_MONO = ("mono", "courier", "consol", "menlo", "typewriter", "cmtt", "cmsltt", "sftt", "nimbusmon")
_ITALIC_FLAG, _BOLD_FLAG = 1 << 6, 1 << 18
# The maths fonts of a typesetting system that many journals use name their signs as letters.
_MISNAMED_FONTS = ("AdvP4C4E", "AdvMacMthSy", "AdvMathSy", "TeX_CM_Maths_Symbols")
_MISNAMED = str.maketrans("¼þðÞ½", "=+()[")
_WITH_OTHER_SIGNS = (*_MISNAMED_FONTS, "Symbol", "Wingdings")  # How such fonts' names start.


class Styles:
    """The styles of one document."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, float], Style] = {}
        self._faces: dict[str, tuple[bool, bool, bool]] = {}

    def of(self, address: int | None, size: float) -> Style:
        font = Handle(address)
        name = read_string(pdfium.FPDFFont_GetBaseFontName, font, codec="latin-1")
        # A subset's name starts "ABCDEF+", and some publishers number theirs "+20".
        name = (name[7:] if name[6:7] == "+" else name).partition("+")[0]
        key = (name, max(round(size, 1), 0.1))
        if key not in self._known:
            if name not in self._faces:
                self._faces[name] = _face(font, name.lower())
            self._known[key] = Style(*key, *self._faces[name])
        return self._known[key]


def _face(font: Handle, name: str) -> tuple[bool, bool, bool]:
    """Whether the font is bold, whether it is italic, and whether it is one for code.

    Its name says more than its flags do.
    """
    flags = max(pdfium.FPDFFont_GetFlags(font), 0)
    is_bold = any(map(name.__contains__, _BOLD)) or name.endswith(_BOLD_ENDINGS)
    is_italic = any(map(name.__contains__, _ITALIC)) or name.endswith(_ITALIC_ENDINGS)
    is_mono = any(map(name.__contains__, _MONO)) and "monotype" not in name
    return is_bold or flags & _BOLD_FLAG > 0, is_italic or flags & _ITALIC_FLAG > 0, is_mono


def _with_true_signs(text: str, font: str) -> str:
    """The signs that the font really draws."""
    if font.startswith(_MISNAMED_FONTS):
        return text.translate(_MISNAMED)
    if font.startswith("Symbol"):  # It often gives its own codes, among the private characters.
        return "".join([in_unicode(sign, "symbol") if sign > "\uf000" else sign for sign in text])
    number = "".join(filter(str.isdecimal, font))
    return in_unicode(text, f"wingdings {number}".strip())


class PageWords:
    """Reads one page's words."""

    def __init__(self, page: Handle, text: str, styles: Styles) -> None:
        self._page: Handle = c_void_p.from_param(page.value)  # type: ignore[assignment]
        self._styles, self._text = styles, characters.with_accents(text, self._page)
        matrix = (c_float * 6)()
        self._matrix, self._numbers = byref(matrix), memoryview(matrix).cast("B").cast("f")
        self._known: dict[tuple[object, ...], tuple[Style, Direction]] = {}
        self._found: dict[Direction, list[Word]] = {UPRIGHT: []}

    def read(self, unseen: set[int | None]) -> dict[Direction, list[Word]]:
        """The words of each direction, upright and in drawing order, less the `unseen` ones."""
        page, upright = self._page, self._found[UPRIGHT]
        chunks, starts, ends = _chunks(self._text)
        objects = list(map(pdfium.FPDFText_GetTextObject, repeat(page), starts))
        lefts, rights = boxes(page, starts, 0), boxes(page, ends, 2)
        current: int | None = -1
        for chunk, start, first, following, left, right in zip(
            chunks, starts, objects, [*objects[1:], -1], lefts, rights, strict=False
        ):
            if first != current:
                if first in unseen:
                    continue
                current = first
                style, turn, y = placement = self._placement(first, start)
                widest = _WIDEST_LETTERS * style.size if turn is UPRIGHT else 0
            if 0.0 <= right - left < widest * (len(chunk) + _OVERLAP) and (
                first == following
                or first == pdfium.FPDFText_GetTextObject(page, start + len(chunk) - 1)
            ):
                upright.append(Word(chunk, left, right, y, style, start))
            else:
                self._add_pieces(chunk, start, placement)
        styles = {style for style, _ in self._known.values()}
        if odd := {style for style in styles if style.font.startswith(_WITH_OTHER_SIGNS)}:
            for word in [word for word in upright if word.style in odd]:
                word.text = _with_true_signs(word.text, word.style.font)
        return {turn: words for turn, words in self._found.items() if words}

    def letters_of(self, turn: Direction) -> LettersOf:
        """Measures the words of one direction. A word that was rewritten is one letter."""
        return lambda word: self._letters(word, turn)

    def _letters(self, word: Word, turn: Direction) -> list[tuple[float, float, str]]:
        start, text = int(word.order), word.text.replace(LINE_END_HYPHEN, PDFIUM_HYPHEN)
        if start != word.order or not self._text.startswith(text, start):
            return [(word.left, word.right, word.text)]
        numbers = boxes(self._page, range(start, start + len(text)))
        if turn is not UPRIGHT:
            fours = zip(*[iter(numbers)] * 4, strict=True)
            numbers = [side for box in fours for side in turned(box, turn)]
        return list(zip(numbers[0::4], numbers[2::4], word.text, strict=True))

    def _placement(self, text_object: int | None, index: int) -> tuple[Style, Direction, float]:
        """The style, direction and baseline of the text object that holds a character."""
        pdfium.FPDFText_GetMatrix(self._page, index, self._matrix)
        a, b, c, d, x, y = self._numbers.tolist()
        font = pdfium.FPDFTextObj_GetFont(c_void_p.from_param(text_object))
        nominal = pdfium.FPDFText_GetFontSize(self._page, index)
        key = (font, nominal, a, b, c, d)
        if (known := self._known.get(key)) is None:
            size = abs(nominal * (a * d - b * c)) / ((a * a + b * b) ** 0.5 or 1)
            if size < _LEAST_SIZE_PT:  # A font of pictures has a scale of its own.
                sides = boxes(self._page, range(index, index + 8))
                ink = max(map(sub, sides[1:12:4], sides[3::4]))
                size = max(size, round(_LETTER_HEIGHTS * ink))
            turn = direction_of(a * (nominal or 1), b * (nominal or 1))
            known = self._known[key] = self._styles.of(font, size), turn
        style, turn = known
        return style, turn, round(16 * (x * turn[1] - y * turn[0])) / 16  # Equal ones must compare.

    def _add_pieces(
        self, chunk: str, start: int, placement: tuple[Style, Direction, float]
    ) -> None:
        """Add a chunk as several words, split at a gap or a change of type or baseline."""
        numbers = boxes(self._page, range(start, start + len(chunk)))
        lefts, tops, rights, bottoms = numbers[0::4], numbers[1::4], numbers[2::4], numbers[3::4]
        style, turn, y = placement
        is_on_one_line = tops.count(tops[0]) == bottoms.count(bottoms[0]) == len(chunk)
        is_plain = is_on_one_line and turn is UPRIGHT and lefts == sorted(lefts)
        gaps = sorted(map(sub, lefts[1:], rights)) or [0]
        if is_plain and -_OVERLAP < gaps[0] / style.size <= gaps[-1] / style.size < _WORD_BREAK:
            self._found[turn].append(Word(chunk, lefts[0], rights[-1], y, style, start))
            return
        word: Word | None = None
        top, bottom, shadow = tops[0], bottoms[0], _SHADOW * style.size * (turn is UPRIGHT)
        for at, letter in enumerate(chunk):
            if letter == characters.PLACEHOLDER:
                continue
            left, right = lefts[at], rights[at]
            if tops[at] != top or bottoms[at] != bottom:
                top, bottom = tops[at], bottoms[at]
                text_object = pdfium.FPDFText_GetTextObject(self._page, start + at)
                before = turn
                style, turn, y = self._placement(text_object, start + at)
                word = word if turn == before else None
            if turn is not UPRIGHT:
                left, _, right, _ = turned((left, top, right, bottom), turn)
            if at and letter == chunk[at - 1] and 0 < abs(lefts[at] - lefts[at - 1]) < shadow:
                continue
            is_figure = word and letter.isdigit() and word.text[-1].isalpha()
            if word and is_figure and word.right - left > _OVERLAP * style.size and word.y == y:
                word = None  # A cell's words have run on into the next cell's number.
            if word and word.style is style and abs(word.y - y) < values.SAME_BASELINE * style.size:
                reach = _WORD_BREAK * style.size
                if left < word.right + reach and right > word.left - reach:
                    word.text += letter
                    if right > word.right:
                        word.right = right
                    elif left < word.left:
                        word.left = left
                    continue
            is_glued = word is not None
            word = Word(letter, left, right, y, style, start + at)
            word.is_glued = is_glued
            self._found.setdefault(turn, []).append(word)


def with_letters_in_place(words: list[Word], letters_of: LettersOf) -> list[Word]:
    """The words, made anew from their letters' places where PDFium's order or spaces may be wrong.

    That is where pieces touch, interlock or are spaced out, where a number ends in a point that may
    belong inside it, and all over a page whose longest words have gaps in them.
    """
    groups: dict[Word, list[Word]] = {}
    pairs = pairwise(sorted(words, key=attrgetter("y", "left")))
    near = [(a, b) for a, b in pairs if b.left - a.right < _SPACED * b.style.size and a.y == b.y]
    spaced = {(a, b) for a, b in near if a.style is b.style and _are_letters(a.text + b.text)}
    gaps: dict[float, int] = {}
    for _, word in spaced:
        gaps[word.y] = gaps.get(word.y, 0) + 1
    for before, word in near:
        is_spaced = (before, word) in spaced and gaps[word.y] >= _SPACED_GAPS
        if is_spaced or _are_pieces(before, word):
            groups[word] = groups.setdefault(before, [before])
            groups[word].append(word)
    unsure = [word for word in words if len(word.text) >= _PROBE_LETTERS]
    unsure.sort(key=lambda word: len(word.text))
    if any(len(_remade([word], letters_of)) > 1 for word in unsure[-_PROBES:]):
        unsure = words
    else:
        unsure = [w for w in words if w.text[-1] in ".,-" and w.text.lstrip("$-")[:-1].isdecimal()]
    made: dict[Word, list[Word]] = {}
    for word, pieces in ({word: [word] for word in unsure} | groups).items():
        new = _remade(pieces, letters_of) if word is pieces[0] else []
        if new and (len(pieces) > 1 or new[0].text != word.text):
            made |= {piece: [] for piece in pieces} | {max(pieces, key=lambda w: len(w.text)): new}
    return [new for word in words for new in made.get(word, (word,))] if made else words


def _are_letters(both: str) -> bool:
    """Whether two neighbours are short enough to be a word's letters, and are no leader dots."""
    return len(both) <= 3 and both != ".."


def _are_pieces(before: Word, word: Word) -> bool:
    """Whether two words that touch are one. Neighbours in the drawing order may just be tight."""
    if word.left - before.right >= _TOUCH * word.style.size or before.style.size != word.style.size:
        return False
    both, is_next = before.text + word.text, 0 < word.order - before.order <= len(before.text) + 2
    is_within = before.right - word.left > _OVERLAP * word.style.size and both.isascii()
    return not is_next or is_within or both.strip("$€£%()-−").replace(".", "").isdecimal()


def _remade(pieces: list[Word], letters_of: LettersOf) -> list[Word]:
    """The words that the letters spell, each once. None if different ones lie on each other."""
    main = max(pieces, key=lambda piece: len(piece.text))
    letters = [(a + b, a, b, text, piece) for piece in pieces for a, b, text in letters_of(piece)]
    letters.sort(key=itemgetter(0))
    size, gaps = main.style.size, sorted([b[1] - a[2] for a, b in pairwise(letters)]) or [0]
    space = _SPACE * size + max(gaps[(len(gaps) - 1) // 2], 0)
    words: list[Word] = []
    for before, (_, left, right, text, piece) in pairwise([letters[0], *letters]):
        if piece is not before[4]:
            if text == before[3] and abs(left - before[1]) < _TOUCH * size:
                continue
            if before[2] - left > _OVERLAP * size and (text + before[3]).isalnum():
                return []
        # In the scripts past Armenian, a gap may be for looks.
        if words and (left - words[-1].right < space or max(text, before[3]) > "\u0590"):
            words[-1].text, words[-1].right = words[-1].text + text, max(right, words[-1].right)
        else:
            order = words[-1].order + len(words[-1].text) if words else main.order
            words.append(Word(text, left, right, main.y, main.style, order))
    words[0].is_glued = pieces[0].is_glued
    return words


def _chunks(text: str) -> tuple[list[str], list[int], list[int]]:
    """What lies between spaces and line ends, with the index of its first and last character."""
    chunks: list[str] = []
    steps = [0]
    for part in text.replace(PDFIUM_HYPHEN, LINE_END_HYPHEN + "\n").split("\n"):
        chunks += (split := part.split(" "))
        steps += [len(chunk) + 1 for chunk in split]
        steps[-1] -= 1  # No space follows the hyphen.
    starts = list(compress(accumulate(steps), chunks))
    chunks = list(filter(None, chunks))
    return chunks, starts, [at + len(chunk) - 1 for at, chunk in zip(starts, chunks, strict=True)]
