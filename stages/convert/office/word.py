"""A Word file as its reader sees it."""

from xml.etree.ElementTree import Element

from webstages.stages.convert.office.charts import mend_charts
from webstages.stages.convert.office.marks import LOWERED, RAISED, SCRIPTS, marked
from webstages.stages.convert.office.package import Package, has_text, is_on, namespace, prune
from webstages.stages.convert.symbol_fonts import in_unicode

Look = dict[str, str]
"""A run's properties, each by its name without the namespace."""

_MAX_STYLE_DEPTH = 20
_SHIFT_HALF_POINTS = 6  # What Word's "Raised" and "Lowered" give. Less only mends a baseline.
_MAX_SHIFTED_CHARS = 8


def prepare_word(package: Package, main: str) -> None:
    """Rewrites the body and its notes, and counts what is left out."""
    styles = [package.read(name) for name in package.related(main, "styles")]
    for name in package.related(main, "numbering"):
        package.whole(name)
    cited: set[tuple[str, str | None]] = set()
    for name in (main, *package.related(main, "footnotes", "endnotes")):
        with package.editing(name) as root:
            story = _Story(package, namespace(root), styles)
            if name != main:
                root[:] = [note for note in root if story.identity(note) in cited]
            story.rewrite(root)
            cited |= story.citations(root)
        mend_charts(package, name)
    for name in package.related(main, "header", "footer"):
        margin = package.read(name)
        texts = (text.text or "" for text in margin.iter(f"{namespace(margin)}t"))
        package.left_out["page headers and footers"] += any(map(str.isalpha, "".join(texts)))
    for name in package.related(main, "comments"):
        package.left_out["comments"] += len(package.read(name))
    package.left_out["embedded files"] += len(package.related(main, "aFChunk", "package"))


class _Story:
    """One part's text: the body, the footnotes or the endnotes."""

    def __init__(self, package: Package, w: str, sheets: list[Element]) -> None:
        self._package, self._w = package, w
        self._styles = {
            style.get(f"{w}styleId"): style for root in sheets for style in root.iter(f"{w}style")
        }
        self._looks: dict[str | None, Look] = {None: {}}

    def identity(self, note: Element) -> tuple[str, str | None]:
        return note.tag.removesuffix("Reference"), note.get(f"{self._w}id")

    def citations(self, root: Element) -> set[tuple[str, str | None]]:
        tags = (f"{self._w}footnoteReference", f"{self._w}endnoteReference")
        return {self.identity(mark) for tag in tags for mark in root.iter(tag)}

    def rewrite(self, root: Element) -> None:
        w, left_out = self._w, self._package.left_out
        may_have_gone = any(list(root.iter(w + tag)) for tag in ("del", "moveFrom", "hidden"))
        gone = prune(root, self._is_gone) if may_have_gone else []
        for element in filter(has_text, gone):
            is_hidden = element.find(f"{w}trPr/{w}hidden") is not None
            left_out["hidden rows" if is_hidden else "tracked deletions"] += 1
        for ruby in list(root.iter(f"{w}r")):
            if (base := ruby.find(f"{w}ruby")) is not None:
                ruby[:] = base.findall(f"{w}rubyBase/{w}r/{w}t")
        unseen = set()
        for paragraph in list(root.iter(f"{w}p")):
            if self._rewrite_paragraph(paragraph):
                unseen.add(paragraph)
        for row in root.iter(f"{w}tr") if unseen else ():
            if unseen.issuperset(row.iter(f"{w}p")):
                unseen.add(row)
        if unseen:
            prune(root, unseen.__contains__)

    def _is_gone(self, element: Element) -> bool:
        name = element.tag[len(self._w) :]
        if name == "tr":
            row = self._properties(element.find(f"{self._w}trPr"))
            return "del" in row or is_on(row.get("hidden"))
        return name in ("del", "moveFrom") and len(element) > 0

    def _rewrite_paragraph(self, paragraph: Element) -> bool:
        """Rewrite its runs, and return whether all of it is hidden, even its number in a list."""
        w, own = self._w, paragraph.find(f"{self._w}pPr")
        base = self._style(self._properties(own).get("pStyle"))
        shows = hides = False
        for run in self._runs(paragraph):
            look = self._look(base, run)
            if is_on(look.get("vanish")):
                hides = hides or has_text(run)
                run[:] = run.findall(f"{w}fldChar")
            else:
                shows = True
                self._rewrite_run(run, look)
        self._package.left_out["hidden passages"] += hides
        return not shows and own is not None and is_on(self._look(base, own).get("vanish"))

    def _runs(self, parent: Element) -> list[Element]:
        """A paragraph's runs, with those in links and controls, but not those in a text box."""
        runs = []
        for child in parent:
            if child.tag == f"{self._w}r":
                runs.append(child)
            elif child.tag not in (f"{self._w}p", f"{self._w}pPr"):
                runs += self._runs(child)
        return runs

    def _rewrite_run(self, run: Element, look: Look) -> None:
        w = self._w
        for item in list(run):
            name = item.tag[len(w) :]
            if name == "t":
                text = in_unicode(item.text or "", look.get("rFonts"))
            elif name == "noBreakHyphen":
                text = "-"
            elif name == "sym":
                text = in_unicode(chr(int(item.get(f"{w}char", "20"), 16)), item.get(f"{w}font"))
            elif name == "fldChar" and (text := self._form_value(item)):
                run.insert(0, item := Element(""))
            else:
                continue
            mark = _script(look, text)
            item.tag, item.text = f"{w}t", marked(text, mark)
            if mark and (own := run.find(f"{w}rPr")) is not None:
                own[:] = [flag for flag in own if flag.tag not in (f"{w}b", f"{w}i")]

    def _form_value(self, field: Element) -> str:
        w = self._w
        if box := self._properties(field.find(f"{w}ffData/{w}checkBox")):
            return "☒" if is_on(box.get("checked", box.get("default"))) else "☐"
        menu = field.find(f"{w}ffData/{w}ddList")
        entries = [] if menu is None else menu.findall(f"{w}listEntry")
        chosen = entries[int(self._properties(menu).get("result", 0)) :]
        return chosen[0].get(f"{w}val", "") if chosen else ""

    def _look(self, base: Look, holder: Element) -> Look:
        own = self._properties(holder.find(f"{self._w}rPr"))
        return base | self._style(own.get("rStyle")) | own if own else base

    def _style(self, name: str | None, depth: int = 0) -> Look:
        if name not in self._looks:
            style = self._styles.get(name)
            if style is None or depth > _MAX_STYLE_DEPTH:
                return {}
            inherited = self._style(self._properties(style).get("basedOn"), depth + 1)
            self._looks[name] = inherited | self._properties(style.find(f"{self._w}rPr"))
        return self._looks[name]

    def _properties(self, holder: Element | None) -> Look:
        if holder is None:
            return {}
        start, value, font = len(self._w), f"{self._w}val", f"{self._w}ascii"
        return {item.tag[start:]: item.get(value) or item.get(font, "1") for item in holder}


def _script(look: Look, text: str) -> str:
    shift = look.get("position", "")
    size = shift.removeprefix("-")
    if size.isdecimal() and int(size) >= _SHIFT_HALF_POINTS and len(text) <= _MAX_SHIFTED_CHARS:
        return LOWERED if shift[0] == "-" else RAISED
    return SCRIPTS.get(look.get("vertAlign", ""), "")
