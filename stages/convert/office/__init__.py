"""Word, Excel, PowerPoint and EPUB.

anydoc writes the Markdown. It knows no superscripts or hidden text, and passes over what it cannot
read. So a child process first checks the file's XML and rewrites it to what a reader would see.
"""

from webstages.stages.convert.office.stage import office_formats

__all__ = ["office_formats"]
