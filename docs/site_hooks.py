"""MkDocs hooks. The pages link to files as they lie in the repository, so those join the site."""

import re
from pathlib import Path

from mkdocs.structure.files import File

ROOT = Path(__file__).parents[1]
TOP_PAGES = {"README.md": "index.md", "CONTRIBUTING.md": "contributing.md"}
LINK = re.compile(r"\]\((?!https?:|#)([^)#\s]+\.\w+|LICENSE)")


def place_in_site(path):
    """Where a file of the repository stands in the site."""
    name = path.resolve().relative_to(ROOT.resolve()).as_posix()
    if name.startswith("docs/"):
        return name.removeprefix("docs/")
    return TOP_PAGES.get(name, f"source/{name}.txt")


def on_files(files, config):
    pages = [*(ROOT / name for name in TOP_PAGES), *(ROOT / "docs").glob("*.md")]
    linked = {
        page.parent / link for page in pages for link in LINK.findall(page.read_text("utf-8"))
    }
    for path in sorted({*pages, *linked}):
        if path.is_file() and not files.get_file_from_path(place := place_in_site(path)):
            files.append(File.generated(config, place, content=path.read_bytes()))
    return files


def on_page_markdown(markdown, page, **_):
    folder = ROOT if page.file.src_uri in TOP_PAGES.values() else ROOT / "docs"
    return LINK.sub(lambda link: f"]({place_in_site(folder / link[1])}", markdown)
