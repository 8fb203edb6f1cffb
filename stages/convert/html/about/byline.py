"""The author and the dates that a page shows around its headline."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, islice, takewhile

from webstages.pipeline import checkpoint
from webstages.policies.dates import parse_date
from webstages.policies.months import month_number
from webstages.policies.patterns import regex
from webstages.stages.convert.html.engines.element import Element, contains, parent_tag
from webstages.stages.convert.html.read.bounded_dom import short_text
from webstages.stages.convert.html.read.vocabulary import OF_MEMBER

_MAX_TRIES = 20
_LINES = 40
_MAX_STAMP_CHARS = 24
_BOX_LEVELS = 4
_MAX_CHILDREN, _MAX_RAW_CHARS = 16, 800
_YEAR = regex(r"(?:19|20)\d\d")
_BY = regex(r"(?i)by|von|p[ao]r|door|aut|автор|作者")
_AUTHOR = regex(r"aut(?:h?or|eur)(?!i[tsz])|byline|user[-_]?(?:name|details)|creator|writer")
_PROFILE = regex(r"/(?:authors?|autor(?:en)?|auteur|contributors?)/[^/]|viewprofile")
_RANK = regex(r"(?:author|user)[\w-]{0,9}(?:rank|role|job|badge)|login")
_OTHER_HAND = regex(
    r"(?i)\Aedited (?!by\b)|(?:edited|checked|reviewed|verified|updated|modified|translated"
    r"|(?:ph|f)oto\w{0,9}|illustrat\w{0,4}|images?|geprüft|bearbeitet)(?: by:?| von:?|:)\Z"
)
_OWN_NAME = regex(r"name|\bfn\b")
_DATE = regex(r"dat[eu]|publish|posted|time|created|fecha|byline|meta|author")
_OWN_DATE = regex(r"(?:article|blog|entry|post)[\w-]{0,20}date")
_CHANGED = regex(
    r"(?i)updat|modif|edited|revis|reviewed|aktualis|geändert|actualiz|atualiz|aggiorn|mise? à jour"
    r"|bijgewerkt|обновл|更新"
)
_ISSUED = regex(
    r"(?i)publi[sécbk]|pubblic|posted|written|asked|veröffentlicht|erstellt|geplaatst|опубликов"
    r"|发布|公開|投稿"
)
_OTHER = regex(
    rf"(?i){OF_MEMBER}|member|expir|deadline|until|valid|start|current|today|\b(?:born|died|due)\b"
)

_LABEL = regex(
    r"(?i)[\W_]{0,5}(?:(?:written|posted|published|words|story|article|text|started|created"
    r"|authored|recipe|geschrieben|écrit|escrito) )?"
    r"(?:by|von|par|por|door|(?:about the )?authors?|autor(?:in)?|auteur|автор|作者|著者)"
    r"\b(?!-)[\s:：|]*+"
)
_JOINT = regex(r"(?: \|)? ?(,|&|\b(?:and|und|et)\b) (?:\| )?")
_END = regex(
    r"(?i) [/–—-](?: |\Z)|[|•·⋅»(]| \d| \w{1,4}："
    r"| (?:on|in|am|le|at|updated|published|posted|last|reviewed|edited)\b"
)
_NO_NAME = regex(
    r"(?i)https?:|www\.|[{}<>]|\A(?:admin\w*+|unknown|anonymous|null|none|undefined|authors?|user"
    r"|by|name|profile|follow|share|home|(?:topic|post) author|(?:user|benutzer) ?name|dat(?:e|um)|"
    r"mon|tue|wed|thu|fri|sat|no author|via|contributing writer)\Z"
    r"|\.author\Z| is an? |\A(?:时间|责编|编辑|选稿|来源)"
    r"|\A(?:(?:new|junior|senior|super|top|active|regular|valued|frequent|occasional|iron|copper|brass"
    r"|bronze|silver|gold|staff|global) )?(?:contributor|member|moderator)\Z"
    r"|\A(?:medically\Z|(?:medically |fact.)?(?:reviewed|checked|edited)\b)"
    r"|\A(?:view|see|read|more|all|about|log|sign|updated|published|posted|last|\d[\d,]*+) |\A,"
)
_MAX_WORDS = 10

_Named = tuple[Element, str]
"""An element with its classes, `itemprop` and `rel`, in lower case."""

_BREAK = " | "
_TEXT_TAGS = frozenset(
    "a span div p time li strong b em small abbr address dd td meta h1 h2 h3 h4 h5 h6".split()
)
_MAX_ELEMENTS = 20_000
_BEFORE, _AFTER = 20, 140
_CLOSE_BEFORE, _CLOSE_AFTER = 8, 20
_ELSEWHERE_TAGS = ("nav", "select", "figcaption", "blockquote")
_ELSEWHERE = regex(
    r"(?<![a-z])(?:related|recent|popular|recommend|trending|teaser|testimonial|reviewer|caption"
    r"|(?:photo|image).?credit|event)"
    r"|(?<![a-z_-])(?:comments?(?:[-_ ]|\Z)|(?:sidebar|menu|footer)(?: |\Z))"
)


class Byline:
    """A page's shown author and dates. It reads nothing until asked, as most pages state them."""

    def __init__(self, root: Element, title: str, language: str | None) -> None:
        self._root, self._title, self._language = root, title, language

    def author(self) -> str | None:
        """The name in an element that is named for it, or else in a line that starts with "By"."""
        return self._signature[1] if self._signature else None

    def dates(self) -> tuple[str | None, str | None]:
        """When it was published, and when it was changed."""
        changed = None
        for element, names, text, date in self._dated():
            if date == changed or _is_elsewhere(element) or contains(element, *_ELSEWHERE_TAGS):
                continue
            label = _label(element, text)
            if _CHANGED.search(label) or (_CHANGED.search(names) and not _ISSUED.search(names)):
                changed = changed or date
            elif _ISSUED.search(label) or not _OTHER.search(f"{label} {names}"):
                return date, changed
        return None, changed

    def _signatures(self) -> Iterator[Element]:
        declared = (n for n in self._near if n[1].startswith("author") and n[0].attr("itemprop"))
        for element, names in chain(islice(declared, 1), self._near):
            is_named = names and _AUTHOR.search(names) and not _RANK.search(names)
            if is_named or (element.tag == "a" and _PROFILE.search(element.attr("href") or "")):
                yield element

    def _dated(self) -> Iterator[tuple[Element, str, str, str]]:
        """Elements that hold a date, the likeliest first, with their names, text and date."""
        named = (n for n in self._near if n[0].tag == "time" or (n[1] and _DATE.search(n[1])))
        declared = (n for n in self._near if n[1].startswith(("datepublished", "datecreated")))
        for element, names in chain(islice(declared, 1), islice(named, _MAX_TRIES)):
            text = short_text(element)
            values = (*map(element.attr, ("datetime", "content", "title")), text)
            date = next(filter(None, (parse_date(v, self._language) for v in values if v)), None)
            if date and not contains(element, "time"):
                yield element, names, text, date
        for element, line in chain(self._lines, self._signed_lines()):
            for text in re.split(r" [|·•⋅–—»-] ", line) if _YEAR.search(line) else ():
                is_labelled = _ISSUED.search(text[:20]) or _CHANGED.search(text[:15])
                is_stamp = is_labelled or _LABEL.match(text) or _is_bare(text)
                if is_stamp and (date := parse_date(text, self._language)):
                    yield element, "", text, date
        yield from self._far_times()

    def _far_times(self) -> Iterator[tuple[Element, str, str, str]]:
        """The dates of `time` elements anywhere, if labelled, or named and the only one."""
        times = list(islice(self._root.iter_elements(("time",)), 3))
        for element in times:
            text, names = short_text(element), _names_of(element)
            date = parse_date(element.attr("datetime") or text, self._language)
            words = f"{names} {_label(element, text)}"
            around = _names_of(element.parent) if parent_tag(element) else ""
            is_named = _CHANGED.search(words) or _OWN_DATE.search(around)
            if date and (_ISSUED.search(words) or (len(times) == 1 and is_named)):
                yield element, names, text, date

    def _signed_lines(self) -> Iterator[tuple[Element, str]]:
        """The short texts of the small box that holds the author, such as a post's head."""
        if self._signature is None:
            return
        box = self._signature[0]
        for _ in range(_BOX_LEVELS):
            box = box if parent_tag(box) in ("body", "html", "") else box.parent
        yield from _likely_lines(islice(box.iter_elements(_TEXT_TAGS), _LINES))

    @cached_property
    def _signature(self) -> tuple[Element, str] | None:
        for element in islice(self._signatures(), _MAX_TRIES):
            if (name := _name_in(element)) and not _is_elsewhere(element) and _is_author(element):
                return element, name
        for element, text in self._lines:
            if _LABEL.match(text) and (name := _shown_name(text)) and not _is_elsewhere(element):
                return element, name
        return None

    @cached_property
    def _lines(self) -> list[tuple[Element, str]]:
        """The short texts right by the headline."""
        return list(_likely_lines(element for element, _ in self._near[:_LINES]))

    @cached_property
    def _near(self) -> list[_Named]:
        """The elements by the headline, closest first, up to the first teaser for another page."""
        title = self._title.lower()
        elements = islice(self._root.iter_elements(_TEXT_TAGS), _MAX_ELEMENTS)
        headline = _headline(self._root, title)
        before = () if headline is None else deque(iter(elements.__next__, headline), _BEFORE)
        below = takewhile(lambda element: not _is_teaser(element, title), islice(elements, _AFTER))
        above = [*reversed(before)]
        closest = (*islice(below, _CLOSE_AFTER), *above[:_CLOSE_BEFORE])
        return [(each, _names_of(each)) for each in (*closest, *below, *above[_CLOSE_BEFORE:])]


