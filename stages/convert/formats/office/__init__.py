"""Word, Excel, PowerPoint and EPUB."""

from webstages.pipeline import Stage
from webstages.stages.convert.body import ConvertOptions


def office_formats(options: ConvertOptions) -> list[Stage]:
    return []
