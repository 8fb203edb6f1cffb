"""A PowerPoint file as its audience sees it, with the speaker's notes."""

from xml.etree.ElementTree import Element, SubElement

from webstages.stages.convert.office.charts import mend_charts
from webstages.stages.convert.office.marks import LOWERED, RAISED, marked
from webstages.stages.convert.office.package import Package, has_text, is_on, namespace, prune
from webstages.stages.convert.symbol_fonts import in_unicode
from webstages.stages.markdown.write import escape, escape_line_start, heading

_SHAPES = ("}sp", "}grpSp", "}pic", "}graphicFrame", "}cxnSp")


def prepare_slides(package: Package, main: str) -> None:
    """Drops hidden slides and shapes, and gives each slide a heading."""
    relations = package.relations(main)
    with package.editing(main) as root:
        for listing in root.findall("{*}sldIdLst"):
            for number, item in enumerate(list(listing), 1):
                _, name = package.target_of(item, relations)
                if not _prepare_slide(package, name, number):
                    listing.remove(item)
                    package.left_out["hidden slides"] += 1


def _prepare_slide(package: Package, name: str, number: int) -> bool:
    """Rewrite a slide and its notes, and return whether it is shown."""
    with package.editing(name) as slide:
        if not is_on(slide.get("show", "1")):
            return False
        package.left_out["hidden shapes"] += len(prune(slide, _is_hidden))
        _rewrite_runs(slide)
        for shapes in slide.findall("{*}cSld/{*}spTree"):
            _put_title_first(shapes, number)
    for notes in package.related(name, "notesSlide"):
        with package.editing(notes) as root:
            _rewrite_runs(root)
            bodies = (shape for shape in root.findall(".//{*}sp") if _role(shape) == "body")
            texts = (text for shape in bodies for text in shape.findall(".//{*}t") if text.text)
            if (first := next(texts, None)) is not None:
                first.text = f"Notes: {first.text}"
    mend_charts(package, name)
    package.slides.append(number)
    for comments in package.related(name, "comments"):
        package.left_out["comments"] += len(package.read(comments))
    return True


def text_boxes(package: Package) -> str:
    """The visible text in a workbook's drawings, as a last section of Markdown."""
    lines: list[str] = []
    for name in package.drawings:
        prune(root := package.read(name), _is_hidden)
        prune(root, lambda node: node.tag.endswith("}Fallback"))
        _rewrite_runs(root)
        for paragraph in root.findall(".//{*}txBody/{*}p"):
            words = (run.findtext("{*}t", " " * run.tag.endswith("}br")) for run in paragraph)
            lines.append(escape_line_start(escape(" ".join("".join(words).split()))))
    return "\n\n".join(["", heading(2, "Text boxes"), *filter(None, lines)]) if any(lines) else ""


def _is_hidden(shape: Element) -> bool:
    if not shape.tag.endswith(_SHAPES):
        return False
    return any(is_on(own.get("hidden")) for own in shape.findall("*/{*}cNvPr"))


def _rewrite_runs(root: Element) -> None:
    for run in root.findall(".//{*}r"):
        look, text = run.find("{*}rPr"), run.find("{*}t")
        if look is None or text is None or not text.text:
            continue
        fonts = {font.tag.rpartition("}")[2]: font.get("typeface") for font in look}
        words = "".join(
            in_unicode(sign, fonts.get("sym" if "\uf000" <= sign <= "\uf0ff" else "latin"))
            for sign in text.text
        )
        if shift := float(look.get("baseline", "0").removesuffix("%")):
            words = marked(words, RAISED if shift > 0 else LOWERED)
            look.attrib.update(b="0", i="0")
        text.text = words


def _role(shape: Element) -> str | None:
    holder = shape.find("{*}nvSpPr/{*}nvPr/{*}ph")
    return None if holder is None else holder.get("type")


def _put_title_first(shapes: Element, number: int) -> None:
    """Move or add the title at the front, since text before it would join the previous slide."""
    titles = (shape for shape in shapes if _role(shape) in ("title", "ctrTitle"))
    if (title := next(filter(has_text, titles), None)) is None:
        title = _title(namespace(shapes), f"Slide {number}")
    shapes[:] = [title, *(shape for shape in shapes if shape is not title)]


def _title(p: str, words: str) -> Element:
    a = p.replace("presentationml", "drawingml")
    shape = Element(f"{p}sp")
    SubElement(SubElement(SubElement(shape, f"{p}nvSpPr"), f"{p}nvPr"), f"{p}ph", type="title")
    paragraph = SubElement(SubElement(shape, f"{p}txBody"), f"{a}p")
    SubElement(SubElement(paragraph, f"{a}r"), f"{a}t").text = words
    return shape