def _likely_lines(elements: Iterable[Element]) -> Iterator[tuple[Element, str]]:
    """The short elements that hold a year or a word such as "by", with their text."""
    for element in elements:
        checkpoint()
        if len(element) < _MAX_CHILDREN and len(raw := element.text) < _MAX_RAW_CHARS:
            raw = raw.strip()
            if _YEAR.search(raw) or _BY.search(raw, 0, 30):
                yield element, short_text(element, _BREAK)


def _name_in(element: Element) -> str | None:
    """The author's name in a box. Its own element is tried first, as a box holds dates too."""
    inner = islice(element.iter_elements(_TEXT_TAGS), 30)
    named = (part for part in inner if _OWN_NAME.search(_names_of(part)))
    texts = (
        part.attr("content") or short_text(part, _BREAK) for part in (*islice(named, 3), element)
    )
    return next(filter(None, map(_shown_name, texts)), None)


def _is_author(element: Element) -> bool:
    """False for a form's label, and for a name after words such as "edited" or "checked by"."""
    if contains(element, "label", "input") or parent_tag(element) == "label":
        return False
    for _ in range(_BOX_LEVELS - 1):
        before = element.previous_sibling
        if hasattr(before, "data") and before.data.isspace():
            before = before.previous_sibling
        text = short_text(before) if hasattr(before, "tag") else getattr(before, "data", "")
        if _OTHER_HAND.search(text[-200:].strip()):
            return False
        if not parent_tag(element):
            break
        element = element.parent
    return True


def _is_bare(text: str) -> bool:
    """Whether it has no room for more than a date, a weekday and a time."""
    return len(text) <= _MAX_STAMP_CHARS + (16 if re.search(r"\d:\d\d|day,? ", text) else 0)


def _label(element: Element, text: str) -> str:
    """The words that stand right before a date, such as "Updated"."""
    around = short_text(element.parent) if parent_tag(element) else ""
    before = around[: max(around.find(text), 0)] if text else ""
    own = re.split(r"\d", text, maxsplit=1)[0]
    return re.split(r"\d", before[-45:])[-1] + own


def stated_names(names: list[str]) -> str | None:
    """The authors of a field that is meant for machines, as one line."""
    cleaned = [_unlabelled(" ".join(name.split())) for name in names[:20]]
    between = "; " if any("," in name for name in cleaned) else ", "
    return between.join(dict.fromkeys(filter(_is_name, cleaned))) or None


def _shown_name(text: str) -> str | None:
    """The name in a line such as "By Ann Lee | 5 March 2024"."""
    line = _JOINT.sub(lambda joint: ", " if joint[1] == "," else f" {joint[1]} ", text[:300])
    line = _unlabelled(line.strip())
    words = _END.split(line, maxsplit=1)[0].split()
    rest = line[len(" ".join(words)) :].lstrip()
    if (
        rest[:1].isdigit()
        and words
        and month_number(words[-1].strip(".,"))
        and not parse_date(rest)
    ):
        words.pop()
    name = " ".join(words).strip(" ,:;@")
    is_sentence = sum(word.islower() for word in words) > max(len(words) / 2, 1)
    return name if _is_name(name) and len(words) <= _MAX_WORDS and not is_sentence else None


def _unlabelled(text: str) -> str:
    label = _LABEL.match(text)
    return text[label.end() :] if label else text


def _is_name(text: str) -> bool:
    return len(text) > 1 and any(map(str.isalpha, text)) and not _NO_NAME.search(text)


def _names_of(element: Element) -> str:
    attr = element.attr
    role = attr("itemprop") or attr("rel")
    return (f"{role} {attr('class') or ''}" if role else attr("class") or "")[:200].lower()


def _is_elsewhere(element: Element) -> bool:
    """Whether it is part of a menu, a comment or a box about something else."""
    for _ in range(6):
        tag = getattr(element, "tag", "body")
        if tag in ("body", "main", "article"):
            break
        if tag in _ELSEWHERE_TAGS or _ELSEWHERE.search(_names_of(element)):
            return True
        element = element.parent
    return False


def _headline(root: Element, title: str) -> Element | None:
    """The heading that the page's title repeats, or else its first `h1`."""
    first = None
    for heading in islice(root.iter_elements(("h1", "h2", "h3", "h4")), 30):
        text = short_text(heading).lower()
        is_leading = title.startswith(text) and heading.tag == "h1"
        if text and text in title and (is_leading or len(text) > 0.45 * len(title)):
            return heading
        if first is None and text and heading.tag == "h1":
            first = heading
    return first


def _is_teaser(element: Element, title: str) -> bool:
    """Whether it is a heading that leads to another page."""
    if element.tag not in ("h2", "h3", "h4"):
        return False
    links = (element.parent,) if parent_tag(element) == "a" else element.iter_elements(("a",))
    href = next((link.attr("href") for link in links), None)
    if not href or "#" in href or "author" in href:
        return False
    text = short_text(element).lower()
    return text.count(" ") > 2 and text not in title
